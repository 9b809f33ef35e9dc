package plan

import (
	"context"
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
)

// Aggregating returns the features that have values of the whole run, as
// --feature takes them, and the places in a row from which they make those.
func (p *Plan) Aggregating() (features []string, places []int) {
	for _, s := range p.steps {
		if s.Aggregates != nil {
			features = append(features, s.feature)
			for i := range s.Features {
				places = append(places, s.first+i)
			}
		}
	}
	return features, places
}

// Replay makes a run's aggregates from what its rows held at the places that Aggregating names.
// Their extractors must not look at a frame's neighbours.
type Replay struct {
	row    []float64
	rows   func(int) []float64 // gives row; made once, so that a frame allocates nothing
	plan   *Plan
	frames int
}

// NewReplay takes the features that Aggregating returned.
func NewReplay(features []string, format frame.Format) (*Replay, error) {
	if len(features) == 0 {
		return &Replay{plan: &Plan{}}, nil
	}
	r, err := Resolve(context.Background(), model.Store{}, nil, features)
	if err != nil {
		return nil, err
	}
	if option := r.FileOption(); option != "" {
		return nil, fmt.Errorf("%s has no part in an aggregate", option)
	}
	p, err := r.Bind(extractors.Setting{Format: format})
	if err == nil && p.Ahead > 0 {
		err = fmt.Errorf("%q do not make aggregates", features)
	}
	replay := &Replay{plan: p}
	replay.rows = func(int) []float64 { return replay.row }
	return replay, err
}

// Width is the number of values that each frame brings.
func (r *Replay) Width() int { return r.plan.Width }

// Add takes the values of the next frames, sampled or not.
func (r *Replay) Add(values []float64) {
	for width := r.Width(); width > 0 && len(values) >= width; values = values[width:] {
		r.row = values
		r.plan.Complete(r.frames, false, r.rows)
		r.frames++
	}
}

// Aggregates returns the values of all frames so far.
func (r *Replay) Aggregates() []extractors.Aggregate { return r.plan.Aggregates() }
