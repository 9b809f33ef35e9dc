package decode

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// relay filters the frames of a source that cannot do so itself, by handing them to FFmpeg as Y4M.
type relay struct {
	source.Source // FFmpeg's
	inner         source.Source
	// converts is set if the filters give one frame for each, which then keeps its time.
	converts bool

	pending bytes.Buffer
	mu      sync.Mutex
	times   []time.Duration
	err     error // the inner source's
}

// newRelay takes over inner, unless it fails.
func newRelay(ctx context.Context, spec Spec, inner source.Source, filter string, converts bool) (*relay, error) {
	r := &relay{inner: inner, converts: converts}
	r.pending.WriteString(yuv.Header(inner.Info()))
	in := source.Input{Request: source.Request{Name: spec.Name, Filter: filter}, File: input.FromReader(r)}
	var err error
	if r.Source, err = openCompressed(ctx, in, spec.Child); err != nil {
		return nil, r.blame(err)
	}
	return r, nil
}

// Read yields the inner source as Y4M. A failure reads as the end, and is reported by Next.
func (r *relay) Read(data []byte) (int, error) {
	if r.pending.Len() > 0 {
		return r.pending.Read(data)
	}
	f, err := r.inner.Next()
	defer f.Release()
	if err == nil {
		r.pending.WriteString("FRAME\n")
		r.pending.Grow(f.Format.Bytes())
		packed := r.pending.AvailableBuffer()[:f.Format.Bytes()]
		err = f.ReadPlanes(frame.Packed(f.Format, packed))
		r.pending.Write(packed)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		if r.pending.Reset(); !errors.Is(err, io.EOF) && r.err == nil {
			r.err = err
		}
		return 0, io.EOF
	}
	if r.converts {
		r.times = append(r.times, f.Time)
	}
	return r.pending.Read(data)
}

// blame prefers the inner source's failure to what FFmpeg made of it.
func (r *relay) blame(err error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err != nil {
		return r.err
	}
	return err
}

func (r *relay) Info() source.Info {
	info, filtered := r.inner.Info(), r.Source.Info()
	if info.Format = filtered.Format; !r.converts {
		info.Frames, info.Duration, info.Color, info.PixelAspect = 0, 0, filtered.Color, filtered.PixelAspect
		info.Interlaced, info.BottomFieldFirst = filtered.Interlaced, filtered.BottomFieldFirst
		if info.Clock != source.Untimed {
			info.Rate = filtered.Rate
		}
	}
	return info
}

func (r *relay) Start(settings source.Settings) error {
	return r.Source.Start(source.Settings{Threads: settings.Threads})
}

func (r *relay) Next() (*frame.Frame, error) {
	f, err := r.Source.Next()
	if err != nil {
		return nil, r.blame(err)
	}
	if r.converts {
		r.mu.Lock()
		defer r.mu.Unlock()
		f.Time, r.times = r.times[0], r.times[1:]
	}
	return f, nil
}

func (r *relay) Close() error { return errors.Join(r.Source.Close(), r.inner.Close()) }
