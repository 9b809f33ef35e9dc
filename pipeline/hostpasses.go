package pipeline

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// hostPasses loads pairs into memory and runs passes on them, for one goroutine.
type hostPasses struct {
	plan *plan.Plan
	pool *frame.MemoryPool
	// besideDevice leaves out the passes that have a kernel.
	besideDevice bool

	funcs   []kernels.CPUFunc
	input   kernels.Input
	shallow []byte // a plane that is read from a file and then raised
}

func (w *hostPasses) has(p *kernels.Pass) bool { return !w.besideDevice || p.GPU == nil }

// newResults has nil for each pass that is left out.
func (w *hostPasses) newResults() [][]byte {
	results := make([][]byte, len(w.plan.Passes))
	for i, p := range w.plan.Passes {
		if w.has(&p) {
			results[i] = newResult(p)
		}
	}
	return results
}

// newResult allocates a pass's result, aligned as it must be.
func newResult(p kernels.Pass) []byte {
	return frame.BytesOf(make([]uint64, kernels.Blocks(p.ResultSize, 8)))[:p.ResultSize]
}

func (p *picture) hostPlanes() (planes [3]frame.Plane) {
	if p != nil {
		planes = p.frame.Planes
	}
	return planes
}

func (w *hostPasses) run(it *item, results [][]byte) {
	w.input.Ref, w.input.Dis = it.ref.hostPlanes(), it.dis.hostPlanes()
	if w.funcs == nil {
		w.funcs = make([]kernels.CPUFunc, len(results))
	}
	for i := range results {
		p := &w.plan.Passes[i]
		if clear(results[i]); !w.has(p) || !it.runs(p) {
			continue
		}
		if w.funcs[i] == nil {
			w.funcs[i] = p.NewCPU()
		}
		if p.Lag > 0 {
			w.input.PastRef, w.input.PastDis = it.past[p.Lag-1].ref.hostPlanes(), it.past[p.Lag-1].dis.hostPlanes()
		}
		it.once(p, results[i], func() { w.funcs[i](&w.input, results[i]) })
	}
}

func (w *hostPasses) load(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error) {
	depth := w.plan.Format.BitDepth
	switch {
	case f.Place == frame.OnDevice:
		return nil, fmt.Errorf("a %v frame is on a device, but the CPU is to score it", f.Format)
	case f.Place != frame.InFile && f.Format.BitDepth == depth:
		return nil, nil
	}
	loaded := w.pool.Get()
	for plane := range f.Format.Planes() {
		if !planes.Has(plane) {
			continue
		}
		if f.Format.BitDepth == depth {
			if err := f.ReadRows(loaded.Planes[plane].Data, plane, 0); err != nil {
				return loaded, err
			}
			continue
		}
		from := f.Planes[plane]
		if f.Place == frame.InFile {
			if w.shallow == nil {
				w.shallow = make([]byte, w.plan.Format.PlaneBytes(0))
			}
			from = frame.Plane{Data: w.shallow[:f.Format.PlaneBytes(plane)], Stride: f.Format.RowBytes(plane)}
			if err := f.ReadRows(from.Data, plane, 0); err != nil {
				return loaded, err
			}
		}
		sample.Raise(loaded.Planes[plane], from, f.Format, plane, depth)
	}
	return loaded, nil
}
