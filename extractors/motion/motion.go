// Package motion is the extractor of the reference's temporal activity.
package motion

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/motion"
)

const sadName = "VMAF_integer_feature_motion_sad_score"

var sharedOptions = []extractors.Option{
	{Name: "motion_force_zero", Tag: "force_0", Default: false},
	{Name: "motion_blend_factor", Tag: "mbf", Default: 1.0, Max: 1},
	{Name: "motion_blend_offset", Tag: "mbo", Default: 40.0, Max: 1000},
	{Name: "motion_fps_weight", Tag: "mfw", Default: 1.0, Max: 5},
	{Name: "motion_max_val", Tag: "mmxv", Default: 10000.0, Max: 10000},
}

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "motion",
	Options: slices.Concat(sharedOptions, []extractors.Option{
		extractors.Debug,
		{Name: "motion_five_frame_window", Tag: "mffw", Default: false},
		{Name: "motion_moving_average", Tag: "mma", Default: false},
	}),
	Provides: map[string]string{
		sadName:                              sadName,
		"VMAF_integer_feature_motion2_score": "integer_motion2",
		"VMAF_integer_feature_motion3_score": "integer_motion3",
	},
	Features: features,
	New:      newExtractor,
}

// The places of the features. The debug one, which repeats sad, comes last.
const (
	sad = iota
	motion2
	motion3
	debug
)

type smoother struct {
	lag                                     int
	weight, blendFactor, blendOffset, limit float64
}

func newSmoother(o extractors.Options) smoother {
	m := smoother{1, o.Float("motion_fps_weight"), o.Float("motion_blend_factor"), o.Float("motion_blend_offset"), o.Float("motion_max_val")}
	if o.Bool("motion_force_zero") {
		m.weight = 0
	}
	return m
}

func features(o extractors.Options, _ int) []extractors.Feature {
	all := o.Features(sadName, "integer_motion2", "integer_motion3", "integer_motion")
	all[motion2].Temporal, all[motion3].Temporal = true, true
	if !o.Bool("debug") {
		all[debug].Key = ""
	}
	return all
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if err := extractors.NeedSides(s.Format, kernel.MinSide); err != nil {
		return nil, err
	}
	m, movingAverage := newSmoother(o), o.Bool("motion_moving_average")
	if o.Bool("motion_five_frame_window") {
		m.lag = 2
	}
	area := float64(s.Format.Width * s.Format.Height)
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(kernel.Config{Format: s.Format, Lag: m.lag, CPU: s.CPU})},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			values[sad] = min(float64(*kernels.Result[kernel.Result](results[0]))/256/area*m.weight, m.limit)
			values[debug] = values[sad]
		}),
		Ahead: m.lag,
		Temporal: func(index int, at extractors.Neighbours) {
			values := at(index)
			values[motion2], values[motion3] = m.motion2(index, at), m.blended(index, at)
			if movingAverage && index >= m.lag {
				values[motion3] = (values[motion3] + m.blended(index-1, at)) / 2
			}
		},
	}, nil
}

// motion2 is the lesser of the differences that end at the frame and that start from it.
func (m smoother) motion2(index int, at extractors.Neighbours) float64 {
	if index < m.lag {
		return 0
	}
	after, before := at(index+1), index+1-m.lag
	switch {
	case after == nil:
		return at(index)[sad]
	case before < m.lag:
		return after[sad]
	}
	return min(at(before)[sad], after[sad])
}

// blended is motion3 before the moving average. Frames that have no difference borrow the first one.
func (m smoother) blended(index int, at extractors.Neighbours) float64 {
	value := m.motion2(index, at)
	if index < m.lag {
		if first := at(m.lag); first != nil {
			value = first[sad]
		}
	}
	return min(float64(value*m.blendFactor)+float64((1-m.blendFactor)*min(m.blendOffset, value)), m.limit)
}
