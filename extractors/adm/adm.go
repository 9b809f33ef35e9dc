// Package adm is the extractor of the fixed-point detail loss metric (adm2),
// the additive impairment measure (aim) and their blend (adm3).
package adm

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/adm"
)

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "adm",
	Options: []extractors.Option{
		extractors.Debug,
		{Name: "adm_csf_scale", Tag: "scf", Default: 1.0, Max: 50},
		{Name: "adm_csf_diag_scale", Tag: "scfd", Default: 1.0, Max: 50},
		{Name: "adm_dlm_weight", Tag: "dlmw", Default: 0.5, Max: 1},
		{Name: "adm_enhn_gain_limit", Tag: "egl", Default: 100.0, Min: 1, Max: 100},
		{Name: "adm_norm_view_dist", Tag: "nvd", Default: 3.0, Min: 0.75, Max: 24},
		{Name: "adm_ref_display_height", Tag: "rdh", Default: 1080, Min: 1, Max: 4320},
		{Name: "adm_csf_mode", Tag: "csf", Default: watson, Max: blendedMAE},
		{Name: "adm_noise_weight", Tag: "nw", Default: 0.03125, Max: 1500},
		{Name: "adm_skip_aim", Default: false},
		{Name: "adm_skip_scale0", Tag: "ssz", Default: false},
		{Name: "adm_min_val", Tag: "min", Default: 0.0, Max: 1},
	},
	Provides: map[string]string{
		"VMAF_integer_feature_adm2_score": "integer_adm2",
		"VMAF_integer_feature_aim_score":  "integer_aim",
		"VMAF_integer_feature_adm3_score": "integer_adm3",
		"integer_adm_scale0":              "integer_adm_scale0",
		"integer_adm_scale1":              "integer_adm_scale1",
		"integer_adm_scale2":              "integer_adm_scale2",
		"integer_adm_scale3":              "integer_adm_scale3",
	},
	Check: func(o extractors.Options) error {
		_, err := viewingOf(o).sensitivity()
		return err
	},
	Features: func(o extractors.Options, _ int) []extractors.Feature {
		return o.Features(featureNames("integer_", o.Bool("debug"))...)
	},
	New: newExtractor,
}

type scorer struct {
	kernel.Config
	blend
	layouts     [kernel.Scales]kernel.Layout
	sensitivity sensitivity
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if err := extractors.NeedSides(s.Format, kernel.MinSide); err != nil {
		return nil, err
	}
	v := viewingOf(o)
	csf, err := v.sensitivity()
	if err != nil {
		return nil, err
	}
	c := kernel.Config{
		Format: s.Format, GainLimit: o.Float("adm_enhn_gain_limit"), Weights: v.fixedPoint(csf),
		SkipScale0: o.Bool("adm_skip_scale0"), SkipAIM: o.Bool("adm_skip_aim"), CPU: s.CPU,
	}
	r := scorer{c, blendOf(o, s), c.Layouts(), csf}
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, out []float64) {
			all := r.score(kernels.Result[kernel.Result](results[0]))
			copy(out, all[:])
		}),
	}, nil
}

// cubeRoot is powf(x, 1.0f/3.0f).
func cubeRoot(x float64) float32 {
	return float32(math.Pow(float64(float32(x)), float64(float32(1.0/3))))
}

// pool returns a scale's Minkowski sums over its bands.
func (r *scorer) pool(scale int, sums *kernel.Sums) (num, den, aim float32) {
	if scale == 0 && r.SkipScale0 {
		return 0, 1e-10, 0
	}
	layout := &r.layouts[scale]
	noise := cubeRoot(float64(layout.Area) * r.noiseWeight)
	for band := range 3 {
		weight := float64(r.sensitivity[band/2][scale])
		den += cubeRoot(math.Ldexp(float64(sums.Den[band]), -layout.DenBits)*(weight*weight*weight)) + noise
		num += cubeRoot(math.Ldexp(float64(sums.Num[band]), -layout.NumBits[band])) + noise
		aim += cubeRoot(math.Ldexp(float64(sums.AIM[band]), -layout.NumBits[band]))
	}
	return num, den, aim
}

func (r *scorer) score(result *kernel.Result) (v values) {
	var impairment float64
	for scale := range result {
		num, den, aim := r.pool(scale, &result[scale])
		v.addScale(scale, num, den)
		impairment += float64(aim)
	}
	r.conclude(&v, impairment/v[totalDen])
	v[adm3] = max(r.weigh(&v), r.floor)
	return v
}
