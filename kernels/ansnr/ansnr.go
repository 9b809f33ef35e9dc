// Package ansnr holds the pixel work of the anti-noise signal-to-noise ratio:
// the reference is blurred a little, the distorted picture more, and they are compared.
package ansnr

import (
	"fmt"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// MinSide is the least that the broader filter can mirror.
const MinSide = radius + 1

const radius = 2

// Row holds a row's sums of squares, added from left to right. The result of the pass has one for each row.
type Row struct{ Signal, Noise float32 }

type params struct {
	sample.Centred
	Narrow [9]float32
	Broad  [25]float32
}

func newParams(f frame.Format) params {
	p := params{Centred: sample.CentredOf(f, 0)}
	for i := range p.Narrow {
		p.Narrow[i] = float32((1+i%3%2)*(1+i/3%2)) / 16
	}
	corner := [3][3]float32{{2, 7, 12}, {7, 31, 52}, {12, 52, 127}}
	for i := range p.Broad {
		p.Broad[i] = corner[min(i/5, 4-i/5)][min(i%5, 4-i%5)] / 571
	}
	return p
}

// NewPass returns the pass.
func NewPass(f frame.Format, sets cpu.Set) kernels.Pass {
	p := newParams(f)
	newCPU := func() kernels.CPUFunc {
		ref, dis := newBlur(p.Centred, p.Narrow[:], 3, sets), newBlur(p.Centred, p.Broad[:], 5, sets)
		return func(in *kernels.Input, result []byte) {
			ref.Start(in.Ref[0])
			dis.Start(in.Dis[0])
			rows := frame.As[Row](result)
			for y := range rows {
				var sums Row
				blurred := dis.row(y)
				for x, signal := range ref.row(y) {
					noise := signal - blurred[x]
					sums = Row{sums.Signal + float32(signal*signal), sums.Noise + float32(noise*noise)}
				}
				rows[y] = sums
			}
		}
	}
	describe := func() (program kernels.Program) {
		program.Add("ansnr_rows", 1, p.RowBlocks(), p)
		return program
	}
	return kernels.Pass{
		Key: fmt.Sprint("ansnr", f), Ref: frame.Luma, Dis: frame.Luma,
		ResultSize: f.Height * kernels.SizeOf[Row](), NewCPU: newCPU, GPU: describe,
	}
}

// blur applies a square filter to the rows of a plane, from the top down.
type blur struct {
	*sample.Ring
	linear.Funcs
	taps, ones   []float32
	partial, out []float32 // partial has a row for each row of taps
}

func newBlur(c sample.Centred, taps []float32, side int, sets cpu.Set) *blur {
	padded := cpu.RoundUp(int(c.Width), linear.RowUnit)
	return &blur{
		Ring: c.NewRing(side, side/2, padded+side), Funcs: linear.For(sets), taps: taps, ones: slices.Repeat([]float32{1}, side),
		partial: make([]float32, side*padded), out: make([]float32, padded),
	}
}

func (b *blur) row(y int) []float32 {
	side, width := len(b.ones), int(b.Width)
	reach := side / 2
	clear(b.partial)
	clear(b.out)
	for v := range side {
		row := b.At(sample.Lopsided(y-reach+v, int(b.Height)))
		for k := 1; k <= reach; k++ {
			row[reach-k], row[reach+width-1+k] = row[reach+k], row[reach+width-k]
		}
		b.AddRows(b.partial[v*len(b.out):][:len(b.out)], b.taps[v*side:][:side], row, 1)
	}
	b.AddRows(b.out, b.ones, b.partial, len(b.out))
	return b.out[:width]
}
