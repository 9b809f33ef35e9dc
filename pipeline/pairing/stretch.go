package pairing

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// Lane decodes one stretch at a time.
type Lane struct {
	// Decoders has the settings for the reference and for each rendition.
	Decoders []decode.Settings
	// Ahead is how many frames each may hold ready.
	Ahead []int
	// Bytes is what they will take of the host's memory.
	Bytes int64
}

// assignment is a stretch for a lane to decode.
type assignment struct {
	ref   piece
	parts []part
	bytes int64
}

// part is one rendition's share of an assignment.
type part struct {
	*strand
	piece
	slots   []slot
	tail    tail              // empty unless the rendition ends here
	stretch *pipeline.Stretch // nil in a run that has stopped
}

func (a *assignment) pieces() []*piece {
	all := []*piece{&a.ref}
	for i := range a.parts {
		all = append(all, &a.parts[i].piece)
	}
	return all
}

func (a *assignment) share() {
	for _, piece := range a.pieces() {
		for i, g := range piece.groups {
			piece.groups[i] = g.Share()
		}
	}
}

func (a *assignment) release() {
	for _, piece := range a.pieces() {
		release(piece.groups)
	}
}

// worker is a lane at work. It has a decoder and a looker for each place, once they are needed.
type worker struct {
	*Parallel
	lane     Lane
	decoders []decode.GroupDecoder
	lookers  []*looker
}

func (p *Parallel) runLane(ctx context.Context, lane Lane) error {
	w := worker{p, lane, make([]decode.GroupDecoder, len(lane.Decoders)), []*looker{p.strands[0].newLooker(Ref)}}
	for _, s := range p.strands {
		w.lookers = append(w.lookers, s.newLooker(Dis))
	}
	defer func() {
		for place, d := range w.decoders {
			if w.lookers[place].Close(); d != nil {
				d.Close()
			}
		}
	}()
	for a := range p.work {
		err := w.decode(ctx, a)
		a.release()
		if p.budget.free.Release(a.bytes); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) decode(ctx context.Context, a assignment) error {
	group, ctx := errgroup.WithContext(ctx)
	ref := w.start(ctx, group, 0, w.ref, a.ref)
	var dis []*window
	for _, part := range a.parts {
		dis = append(dis, w.start(ctx, group, part.place, part.line, part.piece))
	}
	// A stretch that fails leaves a gap, past which nothing is emitted.
	err := a.pair(ref, dis)
	for _, frames := range append(dis, ref) {
		for frames.forget(math.MaxInt); frames.grow(); {
			continue
		}
		err = cmp.Or(err, frames.err)
	}
	for _, part := range a.parts {
		if part.stretch != nil {
			part.stretch.Close()
		}
	}
	return cmp.Or(group.Wait(), err)
}

// start decodes a piece into a window.
func (w *worker) start(ctx context.Context, group *errgroup.Group, place int, video *timeline, p piece) *window {
	frames := make(chan *frame.Frame, w.lane.Ahead[place])
	group.Go(func() (err error) {
		defer close(frames)
		if w.decoders[place] == nil {
			if w.decoders[place], err = video.splitter.NewDecoder(w.lane.Decoders[place]); err != nil {
				return err
			}
		}
		return w.decoders[place].Decode(p.groups, p.skip, p.count, func(f *frame.Frame) error {
			frames <- f
			return context.Cause(ctx)
		})
	})
	out := &window{looker: w.lookers[place], next: p.first}
	out.pull = func() (e entry, ok bool) {
		if e.Frame, ok = <-frames; ok && place == 0 && len(w.strands) > 1 {
			e.Frame, e.shared = pipeline.Share(e.Frame, out.next)
		}
		return e, ok
	}
	return out
}

// pair adds the renditions' pairs in the order of the reference's frames, until a frame is missing.
func (a *assignment) pair(ref *window, dis []*window) error {
	for {
		k := -1
		for i, part := range a.parts {
			if len(part.slots) > 0 && (k < 0 || part.slots[0].first < a.parts[k].slots[0].first) {
				k = i
			}
		}
		if k < 0 {
			return nil
		}
		part := &a.parts[k]
		next := part.slots[0]
		part.slots = part.slots[1:]
		ref.forget(next.first)
		dis[k].forget(next.dis)
		chosen := next.choose(ref, dis[k])
		if chosen == nil || ref.err != nil || dis[k].err != nil {
			return nil
		} else if part.stretch == nil {
			continue
		}
		// The runs' failure reaches the decoders through their context.
		_ = part.stretch.Add(pairOf(next, chosen, dis[k].frame(next.dis)))
		if len(part.slots) == 0 && part.lookAtTail(part.tail, ref) != nil {
			return fmt.Errorf("%w: the distorted video's last picture stays on screen", decode.ErrSerial)
		}
	}
}
