// Package moment holds the pixel work of the first and second moments of luma.
package moment

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// Result holds sums over the reference and over the distorted picture.
type Result struct {
	Samples [2]uint64
	Squares [2]uint64 // each rounded to float32, as in libvmaf
}

// NewPass returns the pass.
func NewPass(f frame.Format) pass.Pass {
	sum := pass.ByDepth(f.Depth, sums[uint8], sums[uint16])
	run := func(in *pass.Input, result []byte) {
		r := pass.Result[Result](result)
		r.Samples[0], r.Squares[0] = sum(in.Ref[0], f)
		r.Samples[1], r.Squares[1] = sum(in.Dis[0], f)
	}
	describe := func() (program pass.Program) {
		area := sample.AreaOf(f, 0)
		x, y := area.Grid()
		program.Add(pass.ByDepth(f.Depth, "moment_sums_8", "moment_sums_16"), x, y, area)
		return program
	}
	return pass.Pass{
		Key: fmt.Sprint("moment", f), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: pass.SizeOf[Result](), NewCPU: func() pass.CPUFunc { return run }, GPU: describe,
	}
}

func sums[T frame.Sample](p frame.Plane, f frame.Format) (samples, squares uint64) {
	for y := range f.Height {
		for _, v := range frame.Row[T](p, y, f.Width) {
			samples += uint64(v)
			squares += sample.FloatSquare(int32(v))
		}
	}
	return samples, squares
}
