package vmafpipe

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairing"
)

// warnOfInputs names what is legal but would mislead.
func (j *job) warnOfInputs(format frame.Format) {
	ref, dis := j.videos[pairing.Ref].Original, j.videos[pairing.Dis].Original
	names := [2]string{fault.Name(j.Reference.Path), fault.Name(j.Distorted.Path)}
	warn := func(applies bool, text string, args ...any) {
		if applies {
			j.notify("warning", text, args...)
		}
	}
	aspect := func(i source.Info) float64 {
		return float64(i.Format.Width) / float64(i.Format.Height) * cmp.Or(i.PixelAspect, 1)
	}
	sameSize := ref.Format.Width == dis.Format.Width && ref.Format.Height == dis.Format.Height
	warn(!sameSize && math.Abs(aspect(ref)/aspect(dis)-1) > 0.02,
		"the display aspects differ, %.3g against %.3g, so %s is stretched; if the reference has bars, crop them with --ref-filter crop=W:H:X:Y",
		aspect(ref), aspect(dis), names[pairing.Dis])
	for side, info := range []source.Info{ref, dis} {
		warn(info.Interlaced && ref.Interlaced != dis.Interlaced,
			"%s is interlaced and %s is not; deinterlace it as the encoder did, with --%s-filter", names[side], names[1-side], []string{"ref", "dis"}[side])
	}
	warn(ref.Format.Width < dis.Format.Width && ref.Format.Height < dis.Format.Height ||
		sameSize && ref.Codec == dis.Codec && ref.Decoder != source.Native && 0 < fileSize(j.Reference.Path) && 3*fileSize(j.Reference.Path) < fileSize(j.Distorted.Path),
		"the inputs may be swapped: the reference comes first, and %s is much smaller than %s", names[pairing.Ref], names[pairing.Dis])
	warn(j.Subsample%2 == 0, "an even --subsample keeps hitting the same kind of frame of a GOP, and so biases the score; use an odd one")

	isHDR := func(i source.Info) bool { return i.Color.Transfer == "smpte2084" || i.Color.Transfer == "arib-std-b67" }
	for _, m := range j.request.Models {
		if published, ok := model.Lookup(m.Source); ok {
			warn(isHDR(ref) || isHDR(dis), "the video is HDR, and %s was trained on SDR; its scores may not follow what viewers see", m.Source)
			warn(format.Width > 2560 && format.Height > 1440 && !strings.Contains(published.Short, "4k"),
				"%s is a model for 1080p, and the video is %dx%d; -m 4k and -m v1-4k are for 2160p", m.Source, format.Width, format.Height)
		}
	}
}

func fileSize(path string) int64 {
	if stat, err := os.Stat(path); err == nil && path != "-" {
		return stat.Size()
	}
	return 0
}

// judge reports what the pictures have shown of the pairing. A shift is an error unless the pairing is the user's own.
func (j *job) judge(c *pairing.Config, v pairing.Verdict) error {
	ref, dis := fault.Name(j.Reference.Path), fault.Name(j.Distorted.Path)
	if v.Identical && len(j.request.Models) > 0 && j.scored > 0 {
		if score := j.pools[j.info.Index(j.request.Models[0].Name)].Pooled().Mean; score < 99.995 {
			j.notify("warning", "the inputs look identical, yet score %.2f: the model gives less than 100 where there is little motion", score)
		}
	}
	if v.Shift == nil {
		if v.Unrelated {
			j.notify("warning", "%s and %s show different pictures; if one starts much later, try --offset auto", ref, dis)
		}
		return nil
	}

	frames := int(math.Round(float64(v.Shift.Pairs) * c.Ratio))
	text := fmt.Sprintf("%s loses sync with %s at its frame %d, by %+d frames", dis, ref, v.Shift.Pair+c.Skip[pairing.Dis], frames)
	switch {
	case c.Method == pairing.ByPicture:
		text += ", which is more than --offset auto could follow"
	case c.Method == pairing.ByTime && c.Ratio != 1:
		text += "; --offset auto follows the pictures, and --pair index suits a frame rate that is stated wrongly"
	case v.Shift.Early:
		text = fmt.Sprintf("%s is shifted against %s by %+d frames, from its frame %d; --offset %d mends that, and --offset auto finds it",
			dis, ref, frames, v.Shift.Pair+c.Skip[pairing.Dis], j.offset()+frames)
	default:
		text += "; --offset auto follows dropped and repeated frames"
	}
	uncompressed := j.videos[pairing.Ref].Original.Decoder == source.Native && j.videos[pairing.Dis].Original.Decoder == source.Native
	if uncompressed || j.AutoOffset || j.Offset != nil || j.Pair != "auto" || j.Reference.Skip+j.Distorted.Skip > 0 {
		j.notify("warning", "%s", text)
		return nil
	}
	return fault.Input("%s", text)
}
