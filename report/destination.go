package report

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/atomicfile"
)

// grace is how long a run that was stopped still waits for a reader of its output.
const grace = time.Second

// Destination is where a log, a page or a table goes. A file is put in place only by Commit.
// A pipe whose reader stalls, or never comes, holds the run up only until its context ends.
type Destination struct {
	io.Writer
	file *atomicfile.File // nil for the caller's writer
}

// NewDestination starts a file, and makes its folder if that is missing. If w is not nil, it is written to instead.
// The destination must be discarded, even once it is committed.
func NewDestination(ctx context.Context, path string, w io.Writer) (d *Destination, err error) {
	d = &Destination{Writer: w}
	if w == nil {
		_ = os.MkdirAll(filepath.Dir(path), 0o777) // creating the file says what is wrong
		if d.file, err = atomicfile.CreateContext(ctx, path); err != nil {
			return nil, err
		}
		d.Writer = d.file
	} else if file, ok := w.(*os.File); ok {
		if stat, err := file.Stat(); err != nil || !stat.Mode().IsRegular() {
			d.Writer = Stoppable(ctx, file)
		}
	}
	return d, nil
}

// Commit puts a file in place.
func (d *Destination) Commit() error {
	if d.file == nil {
		return nil
	}
	return d.file.Commit()
}

// Discard leaves the path as it was before, unless the file has been committed. It accepts nil.
func (d *Destination) Discard() {
	if d != nil && d.file != nil {
		d.file.Discard()
	}
}

// Stoppable returns a writer that gives up on w soon after ctx has ended. One goroutine uses it at a time.
func Stoppable(ctx context.Context, w io.Writer) io.Writer { return &stoppable{ctx: ctx, w: w} }

type stoppable struct {
	ctx context.Context
	w   io.Writer
	err error
}

// Write leaves a write behind if it outlasts the context.
func (s *stoppable) Write(data []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	own, done := slices.Clone(data), make(chan error, 1)
	go func() {
		_, err := s.w.Write(own)
		done <- err
	}()
	for stopped, late := s.ctx.Done(), (<-chan time.Time)(nil); s.err == nil; {
		select {
		case s.err = <-done:
			if s.err == nil {
				return len(data), nil
			}
		case <-stopped:
			stopped, late = nil, time.After(grace)
		case <-late:
			s.err = context.Cause(s.ctx)
		}
	}
	return 0, s.err
}
