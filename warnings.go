package vmafpipe

import (
	"cmp"
	"math"
	"os"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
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
	aspect := func(i decode.Info) float64 {
		return float64(i.Format.Width) / float64(i.Format.Height) * cmp.Or(i.PixelAspect, 1)
	}
	sameSize := ref.Format.Width == dis.Format.Width && ref.Format.Height == dis.Format.Height
	warn(!sameSize && math.Abs(aspect(ref)/aspect(dis)-1) > 0.02,
		"the display aspects differ, %.3g against %.3g, so %s is stretched; if the reference has bars, crop them with --ref-filter crop=W:H:X:Y",
		aspect(ref), aspect(dis), names[pairing.Dis])
	for side, info := range []decode.Info{ref, dis} {
		warn(info.Interlaced && ref.Interlaced != dis.Interlaced,
			"%s is interlaced and %s is not; deinterlace it as the encoder did, with --%s-filter", names[side], names[1-side], []string{"ref", "dis"}[side])
	}
	warn(ref.Format.Width < dis.Format.Width && ref.Format.Height < dis.Format.Height ||
		sameSize && ref.Codec == dis.Codec && ref.Decoder != decode.Native && 0 < j.Reference.size() && 3*j.Reference.size() < j.Distorted.size(),
		"the inputs may be swapped: the reference comes first, and %s is much smaller than %s", names[pairing.Ref], names[pairing.Dis])
	warn(j.Subsample%2 == 0, "an even --subsample keeps hitting the same kind of frame of a GOP, and so biases the score; use an odd one")

	isHDR := func(i decode.Info) bool { return i.Color.Transfer == "smpte2084" || i.Color.Transfer == "arib-std-b67" }
	for _, m := range j.request.Models {
		if published, ok := model.Lookup(m.Source); ok {
			warn(isHDR(ref) || isHDR(dis), "the video is HDR, and %s was trained on SDR; its scores may not follow what viewers see", m.Source)
			warn(format.Width > 2560 && format.Height > 1440 && !strings.Contains(published.Short, "4k"),
				"%s is a model for 1080p, and the video is %dx%d; -m 4k and -m v1-4k are for 2160p", m.Source, format.Width, format.Height)
		}
	}
}

// size is that of an input's file, or 0.
func (in *Input) size() int64 {
	if stat, err := os.Stat(in.file()); err == nil && in.rereadable() {
		return stat.Size()
	}
	return 0
}

// judge reports what the pictures have shown of the pairing. A shift is an error unless the pairing is the user's own.
func (o *output) judge(v pairing.Verdict, terms pairing.Terms) error {
	names := [2]string{o.info.Reference.Path, o.info.Distorted.Path}
	if v.Identical && len(o.info.Models) > 0 && o.scored > 0 {
		if score := o.tally.Pooled(o.info.Models[0].Key).Mean; score < 99.995 {
			o.notify("warning", "the inputs look identical, yet score %.2f: the model gives less than 100 where there is little motion", score)
		}
	}
	switch {
	case v.Shift != nil && terms.Chosen:
		o.notify("warning", "%s", terms.Explain(v.Shift, names))
	case v.Shift != nil:
		return fault.Input("%s", terms.Explain(v.Shift, names))
	case v.Unrelated:
		o.notify("warning", "%s and %s show different pictures; if one starts much later, try --offset auto", fault.Name(names[0]), fault.Name(names[1]))
	}
	return nil
}
