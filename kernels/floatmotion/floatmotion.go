// Package floatmotion holds the pixel work of motion in floating point: the
// absolute difference between a blurred reference frame and the one before.
package floatmotion

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/resample"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// MinSide is the least that the filter can mirror.
const MinSide = radius + 1

const (
	radius = 2
	taps   = 2*radius + 1
)

// Config selects a pass. Only luma at its full size has a GPU kernel.
type Config struct {
	Format frame.Format
	Plane  int
	// Taps is 1 or 3; any other number means 5.
	Taps int
	// Halve compares the blurred pictures at half their size.
	Halve bool
}

type params struct {
	sample.Centred
	Taps [taps]float32
}

func (c Config) params() params {
	p := params{sample.CentredOf(c.Format, c.Plane), [taps]float32{0.054488685, 0.244201342, 0.402619947, 0.244201342, 0.054488685}}
	switch c.Taps {
	case 1:
		p.Taps = [taps]float32{radius: 1}
	case 3:
		p.Taps = [taps]float32{1: 0.166378498, 0.667243004, 0.166378498}
	}
	return p
}

func (c Config) size() (width, height int) {
	if width, height = c.Format.ScoredSize(c.Plane); c.Halve {
		return resample.Size(width, 0.5), resample.Size(height, 0.5)
	}
	return width, height
}

// Mean is the mean difference of a result, which holds a float32 sum for each row.
func (c Config) Mean(result []byte) (sum float32) {
	for _, row := range frame.As[float32](result) {
		sum += row
	}
	width, height := c.size()
	return sum / float32(width*height)
}

// NewPass returns the pass.
func NewPass(c Config, sets cpu.Set) kernels.Pass {
	_, height := c.size()
	p := kernels.Pass{Key: fmt.Sprint("float motion", c), Ref: 1 << c.Plane, Lag: 1, EveryFrame: true, ResultSize: 4 * height}
	p.NewCPU = func() kernels.CPUFunc {
		before, now := newBlur(c, sets), newBlur(c, sets)
		return func(in *kernels.Input, result []byte) {
			before.Start(in.PastRef[c.Plane])
			now.Start(in.Ref[c.Plane])
			for y := range height {
				var sum float32
				later := now.row(y)
				for x, v := range before.row(y) {
					sum += max(v-later[x], later[x]-v)
				}
				frame.As[float32](result)[y] = sum
			}
		}
	}
	if c.Plane == 0 && !c.Halve {
		p.GPU = func() (program kernels.Program) {
			program.Add("float_motion_rows", 1, c.params().RowBlocks(), c.params())
			return program
		}
	}
	return p
}

// blur gives the rows of a blurred plane, from the top down.
type blur struct {
	*sample.Ring
	linear.Funcs
	weights [taps]float32
	columns []float32 // filtered vertically, with margins
	out     [2][]float32

	scaledColumns, scaledRows []resample.Tap
}

func newBlur(c Config, sets cpu.Set) *blur {
	p := c.params()
	padded := cpu.RoundUp(int(p.Width), linear.RowUnit)
	b := &blur{Ring: p.NewRing(taps+1, 0, padded), Funcs: linear.For(sets), weights: p.Taps}
	b.columns, b.out = make([]float32, padded+2*radius), [2][]float32{make([]float32, padded), make([]float32, padded)}
	if width, height := c.size(); c.Halve {
		b.scaledColumns, b.scaledRows = resample.Bilinear.Taps(int(b.Width), width), resample.Bilinear.Taps(int(b.Height), height)
	}
	return b
}

func (b *blur) fullRow(out []float32, y int) []float32 {
	clear(b.columns)
	for k := range taps {
		b.AddRows(b.columns[radius:][:len(out)], b.weights[k:k+1], b.At(sample.Mirror(y-radius+k, int(b.Height))), 0)
	}
	sample.PadMirrored(b.columns[:b.Width+2*radius], radius)
	clear(out)
	b.AddRows(out, b.weights[:], b.columns, 1)
	return out[:b.Width]
}

func (b *blur) row(y int) []float32 {
	if b.scaledRows == nil {
		return b.fullRow(b.out[0], y)
	}
	up, down := b.scaledRows[2*y], b.scaledRows[2*y+1]
	upper, lower := b.fullRow(b.out[0], int(up.Index)), b.fullRow(b.out[1], int(down.Index))
	scaled := b.columns[:len(b.scaledColumns)/2]
	for x := range scaled {
		left, right := b.scaledColumns[2*x], b.scaledColumns[2*x+1]
		scaled[x] = float32(up.Weight*left.Weight*upper[left.Index]) + float32(up.Weight*right.Weight*upper[right.Index]) +
			float32(down.Weight*left.Weight*lower[left.Index]) + float32(down.Weight*right.Weight*lower[right.Index])
	}
	return scaled
}
