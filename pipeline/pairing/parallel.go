package pairing

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

const (
	// pipeBudget bounds the compressed data that a pipe keeps in case the lanes fail. Most of it is what they hold anyway.
	pipeBudget = 384 << 20

	// A stretch ends at the first good cut after minStretch reference frames, or at any cut once it is long or large.
	minStretch   = 24
	longStretch  = 2048     // pairs
	largeStretch = 64 << 20 // bytes
)

// strand is a rendition whose pairs are cut into stretches.
type strand struct {
	*schedule
	line   *timeline
	place  int // among a lane's decoders
	intake *pipeline.Intake

	ahead   slot // the next one, if live
	live    bool
	taken   []slot // for the stretch that is being cut
	started []slot // the first of each stretch, back to the one that Config.Needed lies in
}

func (s *strand) advance() { s.ahead, s.live = s.next() }

// Parallel cuts videos at keyframes and decodes several stretches at once. Each video is read once, in order.
// Its feed fails with decode.ErrSerial on anything unexpected, damage included; all that was emitted
// by then is what Serial would have given. It must be closed.
type Parallel struct {
	start   func(Lane)
	ref     *timeline
	strands []*strand
	// disLeads says that the stretches are cut at the keyframes of the only rendition, which costs more to decode.
	disLeads bool
	budget   *budget
	work     chan assignment
}

// NewParallel takes the configs of renditions of one reference. All their videos must be Splitters.
// The lanes and the compressed data share so many bytes of memory, so a video of few stretches, or of large ones, uses only the first lanes.
func NewParallel(configs []Config, lanes []Lane, bytes int64) *Parallel {
	p := &Parallel{ref: configs[0].newTimeline(Ref), budget: newBudget(lanes, bytes), work: make(chan assignment)}
	for i := range configs {
		line := configs[i].newTimeline(Dis)
		p.strands = append(p.strands, &strand{schedule: newSchedule(&configs[i], &p.ref.reel, &line.reel), line: line, place: i + 1})
	}
	p.disLeads = len(configs) == 1 && p.strands[0].line.splitter.BitRate() > p.ref.splitter.BitRate()
	return p
}

// Feed is a pipeline.JointFeed.
func (p *Parallel) Feed(ctx context.Context, intakes []*pipeline.Intake) error {
	for i, s := range p.strands {
		s.intake = intakes[i]
	}
	group, ctx := errgroup.WithContext(ctx)
	p.start = func(lane Lane) { group.Go(func() error { return p.runLane(ctx, lane) }) }
	group.Go(func() error {
		defer close(p.work)
		return p.plan(ctx)
	})
	return group.Wait()
}

// Resume prepares the pipes to be read serially after the feed has failed, for the pairs from each Config.Needed on.
// It returns the Past of the reference and then of each rendition, which is nil for a file.
func (p *Parallel) Resume() (pasts []*Past, err error) {
	for _, t := range p.timelines() {
		var past *Past
		if t.isPipe() {
			past = &Past{Frames: t.start, Stamps: t.stamps[:t.start]}
			err = cmp.Or(err, t.splitter.Resume(t.groups, 0))
		}
		pasts = append(pasts, past)
	}
	return pasts, err
}

// Close releases the compressed data.
func (p *Parallel) Close() {
	for _, t := range p.timelines() {
		release(t.groups)
	}
}

func (p *Parallel) timelines() []*timeline {
	all := []*timeline{p.ref}
	for _, s := range p.strands {
		all = append(all, s.line)
	}
	return all
}

func (p *Parallel) failure() (err error) {
	for _, t := range p.timelines() {
		err = cmp.Or(err, t.failure())
	}
	return err
}

func (p *Parallel) plan(ctx context.Context) error {
	if err := p.reachFirstPairs(); err != nil {
		return err
	}
	for {
		live := slices.DeleteFunc(slices.Clone(p.strands), func(s *strand) bool { return !s.live || s.intake.Stopped() })
		if err := cmp.Or(p.failure(), p.waitForPipes(ctx)); err != nil {
			return err
		} else if len(live) == 0 {
			break
		}
		p.take(live)
		a := p.cut(live)
		if err := cmp.Or(p.failure(), p.assign(ctx, a)); err != nil {
			return err
		}
	}
	for _, s := range p.strands {
		if !s.intake.Stopped() {
			s.line.forget = s.line.trimFile
			s.count([2]bool{})
			s.Outcome.Lengths = s.checkLengths()
		}
	}
	return p.failure()
}

// trimFile is trim, but a pipe keeps all that a serial feed might need.
func (t *timeline) trimFile(frame int) {
	if !t.isPipe() {
		t.trim(frame)
	}
}

