package testkit

import (
	"context"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// Picture returns a frame of the video that Y4M writes.
func Picture(f frame.Format, index int, distorted bool) *frame.Frame {
	return &frame.Frame{Format: f, Planes: frame.Packed(f, synth.Picture(f, index, distorted))}
}

// Pairs returns the frames of both videos that Y4M writes.
func Pairs(f frame.Format, frames int) (pairs [][2]*frame.Frame) {
	for i := range frames {
		pairs = append(pairs, [2]*frame.Frame{Picture(f, i, false), Picture(f, i, true)})
	}
	return pairs
}

// Bind returns the plan of one feature.
func Bind(t testing.TB, feature string, s extractors.Setting) (*plan.Plan, error) {
	t.Helper()
	request, err := plan.Resolve(t.Context(), model.Store{}, nil, []string{feature})
	Must(t, err)
	return request.Bind(s)
}

// Measure scores pairs with a configuration that needs no more than its Plan, and returns each key's values.
func Measure(t testing.TB, c pipeline.Config, pairs [][2]*frame.Frame) map[string][]float64 {
	t.Helper()
	values := map[string][]float64{}
	c.Batch, c.Threads, c.Subsample = 2, 2, max(c.Subsample, 1)
	c.Emit = func(batch []pipeline.Scored) error {
		for _, s := range batch {
			for i, key := range c.Plan.Keys {
				values[key] = append(values[key], s.Row[c.Plan.Columns[i]])
			}
		}
		return nil
	}
	Must(t, pipeline.Run(t.Context(), c, func(_ context.Context, intake *pipeline.Intake) error {
		stretch := intake.All()
		defer stretch.Close()
		for _, pair := range pairs {
			if err := stretch.Add(pipeline.Pair{Ref: pair[0].Share(), Dis: pair[1].Share()}); err != nil {
				return err
			}
		}
		return nil
	}))
	return values
}
