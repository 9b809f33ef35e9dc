// Package pipes reads the inputs of a run that can be read only once.
//
// One program may write several of them, and block on one while the run waits
// for another. So a pipe is read ahead into a spool, but only as far as it has
// to be: a fast writer of its own is simply made to wait.
package pipes

import (
	"context"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// DefaultLimit is the most that a spool holds.
	DefaultLimit = 4 << 30
	// hunger is how long the run waits for a pipe before the others are read ahead.
	hunger = 100 * time.Millisecond
	// patience is how long it waits beside a full spool before it takes that for a deadlock.
	patience = 5 * time.Second
)

// Spec describes a pipe.
type Spec struct {
	Name string
	// Reader, if not nil, is read instead of the file of that name.
	Reader io.Reader
	// Copy, if not nil, receives every byte.
	Copy io.Writer
}

// Set is the pipes of a run.
type Set struct {
	pipes []*Pipe
	limit int64
	fail  func(error)
	stop  context.CancelFunc
}

// Pipe is one of a Set.
type Pipe struct {
	Spec
	mu        sync.Mutex
	spool     spool
	err       error // follows the spool's bytes
	abandoned bool  // nobody reads it any more

	filled, drained chan struct{} // wake the reader and the pump
	waiting         atomic.Pointer[time.Time]
	copying         atomic.Bool
	pumped          chan struct{}
	copyErr         error
}

// Start opens the pipes and reads them until ctx ends. fail is told of what must end the run.
func Start(ctx context.Context, specs []Spec, limit int64, fail func(error)) (*Set, []*Pipe) {
	s := &Set{limit: limit, fail: fail}
	ctx, s.stop = context.WithCancel(ctx)
	for _, spec := range specs {
		s.pipes = append(s.pipes, &Pipe{Spec: spec, filled: make(chan struct{}, 1), drained: make(chan struct{}, 1), pumped: make(chan struct{})})
	}
	for _, p := range s.pipes {
		go func() {
			defer close(p.pumped)
			err := s.pump(ctx, p)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.err = err
			wake(p.filled)
		}()
	}
	return s, s.pipes
}

func wake(sleeper chan<- struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}

// Copying reports whether Close would have to wait for a copy.
func (s *Set) Copying() bool {
	for _, p := range s.pipes {
		p.mu.Lock()
		open := p.err == nil
		if p.mu.Unlock(); open && p.Copy != nil {
			return true
		}
	}
	return false
}

// Close completes the copies, and returns the errors of those that failed. The other pipes
// are emptied meanwhile, since their writer may be the same.
func (s *Set) Close() (errs []error) {
	for _, p := range s.pipes {
		p.abandon()
	}
	for _, p := range s.pipes {
		if p.Copy != nil {
			if <-p.pumped; p.copyErr != nil {
				errs = append(errs, p.copyErr)
			}
		}
	}
	s.stop()
	for _, p := range s.pipes {
		<-p.pumped
	}
	return errs
}

func (p *Pipe) abandon() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.abandoned = true
	p.spool.close()
	wake(p.drained)
}

// Open returns the pipe's bytes, once. When ctx ends, so does reading, and the rest are thrown away.
func (p *Pipe) Open(ctx context.Context) io.Reader {
	context.AfterFunc(ctx, p.abandon)
	return reader{ctx, p}
}

type reader struct {
	ctx context.Context
	*Pipe
}

func (r reader) Read(data []byte) (int, error) {
	defer r.waiting.Store(nil)
	for r.ctx.Err() == nil {
		if n, err := r.take(data); n > 0 || err != nil || len(data) == 0 {
			return n, err
		}
		r.waiting.CompareAndSwap(nil, new(time.Now()))
		select {
		case <-r.filled:
		case <-r.ctx.Done():
		}
	}
	return 0, context.Cause(r.ctx)
}

func (p *Pipe) take(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.abandoned:
		return 0, nil // what was thrown away must not read as the end
	case p.spool.size == 0:
		return 0, p.err
	}
	wake(p.drained)
	return p.spool.read(data)
}
