package pipeline

import (
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Shared is a reference frame that several runs of one request score, on one device.
// It is loaded once, and a pass that reads nothing else runs once, in whichever run comes first.
type Shared struct {
	frame *frame.Frame
	index int

	mu       sync.Mutex
	pictures map[frame.Format]*picture // by the format in which runs score it
}

// Share takes over the reference's frame of an index. It returns a frame that
// stands for it, and what to add with that in a Pair.
func Share(f *frame.Frame, index int) (*frame.Frame, *Shared) {
	s := &Shared{frame: f, index: index, pictures: map[frame.Format]*picture{}}
	return &frame.Frame{
		Format: f.Format, Time: f.Time, Place: f.Place, Planes: f.Planes, File: f.File, FileOffset: f.FileOffset, Device: f.Device,
		OnRelease: s.release,
	}, s
}

func (s *Shared) release() {
	for _, p := range s.pictures {
		p.release()
	}
	s.frame.Release()
}

// picture has the planes of a sampled frame, since one run may sample what another does not.
func (s *Shared) picture(r *run) *picture {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, known := s.pictures[r.Plan.Format]
	if !known {
		planes, _ := r.Plan.Planes(true)
		if p = newPicture(s.frame.Share(), planes); p != nil {
			p.memos = &memos{index: s.index, byKey: map[memoKey]*memo{}}
		}
		s.pictures[r.Plan.Format] = p
	}
	return p.share()
}

// memos are the results of the passes over a shared picture alone.
type memos struct {
	index int
	mu    sync.Mutex
	byKey map[memoKey]*memo
}

// memoKey includes the frame that a pass looks back at, which differs where the renditions' rates do.
type memoKey struct {
	pass string
	past int
}

// memo is a result that one run owes to the others.
type memo struct {
	done   chan struct{}
	result []byte
	err    error
}

// claim returns the memo of a pass that runs on the item, or nil if the result is the item's own.
// The one caller for which owed is set must fill it without waiting for any other run.
func (it *item) claim(p *kernels.Pass) (m *memo, owed bool) {
	if p.Dis != 0 || it.ref == nil || it.ref.memos == nil {
		return nil, false
	}
	all, key := it.ref.memos, memoKey{pass: p.Key}
	if p.Lag > 0 {
		key.past = it.past[p.Lag-1].ref.memos.index
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if m = all.byKey[key]; m != nil {
		return m, false
	}
	m = &memo{done: make(chan struct{}), result: newResult(*p)}
	all.byKey[key] = m
	return m, true
}

func (m *memo) fill(result []byte, err error) {
	copy(m.result, result)
	m.err = err
	close(m.done)
}

// once fills result by calling run, unless another run has the result.
func (it *item) once(p *kernels.Pass, result []byte, run func()) {
	switch m, owed := it.claim(p); {
	case m == nil:
		run()
	case owed:
		run()
		m.fill(result, nil)
	default:
		<-m.done
		copy(result, m.result)
	}
}

// loan is an item's part in a memo, on a device.
type loan struct {
	*memo
	pass int
	owed bool
}

// jobList is the jobs of a batch on which a pass runs.
type jobList struct{ first, count int }

// claim gives a pass over shared references a list of its own after the jobs: those that no other run has claimed.
func (s *slot) claim(jobs []kernels.Job, place int) ([]kernels.Job, jobList) {
	p, first := &s.passes[place].Pass, len(jobs)
	for i, it := range s.items {
		if !it.runs(p) {
			continue
		}
		m, owed := it.claim(p)
		if it.loans = append(it.loans, loan{m, place, owed}); owed {
			jobs = append(jobs, jobs[i])
		}
	}
	return jobs, jobList{first, len(jobs) - first}
}

// repay fills the memos that a finished batch owes, before it waits for any.
// Those that it waits for were claimed before its own start was over, so the runs cannot wait in a circle.
func (s *slot) repay(err error) {
	for job, it := range s.items {
		for _, l := range it.loans {
			if l.owed {
				l.fill(s.resultOf(job, l.pass), err)
			}
		}
	}
}

// borrow replaces the results that other runs computed.
func (it *item) borrow(results [][]byte) error {
	for _, l := range it.loans {
		if <-l.done; l.err != nil {
			return l.err
		}
		results[l.pass] = l.result
	}
	it.loans = nil
	return nil
}
