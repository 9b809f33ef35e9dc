package encode

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// offer makes Stream of what the encoder writes to source, which it takes over.
// It fails, with the encoder ended, if that does so before it has written anything.
func (e *Encode) offer(encoder *child, source io.ReadCloser) error {
	data := bufio.NewReaderSize(source, 256<<10)
	if _, err := data.Peek(1); err != nil {
		_ = source.Close()
		if err := e.finish(encoder); err != nil {
			return err
		}
		e.wait = func() (Result, error) { return Result{e.path, "FFmpeg wrote no stream"}, nil }
		return nil
	}
	stream, toScorer, errScorer := os.Pipe()
	check, toCheck, errCheck := os.Pipe()
	if err := errors.Join(errScorer, errCheck); err != nil {
		e.cancel()
		for _, c := range []io.Closer{source, stream, toScorer, check, toCheck} {
			_ = c.Close()
		}
		_ = encoder.wait()
		return err
	}
	input.Widen(toScorer)
	streamed := startFingerprint(e.ctx, "", check)
	_ = check.Close()

	var copying sync.WaitGroup
	copying.Go(func() {
		// A stream that is cut short by an error fails the check.
		_, _ = io.Copy(io.MultiWriter(&optional{Writer: toCheck}, &optional{Writer: toScorer}), data)
		_, _, _ = toScorer.Close(), toCheck.Close(), source.Close()
	})
	e.Stream = stream
	e.wait = sync.OnceValues(func() (Result, error) {
		// Closing both ends also frees a write that waits for a reader with a descriptor of its own.
		_, _ = stream.Close(), toScorer.Close()
		err := e.finish(encoder)
		copying.Wait()
		live, result := streamed(), Result{Path: e.path}
		if err != nil {
			return result, err
		}
		result.Rescore = live.differs(startFingerprint(e.ctx, e.path, nil)())
		return result, context.Cause(e.ctx)
	})
	return nil
}

// optional is a writer whose reader may leave.
type optional struct {
	io.Writer
	err error
}

func (o *optional) Write(data []byte) (int, error) {
	if o.err == nil {
		_, o.err = o.Writer.Write(data)
	}
	return len(data), nil
}

// follower reads a file while it grows, from before it exists until its writer is done.
type follower struct {
	path string
	done <-chan struct{}
	file *os.File
}

func follow(path string, done <-chan struct{}) io.ReadCloser {
	return &follower{path: path, done: done}
}

func (f *follower) Read(data []byte) (n int, err error) {
	for last := false; ; {
		if f.file == nil {
			f.file, err = os.Open(f.path)
		}
		if f.file != nil {
			n, err = f.file.Read(data)
		}
		if last || !errors.Is(err, io.EOF) && !errors.Is(err, fs.ErrNotExist) {
			return n, err
		}
		select {
		case <-f.done:
			last = true
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (f *follower) Close() error { return f.file.Close() }
