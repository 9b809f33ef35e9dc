// Package psnrhvs holds the pixel work of PSNR-HVS-M: the error of 8x8 DCT
// blocks, 7 samples apart, weighted by the eye's sensitivity and masked by texture.
package psnrhvs

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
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
	p := params{Wide: pass.Flag(f.Depth > 8)}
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
	analyse func(blocks *batch[int32], w *weights, masks *[lanes]float32)
	weigh   func(terms *batch[float32], ref, dis *batch[int32], w *weights, masks *[lanes]float32)
}

// NewPass returns the pass.
func NewPass(f frame.Format, sets cpu.Set) pass.Pass {
	p, tables := newParams(f), [3]weights{weightsOf(0), weightsOf(1), weightsOf(2)}
	newCPU := func() pass.CPUFunc {
		w := &worker{funcs: funcs{analyse, weigh}, gather: pass.ByDepth(f.Depth, gather[uint8], gather[uint16])}
		return func(in *pass.Input, result []byte) {
			for plane := range tables {
				pass.Result[Result](result)[plane] = w.sum(in.Ref[plane], in.Dis[plane], &tables[plane], int(p.Columns[plane]), int(p.Blocks[plane]))
			}
		}
	}
	describe := func() (program pass.Program) {
		pass.AddTable(&program, tables[:])
		program.Add("psnr_hvs_sum", len(tables), 1, p)
		return program
	}
	return pass.Pass{
		Key: fmt.Sprint("psnr_hvs", f), Ref: frame.AllPlanes, Dis: frame.AllPlanes,
		ResultSize: pass.SizeOf[Result](), NewCPU: newCPU, GPU: describe,
	}
}

type worker struct {
	funcs
	gather          func(blocks *batch[int32], p frame.Plane, x, y, count int)
	ref, dis        batch[int32]
	terms           batch[float32]
	masks, disMasks [lanes]float32
}

func gather[T frame.Sample](blocks *batch[int32], p frame.Plane, x, y, count int) {
	for v := range Side {
		row := frame.Row[T](p, y+v, x+count*step+1)[x:]
		to := (*[Side][lanes]int32)(blocks[v*Side:])
		for lane := range min(count, lanes) {
			from := (*[Side]T)(row[lane*step:])
			to[0][lane], to[1][lane], to[2][lane], to[3][lane] = int32(from[0]), int32(from[1]), int32(from[2]), int32(from[3])
			to[4][lane], to[5][lane], to[6][lane], to[7][lane] = int32(from[4]), int32(from[5]), int32(from[6]), int32(from[7])
		}
	}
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
