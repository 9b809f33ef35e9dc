package adm

import (
	"fmt"
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/floatadm"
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
	Features: floatFeatures,
	New:      newFloatExtractor,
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

func floatFeatures(o extractors.Options, _ int) []extractors.Feature {
	features := o.Features(featureNames("", o.Bool("debug"))...)
	if o.Bool("debug") {
		features[debugADM].Key = "adm" // libvmaf gives this key no suffix
	}
	return features
}

type floatScorer struct {
	kernel.Config
	blend
	harmonic        bool
	scaleWithoutAIM int
}

func newFloatExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if err := extractors.NeedSides(s.Format, kernel.MinSide); err != nil {
		return nil, err
	}
	c := kernel.Config{
		Format: s.Format, CPU: s.CPU, GainLimit: float32(o.Float("adm_enhn_gain_limit")), Weights: floatWeights(o),
		Norm: o.Float("adm_p_norm"), SkipScale0: o.Bool("adm_skip_scale0"), NoMasking: o.Int("adm_bypass_cm") != 0,
	}
	r := floatScorer{c, blendOf(o, s), o.Bool("adm_adm3_apply_hm"), o.Int("adm_skip_aim_scale")}
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, out []float64) {
			all := r.score(kernels.Result[kernel.Result](results[0]))
			copy(out, all[:])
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

// As in libvmaf, a bound also stands in for a value that is not a number.
func (r *floatScorer) score(result *kernel.Result) (v values) {
	var impairment, impaired float64
	for scale := range result {
		num, den, aim := r.pool(scale, &result[scale])
		if v.addScale(scale, num, den); scale != r.scaleWithoutAIM {
			impairment, impaired = impairment+float64(aim), impaired+float64(den)
		}
	}
	if r.conclude(&v, impairment/impaired); !(v[aim] < 1) {
		v[aim] = 1
	}
	if v[adm3] = r.weigh(&v); r.harmonic {
		v[adm3] = 2 * v[adm2] * v[aim] / (v[adm2] + v[aim])
	}
	if !(v[adm3] > r.floor) {
		v[adm3] = r.floor
	}
	return v
}
