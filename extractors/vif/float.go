package vif

import (
	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/floatvif"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
)

// FloatDefinition is the metric in floating point.
var FloatDefinition = extractors.Definition{
	Name: "float_vif",
	Options: append([]extractors.Option{
		{Name: "vif_kernelscale", Tag: "ks", Default: 1.0, Min: 0.1, Max: 4},
		{Name: "vif_prescale", Tag: "ps", Default: 1.0, Min: 0.1, Max: 4},
		{Name: "vif_prescale_method", Tag: "pm", Default: "nearest", Choices: extractors.Scalers},
		{Name: "vif_sigma_nsq", Tag: "snsq", Default: 2.0, Max: 5},
		{Name: "vif_scale1_min_val", Tag: "s1miv", Default: 0.0, Max: 1},
		{Name: "vif_scale2_min_val", Tag: "s2miv", Default: 0.0, Max: 1},
		{Name: "vif_scale3_min_val", Tag: "s3miv", Default: 0.0, Max: 1},
	}, Definition.Options...),
	Provides: map[string]string{
		"VMAF_feature_vif_scale0_score": "vif_scale0",
		"VMAF_feature_vif_scale1_score": "vif_scale1",
		"VMAF_feature_vif_scale2_score": "vif_scale2",
		"VMAF_feature_vif_scale3_score": "vif_scale3",
	},
	Check: extractors.CheckKernelScale("vif_kernelscale"),
	Features: func(o extractors.Options, _ int) []extractors.Feature {
		return o.Features(featureNames("vif", o.Bool("debug"))...)
	},
	New: newFloatExtractor,
}

func newFloatExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	c := kernel.Config{
		Format: s.Format, CPU: s.CPU, GainLimit: float32(o.Float("vif_enhn_gain_limit")), NoiseVariance: o.Float("vif_sigma_nsq"),
		KernelScale: float32(o.Float("vif_kernelscale")), SkipScale0: o.Bool("vif_skip_scale0"),
		Prescale: o.Float("vif_prescale"), Scaler: resample.Scaler(o.Text("vif_prescale_method")),
	}
	if err := extractors.NeedSides(s.Format, c.MinSide()); err != nil {
		return nil, err
	}
	floors := [kernel.Scales]float64{0, o.Float("vif_scale1_min_val"), o.Float("vif_scale2_min_val"), o.Float("vif_scale3_min_val")}
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			all := scoreFloat(kernels.Result[kernel.Result](results[0]), c.SkipScale0, floors)
			copy(values, all[:])
		}),
	}, nil
}

// scoreFloat returns all features, the debug ones included. The first scale has no floor.
func scoreFloat(result *kernel.Result, skipScale0 bool, floors [kernel.Scales]float64) (values [15]float64) {
	total, byScale := values[4:7], values[7:]
	for scale, sums := range result {
		if scale == 0 && skipScale0 {
			byScale[1] = -1
			continue
		}
		num, den := float64(sums.Num), float64(sums.Den)
		if values[scale] = num / den; scale > 0 && !(values[scale] > floors[scale]) {
			values[scale] = floors[scale]
		}
		byScale[2*scale], byScale[2*scale+1] = num, den
		total[1], total[2] = total[1]+num, total[2]+den
	}
	if total[0] = 1; total[2] != 0 {
		total[0] = total[1] / total[2]
	}
	return values
}
