package pairing

import (
	"context"
	"errors"
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
)

// stream is a video that a goroutine decodes into a channel.
type stream struct {
	video  *decode.Video
	frames chan *frame.Frame
	err    error // why frames was closed; nil at the video's end
	ended  bool
	count  *Count
}

func startStream(ctx context.Context, video *decode.Video, count *Count) *stream {
	s := &stream{video: video, frames: make(chan *frame.Frame, 2), count: count}
	go func() {
		defer close(s.frames)
		for index := 0; ctx.Err() == nil; index++ {
			f, err := video.Next()
			if err == nil && f.Format != video.Info().Format {
				err = fault.Input("%s: it changes from %v to %v at frame %d", fault.Name(video.Name), video.Info().Format, f.Format, index)
				f.Release()
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					s.err = err
				}
				return
			}
			s.frames <- f
		}
	}()
	return s
}

// next returns nil at the end, and after a failure.
func (s *stream) next() *frame.Frame {
	f, ok := <-s.frames
	if s.ended = !ok; ok {
		s.count.Read++
	}
	return f
}

// failure is the error that next has run into, if any.
func (s *stream) failure() error {
	if !s.ended {
		return nil
	}
	return s.err
}

// drop reads past up to n frames, and returns how many there were.
func (s *stream) drop(n int) (dropped int) {
	for ; dropped < n; dropped++ {
		f := s.next()
		if f == nil {
			break
		}
		f.Release()
	}
	return dropped
}

// Serial decodes each video from its start to its end. The videos must have been started.
func Serial(c Config, outcome *Outcome) pipeline.Feed {
	return func(runCtx context.Context, intake *pipeline.Intake) error {
		ctx, stop := context.WithCancel(runCtx)
		var streams [2]*stream
		for side, video := range c.Videos {
			context.AfterFunc(ctx, video.Interrupt)
			streams[side] = startStream(ctx, video, &outcome.Counts[side])
		}
		defer func() {
			stop()
			for _, s := range streams {
				for f := range s.frames {
					f.Release()
				}
			}
		}()
		stretch := intake.All()
		defer stretch.Close()

		if err := c.pairByIndex(streams, stretch); err != nil {
			return err
		}
		if outcome.Err = errors.Join(streams[Ref].failure(), streams[Dis].failure()); outcome.Err == nil {
			outcome.Err = c.checkLengths(outcome.Counts)
		}
		return context.Cause(runCtx)
	}
}

func (c *Config) pairByIndex(streams [2]*stream, stretch *pipeline.Stretch) error {
	for side, s := range streams {
		s.drop(c.Skip[side])
	}
	for i := 0; c.Limit == 0 || i < c.Limit; i++ {
		frames := [2]*frame.Frame{streams[Ref].next(), streams[Dis].next()}
		if frames[Ref] == nil || frames[Dis] == nil {
			for side, s := range streams {
				if frames[side].Release(); frames[side] != nil && streams[1-side].failure() == nil {
					s.count.LeftOver = 1 + s.drop(countedLeftOver-1)
					s.count.More = !s.ended
				}
			}
			break
		}
		streams[Ref].count.Paired++
		streams[Dis].count.Paired++
		origin := pipeline.Origin{RefIndex: c.Skip[Ref] + i, DisIndex: c.Skip[Dis] + i}
		if err := stretch.Add(pipeline.Pair{Ref: frames[Ref], Dis: frames[Dis], Origin: origin}); err != nil {
			return err
		}
	}
	return nil
}
