// Package psnr holds the pixel work of PSNR: sums of squared errors.
package psnr

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Config selects a pass.
type Config struct {
	Format frame.Format
	Planes frame.PlaneSet
	// Rounded rounds each square to float32, as float_psnr does.
	Rounded    bool
	EveryFrame bool
	CPU        cpu.Set
}

// Result is each plane's sum.
type Result [3]uint64

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	c.Rounded = c.Rounded && c.Format.BitDepth > 12
	run := func(in *kernels.Input, result []byte) {
		for plane := range c.Format.Planes() {
			if c.Planes.Has(plane) {
				kernels.Result[Result](result)[plane] = c.sum(in.Ref[plane], in.Dis[plane], plane)
			}
		}
	}
	return kernels.Pass{
		Key: fmt.Sprint("psnr", c), Ref: c.Planes, Dis: c.Planes, EveryFrame: c.EveryFrame,
		ResultSize: kernels.SizeOf[Result](), NewCPU: func() kernels.CPUFunc { return run }, GPU: c.program,
	}
}

// assembly returns the loop for the depth, and the columns of a row that it takes.
func (c Config) assembly(width int) (loop func(a, b []byte, n int) uint64, columns int) {
	l := versions.Best(c.CPU)
	switch {
	case l == nil:
		return nil, 0
	case c.Rounded:
		loop = l.errorsRounded
	case c.Format.BitDepth == 16:
		loop = l.errors16
	default:
		loop = kernels.ByDepth(c.Format.BitDepth, l.errors8, l.errors15)
	}
	return loop, width - width%(l.vectorBytes/2)
}

func (c Config) sum(ref, dis frame.Plane, plane int) (sum uint64) {
	width, height := c.Format.ScoredSize(plane)
	loop, columns := c.assembly(width)
	rest := kernels.ByDepth(c.Format.BitDepth, squaredErrors[uint8], squaredErrors[uint16])
	for y := range height {
		a, b := ref.Data[y*ref.Stride:], dis.Data[y*dis.Stride:]
		if columns > 0 {
			sum += loop(a, b, columns)
		}
		sum += rest(a, b, columns, width, c.Rounded)
	}
	return sum
}

func squaredErrors[T frame.Sample](ref, dis []byte, from, to int, rounded bool) (sum uint64) {
	a, b := frame.As[T](ref)[from:to], frame.As[T](dis)[from:to]
	for x := range a {
		e := int32(a[x]) - int32(b[x])
		if rounded {
			sum += sample.FloatSquare(e)
		} else {
			sum += uint64(uint32(e * e))
		}
	}
	return sum
}

type params struct {
	Area    sample.Area
	Rounded int32
}

func (c Config) program() (program kernels.Program) {
	for plane := range c.Format.Planes() {
		if !c.Planes.Has(plane) {
			continue
		}
		p := params{sample.AreaOf(c.Format, plane), kernels.Flag(c.Rounded)}
		x, y := p.Area.Grid()
		program.Add(kernels.ByDepth(c.Format.BitDepth, "psnr_squared_error_8", "psnr_squared_error_16"), x, y, p)
	}
	return program
}
