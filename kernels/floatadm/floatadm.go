// Package floatadm holds the pixel work of the detail loss metric and its
// additive impairment measure in float32.
package floatadm

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Scales is the number of wavelet levels.
const Scales = 4

// MinSide is the smallest side that leaves two coefficients to mirror at the last scale.
const MinSide = 17

// Config selects a pass. Bands are ordered horizontal, vertical, diagonal.
type Config struct {
	Format    frame.Format
	CPU       cpu.Set
	GainLimit float32
	// Weights is the contrast sensitivity of each band.
	Weights    [Scales][3]float32
	Norm       float64 // the power of the Minkowski sums
	SkipScale0 bool
	NoMasking  bool
}

// Sums are one scale's sums of powers of weighted coefficients.
type Sums struct {
	Den [3]float32 // the reference
	Num [3]float32 // the restored detail, masked by the additive impairment
	AIM [3]float32 // the additive impairment, masked by the restored detail
}

// Result is the result of the pass.
type Result [Scales]Sums

// NewPass returns the pass.
func NewPass(c Config) kernels.Pass {
	program := c.program
	if c.Norm != 3 {
		program = nil // other powers need Go's own exponential and logarithm
	}
	return kernels.Pass{
		Key: fmt.Sprint("float adm", c), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: kernels.SizeOf[Result](), NewCPU: c.newCPU, GPU: program,
		Memory: 3 * c.Format.Width * c.Format.Height,
	}
}

// span is the coefficients of a band along one axis. Those in [from, to) are measured.
type span struct{ size, from, to int }

func spanOf(side, scale int) span {
	size := kernels.Blocks(side, 2<<scale)
	margin := max(size-5, 0) / 10
	return span{size, margin, size - margin}
}

// Area is the number of coefficients in each of a scale's sums.
func (c Config) Area(scale int) int {
	x, y := spanOf(c.Format.Width, scale), spanOf(c.Format.Height, scale)
	return (x.to - x.from) * (y.to - y.from)
}

// worker is the state of one goroutine.
type worker struct {
	Config
	wavelets [Scales][2]*wavelet // of the reference and the distorted picture
	ring     [3]partsRow
	column   []parts // see measure
}

func (c Config) newCPU() kernels.CPUFunc {
	w := &worker{Config: c}
	var pictures [2]frame.Plane
	for side := range pictures {
		source := kernels.ByDepth(c.Format.BitDepth, samples[uint8], samples[uint16])(&pictures[side], c.Format)
		for scale := range Scales {
			w.wavelets[scale][side] = newWavelet(source, linear.For(c.CPU))
			source = w.wavelets[scale][side].approximation()
		}
	}
	width := spanOf(c.Format.Width, 0).size
	for i := range w.ring {
		w.ring[i] = partsRow{make([][3]parts, width), make([]parts, width)}
	}
	w.column = make([]parts, width+2)

	return func(in *kernels.Input, result []byte) {
		pictures = [2]frame.Plane{in.Ref[0], in.Dis[0]}
		for scale := range Scales {
			w.run(scale, &kernels.Result[Result](result)[scale])
		}
	}
}

// run transforms a scale, and measures each row once the one below it is decoupled.
func (w *worker) run(scale int, sums *Sums) {
	ref, dis := w.wavelets[scale][0], w.wavelets[scale][1]
	columns, rows := spanOf(w.Format.Width, scale), spanOf(w.Format.Height, scale)
	if scale == 0 && w.SkipScale0 {
		rows.from, rows.to = -1, -1
	}
	measured := func(y int) bool { return y >= 0 && y >= rows.from && y < rows.to }
	row := func(y int) *partsRow { return &w.ring[sample.Lopsided(y, rows.size)%len(w.ring)] }
	for y := range rows.size + 1 {
		if y < rows.size {
			masks := measured(y-1) || measured(y) || measured(y+1)
			ref.transform(y, masks)
			dis.transform(y, masks)
			if masks {
				w.decouple(row(y), &ref.details, &dis.details, scale, columns)
			}
		}
		if measured(y) {
			w.sumReference(sums, &ref.details, scale, columns)
		}
		if measured(y - 1) {
			w.measure(sums, row(y-2), row(y-1), row(y), columns)
		}
	}
}
