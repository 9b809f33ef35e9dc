package motion

import (
	"cmp"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/floatmotion"
)

// FloatDefinition is the metric in floating point.
var FloatDefinition = extractors.Definition{
	Name: "float_motion",
	Options: slices.Concat(sharedOptions, []extractors.Option{
		{Name: "debug", Default: true},
		{Name: "motion_add_scale1", Tag: "mdc", Default: false},
		{Name: "motion_add_uv", Tag: "mau", Default: false},
		{Name: "motion_filter_size", Tag: "mfs", Default: 5, Max: 9},
	}),
	Provides: map[string]string{
		"VMAF_feature_motion_score": "motion", "VMAF_feature_motion2_score": "motion2", "VMAF_feature_motion3_score": "motion3",
	},
	Features: floatFeatures,
	New:      newFloatExtractor,
}

func floatFeatures(o extractors.Options, _ int) []extractors.Feature {
	all := o.Features("", "motion2", "motion3", "motion")
	all[motion3].Temporal = !o.Bool("motion_force_zero") // libvmaf lists it after all that the first frame gives
	if all[sad].Key = ""; !o.Bool("debug") {
		all[debug].Key = ""
	}
	return all
}

func newFloatExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	m, err := newSmoother(o), extractors.NeedSides(s.Format, kernel.MinSide)
	planes, sizes := 1, 1
	if o.Bool("motion_add_uv") {
		planes, err = 3, cmp.Or(err, extractors.NeedChroma(s.Format, kernel.MinSide))
	}
	if o.Bool("motion_add_scale1") {
		sizes = 2
	}
	e := &extractors.Extractor{Ahead: 1}
	var configs []kernel.Config
	for i := range planes * sizes {
		configs = append(configs, kernel.Config{Format: s.Format, Plane: i / sizes, Taps: o.Int("motion_filter_size"), Halve: i%sizes == 1})
		e.Passes = append(e.Passes, kernel.NewPass(configs[i], s.CPU))
	}
	e.NewResidual = extractors.Stateless(func(results [][]byte, values []float64) {
		var total float64
		for plane := range planes {
			var sum float32
			for i := plane * sizes; i < (plane+1)*sizes; i++ {
				sum += configs[i].Mean(results[i])
			}
			total += float64(sum)
		}
		// Unlike the integer metric, this one blends before it limits.
		values[sad] = total * m.weight
		values[debug] = min(values[sad], m.limit)
	})
	e.Temporal = func(index int, at extractors.Neighbours) {
		at(index)[motion2], at(index)[motion3] = min(m.motion2(index, at), m.limit), m.blended(index, at)
	}
	return e, err
}
