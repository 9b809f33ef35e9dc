package pipeline

// startCPU starts workers that each take one pair from loading to the host residual.
func (r *run) startCPU(items <-chan *item, measured chan<- *item) {
	r.stage(r.Threads, func() {
		w := &cpuWorker{hostPasses: hostPasses{plan: r.Plan, readings: r.readings}}
		for it := range items {
			ok := r.try(func() error { return w.measure(it, r) })
			if it.release(); ok {
				measured <- it
			}
		}
	}, func() { close(measured) })
}

// cpuWorker allocates on first use, since a short run does not need every one.
type cpuWorker struct {
	hostPasses
	results  [][]byte
	residual residualWorker
}

func (w *cpuWorker) measure(it *item, r *run) error {
	if w.results == nil {
		w.results = w.newResults()
	}
	if err := it.load(r); err != nil {
		return err
	}
	w.run(it, w.results)
	return w.residual.run(w.plan, it, w.results)
}
