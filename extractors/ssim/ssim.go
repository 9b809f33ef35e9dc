// Package ssim is the extractor of the structural similarity of luma.
package ssim

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/ssim"
)

var sharedOptions = []extractors.Option{
	{Name: "enable_lcs", Default: false, Adds: true},
	{Name: "enable_db", Default: false},
	{Name: "clip_db", Default: false},
}

// Definition is SSIM.
var Definition = extractors.Definition{
	Name:     "float_ssim",
	Options:  append([]extractors.Option{{Name: "scale", Default: 0, Max: 10}}, sharedOptions...),
	Provides: extractors.SelfNamed("float_ssim"),
	Features: features,
	New:      newExtractor,
}

func features(o extractors.Options, _ int) []extractors.Feature {
	if o.Bool("enable_lcs") {
		return o.Features("float_ssim", "float_ssim_l", "float_ssim_c", "float_ssim_s")
	}
	return o.Features("float_ssim")
}

func newExtractor(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f := s.Format
	c := kernel.Config{Format: f, Scale: o.Int("scale"), CPU: s.CPU}
	if c.Scale == 0 {
		c.Scale = max((min(f.Width, f.Height)+128)/256, 1)
	}
	if width, height := c.Size(); min(width, height) < kernel.Window {
		return nil, extractors.NeedSides(f, kernel.Window*c.Scale)
	}
	form := formOf(o, s)
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(c)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			means := c.Means(results[0])
			all := [...]float64{means.SSIM, means.Luminance, means.Contrast, means.Structure}
			for i := range values {
				values[i] = float64(float32(all[i]))
			}
			values[0] = form(values[0])
		}),
	}, nil
}

// formOf returns what turns an index into the value that the options ask for.
func formOf(o extractors.Options, s extractors.Setting) func(index float64) float64 {
	if !o.Bool("enable_db") {
		return func(index float64) float64 { return index }
	}
	ceiling := math.Inf(1)
	if f := s.Format; o.Bool("clip_db") {
		peak := float64(int(1)<<f.BitDepth - 1)
		ceiling = math.Ceil(10 * math.Log10(peak*peak/(0.5/float64(f.Width*f.Height))))
	}
	return func(index float64) float64 { return min(-10*math.Log10(max(1-index, 0)), ceiling) }
}
