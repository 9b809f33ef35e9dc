// Package ansnr is the extractor of the anti-noise signal-to-noise ratio of luma.
package ansnr

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/ansnr"
)

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "float_ansnr", Provides: extractors.SelfNamed("float_ansnr"),
	Features: extractors.Always("float_ansnr", "float_anpsnr"),
	New:      newExtractor,
}

func newExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f := s.Format
	peak, ceiling := float64(int(1)<<f.BitDepth-1)/float64(int(1)<<(f.BitDepth-8)), float64(6*f.BitDepth+12)
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(f, s.CPU)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			var signal, noise float32
			for _, row := range frame.As[kernel.Row](results[0]) {
				signal, noise = signal+row.Signal, noise+row.Noise
			}
			if values[0] = ceiling; noise != 0 {
				values[0] = 10 * math.Log10(float64(signal/noise))
			}
			values[1] = min(10*math.Log10(peak*peak*float64(f.Width*f.Height)/float64(noise)), ceiling)
		}),
	}, extractors.NeedSides(f, kernel.MinSide)
}
