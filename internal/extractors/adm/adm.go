// Package adm is the extractor of the fixed-point detail loss metric (adm2),
// the additive impairment measure (aim) and their blend (adm3).
package adm

import (
	"fmt"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/extractors"
	kernel "github.com/vmaf-pipe/vmaf-pipe/internal/kernels/adm"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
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
	New: newExtractor,
}

type scorer struct {
	kernel.Config
	layouts                       [kernel.Scales]kernel.Layout
	sensitivity                   sensitivity
	noiseWeight, dlmWeight, floor float64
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
	r := scorer{c, c.Layouts(), csf, o.Float("adm_noise_weight"), o.Float("adm_dlm_weight"), o.Float("adm_min_val")}

	names := []string{"integer_adm2", "integer_aim", "integer_adm3"}
	for scale := range kernel.Scales {
		names = append(names, fmt.Sprint("integer_adm_scale", scale))
	}
	if o.Bool("debug") {
		names = append(names, "integer_adm", "integer_adm_num", "integer_adm_den")
		for scale := range kernel.Scales {
			names = append(names, fmt.Sprint("integer_adm_num_scale", scale), fmt.Sprint("integer_adm_den_scale", scale))
		}
	}
	return &extractors.Extractor{
		Features: o.Features(names...),
		Passes:   []pass.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			all := r.score(pass.Result[kernel.Result](results[0]))
			copy(values, all[:])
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

// score returns all features, the debug ones included.
func (r *scorer) score(result *kernel.Result) (values [18]float64) {
	ratios, byScale := values[3:7], values[10:]
	var num, den, impairment float64
	for scale := range result {
		n, d, a := r.pool(scale, &result[scale])
		num, den, impairment = num+float64(n), den+float64(d), impairment+float64(a)
		ratios[scale], byScale[2*scale], byScale[2*scale+1] = float64(n)/float64(d), float64(n), float64(d)
	}
	negligible := 1e-10 * float64(r.Format.Width*r.Format.Height) / (1920 * 1080)
	if num < negligible {
		num = 0
	}
	adm2, aim := num/den, impairment/den
	if den < negligible {
		den, adm2, aim = 0, 1, 0
	}
	values[0], values[1] = adm2, aim
	values[2] = max(float64(adm2*r.dlmWeight)+float64((1-aim)*(1-r.dlmWeight)), r.floor)
	values[7], values[8], values[9] = adm2, num, den
	return values
}
