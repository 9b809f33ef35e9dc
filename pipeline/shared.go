package pipeline

import (
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Shared is a reference frame that several runs of one request score, on one device.
// It is loaded once for each conversion, and a pass that reads nothing else runs once, in whichever run comes first.
type Shared struct {
	frame *frame.Frame
	index int

	mu       sync.Mutex
	pictures map[sharedVersion]*picture
}

// sharedVersion is equal for loaders that give the same picture.
type sharedVersion struct {
	conversion       frame.Conversion
	onHost, onDevice frame.PlaneSet
}

// Share takes over the reference's frame of an index. It returns a frame that
// stands for it, and what to add with that in a Pair.
func Share(f *frame.Frame, index int) (*frame.Frame, *Shared) {
	s := &Shared{frame: f, index: index, pictures: map[sharedVersion]*picture{}}
	shared := standIn(f)
	shared.OnRelease = s.release
	return shared, s
}

// standIn returns a frame with the same samples, whose release does nothing.
func standIn(f *frame.Frame) *frame.Frame {
	return &frame.Frame{Format: f.Format, Time: f.Time, Place: f.Place, Planes: f.Planes, File: f.File, FileOffset: f.FileOffset, Device: f.Device}
}

func (s *Shared) release() {
	for _, p := range s.pictures {
		p.release()
	}
	s.frame.Release()
}

// versions have the planes of a sampled frame, since one run may sample what another does not.
func (s *Shared) versions(loaders []*loader) (v versions) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, l := range loaders {
		key := sharedVersion{l.conversion, l.onHost, l.onDevice}
		if s.pictures[key] == nil && l.planes(true) != 0 {
			s.pictures[key] = newPicture(s.frame.Share(), l.planes(true))
			s.pictures[key].shared = &sharedResults{index: s.index, byKey: map[resultKey]*sharedResult{}}
		}
		v[i] = s.pictures[key].share()
	}
	return v
}

// sharedResults are the results of the passes that read only a shared picture.
type sharedResults struct {
	index int
	mu    sync.Mutex
	byKey map[resultKey]*sharedResult
}

// resultKey includes the frames that a pass looks back at, which differ where the renditions' rates do.
type resultKey struct {
	pass string
	past [kernels.MaxLag]int // counted from 1; 0 before the first frame
}

// sharedResult is computed by one run, and read by the others once it is ready.
type sharedResult struct {
	ready chan struct{}
	data  []byte
	err   error
}

// shares reports whether a pass reads nothing of the item but a shared reference.
func (it *item) shares(p *kernels.Pass, r reading) bool {
	ref, _ := it.read(r)
	return p.Dis == 0 && ref != nil && ref.shared != nil
}

// sharedResult returns the result of a pass on the item, or nil if no other run shares it. The
// first to ask computes it, and must publish it without waiting for any other run.
func (it *item) sharedResult(p *kernels.Pass, r reading) (result *sharedResult, computes bool) {
	if !it.shares(p, r) {
		return nil, false
	}
	all, key := it.pictures[0][r[0]].shared, resultKey{pass: p.Key}
	for back := range p.Lag {
		if past, _ := it.past[back].read(r); past != nil {
			key.past[back] = past.shared.index + 1
		}
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if result = all.byKey[key]; result != nil {
		return result, false
	}
	result = &sharedResult{ready: make(chan struct{}), data: newResult(*p)}
	all.byKey[key] = result
	return result, true
}

func (r *sharedResult) publish(data []byte, err error) {
	copy(r.data, data)
	r.err = err
	close(r.ready)
}

// once fills result by calling run, unless another run computes it.
func (it *item) once(p *kernels.Pass, r reading, result []byte, run func()) {
	switch shared, computes := it.sharedResult(p, r); {
	case shared == nil:
		run()
	case computes:
		run()
		shared.publish(result, nil)
	default:
		<-shared.ready
		copy(result, shared.data)
	}
}

// claim is a shared result that an item on a device needs, and may have to compute.
type claim struct {
	*sharedResult
	pass     int
	computes bool
}

// jobList is the jobs of a batch on which a pass runs.
type jobList struct{ first, count int }

// claimJobs gives a pass over shared references a list of its own after the jobs: those that no other run computes.
func (s *slot) claimJobs(jobs []kernels.Job, place int) ([]kernels.Job, jobList) {
	p, r, first := &s.passes[place].Pass, s.passes[place].reading, len(jobs)
	for i, it := range s.items {
		if !it.runs(p) {
			continue
		}
		result, computes := it.sharedResult(p, r)
		if it.claims = append(it.claims, claim{result, place, computes}); computes {
			jobs = append(jobs, s.job(i, r))
		}
	}
	return jobs, jobList{first, len(jobs) - first}
}

// publishClaimed publishes what a finished batch has computed for other runs, before it waits for any of theirs.
// Those were claimed before its own start was over, so the runs cannot wait in a circle.
func (s *slot) publishClaimed(err error) {
	for job, it := range s.items {
		for _, c := range it.claims {
			if c.computes {
				c.publish(s.resultOf(job, c.pass), err)
			}
		}
	}
}

// collectShared waits for the item's shared results, and puts them among its others.
func (it *item) collectShared(results [][]byte) error {
	for _, c := range it.claims {
		if <-c.ready; c.err != nil {
			return c.err
		}
		results[c.pass] = c.data
	}
	it.claims = nil
	return nil
}
