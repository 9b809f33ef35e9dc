package pairing

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// entry is a decoded frame that may yet be paired.
type entry struct {
	decoded
	index       int
	time, shown time.Duration // from the first frame that is not skipped, and from the first
	thumbnail   *thumbnail.Thumbnail
	paired      bool
}

// stream is a video that a goroutine decodes into a channel, with a window on its next frames.
type stream struct {
	frames        chan decoded
	err           error // why frames was closed; nil at the video's end
	ended         bool
	window, spent []*entry
	count         *Count
	clock, whole  clock // for an entry's two times

	probe    *pipeline.Probe
	probeErr error
}

// startStreams starts decoding, and reads past the skipped frames. stop must be called.
func (c *Config) startStreams(ctx context.Context, counts *[2]Count) (streams [2]*stream, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	for side, video := range c.Videos {
		next, leave := func(context.Context) (d decoded, err error) {
			d.Frame, err = video.Next()
			return d, err
		}, video.Interrupt
		if side == Ref && c.Tap != nil {
			next, leave = c.Tap.next, c.Tap.Leave
		}
		context.AfterFunc(ctx, leave)
		streams[side] = &stream{
			frames: make(chan decoded, 2), count: &counts[side], clock: c.newClock(side), whole: c.newClock(side),
			probe: pipeline.NewProbe(thumbnail.NewPass(video.Info().Format, false, c.CPU), c.Device),
		}
		go streams[side].decode(ctx, next)
	}
	for side, s := range streams {
		s.drop(c.Skip[side])
		s.clock = c.newClock(side)
	}
	return streams, func() {
		cancel()
		for _, s := range streams {
			s.drop(len(s.window))
			for f := range s.frames {
				f.Release()
			}
		}
	}
}

func (s *stream) decode(ctx context.Context, next func(context.Context) (decoded, error)) {
	defer close(s.frames)
	for ctx.Err() == nil {
		f, err := next(ctx)
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			return
		}
		s.frames <- f
	}
}

// at returns the i-th frame of the window, or nil past the video's end or a failure.
func (s *stream) at(i int) *entry {
	for len(s.window) <= i {
		f, ok := <-s.frames
		if !ok {
			s.ended = true
			return nil
		}
		e := s.newEntry()
		*e = entry{decoded: f, index: s.count.Read, time: s.clock.tell(f.Time), shown: s.whole.tell(f.Time)}
		s.window = append(s.window, e)
		s.count.Read++
	}
	return s.window[i]
}

func (s *stream) newEntry() (e *entry) {
	last := len(s.spent) - 1
	if last < 0 {
		return &entry{}
	}
	e, s.spent = s.spent[last], s.spent[:last]
	return e
}

// drop moves the window on by up to n frames, and returns how many there were. Their entries are used again.
func (s *stream) drop(n int) (dropped int) {
	for ; dropped < n && s.at(0) != nil; dropped++ {
		s.window[0].Release()
		s.spent = append(s.spent, s.window[0])
		s.window = slices.Delete(s.window, 0, 1)
	}
	return dropped
}

// look returns the thumbnail of a frame in the window.
func (s *stream) look(e *entry) *thumbnail.Thumbnail {
	if e.thumbnail == nil {
		e.thumbnail = new(thumbnail.Thumbnail)
		if result, err := s.probe.Run(e.Frame); err == nil {
			e.thumbnail.Set(result, 0, e.Format)
		} else {
			s.probeErr = err
		}
	}
	return e.thumbnail
}

// failure is the error that reading has run into, if any.
func (s *stream) failure() error {
	if !s.ended {
		return nil
	}
	return s.err
}
