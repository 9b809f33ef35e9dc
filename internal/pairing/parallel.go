package pairing

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/internal/process"
)

// packetBudget bounds the compressed data that lanes hold.
const packetBudget = 384 << 20

// Lane is the settings of a decoder for each video. A lane decodes one stretch at a time.
type Lane [2]source.Settings

// Splitters returns the videos as splitters, if both may be decoded in pieces and their frames should pair one for one.
func (c *Config) Splitters() (splitters [2]source.Splitter, ok bool) {
	for side, video := range c.Videos {
		if splitters[side], ok = video.Source.(source.Splitter); !ok || !splitters[side].CanSplit() {
			return splitters, false
		}
	}
	return splitters, c.Method != ByPicture && c.Ratio == 1
}

// assignment is a stretch for a lane to decode.
type assignment struct {
	stretch      *pipeline.Stretch
	first, count int
	pieces       [2]piece
	times        []time.Duration // of the distorted frames
	bytes        int64
}

type parallel struct {
	Config
	splitters [2]source.Splitter
	budget    *semaphore.Weighted
	work      chan assignment
	clocks    [2]clock
}

// Parallel cuts the videos at keyframes and decodes several stretches at once.
// Each file is read once, in order, and no seeking is trusted. The feed fails
// with source.ErrSerial on anything unexpected, damage included; all that was
// emitted by then is what Serial would have given.
func Parallel(c Config, lanes []Lane, outcome *Outcome) pipeline.Feed {
	return func(ctx context.Context, intake *pipeline.Intake) error {
		p := &parallel{Config: c, budget: semaphore.NewWeighted(packetBudget), work: make(chan assignment)}
		p.splitters, _ = c.Splitters()
		p.clocks = [2]clock{c.newClock(Ref), c.newClock(Dis)}
		group, ctx := errgroup.WithContext(ctx)
		for _, lane := range lanes {
			group.Go(func() error { return p.runLane(ctx, lane) })
		}
		group.Go(func() error {
			defer close(p.work)
			return p.plan(ctx, intake, outcome)
		})
		return group.Wait()
	}
}

func (p *parallel) plan(ctx context.Context, intake *pipeline.Intake, outcome *Outcome) error {
	var timelines [2]*timeline
	for side := range timelines {
		t := &timeline{splitter: p.splitters[side], start: -p.Skip[side], end: -p.Skip[side]}
		defer func() { release(t.groups) }()
		timelines[side] = t
	}
	lead, limit := heavier(p.splitters), math.MaxInt
	if p.Limit > 0 {
		limit = p.Limit
	}
	first := 0
	for first < limit {
		end, err := chooseEnd(timelines[lead], timelines[1-lead], first, limit)
		if err != nil {
			return err
		} else if end == first {
			break
		}
		if err := p.assign(ctx, intake, timelines, first, end); err != nil {
			return err
		}
		first = end
	}

	for side, t := range timelines {
		count := &outcome.Counts[side]
		*count = Count{Read: p.Skip[side] + first, Paired: first}
		if first == limit {
			continue
		}
		if err := t.extend(math.MaxInt, first+countedLeftOver); err != nil {
			return err
		}
		count.LeftOver, count.More = min(max(t.end-first, 0), countedLeftOver), t.end-first >= countedLeftOver
		count.Read = p.Skip[side] + min(t.end, first) + count.LeftOver
	}
	outcome.Lengths = p.checkLengths(outcome.Counts)
	return nil
}

// heavier returns the side that costs more to decode.
func heavier(splitters [2]source.Splitter) int {
	if splitters[Dis].BitRate() > splitters[Ref].BitRate() {
		return Dis
	}
	return Ref
}

func (p *parallel) assign(ctx context.Context, intake *pipeline.Intake, timelines [2]*timeline, first, end int) (err error) {
	a := assignment{first: first, count: end - first}
	var times [2][]time.Duration
	for side, t := range timelines {
		a.pieces[side] = t.piece(first, end)
		a.bytes = min(a.bytes+int64(size(a.pieces[side].groups)), packetBudget)
		for _, g := range a.pieces[side].groups {
			times[side] = append(times[side], g.Times()...)
		}
		times[side] = times[side][a.pieces[side].skip:][:a.count]
		for i, stamp := range times[side] {
			times[side][i] = p.clocks[side].tell(stamp)
		}
	}
	a.times = times[Dis]
	if p.Method == ByTime && !slices.EqualFunc(times[Ref], times[Dis], func(a, b time.Duration) bool { return (a - b).Abs() <= p.tolerance() }) {
		a.release()
		return fmt.Errorf("%w: the frames' times do not match one for one", source.ErrSerial)
	}
	if err = p.budget.Acquire(ctx, a.bytes); err == nil {
		if a.stretch, err = intake.Reserve(ctx, a.count); err == nil {
			select {
			case p.work <- a:
				return nil
			case <-ctx.Done():
			}
		}
	}
	a.release()
	return context.Cause(ctx)
}

func (a *assignment) release() {
	release(a.pieces[Ref].groups)
	release(a.pieces[Dis].groups)
}

func (p *parallel) runLane(ctx context.Context, lane Lane) (err error) {
	var decoders [2]source.GroupDecoder
	defer func() {
		// After a failure there may be a second attempt, which needs the memory.
		leave := process.Owned && ctx.Err() == nil && err == nil
		for _, d := range decoders {
			if d != nil && !leave {
				d.Close()
			}
		}
	}()
	for a := range p.work {
		err := p.decodeStretch(ctx, lane, &decoders, &a)
		a.release()
		if p.budget.Release(a.bytes); err != nil {
			return err
		}
	}
	return nil
}

func (p *parallel) decodeStretch(ctx context.Context, lane Lane, decoders *[2]source.GroupDecoder, a *assignment) error {
	group, ctx := errgroup.WithContext(ctx)
	var frames [2]chan *frame.Frame
	for side, piece := range a.pieces {
		frames[side] = make(chan *frame.Frame, 1)
		group.Go(func() (err error) {
			defer close(frames[side])
			if decoders[side] == nil {
				if decoders[side], err = p.splitters[side].NewDecoder(lane[side]); err != nil {
					return err
				}
			}
			return decoders[side].Decode(piece.groups, piece.skip, a.count, func(f *frame.Frame) error {
				frames[side] <- f
				return context.Cause(ctx)
			})
		})
	}

	// A stretch that fails leaves a gap, past which nothing is emitted.
	complete := true
	for i := 0; ; i++ {
		ref, dis := <-frames[Ref], <-frames[Dis]
		if ref == nil && dis == nil {
			break
		}
		if complete = complete && ref != nil && dis != nil; !complete {
			ref.Release()
			dis.Release()
			continue
		}
		origin := pipeline.Origin{
			RefIndex: p.Skip[Ref] + a.first + i, DisIndex: p.Skip[Dis] + a.first + i, Time: a.times[i].Round(time.Microsecond),
		}
		// The run's failure reaches the decoders through ctx.
		_ = a.stretch.Add(pipeline.Pair{Ref: ref, Dis: dis, Origin: origin})
	}
	a.stretch.Close()
	return group.Wait()
}
