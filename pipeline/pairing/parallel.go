package pairing

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// packetBudget bounds the compressed data that lanes hold.
const packetBudget = 384 << 20

// Splitters returns the reference and then each rendition as a splitter, if
// all may be decoded in pieces and their frames should pair one for one.
func Splitters(configs []Config) (splitters []decode.Splitter, ok bool) {
	for i, c := range configs {
		if c.Method == ByPicture || c.Ratio != 1 {
			return nil, false
		}
		for _, video := range c.Videos[min(i, Dis):] {
			s, ok := video.Source.(decode.Splitter)
			if !ok || !s.CanSplit() {
				return nil, false
			}
			splitters = append(splitters, s)
		}
	}
	return splitters, true
}

// strand is a video that is cut into stretches. The reference has the Config of the first rendition, and no intake.
type strand struct {
	*Config
	timeline
	place  int // among the splitters
	clock  clock
	intake *pipeline.Intake
	paired int
}

type parallel struct {
	ref        *strand
	renditions []*strand
	lead       *strand // whose entry points cut the stretches
	budget     *semaphore.Weighted
	work       chan assignment
}

// Parallel cuts the videos at keyframes and decodes several stretches at once.
// Each file is read once, in order, and no seeking is trusted. The feed fails
// with decode.ErrSerial on anything unexpected, damage included; all that was
// emitted by then is what Serial would have given.
//
// The configs are of renditions of one reference, and agree in its Skip and in Limit, From and Until.
func Parallel(configs []Config, lanes []Lane) pipeline.JointFeed {
	return func(ctx context.Context, intakes []*pipeline.Intake) error {
		splitters, _ := Splitters(configs)
		newStrand := func(c *Config, side, place int) *strand {
			line := timeline{splitter: splitters[place], start: -c.Skip[side], end: -c.Skip[side], skipped: c.newClock(side)}
			return &strand{Config: c, timeline: line, place: place, clock: c.newClock(side)}
		}
		p := &parallel{ref: newStrand(&configs[0], Ref, 0), budget: semaphore.NewWeighted(packetBudget), work: make(chan assignment)}
		for i := range configs {
			p.renditions = append(p.renditions, newStrand(&configs[i], Dis, i+1))
			p.renditions[i].intake = intakes[i]
		}
		if p.lead = p.ref; len(configs) == 1 && heaviest(splitters) == Dis {
			p.lead = p.renditions[0]
		}

		group, ctx := errgroup.WithContext(ctx)
		for _, lane := range lanes {
			group.Go(func() error { return p.runLane(ctx, lane) })
		}
		group.Go(func() error {
			defer close(p.work)
			return p.plan(ctx)
		})
		return group.Wait()
	}
}

func (p *parallel) plan(ctx context.Context) error {
	all := append([]*strand{p.ref}, p.renditions...)
	defer func() {
		for _, s := range all {
			release(s.groups)
		}
	}()
	c := p.ref.Config
	limit := c.limit()
	for first := 0; first < limit; {
		live := slices.DeleteFunc(slices.Clone(p.renditions), func(s *strand) bool { return s.paired < first || s.intake.Stopped() })
		if err := context.Cause(ctx); err != nil {
			return err
		} else if len(live) == 0 {
			break
		}
		var others []*timeline
		for _, s := range append(live, p.ref) {
			if s != p.lead {
				others = append(others, &s.timeline)
			}
		}
		passing, bound := first < c.From, limit
		if passing {
			bound = min(c.From, limit)
		}
		end, err := chooseEnd(&p.lead.timeline, others, first, bound)
		if err != nil {
			return err
		} else if end == first {
			break
		}
		a, err := p.cut(live, first, end)
		switch {
		case err == nil && !passing:
			err = p.assign(ctx, a)
		case err == nil && first == 0:
			err = a.checkStart()
			fallthrough
		default:
			a.release()
		}
		if err != nil {
			return err
		}
		first = end
	}

	for _, s := range p.renditions {
		if s.intake.Stopped() {
			continue
		}
		if err := p.count(s, limit); err != nil {
			return err
		}
	}
	return nil
}

// count fills in the outcome of a rendition that has all its pairs.
func (p *parallel) count(s *strand, limit int) error {
	for side, t := range [2]*timeline{&p.ref.timeline, &s.timeline} {
		count := &s.Outcome.Counts[side]
		*count = Count{Read: s.Skip[side] + s.paired, Paired: s.paired}
		if s.paired == limit {
			continue
		}
		if err := t.extend(math.MaxInt, s.paired+countedLeftOver); err != nil {
			return err
		}
		count.LeftOver, count.More = min(max(t.end-s.paired, 0), countedLeftOver), t.end-s.paired >= countedLeftOver
		count.Read = s.Skip[side] + min(t.end, s.paired) + count.LeftOver
	}
	s.Outcome.Lengths = s.checkLengths(s.Outcome.Counts)
	return nil
}

// cut takes the pairs from first to end of the reference and of each rendition, as far as it has them.
// The assignment must be released, even with an error.
func (p *parallel) cut(renditions []*strand, first, end int) (assignment, error) {
	a := assignment{first: first}
	for _, s := range append([]*strand{p.ref}, renditions...) {
		if s.end <= first {
			continue
		}
		part := part{video: s, piece: s.piece(first, end)}
		for _, g := range part.groups {
			part.times = append(part.times, g.Times()...)
		}
		s.paired = min(s.end, end)
		part.times = part.times[part.skip:][:s.paired-first]
		for i, stamp := range part.times {
			part.times[i] = s.clock.tell(stamp)
		}
		a.parts, a.bytes = append(a.parts, part), min(a.bytes+int64(size(part.groups)), packetBudget)

		tolerance := s.tolerance()
		near := func(a, b time.Duration) bool { return (a - b).Abs() <= tolerance }
		if s.Method == ByTime && !slices.EqualFunc(a.parts[Ref].times[:len(part.times)], part.times, near) {
			return a, fmt.Errorf("%w: the frames' times do not match one for one", decode.ErrSerial)
		}
	}
	return a, nil
}

// assign hands a stretch to the next free lane, or releases it.
func (p *parallel) assign(ctx context.Context, a assignment) error {
	if p.budget.Acquire(ctx, a.bytes) == nil {
		for i := range a.parts[Dis:] {
			// Only a run that has stopped gives none, and the others go on without it.
			part := &a.parts[Dis+i]
			part.stretch, _ = part.video.intake.Reserve(ctx, len(part.times))
		}
		select {
		case p.work <- a:
			return nil
		case <-ctx.Done():
		}
	}
	a.release()
	return context.Cause(ctx)
}

// checkStart decodes the first frames of a stretch that is passed over. A capture can start
// with packets that give no frames, and counting those would misplace every later pair.
func (a *assignment) checkStart() error {
	for _, part := range a.parts {
		decoder, err := part.video.splitter.NewDecoder(decode.Settings{Threads: 1})
		if err != nil {
			return err
		}
		err = decoder.Decode(part.groups, 0, min(len(part.times), 2), func(f *frame.Frame) error {
			f.Release()
			return nil
		})
		if decoder.Close(); err != nil {
			return err
		}
	}
	return nil
}
