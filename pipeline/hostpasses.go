package pipeline

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// hostPasses runs passes on pairs in host memory, for one goroutine.
type hostPasses struct {
	plan *plan.Plan
	// besideDevice leaves out the passes that have a kernel.
	besideDevice bool

	funcs []kernels.CPUFunc
	input kernels.Input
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

func (w *hostPasses) run(it *item, results [][]byte) {
	w.input.Ref, w.input.Dis = it.ref.hostPlanes(), it.dis.hostPlanes()
	for back, past := range it.past {
		w.input.Recent[back] = past.ref.hostPlanes()[0]
	}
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
