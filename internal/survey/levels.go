package survey

import (
	"image"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// losesTags reports whether a video's format often drops what its source stated of the colours.
func losesTags(i decode.Info) bool { return i.Decoder == decode.Native || i.Format.Planes() == 1 }

func transferName(c frame.Color) string {
	switch c.Transfer {
	case frame.PQ:
		return "HDR (PQ)"
	case frame.HLG:
		return "HDR (HLG)"
	}
	return "SDR"
}

// checkTransfers refuses videos whose samples stand for different light.
func (s *Subject) checkTransfers() error {
	for _, video := range s.Videos {
		if video.Info.DolbyVisionOnly {
			return fault.Input("%s: it is Dolby Vision without a compatible base layer, so its samples are no picture; score a version in HDR10", fault.Name(video.Name))
		}
	}
	if transferName(s.Videos[ref].Info.Color) == transferName(s.Videos[dis].Info.Color) || s.mayBeHDR(ref) || s.mayBeHDR(dis) {
		return nil
	}
	return s.unlikeTransfers()
}

// mayBeHDR reports whether a video's format has lost what the other states.
func (s *Subject) mayBeHDR(side int) bool {
	own := s.Videos[side].Info
	return own.Decoder == decode.Native && own.Color.Transfer == "" && s.Videos[1-side].Info.Color.HDR()
}

func (s *Subject) unlikeTransfers() error {
	a, b := s.Videos[ref], s.Videos[dis]
	return fault.Input("%s is %s and %s is %s, so a score would mean nothing; convert the reference as the encoder did, with --ref-filter, "+
		"or mend a wrong tag with a filter such as setparams=color_trc=smpte2084",
		fault.Name(a.Name), transferName(a.Info.Color), fault.Name(b.Name), transferName(b.Info.Color))
}

// mayBeFull reports whether the pictures decide a video's range: it has lost its tag, and the other states one.
func (s *Subject) mayBeFull(side int, picture *Picture) bool {
	own, other := s.Videos[side].Info, s.Videos[1-side].Info
	if !losesTags(own) || own.Color.Range != "" || own.Color.RGB || other.Color.RGB {
		return false
	}
	// Against limited range, a picture that keeps to that is taken to have it.
	return other.Color.Range == "pc" || other.Color.Range == "tv" && (slices.Min(picture.luma) < 8 || slices.Max(picture.luma) > 247)
}

func (s *Subject) levelsInDoubt(firsts [2]*Picture) bool {
	return s.mayBeFull(ref, firsts[ref]) || s.mayBeFull(dis, firsts[dis]) || s.mayBeHDR(ref) || s.mayBeHDR(dis)
}

// ranges finds a video that has the full range without stating it.
func (s *Subject) ranges(seen glimpse, crops [2]image.Rectangle) (full [2]bool, _ error) {
	pictures := [2]*Picture{seen.bestReference(crops), seen[dis][0]}
	var cells [2][]float64
	for side, p := range pictures {
		cells[side] = p.cells(p.kept(crops[side]), image.Pt(roughCells, roughCells))
	}
	// errorIf is the mean squared difference in limited range, if these are the videos that have the full one.
	errorIf := func(full [2]bool) (sum float64) {
		for i := range cells[ref] {
			levels := [2]float64{cells[ref][i], cells[dis][i]}
			for side, video := range s.Videos {
				if full[side] || video.Info.Color.Range == "pc" {
					levels[side] = 16 + levels[side]*219/255
				}
			}
			sum += (levels[ref] - levels[dis]) * (levels[ref] - levels[dis])
		}
		return sum / float64(len(cells[ref]))
	}
	for side, p := range pictures {
		if tried := [2]bool{side == ref, side == dis}; s.mayBeFull(side, p) && 2*errorIf(tried) < errorIf([2]bool{}) {
			full = tried
		}
	}
	// Tone mapping keeps a picture's shapes, and moves its levels by far more than any encoder does.
	const toneMapped = 10
	if (s.mayBeHDR(ref) || s.mayBeHDR(dis)) && errorIf(full) > toneMapped*toneMapped && mismatch(cells[ref], cells[dis]) < 2*worstFit {
		return full, s.unlikeTransfers()
	}
	return full, nil
}
