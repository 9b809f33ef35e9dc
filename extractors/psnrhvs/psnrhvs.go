// Package psnrhvs is the extractor of PSNR-HVS, for each plane and for all three.
package psnrhvs

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	kernel "github.com/vmaf-pipe/vmaf-pipe/kernels/psnrhvs"
)

var names = []string{"psnr_hvs_y", "psnr_hvs_cb", "psnr_hvs_cr", "psnr_hvs"}

// Definition is the metric.
var Definition = extractors.Definition{
	Name: "psnr_hvs", Provides: extractors.SelfNamed(names...),
	Features: extractors.Always(names...),
	New:      newExtractor,
}

func newExtractor(_ extractors.Options, s extractors.Setting) (*extractors.Extractor, error) {
	f := s.Format
	if f.BitDepth > kernel.MaxDepth {
		return nil, extractors.Unfit("the pictures have %d bits, and it is defined for at most %d", f.BitDepth, kernel.MaxDepth)
	}
	peak := 1<<f.BitDepth - 1
	return &extractors.Extractor{
		Passes: []kernels.Pass{kernel.NewPass(f, s.CPU)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			for plane, sum := range kernels.Result[kernel.Result](results[0]) {
				values[plane] = float64(sum / float32(kernel.Terms(f, plane)) / float32(peak*peak))
			}
			values[3] = float64(0.8*values[0]) + float64(0.1*(values[1]+values[2]))
			for i, power := range values {
				values[i] = -10 * math.Log10(power)
			}
		}),
	}, extractors.NeedChroma(f, kernel.Side)
}
