package pipeline

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// hostPasses runs passes on pairs in host memory, for one goroutine.
type hostPasses struct {
	plan     *plan.Plan
	readings []reading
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
		ref, dis := it.read(w.readings[i])
		w.input.Ref, w.input.Dis = ref.hostPlanes(), dis.hostPlanes()
		for back := range p.Lag {
			ref, dis = it.past[back].read(w.readings[i])
			w.input.PastRef, w.input.PastDis = ref.hostPlanes(), dis.hostPlanes()
			w.input.Recent[back] = w.input.PastRef[0]
		}
		it.once(p, w.readings[i], results[i], func() { w.funcs[i](&w.input, results[i]) })
	}
}
