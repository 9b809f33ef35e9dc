package run

import (
	"cmp"
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// requestFor returns what is computed for a rendition. That is the call's request, unless a model depends on the videos.
func (p *prepared) requestFor(ctx context.Context, t terms) (r *plan.Request, notices []report.Notice, err error) {
	r, models := p.request, p.Models
	if p.DefaultModel && t.color.HDR() {
		models = []string{model.Auto}
	} else if !r.Auto {
		return r, displayNotes(r, t), nil
	}
	fitting := model.Fitting(t.format.Width, t.format.Height, t.rate, t.color.HDR())
	if r, err = p.library.ResolveFor(ctx, fitting, models, p.Features); err != nil {
		return nil, nil, err
	} else if p.NoPrediction {
		r.Models = nil
	}
	kind := map[bool]string{false: "SDR", true: "HDR"}[t.color.HDR()]
	chosen := report.Note("the model is %s, since the video is %s at %dx%d and %.4g frames/s", fitting.Version, kind, t.format.Width, t.format.Height, cmp.Or(t.rate, 25))
	return r, append([]report.Notice{chosen}, displayNotes(r, t)...), nil
}

func displayNotes(r *plan.Request, t terms) (notices []report.Notice) {
	for _, m := range r.Models {
		if m.Display != 0 {
			f := plan.DisplayFormat(t.format, m.Display)
			notices = append(notices, report.Note("%s scores both videos as PQ ICtCp at %dx%d, each converted from its own size", fault.Name(m.Source), f.Width, f.Height))
		}
	}
	return notices
}

// inputsOf describes the frames that the decoders deliver.
func inputsOf(f facts, t terms) (inputs [2]extractors.Input) {
	for side, r := range t.readings {
		if inputs[side] = (extractors.Input{Format: f.infos[side].Format, View: r.conversion.View, Color: t.wanted[side].From}); r.byDecoder() {
			inputs[side] = extractors.Input{Format: r.conversion.Format, Color: r.conversion.To}
			inputs[side].Color.RGB = r.conversion.KeepRGB
		}
	}
	return inputs
}
