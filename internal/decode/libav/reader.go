//go:build libav

package libav

import (
	"errors"
	"fmt"
	"io"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
)

// reader takes a decoder's frames through the track's filters.
type reader struct {
	*decoder
	graph *graph
	// waiting is a frame of another shape, kept until the old graph has given all that it holds.
	waiting  *astiav.Frame
	lastTime int64
}

// next returns the next frame, or io.EOF.
func (r *reader) next(read func() (*astiav.Packet, error)) (*frame.Frame, error) {
	for {
		if r.graph != nil {
			f, err := r.graph.pull()
			switch {
			case err == nil:
				return deliver(f, r.graph.out.TimeBase())
			case errors.Is(err, io.EOF) && r.waiting != nil:
				r.dropGraph()
			case !errors.Is(err, errHungry):
				return nil, err
			}
		}
		f, err := r.decode(read)
		switch {
		case errors.Is(err, io.EOF) && r.graph != nil:
			err = r.graph.push(nil)
		case err != nil:
		case r.track.filters == "":
			return deliver(f, r.track.timeBase)
		default:
			err = r.filter(f)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (r *reader) decode(read func() (*astiav.Packet, error)) (f *astiav.Frame, err error) {
	if f, r.waiting = r.waiting, nil; f != nil {
		return f, nil
	}
	if f, err = r.decoder.next(read); err != nil {
		return nil, err
	}
	if time := bestEffortTime(f); time != astiav.NoPtsValue {
		r.lastTime = time
	} else if rate := r.track.rate; rate.Num() > 0 {
		r.lastTime += astiav.RescaleQ(1, rate.Invert(), r.track.timeBase)
	}
	f.SetPts(r.lastTime)
	return f, nil
}

func (r *reader) filter(f *astiav.Frame) (err error) {
	switch t := r.track; {
	case r.graph == nil:
		if r.graph, err = newGraph(t.filters, f, t.timeBase, t.rate, r.settings.Threads); err != nil {
			f.Free()
			return fmt.Errorf("its frames cannot be filtered: %w", err)
		}
	case r.graph.shape != shapeOf(f):
		r.waiting = f
		return r.graph.push(nil)
	}
	return r.graph.push(f)
}

// deliver hands FFmpeg's frame on without copying it.
func deliver(f *astiav.Frame, timeBase astiav.Rational) (*frame.Frame, error) {
	v, err := view(f)
	if errors.Is(err, errUpsideDown) {
		// A second reference makes FFmpeg copy the samples, top row first.
		other := f.Clone()
		if err = f.MakeWritable(); err == nil {
			v, err = view(f)
		}
		other.Free()
	}
	if err != nil {
		f.Free()
		return nil, err
	}
	v.Time, v.OnRelease = toDuration(f.Pts(), timeBase), f.Free
	return v, nil
}

func (r *reader) dropGraph() {
	if r.graph != nil {
		r.graph.close()
		r.graph = nil
	}
}

func (r *reader) close() {
	if r.dropGraph(); r.waiting != nil {
		r.waiting.Free()
	}
	r.decoder.close()
}
