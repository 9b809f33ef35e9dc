// Package moment is the extractor of the first and second moments of luma, on an 8-bit scale.
package moment

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/moment"
)

var names = []string{"float_moment_ref1st", "float_moment_dis1st", "float_moment_ref2nd", "float_moment_dis2nd"}

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "float_moment", Provides: extractors.SelfNamed(names...),
	Features: extractors.Always(names...),
	New:      newExtractor,
}

func newExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	area, extraBits := float64(s.Format.Width*s.Format.Height), s.Format.BitDepth-8
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(s.Format, s.CPU)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			sums := kernels.Result[kernel.Result](results[0])
			for picture := range 2 {
				values[picture] = math.Ldexp(float64(sums.Samples[picture]), -extraBits) / area
				values[2+picture] = math.Ldexp(float64(sums.Squares[picture]), -2*extraBits) / area
			}
		}),
	}, nil
}
