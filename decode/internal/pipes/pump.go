package pipes

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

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
