// Package moment holds the pixel work of the first and second moments of luma.
package moment

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Result holds sums over the reference and over the distorted picture.
type Result struct {
	Samples [2]uint64
	Squares [2]uint64 // each rounded to float32, as in libvmaf
}

// NewPass returns the pass.
func NewPass(f frame.Format, sets cpu.Set) kernels.Pass {
	sum, l := kernels.ByDepth(f.BitDepth, sums[uint8], sums[uint16]), versions.Best(sets)
	run := func(in *kernels.Input, result []byte) {
		r := kernels.Result[Result](result)
		r.Samples[0], r.Squares[0] = sum(in.Ref[0], f, l)
		r.Samples[1], r.Squares[1] = sum(in.Dis[0], f, l)
	}
	describe := func() (program kernels.Program) {
		area := sample.AreaOf(f, 0)
		x, y := area.Grid()
		program.Add(kernels.ByDepth(f.BitDepth, "moment_sums_8", "moment_sums_16"), x, y, area)
		return program
	}
	return kernels.Pass{
		Key: fmt.Sprint("moment", f), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: kernels.SizeOf[Result](), NewCPU: func() kernels.CPUFunc { return run }, GPU: describe,
	}
}

// sums leaves the whole vectors of each row to l, which may be nil.
func sums[T frame.Sample](p frame.Plane, f frame.Format, l *loops) (samples, squares uint64) {
	var loop func(row []byte, n int) (samples, squares uint64)
	columns := 0
	if l != nil {
		loop, columns = kernels.ByDepth(f.BitDepth, l.sums8, l.sums12), f.Width-f.Width%(l.vectorBytes/2)
		if f.BitDepth > 12 {
			loop = l.sums16
		}
	}
	for y := range f.Height {
		if columns > 0 {
			first, second := loop(p.Data[y*p.Stride:], columns)
			samples, squares = samples+first, squares+second
		}
		for _, v := range frame.Row[T](p, y, f.Width)[columns:] {
			samples += uint64(v)
			squares += sample.FloatSquare(int32(v))
		}
	}
	return samples, squares
}
