package pairing

import (
	"context"
	"io"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// Tap is one rendition's view of a reference that is decoded once for several.
type Tap struct {
	frames chan entry
	err    *error // why frames was closed
	left   chan struct{}
	// Leave lets the others go on alone. It must be called, and may be called again.
	Leave func()
}

// Tee decodes a started video, whose next frame is first, at the pace of the slowest of n taps. wait returns once all have left.
func Tee(video *decode.Video, first, n int) (taps []*Tap, wait func()) {
	var reading, all sync.WaitGroup
	err := io.EOF
	for range n {
		t := &Tap{frames: make(chan entry), err: &err, left: make(chan struct{})}
		reading.Add(1)
		t.Leave = sync.OnceFunc(func() {
			close(t.left)
			reading.Done()
		})
		taps = append(taps, t)
	}
	all.Go(func() {
		reading.Wait()
		video.Interrupt()
	})
	all.Go(func() {
		for index, wanted := first, true; wanted; index++ {
			f, nextErr := video.Next()
			if nextErr != nil {
				err = nextErr
				break
			}
			wanted = offer(taps, f, index)
		}
		for _, t := range taps {
			close(t.frames)
		}
	})
	return taps, all.Wait
}

func offer(taps []*Tap, f *frame.Frame, index int) (wanted bool) {
	f, shared := pipeline.Share(f, index)
	defer f.Release()
	for _, t := range taps {
		select {
		case t.frames <- entry{Frame: f.Share(), shared: shared}:
			wanted = true
		case <-t.left:
			f.Release()
		}
	}
	return wanted
}

func (t *Tap) next(ctx context.Context) (entry, error) {
	select {
	case d, ok := <-t.frames:
		if !ok {
			return d, *t.err
		}
		return d, nil
	case <-ctx.Done():
		return entry{}, context.Cause(ctx)
	}
}
