// Package vif is the extractor of fixed-point Visual Information Fidelity.
package vif

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/vif"
)

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "vif",
	Options: []extractors.Option{
		extractors.Debug,
		{Name: "vif_enhn_gain_limit", Tag: "egl", Default: 100.0, Min: 1, Max: 100},
		{Name: "vif_skip_scale0", Tag: "ssclz", Default: false},
	},
	Provides: map[string]string{
		"VMAF_integer_feature_vif_scale0_score": "integer_vif_scale0",
		"VMAF_integer_feature_vif_scale1_score": "integer_vif_scale1",
		"VMAF_integer_feature_vif_scale2_score": "integer_vif_scale2",
		"VMAF_integer_feature_vif_scale3_score": "integer_vif_scale3",
	},
	Features: func(o extractors.Options, _ int) []extractors.Feature {
		return o.Features(featureNames("integer_vif", o.Bool("debug"))...)
	},
	New: newExtractor,
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if err := extractors.NeedSides(s.Format, kernel.MinSide); err != nil {
		return nil, err
	}
	c := kernel.Config{Format: s.Format, GainLimit: o.Float("vif_enhn_gain_limit"), SkipScale0: o.Bool("vif_skip_scale0"), CPU: s.CPU}
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			all := score(kernels.Result[kernel.Result](results[0]), c.SkipScale0)
			copy(values, all[:])
		}),
	}, nil
}

func featureNames(prefix string, debug bool) (names []string) {
	for scale := range kernel.Scales {
		names = append(names, fmt.Sprint(prefix, "_scale", scale))
	}
	if debug {
		names = append(names, prefix, prefix+"_num", prefix+"_den")
		for scale := range kernel.Scales {
			names = append(names, fmt.Sprint(prefix, "_num_scale", scale), fmt.Sprint(prefix, "_den_scale", scale))
		}
	}
	return names
}

// score returns all features, the debug ones included.
func score(result *kernel.Result, skipScale0 bool) (values [15]float64) {
	total, byScale := values[4:7], values[7:]
	for scale, sums := range result {
		if scale == 0 && skipScale0 {
			byScale[1] = -1
			continue
		}
		flat := float64(sums.FlatCount)
		num := float32(float64(sums.NumLog)/2048 + (flat - float64(sums.FlatVariance)/16384/65025))
		den := float32(float64(sums.DenLog)/2048 + flat)
		values[scale] = float64(num / den)
		byScale[2*scale], byScale[2*scale+1] = float64(num), float64(den)
		total[1] += float64(num)
		total[2] += float64(den)
	}
	total[0] = total[1] / total[2]
	return values
}
