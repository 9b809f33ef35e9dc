package decode

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

const (
	// tapeBytes is the most that a Tape records, and tapeBlock how much of a pipe it asks for at once.
	tapeBytes, tapeBlock = 512 << 20, 256 << 10
)

var errTapeFull = errors.New("no more of it can be read twice")

// Tape lets a pipe or Pictures be opened several times, for a look at their start. It records what is read until Stop.
type Tape struct {
	// Spec opens the input from its start. Its Request may be changed.
	Spec Spec

	ctx     context.Context
	end     context.CancelFunc
	fetch   func() (Picture, error) // a block of bytes is a picture of one plane
	rest    io.Reader               // of a pipe, once it is open
	fetches sync.WaitGroup

	mu       sync.Mutex
	recorded []Picture
	size     int
	err      error         // follows what is recorded
	fetching chan struct{} // is closed when the fetch that is under way ends; nil if there is none
	stopped  bool
	tie      sync.Once // of the input to the context of the opening that reads it live
}

// NewTape takes over the input that a spec opens, until ctx ends. The tape must be closed.
func NewTape(ctx context.Context, spec Spec) *Tape {
	t := &Tape{Spec: spec}
	t.ctx, t.end = context.WithCancel(ctx)
	if spec.Pictures != nil {
		t.recordPictures(*spec.Pictures)
		return t
	}
	t.fetch = func() (Picture, error) {
		if t.rest == nil && spec.Bytes != nil {
			t.rest = spec.Bytes(t.ctx)
		} else if t.rest == nil {
			file, err := input.Open(t.ctx, spec.Name)
			if err != nil {
				return Picture{}, err
			}
			t.rest = file
		}
		block := make([]byte, tapeBlock)
		n, err := io.ReadAtLeast(t.rest, block, 1)
		return Picture{Planes: [3][]byte{slices.Clone(block[:n])}}, err
	}
	t.Spec.Bytes = func(ctx context.Context) io.Reader { return &tapeReader{head: t.newHead(ctx)} }
	return t
}

func (t *Tape) recordPictures(pictures Pictures) {
	next := pictures.Next
	t.fetch = func() (Picture, error) {
		p, err := next(t.ctx)
		for i := range p.Planes {
			p.Planes[i] = slices.Clone(p.Planes[i])
		}
		if p.Release != nil {
			p.Release()
		}
		return Picture{Planes: p.Planes, Strides: p.Strides}, err
	}
	// Each opening reads under a context of its own.
	var heads sync.Map
	pictures.Next = func(ctx context.Context) (Picture, error) {
		h, ok := heads.Load(ctx)
		if !ok {
			h = t.newHead(ctx)
			heads.Store(ctx, h)
		}
		p, live, err := h.(*head).next()
		if live {
			return next(t.ctx)
		}
		return p, err
	}
	t.Spec.Pictures = &pictures
}

// Stop ends the recording. One opening may then read on to the end; the input is given up when that is interrupted.
func (t *Tape) Stop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopped = true
}

// Close gives the input up. It comes after that of the videos, and may be called again.
func (t *Tape) Close() {
	t.end()
	t.fetches.Wait()
	if file, ok := t.rest.(*input.File); ok {
		_ = file.Close() // it was only read
	}
}

// head is the place of one opening.
type head struct {
	*Tape
	ctx   context.Context
	place int
}

func (t *Tape) newHead(ctx context.Context) *head { return &head{Tape: t, ctx: ctx} }

// next returns what is recorded next, or says that the rest is to be read live.
func (h *head) next() (p Picture, live bool, _ error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for h.ctx.Err() == nil {
		switch {
		case h.place < len(h.recorded):
			if p, h.place = h.recorded[h.place], h.place+1; h.stopped {
				h.recorded[h.place-1] = Picture{}
			}
			return p, false, nil
		case h.err != nil:
			return p, false, h.err
		case h.fetching != nil:
		case h.stopped && (h.rest != nil || h.Spec.Pictures != nil):
			h.tie.Do(func() { context.AfterFunc(h.ctx, h.end) })
			return p, true, nil
		case h.size >= tapeBytes:
			return p, false, errTapeFull
		default:
			h.startFetch()
		}
		fetching := h.fetching
		h.mu.Unlock()
		select {
		case <-fetching:
		case <-h.ctx.Done():
		}
		h.mu.Lock()
	}
	return p, false, context.Cause(h.ctx)
}

// startFetch reads on in a goroutine, so that an opening that is closed meanwhile loses nothing.
func (t *Tape) startFetch() {
	done := make(chan struct{})
	t.fetching = done
	t.fetches.Go(func() {
		defer close(done)
		p, err := t.fetch()
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.err, t.fetching = err, nil; err == nil {
			t.recorded, t.size = append(t.recorded, p), t.size+len(p.Planes[0])+len(p.Planes[1])+len(p.Planes[2])
		}
	})
}

type tapeReader struct {
	*head
	block  []byte
	isLive bool
}

func (r *tapeReader) Read(data []byte) (int, error) {
	if len(r.block) == 0 && !r.isLive {
		p, live, err := r.next()
		if r.block, r.isLive = p.Planes[0], live; err != nil {
			return 0, err
		}
	}
	if r.isLive {
		return r.rest.Read(data)
	}
	n := copy(data, r.block)
	r.block = r.block[n:]
	return n, nil
}
