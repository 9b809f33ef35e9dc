package pipeline

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
	"github.com/vmaf-pipe/vmaf-pipe/internal/plan"
)

// startCPU starts workers that each take one pair from loading to the host residual.
func (r *run) startCPU(items <-chan *item, measured chan<- *item) {
	ref, dis := r.Plan.Planes(true)
	pool := frame.NewMemoryPool(r.Plan.Format, ref|dis)
	r.stage(r.Threads, func() {
		var w *cpuWorker
		for it := range items {
			ok := r.try(func() error {
				if w == nil {
					w = newCPUWorker(r.Plan, pool)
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
	results  [][]byte
	residual plan.Residual
	pool     *frame.MemoryPool
	shallow  []byte // a plane that is read from a file and then raised
}

func newCPUWorker(p *plan.Plan, pool *frame.MemoryPool) *cpuWorker {
	w := &cpuWorker{plan: p, residual: p.NewResidual(), pool: pool}
	for _, each := range p.Passes {
		w.passes, w.results = append(w.passes, each.NewCPU()), append(w.results, newResult(each))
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
	in := pass.Input{Ref: it.ref.hostPlanes(), Dis: it.dis.hostPlanes()}
	for i := range w.plan.Passes {
		p := &w.plan.Passes[i]
		if clear(w.results[i]); !it.runs(p) {
			continue
		}
		if p.Lag > 0 {
			in.PastRef = it.past[p.Lag-1].hostPlanes()
			in.Past = in.PastRef[0]
		}
		it.once(p, w.results[i], func() { w.passes[i](&in, w.results[i]) })
	}
	it.Row = make([]float64, w.plan.Width)
	return w.residual(it.Index, it.sampled, w.results, it.Row)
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
