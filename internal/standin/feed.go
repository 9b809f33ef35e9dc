package standin

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/nut"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// feed turns a meter's taps into the two videos of a run.
type feed struct {
	videos  [2]vmafpipe.Input
	streams []nut.Stream
	spare   [taps]sync.Pool
	// waiting holds the frames of pairs that have arrived in part.
	waiting [rateTap][][]byte
	pairs   chan [2][]byte
	sides   [2]chan []byte

	// equalLengths says that no option allows for a shorter video.
	equalLengths bool
	frames       [2]repeats
}

// repeats follows which frame of one input each pair has.
type repeats struct {
	mark byte
	// count is the frames so far. The last has been in run pairs, and the one before it in usual.
	count, run, usual int
}

func (r *repeats) see(mark byte) {
	if mark != r.mark {
		r.count += (int(mark)-max(int(r.mark), leastMark-1)+markPeriod-1)%markPeriod + 1
		r.mark, r.run, r.usual = mark, 0, r.run
	}
	r.run++
}

// surplus is the number of pairs in which the last frame has stood in for missing ones, if that is more than encoders cause.
func (r *repeats) surplus(tolerated int) int {
	if extra := r.run - max(r.usual, 1); extra > tolerated {
		return extra
	}
	return 0
}

func (s *scoring) newFeed(m *meter, streams []nut.Stream) *feed {
	f := &feed{streams: streams, pairs: make(chan [2][]byte), equalLengths: !m.sync.stops() && !m.sync.repeats() && !s.base.Shortest}
	m.rgb = streams[firstTap].RGB
	for pad := range f.videos {
		f.sides[pad] = make(chan []byte)
		format := streams[pad].Format
		next := func(ctx context.Context) (p vmafpipe.Picture, _ error) {
			select {
			case <-ctx.Done():
				return p, context.Cause(ctx)
			case data, open := <-f.sides[pad]:
				if !open {
					return p, io.EOF
				}
				for i, plane := range frame.Packed(format, data) {
					p.Planes[i] = plane.Data
				}
				p.Release = func() { f.spare[pad].Put(&data) }
				return p, nil
			}
		}
		rate := cmp.Or(streams[rateTap].Rate, streams[firstTap].Rate)
		f.videos[pad] = vmafpipe.Input{
			Path:     cmp.Or(s.origin(m, pad), m.Kind()+[2]string{"'s first input", "'s second input"}[pad]),
			Pictures: &vmafpipe.Pictures{Format: vmafpipe.Format(format), FrameRate: rate, Next: next},
		}
	}
	return f
}

func (f *feed) buffer(tap int) []byte {
	if data, ok := f.spare[tap].Get().(*[]byte); ok {
		return *data
	}
	return make([]byte, f.streams[tap].Format.Bytes())
}

// add takes a frame of a tap, and waits while the run is behind.
func (f *feed) add(ctx context.Context, tap int, picture []byte) error {
	if tap == rateTap {
		return nil
	}
	f.waiting[tap] = append(f.waiting[tap], picture)
	var whole [rateTap][]byte
	for tap, frames := range f.waiting {
		if len(frames) == 0 {
			return nil
		}
		whole[tap] = frames[0]
	}
	for tap := range f.waiting {
		f.waiting[tap] = f.waiting[tap][1:]
	}
	marks := frame.Packed(f.streams[markTap].Format, whole[markTap])
	if marks[0].Data[0] < leastMark {
		return nil
	}
	f.frames[0].see(marks[1].Data[0])
	f.frames[1].see(marks[0].Data[0])
	// The first input's frames repeat only once it has ended, so the rest of the second need not be waited for.
	if err := f.judgeLength(0); err != nil {
		return err
	}
	select {
	case f.pairs <- [2][]byte(whole[:2]):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// judge looks at the lengths, once all frames have arrived.
func (f *feed) judge() error {
	if len(slices.Concat(f.waiting[:]...)) > 0 {
		return fault.Environment(errors.New("ffmpeg has not sent both frames of every pair"))
	}
	return cmp.Or(f.judgeLength(0), f.judgeLength(1))
}

func (f *feed) judgeLength(pad int) error {
	// As in a direct run, the tolerance is in frames of the slower video.
	own, other := &f.frames[pad], &f.frames[1-pad]
	faster := max((other.count-own.run+own.count/2)/max(own.count, 1), 1)
	if extra := own.surplus(pairing.ToleratedLeftOver*faster + faster - 1); extra > 0 && f.equalLengths {
		return fault.Input("the lengths differ: %s ends after %d frames, and %s has at least %d more; --shortest accepts that",
			fault.Name(f.videos[pad].Path), own.count, fault.Name(f.videos[1-pad].Path), extra)
	}
	return nil
}

func (f *feed) end() { close(f.pairs) }

// deliver hands the pairs to the run's two readers. Either may get ahead of the other, as far as it needs to.
func (f *feed) deliver(ctx context.Context) {
	const ahead = 2
	var queues [2][][]byte
	for pairs, sides := f.pairs, f.sides; ; {
		var takers [2]chan []byte
		var heads [2][]byte
		for pad, queue := range queues {
			if len(queue) > 0 {
				takers[pad], heads[pad] = sides[pad], queue[0]
			} else if pairs == nil && sides[pad] != nil {
				close(sides[pad])
				sides[pad] = nil
			}
		}
		wanted := pairs
		if min(len(queues[0]), len(queues[1])) >= ahead {
			wanted = nil
		} else if sides == [2]chan []byte{} {
			return
		}
		select {
		case pair, open := <-wanted:
			if !open {
				pairs = nil
				continue
			}
			queues[0], queues[1] = append(queues[0], pair[0]), append(queues[1], pair[1])
		case takers[0] <- heads[0]:
			queues[0] = queues[0][1:]
		case takers[1] <- heads[1]:
			queues[1] = queues[1][1:]
		case <-ctx.Done():
			return
		}
	}
}

// drain takes the frames that a run which has ended did not ask for, so that FFmpeg can finish.
func (f *feed) drain(ctx context.Context) {
	for sides := f.sides; sides != [2]chan []byte{}; {
		select {
		case _, open := <-sides[0]:
			if !open {
				sides[0] = nil
			}
		case _, open := <-sides[1]:
			if !open {
				sides[1] = nil
			}
		case <-ctx.Done():
			return
		}
	}
}
