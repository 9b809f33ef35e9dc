// Package psnrhvs holds the pixel work of PSNR-HVS-M: the error of 8x8 DCT
// blocks, 7 samples apart, weighted by the eye's sensitivity and masked by texture.
package psnrhvs

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Side is a block's side, and so the least of a plane.
const Side = 8

// MaxDepth is the most bits that the transform has room for.
const MaxDepth = 12

const step = Side - 1

// Result holds each plane's terms, added in order into one float32 as in libvmaf.
type Result [3]float32

type params struct {
	Wide            int32
	Columns, Blocks [3]int32
}

func newParams(f frame.Format) params {
	p := params{Wide: kernels.Flag(f.BitDepth > 8)}
	for plane := range p.Blocks {
		width, height := f.ScoredSize(plane)
		p.Columns[plane], p.Blocks[plane] = int32((width-1)/step), int32((width-1)/step*((height-1)/step))
	}
	return p
}

// Terms is the number of terms in a plane's sum.
func Terms(f frame.Format, plane int) int { return Side * Side * int(newParams(f).Blocks[plane]) }

// funcs holds the fastest version of each step.
type funcs struct {
	gather  func(blocks *batch[int32], p frame.Plane, x, y, count int)
	analyse func(blocks *batch[int32], w *weights, masks *[lanes]float32)
	weigh   func(terms *batch[float32], ref, dis *batch[int32], w *weights, masks *[lanes]float32)
}

func funcsFor(f frame.Format, sets cpu.Set) funcs {
	l := versions.Best(sets)
	if l == nil {
		return funcs{kernels.ByDepth(f.BitDepth, gather[uint8], gather[uint16]), analyse, weigh}
	}
	return funcs{
		func(blocks *batch[int32], p frame.Plane, x, y, count int) {
			kernels.ByDepth(f.BitDepth, l.gather8, l.gather16)(kernels.Flat[int32](blocks), p.Data[y*p.Stride+x*f.SampleSize():], p.Stride, int32(count))
		},
		func(blocks *batch[int32], w *weights, masks *[lanes]float32) {
			l.analyse(kernels.Flat[int32](blocks), kernels.Flat[float32](w), masks[:])
		},
		func(terms *batch[float32], ref, dis *batch[int32], w *weights, masks *[lanes]float32) {
			l.weigh(kernels.Flat[float32](terms), kernels.Flat[int32](ref), kernels.Flat[int32](dis), kernels.Flat[float32](w), masks[:])
		},
	}
}

// NewPass returns the pass.
func NewPass(f frame.Format, sets cpu.Set) kernels.Pass {
	p, tables := newParams(f), [3]weights{weightsOf(0), weightsOf(1), weightsOf(2)}
	newCPU := func() kernels.CPUFunc {
		w := &worker{funcs: funcsFor(f, sets)}
		return func(in *kernels.Input, result []byte) {
			for plane := range tables {
				kernels.Result[Result](result)[plane] = w.sum(in.Ref[plane], in.Dis[plane], &tables[plane], int(p.Columns[plane]), int(p.Blocks[plane]))
			}
		}
	}
	describe := func() (program kernels.Program) {
		kernels.AddTable(&program, tables[:])
		program.Add("psnr_hvs_sum", len(tables), 1, p)
		return program
	}
	return kernels.Pass{
		Key: fmt.Sprint("psnr_hvs", f), Ref: frame.AllPlanes, Dis: frame.AllPlanes,
		ResultSize: kernels.SizeOf[Result](), NewCPU: newCPU, GPU: describe,
	}
}

type worker struct {
	funcs
	ref, dis        batch[int32]
	terms           batch[float32]
	masks, disMasks [lanes]float32
}

func (w *worker) sum(ref, dis frame.Plane, table *weights, columns, blocks int) (sum float32) {
	for done := 0; done < blocks; {
		column, y := done%columns, done/columns*step
		count := min(lanes, columns-column)
		w.gather(&w.ref, ref, column*step, y, count)
		w.gather(&w.dis, dis, column*step, y, count)
		w.analyse(&w.ref, table, &w.masks)
		w.analyse(&w.dis, table, &w.disMasks)
		for lane, masks := range w.disMasks {
			w.masks[lane] = max(w.masks[lane], masks)
		}
		w.weigh(&w.terms, &w.ref, &w.dis, table, &w.masks)
		for lane := range count {
			for i := range w.terms {
				sum += w.terms[i][lane]
			}
		}
		done += count
	}
	return sum
}
