package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Window is the most pairs that may be reserved beyond the oldest unfinished
// one. Those that finish early wait as a row of numbers, without their frames.
const Window = 1 << 14

// Intake takes a run's pairs, in stretches that may be filled at the same time.
type Intake struct {
	run      *run
	items    chan *item
	window   *semaphore.Weighted
	lag      int  // how far back the passes look
	keepsDis bool // whether they look back at the distorted pictures too
	next     int  // the first pair that no stretch has
	nextSeam *seam

	mu   sync.Mutex
	open map[*seam]bool
}

// seam joins two stretches. The first pairs of the later one look back at the
// last references of the earlier one, and wait here if those are not yet
// decoded. So no frame is decoded twice.
type seam struct {
	tail             []pictures // oldest first
	waiting          []*item
	hasTail, hasHead bool
}

func newIntake(r *run) *Intake {
	in := &Intake{run: r, items: make(chan *item, 1), window: semaphore.NewWeighted(int64(r.window())), open: map[*seam]bool{}}
	for _, p := range r.Plan.Passes {
		in.lag, in.keepsDis = max(in.lag, p.Lag), in.keepsDis || p.Lag > 0 && p.Dis != 0
	}
	in.nextSeam = in.newSeam()
	in.nextSeam.hasTail = true
	return in
}

func (in *Intake) newSeam() *seam {
	s := &seam{}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.open[s] = true
	return s
}

// close releases what seams still hold: the last one's tail, and more after a failure.
func (in *Intake) close() {
	for s := range in.open {
		s.release()
	}
	close(in.items)
}

func (s *seam) release() {
	for _, p := range s.tail {
		p.release()
	}
	for _, it := range s.waiting {
		it.release()
	}
}

// MinStretch is the fewest pairs in a stretch other than the last.
const MinStretch = kernels.MaxLag

// mostUnloaded bounds a stretch's pairs that wait for the device. A decoder keeps every frame that it has
// ever allocated, so each of many would otherwise come to hold enough for all the uploaders.
const mostUnloaded = 4

// Stretch is a run of consecutive pairs. One goroutine fills it, in order, and must close it.
type Stretch struct {
	intake        *Intake
	first, next   int
	unbounded     bool
	before, after *seam
	head          []*item    // the first pairs, until there are as many as look back past the start
	recent        []pictures // the last pairs, oldest first
	// unloaded has a place for each pair that is yet to reach the device; nil if there is no bound.
	unloaded chan struct{}
}

// Reserve returns the next count pairs, at most Window, once the pairs before them are far enough.
// One goroutine calls it.
func (in *Intake) Reserve(ctx context.Context, count int) (*Stretch, error) {
	if in.run.held != nil {
		return nil, errors.New("a run that holds its frames cannot be fed in stretches")
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(in.run.ctx, func() { cancel(context.Cause(in.run.ctx)) })()
	if err := in.window.Acquire(ctx, int64(count)); err != nil {
		return nil, context.Cause(ctx)
	}
	s := &Stretch{intake: in, first: in.next, next: in.next, before: in.nextSeam, after: in.newSeam()}
	if in.next, in.nextSeam = in.next+count, s.after; in.run.Device != nil {
		s.unloaded = make(chan struct{}, mostUnloaded)
	}
	return s, nil
}

// Stopped reports whether the run has failed. It accepts nil, as a run that never started.
func (in *Intake) Stopped() bool { return in == nil || in.run.ctx.Err() != nil }

// All returns the run's only stretch, of any length.
func (in *Intake) All() *Stretch {
	return &Stretch{intake: in, unbounded: true, before: in.nextSeam, after: in.newSeam()}
}

// Add takes over the next pair. It blocks while the pipeline is full, and fails once the run has stopped.
func (s *Stretch) Add(pair Pair) error {
	in, r := s.intake, s.intake.run
	it, _ := r.spent.Get(func() (*item, error) { return &item{}, nil })
	it.Scored, it.sampled = Scored{Index: s.next, Origin: pair.Origin}, r.Sampled(s.next)
	r.held.take(it, pair)
	if it.pictures[1] = newVersions(pair.Dis, r.loaders[1], it.sampled); pair.Shared == nil {
		it.pictures[0] = newVersions(pair.Ref, r.loaders[0], it.sampled)
	} else {
		it.pictures[0] = pair.Shared.versions(r.loaders[0])
		pair.Ref.Release()
	}
	if s.unbounded && in.window.Acquire(r.ctx, 1) != nil {
		it.release()
		return context.Cause(r.ctx)
	}
	s.next++

	it.lookBack(s.recent, 0, in.lag)
	kept := it.pictures
	if !in.keepsDis {
		kept[1] = versions{}
	}
	if s.recent = append(s.recent, kept.share()); len(s.recent) > in.lag {
		s.recent[0].release()
		s.recent = slices.Delete(s.recent, 0, 1)
	}
	if s.next-s.first > in.lag {
		if it.unloaded = s.unloaded; s.unloaded != nil {
			s.unloaded <- struct{}{}
		}
		in.items <- it
	} else if s.head = append(s.head, it); len(s.head) == in.lag {
		s.sendHead()
	}
	return context.Cause(r.ctx)
}

// lookBack links the item to the pairs that come skipped places before it, given oldest first.
func (it *item) lookBack(earlier []pictures, skipped, lag int) {
	for back := skipped; back < min(lag, skipped+len(earlier)); back++ {
		it.past[back] = earlier[len(earlier)-1-(back-skipped)].share()
	}
}

func (s *Stretch) sendHead() {
	if before := s.before; before != nil {
		s.before = nil
		s.intake.meet(before, func() { before.waiting, before.hasHead = s.head, true })
	}
}

// Close ends the stretch.
func (s *Stretch) Close() {
	s.sendHead()
	s.intake.meet(s.after, func() { s.after.tail, s.after.hasTail = s.recent, true })
}

// meet brings one side to a seam. The second to arrive sends the waiting pairs on.
func (in *Intake) meet(s *seam, arrive func()) {
	in.mu.Lock()
	arrive()
	complete := s.hasHead && s.hasTail
	if complete {
		delete(in.open, s)
	}
	in.mu.Unlock()
	if !complete {
		return
	}
	for i, it := range s.waiting {
		it.lookBack(s.tail, i, in.lag)
		in.items <- it
	}
	s.waiting = nil
	s.release()
}
