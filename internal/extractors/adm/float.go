package adm

import (
	"fmt"
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/extractors"
	kernel "github.com/vmaf-pipe/vmaf-pipe/internal/kernels/floatadm"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// FloatDefinition is the metric in floating point.
var FloatDefinition = extractors.Definition{
	Name:    "float_adm",
	Options: floatOptions(),
	Provides: map[string]string{
		"VMAF_feature_adm2_score":       "adm2",
		"VMAF_feature_aim_score":        "aim",
		"VMAF_feature_adm3_score":       "adm3",
		"VMAF_feature_adm_scale0_score": "adm_scale0",
		"VMAF_feature_adm_scale1_score": "adm_scale1",
		"VMAF_feature_adm_scale2_score": "adm_scale2",
		"VMAF_feature_adm_scale3_score": "adm_scale3",
	},
	New: newFloatExtractor,
}

func floatOptions() []extractors.Option {
	options := []extractors.Option{
		{Name: "adm_ref_display_height", Tag: "rdf", Default: 1080, Min: 1, Max: 4320},
		{Name: "adm_csf_mode", Tag: "csf", Default: watson, Max: 9},
		{Name: "adm_bypass_cm", Tag: "bcm", Default: 0, Max: 1},
		{Name: "adm_adm3_apply_hm", Tag: "aah", Default: false},
		{Name: "adm_p_norm", Tag: "apn", Default: 3.0, Min: 1, Max: 20},
		{Name: "adm_skip_aim_scale", Tag: "sasc", Default: -1, Max: kernel.Scales - 1},
	}
	for i := range 2 * kernel.Scales {
		tag := factorTag(i/kernel.Scales, i%kernel.Scales)
		options = append(options, extractors.Option{Name: "adm_" + tag, Tag: tag, Default: -1.0, Min: -1, Max: 10})
	}
	for _, shared := range Definition.Options {
		if shared.Name != "adm_skip_aim" && !slices.ContainsFunc(options, func(own extractors.Option) bool { return own.Name == shared.Name }) {
			options = append(options, shared)
		}
	}
	return options
}

// factorTag names the option that, unless negative, replaces a sensitivity.
func factorTag(direction, scale int) string { return fmt.Sprintf("f%ds%d", direction+1, scale) }

// floatWeights is the contrast sensitivity of each band. Unlike in fixed
// point, mode 2 is that of the metric's paper, and the modes after it are watson.
func floatWeights(o extractors.Options) (weights [kernel.Scales][3]float32) {
	const paper = 2
	v := viewingOf(o)
	perDegree := float32(v.pixels() * math.Pi / 180)
	for scale := range weights {
		for band := range weights[scale] {
			direction, frequency, weight := band/2, perDegree/float32(int(2)<<scale), &weights[scale][band]
			switch given := o.Float("adm_" + factorTag(direction, scale)); {
			case given >= 0:
				*weight = float32(given)
			case v.mode == barten:
				*weight = float32(float64(bartenCSF(frequency)) * v.gain[direction])
			case v.mode == paper:
				// Li, Zhang, Ma and Ngan, 2011. The eye takes a diagonal for finer than it is.
				f := float64(float32(float64(frequency) / [2]float64{1, 0.7}[direction]))
				*weight = float32((0.31 + float64(0.69*f)) * math.Exp(-0.29*f))
			default:
				*weight = 1 / watsonStep(scale, direction, perDegree)
			}
		}
	}
	return weights
}

type floatScorer struct {
	kernel.Config
	noiseWeight, dlmWeight, floor float64
	harmonic                      bool
	scaleWithoutAIM               int
}

func newFloatExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if err := extractors.NeedSides(s.Format, kernel.MinSide); err != nil {
		return nil, err
	}
	c := kernel.Config{
		Format: s.Format, CPU: s.CPU, GainLimit: float32(o.Float("adm_enhn_gain_limit")), Weights: floatWeights(o),
		Norm: o.Float("adm_p_norm"), SkipScale0: o.Bool("adm_skip_scale0"), NoMasking: o.Int("adm_bypass_cm") != 0,
	}
	r := floatScorer{
		c, o.Float("adm_noise_weight"), o.Float("adm_dlm_weight"), o.Float("adm_min_val"),
		o.Bool("adm_adm3_apply_hm"), o.Int("adm_skip_aim_scale"),
	}
	features := o.Features("adm2", "aim", "adm3", "adm_scale0", "adm_scale1", "adm_scale2", "adm_scale3")
	if o.Bool("debug") {
		features = append(features, extractors.Feature{Key: "adm"}) // libvmaf gives this key no suffix
		features = append(features, o.Features("adm_num", "adm_den")...)
		for scale := range kernel.Scales {
			features = append(features, o.Features(fmt.Sprint("adm_num_scale", scale), fmt.Sprint("adm_den_scale", scale))...)
		}
	}
	return &extractors.Extractor{
		Features: features,
		Passes:   []pass.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			all := r.score(pass.Result[kernel.Result](results[0]))
			copy(values, all[:])
		}),
	}, nil
}

// pool returns a scale's Minkowski sums over its bands.
func (r *floatScorer) pool(scale int, sums *kernel.Sums) (num, den, aim float32) {
	if scale == 0 && r.SkipScale0 {
		return 0, 1e-10, 0
	}
	root := func(x float32) float32 { return float32(math.Pow(float64(x), float64(float32(1/r.Norm)))) }
	noise := root(float32(float64(r.Area(scale)) * r.noiseWeight))
	for band := range 3 {
		num, den, aim = num+(root(sums.Num[band])+noise), den+(root(sums.Den[band])+noise), aim+root(sums.AIM[band])
	}
	return num, den, aim
}

// score returns all features, the debug ones included. As in libvmaf, a bound
// also stands in for a value that is not a number.
func (r *floatScorer) score(result *kernel.Result) (values [18]float64) {
	ratios, byScale := values[3:7], values[10:]
	var num, den, impairment, impaired float64
	for scale := range result {
		n, d, a := r.pool(scale, &result[scale])
		ratios[scale], byScale[2*scale], byScale[2*scale+1] = float64(n)/float64(d), float64(n), float64(d)
		if num, den = num+float64(n), den+float64(d); scale != r.scaleWithoutAIM {
			impairment, impaired = impairment+float64(a), impaired+float64(d)
		}
	}
	negligible := 1e-10 * float64(r.Format.Width*r.Format.Height) / (1920 * 1080)
	if num < negligible {
		num = 0
	}
	adm2, aim := num/den, impairment/impaired
	if den < negligible {
		den, adm2, aim = 0, 1, 0
	} else if !(aim < 1) {
		aim = 1
	}
	adm3 := float64(adm2*r.dlmWeight) + float64((1-aim)*(1-r.dlmWeight))
	if r.harmonic {
		adm3 = 2 * adm2 * aim / (adm2 + aim)
	}
	if !(adm3 > r.floor) {
		adm3 = r.floor
	}
	values[0], values[1], values[2] = adm2, aim, adm3
	values[7], values[8], values[9] = adm2, num, den
	return values
}
