package pairing

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/process"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// assignment is a stretch for a lane to decode.
type assignment struct {
	first int
	parts []part // the reference's, and those of the renditions that reach so far
	bytes int64
}

// part is one video's share of an assignment.
type part struct {
	video *strand
	piece
	times   []time.Duration   // of its frames, from the first pair
	stretch *pipeline.Stretch // nil for the reference, and in a run that has stopped
}

func (a *assignment) release() {
	for _, part := range a.parts {
		release(part.groups)
	}
}

func (p *parallel) runLane(ctx context.Context, lane Lane) (err error) {
	decoders := make([]decode.GroupDecoder, len(lane))
	defer func() {
		// After a failure there may be a second attempt, which needs the memory.
		leave := process.Owned && ctx.Err() == nil && err == nil && !p.ref.MoreToCome
		for _, d := range decoders {
			if d != nil && !leave {
				d.Close()
			}
		}
	}()
	for a := range p.work {
		err := a.decode(ctx, lane, decoders)
		a.release()
		if p.budget.Release(a.bytes); err != nil {
			return err
		}
	}
	return nil
}

func (a *assignment) decode(ctx context.Context, lane Lane, decoders []decode.GroupDecoder) error {
	group, ctx := errgroup.WithContext(ctx)
	frames := make([]chan *frame.Frame, len(a.parts))
	for i, part := range a.parts {
		frames[i] = make(chan *frame.Frame, lane.ahead(part.video.place, part.video.splitter))
		group.Go(func() (err error) {
			defer close(frames[i])
			decoder := &decoders[part.video.place]
			if *decoder == nil {
				if *decoder, err = part.video.splitter.NewDecoder(lane[part.video.place]); err != nil {
					return err
				}
			}
			return (*decoder).Decode(part.groups, part.skip, len(part.times), func(f *frame.Frame) error {
				frames[i] <- f
				return context.Cause(ctx)
			})
		})
	}

	// A stretch that fails leaves a gap, past which nothing is emitted.
	for i := 0; a.pair(i, frames, len(lane) > 2); i++ {
		continue
	}
	for i, part := range a.parts {
		for f := range frames[i] {
			f.Release()
		}
		if part.stretch != nil {
			part.stretch.Close()
		}
	}
	return group.Wait()
}

// pair adds the i-th pair of each rendition, and reports whether all frames were there.
func (a *assignment) pair(i int, frames []chan *frame.Frame, share bool) bool {
	pair := pipeline.Pair{Ref: <-frames[Ref]}
	if pair.Ref == nil {
		return false
	}
	if pair.RefIndex = a.parts[Ref].video.Skip[Ref] + a.first + i; share {
		pair.Ref, pair.Shared = pipeline.Share(pair.Ref, pair.RefIndex)
	}
	defer pair.Ref.Release()
	for k := Dis; k < len(a.parts); k++ {
		part := &a.parts[k]
		if i >= len(part.times) {
			continue
		}
		if pair.Dis = <-frames[k]; pair.Dis == nil {
			return false
		} else if part.stretch == nil {
			pair.Dis.Release()
			continue
		}
		pair.DisIndex, pair.Time = part.video.Skip[Dis]+a.first+i, (part.origin + part.times[i]).Round(time.Microsecond)
		pair.Ref.Share()
		// The runs' failure reaches the decoders through ctx.
		_ = part.stretch.Add(pair)
	}
	return true
}
