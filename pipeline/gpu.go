package pipeline

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

const (
	// slots is the size of the ring: one batch runs, one is queued behind it, and two are read.
	slots = 4
	// maxScratch bounds a slot's working memory, by smaller batches. Kernels that need so much fill the device with few frames.
	maxScratch = 768 << 20
	// maxUploaders is what it takes to fill the bus from memory that is not pinned.
	maxUploaders = 24
)

// task is one frame's results, waiting for the host residual.
type task struct {
	item *item
	slot *slot
	job  int
}

// startGPU starts the stages from upload to host residual.
func (r *run) startGPU(items <-chan *item, measured chan<- *item) error {
	program, err := newProgram(r.scope, r.Plan.Passes, r.readings)
	if err != nil {
		return err
	}
	uploaded, running, tasks := make(chan *item), make(chan *slot, slots), make(chan task, r.Batch)
	free, batch := make(chan *slot, slots), min(r.Batch, max(maxScratch/max(int(program.scratch), 1), 1))
	for range slots {
		free <- &slot{program: program, capacity: batch}
	}
	r.stage(r.uploaders(), func() { r.upload(items, uploaded) }, func() { close(uploaded) })
	r.stage(1, func() { r.dispatch(uploaded, batch, free, running) }, func() { close(running) })
	r.stage(1, func() { r.readBack(running, tasks) }, func() { close(tasks) })
	r.stage(r.Threads, func() { r.hostResidual(tasks, free, measured) }, func() { close(measured) })
	return nil
}

func (c *Config) uploaders() int {
	if c.Plan.WithoutKernel() != nil {
		return c.Threads
	}
	// An uploader spends a third of its time waiting for the bus.
	return min((3*c.Threads+1)/2, maxUploaders)
}

// upload loads pairs, and runs on them the passes that have no kernel.
func (r *run) upload(items <-chan *item, uploaded chan<- *item) {
	host := hostPasses{plan: r.Plan, readings: r.readings, besideDevice: true}
	for it := range items {
		if r.try(func() error { return it.load(r) }) {
			if it.fromCPU == nil {
				it.fromCPU = host.newResults()
			}
			host.run(it, it.fromCPU)
			uploaded <- it
		} else {
			it.release()
		}
	}
}

func (r *run) dispatch(uploaded <-chan *item, size int, free <-chan *slot, running chan<- *slot) {
	gather(uploaded, size, func(batch []*item) {
		// Most passes run on the sampled frames alone, so those go first.
		slices.SortStableFunc(batch, func(a, b *item) int { return int(kernels.Flag(b.sampled) - kernels.Flag(a.sampled)) })
		s := <-free
		s.items = batch
		r.try(s.start)
		running <- s
	})
}

func (r *run) readBack(running <-chan *slot, tasks chan<- task) {
	for s := range running {
		// The device reads the frames until the wait is over, even in a run that has stopped.
		err := s.wait()
		if s.publishClaimed(err); err != nil {
			r.cancel(err)
		}
		batch := s.items
		s.readers.Store(int32(len(batch)))
		for _, it := range batch {
			it.release()
		}
		for job, it := range batch {
			tasks <- task{it, s, job}
		}
	}
}

func (r *run) hostResidual(tasks <-chan task, free chan<- *slot, measured chan<- *item) {
	var residual residualWorker
	results := make([][]byte, len(r.Plan.Passes))
	for t := range tasks {
		ok := r.try(func() error {
			t.slot.results(t.job, results)
			for i, result := range t.item.fromCPU {
				if result != nil {
					results[i] = result
				}
			}
			if err := t.item.collectShared(results); err != nil {
				return err
			}
			return residual.run(r.Plan, t.item, results)
		})
		if t.slot.readers.Add(-1) == 0 {
			free <- t.slot
		}
		if ok {
			measured <- t.item
		}
	}
}
