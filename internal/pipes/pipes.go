// Package pipes reads the inputs of a run that can be read only once.
//
// One program may write several of them, and block on one while the run waits
// for another. So a pipe is read ahead into a spool, but only as far as it has
// to be: a fast writer of its own is simply made to wait.
package pipes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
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

// Close completes the copies, and reports those that failed. The other pipes
// are emptied meanwhile, since their writer may be the same.
func (s *Set) Close() (err error) {
	for _, p := range s.pipes {
		p.abandon()
	}
	for _, p := range s.pipes {
		if p.Copy != nil {
			<-p.pumped
			err = errors.Join(err, p.copyErr)
		}
	}
	s.stop()
	for _, p := range s.pipes {
		<-p.pumped
	}
	return err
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

// pump returns what ends the pipe for its reader.
func (s *Set) pump(ctx context.Context, p *Pipe) (err error) {
	defer func() {
		if p.Copy != nil && p.copyErr == nil && !errors.Is(err, io.EOF) {
			p.copyErr = fmt.Errorf("the copy of %s is incomplete: %w", fault.Name(p.Name), err)
		}
	}()
	read := func(data []byte) (int, error) { return unlessDone(ctx, p.Reader.Read, data) }
	if p.Reader == nil {
		file, err := input.Open(ctx, p.Name)
		if err != nil {
			return err
		}
		defer file.Close()
		read = file.Read
	}
	buffer, allowance := make([]byte, blockSize), min(4*blockSize, s.limit)
	for {
		room := s.waitForRoom(ctx, p, &allowance)
		n, err := read(buffer[:min(room, blockSize)])
		if n > 0 && p.Copy != nil {
			p.copying.Store(true)
			if _, err := unlessDone(ctx, p.Copy.Write, buffer[:n]); err != nil {
				p.copyErr = fmt.Errorf("cannot pass %s on: %w", fault.Name(p.Name), err)
				s.fail(p.copyErr)
				return p.copyErr
			}
		}
		p.mu.Lock()
		if !p.abandoned {
			p.spool.write(buffer[:n])
		}
		p.mu.Unlock()
		if n > 0 {
			p.waiting.Store(nil) // its reader may be slow to wake
		}
		p.copying.Store(false)
		if wake(p.filled); err != nil {
			return err
		}
	}
}

// unlessDone makes a call that cannot be interrupted, and leaves it and its buffer behind if ctx ends.
func unlessDone(ctx context.Context, call func([]byte) (int, error), data []byte) (int, error) {
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = call(data)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
}

// waitForRoom returns how many bytes the spool may take. The allowance grows while the run
// waits for another pipe, and stays, so that a steady delay between the two costs no more waiting.
func (s *Set) waitForRoom(ctx context.Context, p *Pipe, allowance *int64) int64 {
	for full := time.Now(); ctx.Err() == nil; {
		p.mu.Lock()
		size, diskErr, abandoned := p.spool.size, p.spool.diskErr, p.abandoned
		p.mu.Unlock()
		if diskErr != nil {
			*allowance = min(*allowance, memoryBlocks*blockSize)
		}
		if abandoned {
			break
		} else if size < *allowance {
			return *allowance - size
		}
		switch other, waited := s.hungriest(); {
		case waited < hunger:
		case size < s.limit && diskErr == nil:
			*allowance = min(size+size/4+blockSize, s.limit)
			continue
		case min(waited, time.Since(full)) >= patience:
			s.fail(overflow(p, other, size, diskErr))
			p.abandon()
		}
		select {
		case <-p.drained:
		case <-time.After(hunger / 4):
		}
	}
	return blockSize
}

// hungriest returns the pipe for whose writer the run has waited longest.
func (s *Set) hungriest() (pipe *Pipe, waited time.Duration) {
	for _, p := range s.pipes {
		if p.copying.Load() {
			continue
		}
		if since := p.waiting.Load(); since != nil && time.Since(*since) > waited {
			pipe, waited = p, time.Since(*since)
		}
	}
	return pipe, waited
}

func overflow(ahead, behind *Pipe, size int64, diskErr error) error {
	text := fmt.Sprintf("%s is %.1f MiB ahead of %s, which has given nothing for %v", fault.Name(ahead.Name), float64(size)/(1<<20), fault.Name(behind.Name), patience)
	if diskErr != nil {
		return fmt.Errorf("%s, and no more can be spooled: %w; TMPDIR names the folder", text, diskErr)
	}
	return fault.Input("%s; that is the limit of the spool, which --spool raises", text)
}
