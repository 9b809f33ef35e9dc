package run

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	looking "github.com/vmaf-pipe/vmaf-pipe/internal/survey"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// terms is how one rendition is scored.
type terms struct {
	// format is that in which the pictures are scored, and encode the distorted video's own.
	format, encode frame.Format
	// color is what both pictures are taken to mean, since they are compared sample by sample.
	color frame.Color
	// wanted is each video's way to the format, whatever does the work.
	wanted [2]frame.Conversion
	// readings differ from asYUV where RGB is scored as it is.
	readings, asYUV [2]reading
	// rate is the pairs in a second, or 0 if that is unknown.
	rate     float64
	rule     pairing.Rule
	excerpts []pairing.Excerpt
	// share is the part of the video that the excerpts cover, if they are samples, and else 0.
	share   float64
	notices []report.Notice
}

// reading is how a video's frames reach the format. Renditions share a reference only if they read it alike.
type reading struct {
	filter string
	// conversion is zero if at most the depth is raised, which the passes do as they read.
	conversion frame.Conversion
	// inPipeline says that our kernels convert, wherever the frames are. Else FFmpeg does, as it decodes.
	inPipeline bool
}

func (r reading) byDecoder() bool { return !r.inPipeline && r.conversion != frame.Conversion{} }

// forPipeline is what is left to do to the frames that the decoder delivers.
func (r reading) forPipeline() frame.Conversion {
	if r.inPipeline {
		return r.conversion
	}
	return frame.Conversion{}
}

// negotiate decides how a rendition is scored. Nothing is lowered but by --scale:
// the distorted video takes the reference's size and colours.
func negotiate(c *Call, f facts) (t terms, _ error) {
	var views [2]frame.View
	var kept [2]frame.Format
	for side, info := range f.infos {
		views[side] = info.View.Within(info.Format, f.Crops[side])
		kept[side] = views[side].Of(info.Format)
	}
	t.encode, t.format = kept[dis], frame.Format{
		Width: cmp.Or(c.Scale.X, kept[ref].Width), Height: cmp.Or(c.Scale.Y, kept[ref].Height),
		BitDepth: max(kept[ref].BitDepth, kept[dis].BitDepth, c.BitDepth), Chroma: max(kept[ref].Chroma, kept[dis].Chroma),
	}
	if c.NoEncodeFormat {
		t.encode = t.format
	}
	if err := t.format.Check(); err != nil {
		return t, fault.Input("--scale: %w", err)
	}
	from, to := colors(f, c.AsStored)
	for side, info := range f.infos {
		t.wanted[side] = frame.Conversion{View: views[side], Format: t.format, From: from[side], To: to[side]}
		t.readings[side] = readingOf(info.Format, t.wanted[side])
		t.readings[side].filter = f.Filters[side]
	}
	t.asYUV, t.rate, t.color = t.readings, cmp.Or(c.Rate, f.infos[dis].Rate, f.infos[ref].Rate), to[ref].Or(to[dis])
	t.color.Range, t.color.Matrix = cmp.Or(to[ref].Range, to[dis].Range), cmp.Or(to[ref].Matrix, to[dis].Matrix)
	if to[ref].RGB || to[dis].RGB {
		t.color.Matrix = cmp.Or(t.color.Matrix, "bt601")
	}
	t.rule, t.excerpts = ruleOf(c, f), []pairing.Excerpt{c.Excerpt}
	if c.Samples > 0 {
		if t.excerpts, t.share = spread(c.Samples, c.Excerpt.Length, f.pairs, t.rule); t.share == 0 {
			t.notices = append(t.notices, report.Note("the samples would cover all of %s, so it is scored whole", fault.Name(f.names[dis])))
		}
	}
	return t, nil
}

// serving returns the terms for a request, with notes of the conversions that its scores depend on.
func (t terms) serving(r *plan.Request, f facts) (terms, error) {
	var notes []report.Notice
	for side, c := range t.wanted {
		from := c.Of(f.infos[side].Format)
		if metric, only := r.ReadsRGB(); metric != "" && c.From.RGB {
			if !only {
				return t, fault.Usage("%s is RGB, which %s reads as it is and other metrics as YUV; score it in a run of its own, with -n --feature %[2]s",
					fault.Name(f.names[side]), metric)
			}
			c = frame.Conversion{View: c.View, Format: t.format, KeepRGB: true}
			c.Format.BitDepth = from.BitDepth
			t.readings[side] = reading{filter: f.Filters[side], conversion: c}
		} else if !r.ReadsScored() && !t.readings[side].byDecoder() {
			c.Format, c.To = from, c.From
		}
		if changes := describeChanges(f, side, from, c); len(changes) > 0 {
			notes = append(notes, report.Note("%s: %s", fault.Name(f.names[side]), strings.Join(changes, "; ")))
		}
	}
	t.notices = append(notes, t.notices...)
	return t, nil
}

// colors returns what each video's samples mean, and what they are to mean. A range that
// is not stated is limited, as players take it. A matrix is converted only if both state one.
func colors(f facts, asStored bool) (from, to [2]frame.Color) {
	for side, info := range f.infos {
		if from[side] = info.Color; f.FullRange[side] {
			from[side].Range = "pc"
		} else if !asStored && !info.Color.RGB {
			from[side].Range = cmp.Or(info.Color.Range, "tv")
		}
	}
	for side, own := range from {
		other := from[1-side]
		if to[side] = own; side == ref && !own.RGB {
			continue
		}
		if other.Range != "" && (own.Range != "" || own.RGB) {
			to[side].Range = other.Range
		}
		if other.Matrix != "" && (own.Matrix != "" || own.RGB) {
			to[side].Matrix = other.Matrix
		}
	}
	return from, to
}