// reachFirstPairs passes over what precedes each rendition's first pair, without decoding it.
func (p *Parallel) reachFirstPairs() error {
	firsts, passes := make([]int, len(p.strands)), false
	for i, s := range p.strands {
		firsts[i] = s.last.first + 1
		passes = passes || s.last.first+s.last.dis > -2 || s.From > 0 || s.Excerpt.Start != Position{}
	}
	for _, t := range p.timelines() {
		if passes && t.has(t.start) {
			if err := t.checkStart(); err != nil {
				return err
			}
		}
	}
	p.ref.trim(slices.Min(firsts))
	for i, s := range p.strands {
		s.line.trim(s.last.dis + 1)
		s.pass = func(passed slot) {
			firsts[i] = passed.first
			s.line.trim(passed.dis)
			p.ref.trim(slices.Min(firsts))
		}
	}
	// The renditions keep in step, so that the reference's groups need not be held.
	for waiting := slices.Clone(p.strands); len(waiting) > 0; {
		waiting = slices.DeleteFunc(waiting, func(s *strand) (done bool) {
			s.ahead, s.live, done = s.step()
			return done
		})
	}
	for _, s := range p.strands {
		if s.live {
			if err := s.checkLanding(s.ahead); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkStart decodes the first frames of a video whose start may be passed over. A capture can start
// with packets that give no frames, and counting those would misplace every later pair.
func (t *timeline) checkStart() error {
	if t.start > 0 {
		return nil // the seek has counted them
	}
	decoder, err := t.splitter.NewDecoder(decode.Settings{Threads: 1})
	if err != nil {
		return err
	}
	defer decoder.Close()
	return decoder.Decode(t.groups[:1], 0, min(len(t.groups[0].Times()), 2), func(f *frame.Frame) error {
		f.Release()
		return nil
	})
}

// trim drops the groups that no stretch will need. A pipe keeps those that a serial feed would.
func (p *Parallel) trim() {
	planned, needed := math.MaxInt, math.MaxInt // of the reference
	for _, s := range p.strands {
		next := s.ahead
		if !s.live {
			next = s.last
		} else if !s.intake.Stopped() {
			planned = min(planned, next.first)
		}
		for len(s.started) > 1 && s.started[1].pair <= s.Needed() {
			s.started = s.started[1:]
		}
		if s.line.trimFile(next.dis); len(s.started) > 0 {
			next = s.started[0]
		}
		if s.line.trim(next.dis); !s.intake.Stopped() {
			needed = min(needed, next.first)
		}
	}
	if planned < math.MaxInt {
		p.ref.trimFile(planned)
		p.ref.trim(needed)
	}
}

// waitForPipes holds the planning up while a pipe keeps too much for stretches that are not yet scored.
func (p *Parallel) waitForPipes(ctx context.Context) error {
	busy := func(s *strand) bool { return len(s.started) > 2 && !s.intake.Stopped() }
	full := func(t *timeline) bool { return t.isPipe() && size(t.groups) > pipeBudget }
	for p.trim(); ctx.Err() == nil && slices.ContainsFunc(p.strands, busy) && slices.ContainsFunc(p.timelines(), full); p.trim() {
		time.Sleep(5 * time.Millisecond)
	}
	return context.Cause(ctx)
}

// take gathers the slots of the next stretch, which ends at a keyframe of the video that leads. Unless the other videos
// have one there too, the next stretch decodes some of their frames only to drop them, so this one grows until those are few.
func (p *Parallel) take(live []*strand) {
	earliest := func() (first int) {
		first = math.MaxInt
		for _, s := range live {
			if s.live {
				first = min(first, s.ahead.first)
			}
		}
		return first
	}
	lead, position := p.ref, func(s slot) int { return s.first }
	start := earliest()
	reach := start
	if p.disLeads {
		lead, position, reach = live[0].line, func(s slot) int { return s.dis }, live[0].ahead.dis
	}
	for reach += minStretch - 1; ; {
		end := math.MaxInt
		if lead.has(reach) {
			_, end = lead.groupOf(reach)
		}
		var wasted, longest, bytes int
		var short bool
		for _, s := range live {
			for ; s.live && position(s.ahead) < end && len(s.taken) < pipeline.Window/2; s.advance() {
				s.taken = append(s.taken, s.ahead)
			}
			if longest = max(longest, len(s.taken)); s.live && len(s.taken) > 0 {
				first, _ := s.line.groupOf(s.ahead.dis)
				wasted, short = wasted+s.ahead.dis-first, short || len(s.taken) < pipeline.MinStretch
				bytes += size(s.line.piece(s.taken[0].dis, s.ahead.dis).groups)
			}
		}
		next := earliest()
		if next == math.MaxInt || longest == pipeline.Window/2 {
			return
		}
		first, _ := p.ref.groupOf(next)
		wasted, bytes, reach = wasted+next-first, bytes+size(p.ref.piece(start, next).groups), end
		if !short && (4*wasted <= longest*len(live) || longest >= longStretch || bytes >= largeStretch) {
			return
		}
	}
}

// cut makes an assignment of the slots that were taken.
func (p *Parallel) cut(live []*strand) (a assignment) {
	first, end := math.MaxInt, 0
	for _, s := range live {
		if len(s.taken) == 0 {
			continue
		}
		part := part{strand: s, slots: s.taken, piece: s.line.piece(s.taken[0].dis, s.taken[len(s.taken)-1].dis+1)}
		for _, taken := range s.taken {
			first, end = min(first, taken.first), max(end, taken.last+1)
		}
		if !s.live {
			if part.tail = s.tail(); part.tail.end > part.tail.first {
				end = max(end, part.tail.end)
			}
		}
		s.started, s.taken = append(s.started, s.taken[0]), nil
		a.parts, a.bytes = append(a.parts, part), a.bytes+int64(size(part.groups))
	}
	a.ref = p.ref.piece(first, end)
	a.bytes += int64(size(a.ref.groups))
	return a
}

// assign hands a stretch to the next free lane.
func (p *Parallel) assign(ctx context.Context, a assignment) error {
	if p.failure() != nil {
		return context.Cause(ctx)
	}
	lane, err := p.budget.admit(ctx, &a)
	if err != nil {
		return context.Cause(ctx)
	}
	for i := range a.parts {
		// Only a run that has stopped gives none, and the others go on without it.
		part := &a.parts[i]
		part.stretch, _ = part.intake.Reserve(ctx, len(part.slots))
	}
	a.share()
	if lane != nil {
		p.start(*lane)
	}
	select {
	case p.work <- a:
		return nil
	case <-ctx.Done():
		a.release()
		return context.Cause(ctx)
	}
}
