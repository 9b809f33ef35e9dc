package speed

import (
	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/speed"
)

// TemporalDefinition is the metric on the luma's change from frame to frame. As in libvmaf, speed_max_val limits nothing.
var TemporalDefinition = extractors.Definition{
	Name:     "speed_temporal",
	Options:  append([]extractors.Option{{Name: "speed_use_ref_diff", Tag: "urd", Default: false}}, sharedOptions...),
	Provides: map[string]string{"Speed_temporal_feature_speed_temporal_score": "speed_temporal"},
	Check:    Definition.Check,
	Features: extractors.Always("speed_temporal"),
	New:      newTemporal,
}

func newTemporal(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	c, err := configure(o, s, 0)
	if err != nil {
		return nil, err
	}
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewTemporalPass(c, o.Bool("speed_use_ref_diff"))},
		NewResidual: func() extractors.Residual {
			r := newResidual(o, c)
			// The first frame's planes are zeros, which score 0.
			return func(_ int, results [][]byte, values []float64) error {
				planes := frame.As[float32](results[0])
				score, _ := r.compare(planes, planes[len(planes)/2:])
				values[0] = float64(score)
				return nil
			}
		},
	}, nil
}
