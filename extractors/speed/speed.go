// Package speed is the extractor of SpEED: the difference in local
// entropy between the pictures, under a Gaussian scale mixture.
//
// The covariance is often nearly singular, so the scores depend on libvmaf's
// float32 arithmetic. This package keeps its order of operations, and converts
// each product before adding it so that the compiler cannot fuse the two.
package speed

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/speed"
)

var sharedOptions = []extractors.Option{
	{Name: "speed_kernelscale", Tag: "ks", Default: 1.0, Min: 0.1, Max: 4},
	{Name: "speed_prescale", Tag: "ps", Default: 1.0, Min: 0.1, Max: 4},
	{Name: "speed_prescale_method", Tag: "psm", Default: "nearest", Choices: extractors.Scalers},
	{Name: "speed_sigma_nn", Tag: "snn", Default: 0.29, Min: 0.1, Max: 2},
	{Name: "speed_nn_floor", Tag: "nnf", Default: 0.0, Max: 1},
	{Name: "speed_max_val", Tag: "mxv", Default: 1000.0, Max: 1000},
}

// Definition is the metric on chroma.
var Definition = extractors.Definition{
	Name:    "speed_chroma",
	Options: append([]extractors.Option{{Name: "speed_weight_var_mode", Tag: "wvm", Default: 0, Max: 6}}, sharedOptions...),
	Provides: map[string]string{
		"Speed_chroma_feature_speed_chroma_u_score":  "speed_chroma_u",
		"Speed_chroma_feature_speed_chroma_v_score":  "speed_chroma_v",
		"Speed_chroma_feature_speed_chroma_uv_score": "speed_chroma_uv",
	},
	Check:    extractors.CheckKernelScale("speed_kernelscale"),
	Features: extractors.Always("speed_chroma_u", "speed_chroma_v", "speed_chroma_uv"),
	New:      newExtractor,
}

// configure describes the work on luma (0) or chroma (1).
func configure(o extractors.Options, s extractors.Setting, plane int) (kernel.Config, error) {
	c := kernel.Config{
		Format: s.Format, Luma: plane == 0, CPU: s.CPU, KernelScale: float32(o.Float("speed_kernelscale")),
		Prescale: o.Float("speed_prescale"), Scaler: resample.Scaler(o.Text("speed_prescale_method")),
	}
	if math.Abs(c.Prescale-1) < 1e-3 {
		c.Prescale = 1
	}
	width, height := c.Size()
	if least := max(side, c.MinSide()); min(width, height) < least {
		return c, extractors.Unfit("%dx%d is too small: both sides of a %s plane must be at least %.0f",
			s.Format.Width, s.Format.Height, [...]string{"luma", "chroma"}[plane], math.Ceil((float64(least*kernel.Decimation)-0.5)/c.Prescale))
	}
	return c, nil
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	if s.Format.Chroma == frame.Gray {
		return nil, extractors.Unfit("grey pictures have no chroma")
	}
	c, err := configure(o, s, 1)
	if err != nil {
		return nil, err
	}
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(c)},
		NewResidual: func() extractors.Residual {
			r := newResidual(o, c)
			r.mode, r.limit = o.Int("speed_weight_var_mode"), o.Float("speed_max_val")
			return r.run
		},
	}, nil
}

func newResidual(o extractors.Options, c kernel.Config) *residual {
	width, height := c.Size()
	noise := float32(o.Float("speed_sigma_nn"))
	return &residual{
		ref: newMixture(width, height, noise, linear.For(c.CPU)), dis: newMixture(width, height, noise, linear.For(c.CPU)),
		floor: float32(dimensions * (math.Log2(float64((1+float32(o.Float("speed_nn_floor")))*noise)) + gaussianEntropy)),
	}
}

type residual struct {
	ref, dis *mixture
	floor    float32 // blocks whose entropies are both lower do not count
	mode     int
	limit    float64
}

func (r *residual) run(_ int, results [][]byte, values []float64) error {
	planes := frame.As[float32](results[0])
	size := len(planes) / kernel.Planes
	u, regularU := r.compare(planes, planes[2*size:])
	v, regularV := r.compare(planes[size:], planes[3*size:])
	both := (u + v) / 2
	if regularU && !regularV {
		both = u
	} else if regularV && !regularU {
		both = v
	}
	for i, score := range [...]float32{u, v, both} {
		// As in libvmaf, the limit also stands in for a score that is not a number.
		if values[i] = r.limit; float64(score) < r.limit {
			values[i] = float64(score)
		}
	}
	return nil
}

// compare scores one channel. The score is 0 unless both covariances are regular.
func (r *residual) compare(ref, dis []float32) (score float32, regular bool) {
	if !r.ref.fit(ref) || !r.dis.fit(dis) {
		return 0, false
	}
	for i, refEntropy := range r.ref.entropies {
		disEntropy := r.dis.entropies[i]
		if refEntropy < r.floor && disEntropy < r.floor {
			continue
		}
		refWeight, disWeight := r.weights(r.ref.multipliers[i], r.dis.multipliers[i])
		difference := float32(float64(refEntropy)*math.Log2(refWeight)) - float32(float64(disEntropy)*math.Log2(disWeight))
		score += max(difference, -difference)
	}
	return score / float32(len(r.ref.entropies)), true
}

// weights returns one plus the variance that weighs each picture's entropy.
func (r *residual) weights(ref, dis float32) (float64, float64) {
	refOnly, disOnly, mean := float64(1+ref), float64(1+dis), 1+float64(ref+dis)/2
	mix := func(share float64) float64 { return 1 + (share*float64(ref) + (1-share)*float64(dis)) }
	weights := [...][2]float64{
		{refOnly, disOnly}, {refOnly, refOnly}, {disOnly, disOnly}, {mean, mean},
		{refOnly, mean}, {refOnly, mix(0.75)}, {refOnly, mix(0.25)},
	}[r.mode]
	return weights[0], weights[1]
}
