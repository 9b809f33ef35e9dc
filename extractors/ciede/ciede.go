// Package ciede is the extractor of the mean CIEDE2000 colour difference, in decibels.
package ciede

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/ciede"
)

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "ciede", Provides: extractors.SelfNamed("ciede2000"),
	Features: extractors.Always("ciede2000"),
	New:      newExtractor,
}

func newExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f := s.Format
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(f, s.CPU)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			values[0] = 45 - float64(20*math.Log10(float64(*kernels.Result[kernel.Result](results[0]))/kernel.Unit/float64(f.Width*f.Height)))
		}),
	}, extractors.NeedChroma(f, 1)
}
