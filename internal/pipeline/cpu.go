package pipeline

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
	"github.com/vmaf-pipe/vmaf-pipe/internal/plan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/process"
)

// startCPU starts workers that each take one pair from loading to the host residual.
func (r *run) startCPU(items <-chan *item, measured chan<- *item) {
	if process.Owned && os.Getenv("GOGC") == "" {
		// The heap is pictures, which cost nothing to scan. By default a long run's scraps would grow as large.
		debug.SetGCPercent(15)
	}
	ref, dis := r.Plan.Planes(true)
	pool := frame.NewMemoryPool(r.Plan.Format, ref|dis)
	r.stage(r.Threads, func() {
		var w *cpuWorker
		for it := range items {
			ok := r.try(func() error {
				if w == nil {
					w = newCPUWorker(r.Plan, pool, false)
				}
				return w.measure(it)
			})
			if it.release(); ok {
				measured <- it
			}
		}
	}, func() { close(measured) })
}

type cpuWorker struct {
	plan     *plan.Plan
	passes   []pass.CPUFunc
	input    pass.Input
	results  [][]byte
	residual plan.Residual
	pool     *frame.MemoryPool
	rows     []float64 // to be handed out with scores
	shallow  []byte    // a plane that is read from a file and then raised
}

// newCPUWorker returns a worker. One that is beside a device has only the passes that lack a kernel.
func newCPUWorker(p *plan.Plan, pool *frame.MemoryPool, beside bool) *cpuWorker {
	w := &cpuWorker{plan: p, pool: pool, passes: make([]pass.CPUFunc, len(p.Passes)), results: make([][]byte, len(p.Passes))}
	for i, each := range p.Passes {
		if !beside {
			w.passes[i], w.results[i] = each.NewCPU(), newResult(each)
		} else if each.GPU == nil {
			w.passes[i] = each.NewCPU()
		}
	}
	if !beside {
		w.residual = p.NewResidual()
	}
	return w
}

// newResult allocates a pass's result, aligned as it must be.
func newResult(p pass.Pass) []byte {
	return frame.BytesOf(make([]uint64, pass.Blocks(p.ResultSize, 8)))[:p.ResultSize]
}

func (p *picture) hostPlanes() (planes [3]frame.Plane) {
	if p != nil {
		planes = p.frame.Planes
	}
	return planes
}

func (w *cpuWorker) measure(it *item) error {
	if err := it.load(w.load); err != nil {
		return err
	}
	w.runPasses(it, w.results)
	it.Row = w.newRow()
	return w.residual(it.Index, it.sampled, w.results, it.Row)
}

func (w *cpuWorker) runPasses(it *item, results [][]byte) {
	w.input.Ref, w.input.Dis = it.ref.hostPlanes(), it.dis.hostPlanes()
	for i, run := range w.passes {
		p := &w.plan.Passes[i]
		if clear(results[i]); run == nil || !it.runs(p) {
			continue
		}
		if p.Lag > 0 {
			w.input.PastRef, w.input.PastDis = it.past[p.Lag-1].ref.hostPlanes(), it.past[p.Lag-1].dis.hostPlanes()
		}
		it.once(p, results[i], func() { run(&w.input, results[i]) })
	}
}

// newRow allocates many rows at a time. They go to the consumer, and so cannot be reused.
func (w *cpuWorker) newRow() (row []float64) {
	width := w.plan.Width
	if w.rows == nil || len(w.rows) < width {
		w.rows = make([]float64, 64*width)
	}
	row, w.rows = w.rows[:width:width], w.rows[width:]
	return row
}

func (w *cpuWorker) load(f *frame.Frame, planes frame.PlaneSet) (*frame.Frame, error) {
	depth := w.plan.Format.Depth
	switch {
	case f.Place == frame.OnDevice:
		return nil, fmt.Errorf("a %v frame is on a device, but the CPU is to score it", f.Format)
	case f.Place != frame.InFile && f.Format.Depth == depth:
		return nil, nil
	}
	loaded := w.pool.Get()
	for plane := range f.Format.Planes() {
		if !planes.Has(plane) {
			continue
		}
		if f.Format.Depth == depth {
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
