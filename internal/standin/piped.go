package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/nut"
)

// byPipe has FFmpeg run the command, with its own log and progress, and scores the pairs that reach each meter.
func (s *scoring) byPipe(ctx context.Context) ([]*vmafpipe.Summary, error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	stream, wait, err := s.startFFmpeg(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		fail(nil)
		_, _ = stream.Close(), wait() // a failure that matters has been seen
	}()
	// A stream that ends early is FFmpeg's to explain.
	blame := func(err error) error {
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			if failure := cmp.Or(context.Cause(ctx), wait()); failure != nil || errors.Is(err, io.EOF) {
				return failure
			}
		}
		return fault.Environment(fmt.Errorf("cannot read the frames from ffmpeg: %w", err))
	}
	r, err := nut.Open(stream)
	if err != nil || len(r.Streams) != taps*len(s.meters) {
		return nil, cmp.Or(blame(cmp.Or(err, io.EOF)), fault.Input("no frames have reached %s", s.meters[0].Kind()))
	}

	summaries, feeds := make([]*vmafpipe.Summary, len(s.meters)), make([]*feed, len(s.meters))
	var scorers sync.WaitGroup
	for i, m := range s.meters {
		feeds[i] = s.newFeed(m, r.Streams[i*taps:][:taps])
		options := s.options(m, feeds[i].videos)
		options.Shortest = true // the feed has judged the lengths, and --offset may part them
		running.Go(func() { feeds[i].deliver(ctx) })
		scorers.Go(func() {
			var err error
			if summaries[i], err = s.session.Score(ctx, options); err != nil {
				fail(err)
			}
			feeds[i].drain(ctx)
		})
	}
	for err == nil {
		var tap int
		var picture []byte
		if tap, picture, err = r.Next(func(tap int) []byte { return feeds[tap/taps].buffer(tap % taps) }); err != nil {
			err = blame(err)
			break
		}
		err = feeds[tap/taps].add(ctx, tap%taps, picture)
	}
	for _, f := range feeds {
		err = cmp.Or(err, f.judge())
	}
	for _, f := range feeds {
		if err != nil {
			fail(err)
		} else {
			f.end()
		}
	}
	scorers.Wait()
	return summaries, context.Cause(ctx)
}

// startFFmpeg returns the taps, and the function that waits for FFmpeg's end. That may be called many times.
func (s *scoring) startFFmpeg(ctx context.Context) (_ io.ReadCloser, wait func() error, err error) {
	url, stream, ended, err := newConduit()
	if err != nil {
		return nil, nil, err
	}
	defer func() {
		if err != nil {
			ended()
			_ = stream.Close()
		}
	}()
	args, err := s.tappedArgs(url)
	if err != nil {
		return nil, nil, err
	}
	cmd, err := ffmpeg.Command(ctx, args)
	if err != nil {
		return nil, nil, fmt.Errorf("vmaf-pipe cannot run this graph alone, so %w", err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if s.stdin != io.Reader(os.Stdin) {
		// exec.Cmd would wait for its own copying, and so for the writer of standard input.
		reading, writing, err := os.Pipe()
		if err != nil {
			return nil, nil, err
		}
		defer reading.Close()
		cmd.Stdin = reading
		go func() {
			_, _ = io.Copy(writing, s.stdin) // FFmpeg need not read to the end
			_ = writing.Close()
		}()
	}
	reap, err := ffmpeg.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	wait = sync.OnceValue(func() error {
		defer ended()
		return exitOf(reap())
	})
	go func() { _ = wait() }()
	return stream, wait, nil
}