// readingOf chooses what converts frames of a format.
func readingOf(format frame.Format, c frame.Conversion) reading {
	deeper := format
	if deeper.BitDepth = c.Format.BitDepth; deeper == c.Format && c.View == (frame.View{}) && c.From == c.To && !c.From.RGB {
		return reading{}
	}
	splitsChroma := format.Chroma != frame.YUV444 && format.Planes() > 1 && (c.Crop.Min.X|c.Crop.Min.Y)&1 != 0
	if !splitsChroma && convert.Supported(format, c) {
		return reading{conversion: c, inPipeline: true}
	}
	return decoderReading(c)
}

func decoderReading(c frame.Conversion) reading {
	// The passes raise a depth for which FFmpeg has no format.
	for !decode.CanConvertTo(c.Format) {
		c.Format.BitDepth--
	}
	return reading{conversion: c}
}

func describeChanges(f facts, side int, from frame.Format, c frame.Conversion) (changes []string) {
	add := func(changed bool, format string, args ...any) {
		if changed {
			changes = append(changes, fmt.Sprintf(format, args...))
		}
	}
	to, ranges, crop := c.Format, map[string]string{"": "limited", "tv": "limited", "pc": "full"}, f.Crops[side]
	aspects := [2]float64{looking.DisplayAspect(shownInfo(f.infos[side])), looking.DisplayAspect(shownInfo(f.infos[1-side]))}
	add(f.Filters[side] != "", "deinterlaced with %s, which the pictures show to match the other video", f.Filters[side])
	why := map[bool]string{false: ", the area that both videos show, since their aspects or bars differ"}[f.cropsGiven]
	add(!crop.Empty(), "cropped to %dx%d at %d,%d%s", crop.Dx(), crop.Dy(), crop.Min.X, crop.Min.Y, why)
	add(side == dis && f.Crops == [2]image.Rectangle{} && from != to && math.Abs(aspects[0]/aspects[1]-1) > 0.02,
		"stretched from the display aspect %.3g to the reference's %.3g", aspects[0], aspects[1])
	add(f.FullRange[side], "it states no range, and its pictures show the full one")
	add(c.From.RGB, "converted from RGB to %s-range %s", ranges[c.To.Range], cmp.Or(c.To.Matrix, "bt601"))
	add(from.Width != to.Width || from.Height != to.Height,
		"scaled from %dx%d to %dx%d (%s)", from.Width, from.Height, to.Width, to.Height, decode.ExactScaling)
	add(from.Chroma != to.Chroma, "chroma raised from %v to %v", frame.ChromaName(from.Chroma), frame.ChromaName(to.Chroma))
	add(from.BitDepth != to.BitDepth, "raised from %d to %d bits", from.BitDepth, to.BitDepth)
	add(!c.From.RGB && c.From.Range != c.To.Range, "converted from %s to %s range", ranges[c.From.Range], ranges[c.To.Range])
	add(!c.From.RGB && c.From.Matrix != c.To.Matrix, "matrix converted from %s to %s", c.From.Matrix, c.To.Matrix)
	return changes
}

// ruleOf chooses how the frames are paired.
func ruleOf(c *Call, f facts) pairing.Rule {
	a, b := f.infos[ref], f.infos[dis]
	r := pairing.Rule{
		Method: pairing.ByTime, Rates: [2]float64{a.Rate, b.Rate}, Ratio: 1, Skip: f.skips,
		Limit: c.Limit, Shortest: c.Shortest, NoHolding: c.AsStored, Found: f.Offset,
	}
	untimed := a.Clock == decode.Untimed || b.Clock == decode.Untimed || a.Decoder == decode.Native && b.Decoder == decode.Native
	if c.Alone || c.Pair == "index" || c.Pair == "auto" && (untimed || c.Rate > 0) {
		r.Method = pairing.ByIndex
	} else {
		r.Ratio = pairing.FrameRatio(r.Rates)
	}
	if c.AutoOffset {
		r.Method = pairing.ByPicture
	}
	return r
}

// estimatePairs returns 0 if the videos do not say.
func estimatePairs(r pairing.Rule, infos [2]decode.Info) int {
	pairs := r.Limit
	for side, info := range infos {
		frames := int(float64(info.Frames-r.Skip[side]) / [2]float64{r.Ratio, 1}[side])
		if frames > 0 && (pairs == 0 || frames < pairs) {
			pairs = frames
		}
	}
	return pairs
}

// pairsIn estimates how many pairs a position stands for.
func pairsIn(p pairing.Position, r pairing.Rule) int {
	return p.Frames + int(math.Round(float64(p.Time)/float64(r.Interval(dis))))
}

// spread places n excerpts in the middles of as many equal parts of a video, and returns the share that they cover.
// If they would cover it all, there is one excerpt of all, and the share is 0.
func spread(n int, length pairing.Position, pairs int, r pairing.Rule) (excerpts []pairing.Excerpt, share float64) {
	each := pairsIn(length, r)
	if n*each >= pairs {
		return []pairing.Excerpt{{}}, 0
	}
	for i := range n {
		start := pairing.Position{Frames: (2*i+1)*pairs/(2*n) - (each+1)/2}
		if r.Method == pairing.ByTime && start.Frames > 0 {
			start = pairing.Position{Time: time.Duration(r.Skip[dis]+start.Frames) * r.Interval(dis)}
		}
		excerpts = append(excerpts, pairing.Excerpt{Start: start, Length: length})
	}
	return excerpts, float64(n*each) / float64(pairs)
}
