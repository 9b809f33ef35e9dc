package run

import (
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// warningsOf names the choices that are legal but may mislead.
func warningsOf(c *Call, f facts, t terms, r *plan.Request) (warnings []report.Notice) {
	warn := func(applies bool, format string, args ...any) {
		if applies {
			warnings = append(warnings, report.Warning(format, args...))
		}
	}
	a, b := shownInfo(f.infos[ref]), shownInfo(f.infos[dis])
	sameSize := a.Format.Width == b.Format.Width && a.Format.Height == b.Format.Height
	warn(a.Format.Width < b.Format.Width && a.Format.Height < b.Format.Height && f.Crops[dis].Empty() ||
		sameSize && a.Codec == b.Codec && a.Decoder != decode.Native && 0 < f.sizes[ref] && 3*f.sizes[ref] < f.sizes[dis],
		"the inputs may be swapped: the reference comes first, and %s is much smaller than %s", fault.Name(f.names[ref]), fault.Name(f.names[dis]))
	warn(c.Subsample%2 == 0, "an even --subsample keeps hitting the same kind of frame of a GOP, and so biases the score; use an odd one")
	metric, _ := r.ReadsRGB()
	warn(metric != "" && t.color.HDR(), "the video is HDR, and %s takes it for SDR; its scores may not follow what viewers see", metric)
	for _, m := range r.Models {
		if published, ok := model.Lookup(m.Source); ok {
			warn(t.color.HDR() && !published.HDR(), "the video is HDR, and %s was trained on SDR; its scores may not follow what viewers see", m.Source)
			warn(!t.color.HDR() && t.color.Transfer != "" && published.HDR(), "the video is SDR, and %s was trained on HDR; its scores may not follow what viewers see", m.Source)
			warn(!published.HDR() && t.format.Width > 2560 && t.format.Height > 1440 && !strings.Contains(published.Short, "4k"),
				"%s is a model for 1080p, and the video is %dx%d; -m 4k and -m v1-4k are for 2160p", m.Source, t.format.Width, t.format.Height)
		}
	}
	return warnings
}
