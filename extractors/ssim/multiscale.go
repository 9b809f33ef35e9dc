package ssim

import (
	"fmt"
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/ssim"
)

// MultiscaleDefinition is MS-SSIM.
var MultiscaleDefinition = extractors.Definition{
	Name: "float_ms_ssim", Options: sharedOptions, Provides: extractors.SelfNamed("float_ms_ssim"),
	Features: multiscaleFeatures,
	New:      newMultiscale,
}

// exponents are those of Wang, Simoncelli and Bovik. Luminance counts at the last scale alone.
var exponents = [kernel.Scales]float32{0.0448, 0.2856, 0.3001, 0.2363, 0.1333}

func multiscaleFeatures(o extractors.Options, _ int) []extractors.Feature {
	names := []string{"float_ms_ssim"}
	for i := 0; i < 3*kernel.Scales && o.Bool("enable_lcs"); i++ {
		names = append(names, fmt.Sprintf("float_ms_ssim_%c_scale%d", "lcs"[i/kernel.Scales], i%kernel.Scales))
	}
	return o.Features(names...)
}

func newMultiscale(o extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	m, form := kernel.Multiscale{Format: s.Format, CPU: s.CPU}, formOf(o, s)
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewMultiscalePass(m)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			index := 1.0
			for scale, exponent := range exponents {
				means := m.Means(results[0], scale)
				for i, mean := range [...]float64{means.Luminance, means.Contrast, means.Structure} {
					if mean = float64(float32(mean)); len(values) > 1 {
						values[1+i*kernel.Scales+scale] = mean
					}
					if i > 0 || scale == kernel.Scales-1 {
						index *= math.Pow(mean, float64(exponent))
					}
				}
			}
			values[0] = form(index)
		}),
	}, extractors.NeedSides(s.Format, kernel.MinMultiscaleSide)
}
