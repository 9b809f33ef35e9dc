// Package psnr holds the pixel work of PSNR: sums of squared errors.
package psnr

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// Config selects a pass.
type Config struct {
	Format frame.Format
	Planes frame.PlaneSet
	// Rounded rounds each square to float32, as float_psnr does.
	Rounded    bool
	EveryFrame bool
}

// Result is each plane's sum.
type Result [3]uint64

// NewPass returns the pass.
func NewPass(c Config) pass.Pass {
	c.Rounded = c.Rounded && c.Format.Depth > 12
	sum := pass.ByDepth(c.Format.Depth, squaredError[uint8], squaredError[uint16])
	run := func(in *pass.Input, result []byte) {
		for plane := range c.Format.Planes() {
			if c.Planes.Has(plane) {
				pass.Result[Result](result)[plane] = sum(in.Ref[plane], in.Dis[plane], sample.AreaOf(c.Format, plane), c.Rounded)
			}
		}
	}
	return pass.Pass{
		Key: fmt.Sprint("psnr", c), Ref: c.Planes, Dis: c.Planes, EveryFrame: c.EveryFrame,
		ResultSize: pass.SizeOf[Result](), NewCPU: func() pass.CPUFunc { return run }, GPU: c.program,
	}
}

func squaredError[T frame.Sample](ref, dis frame.Plane, area sample.Area, rounded bool) (sum uint64) {
	for y := range int(area.Height) {
		a, b := frame.Row[T](ref, y, int(area.Width)), frame.Row[T](dis, y, int(area.Width))
		for x := range a {
			e := int32(a[x]) - int32(b[x])
			if rounded {
				sum += sample.FloatSquare(e)
			} else {
				sum += uint64(uint32(e * e))
			}
		}
	}
	return sum
}

type params struct {
	Area    sample.Area
	Rounded int32
}

func (c Config) program() (program pass.Program) {
	for plane := range c.Format.Planes() {
		if !c.Planes.Has(plane) {
			continue
		}
		p := params{sample.AreaOf(c.Format, plane), pass.Flag(c.Rounded)}
		x, y := p.Area.Grid()
		program.Add(pass.ByDepth(c.Format.Depth, "psnr_squared_error_8", "psnr_squared_error_16"), x, y, p)
	}
	return program
}
