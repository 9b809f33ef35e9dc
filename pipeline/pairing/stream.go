package pairing

import (
	"context"
	"errors"
	"io"
	"math"
)

// stream is a video that a goroutine decodes into a channel, from its next frame to its end.
type stream struct {
	window
	reel   reel
	frames chan entry
	err    error // why frames was closed; nil at the video's end
	ended  bool
}

// Leave stops the reading of both videos, for good. It may be called again.
func (c *Config) Leave() {
	for side, video := range c.Videos {
		if tap := c.Taps[side]; tap != nil {
			tap.Leave()
		} else {
			video.Interrupt()
		}
	}
}

// startStreams starts decoding. stop must be called.
func (c *Config) startStreams(ctx context.Context) (streams [2]*stream, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(ctx, c.Leave)
	for side, video := range c.Videos {
		next := func(context.Context) (e entry, err error) {
			e.Frame, err = video.Next()
			return e, err
		}
		if tap := c.Taps[side]; tap != nil {
			next = tap.next
		}
		s := &stream{frames: make(chan entry, 2)}
		s.window = window{pull: s.pull, looker: c.newLooker(side), next: c.Past[side].Frames, keep: c.Skip[side]}
		if s.reel = (reel{ruler: c.newRuler(side), more: s.grow, forget: s.forget}); c.Anchor != nil {
			s.keep = c.Anchor.Frames[side]
		}
		streams[side] = s
		go s.decode(ctx, next)
	}
	return streams, func() {
		cancel()
		for _, s := range streams {
			s.forget(math.MaxInt)
			for f := range s.frames {
				f.Release()
			}
			s.Close()
		}
	}
}

func (s *stream) decode(ctx context.Context, next func(context.Context) (entry, error)) {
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

func (s *stream) pull() (entry, bool) {
	e, ok := <-s.frames
	if s.ended = !ok; ok {
		s.reel.add(e.Time)
	}
	return e, ok
}

// failure is the error that reading has run into, if any.
func (s *stream) failure() error {
	if !s.ended {
		return nil
	}
	return s.err
}
