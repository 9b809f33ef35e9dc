//go:build libav

package libav

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// timed is a frame of FFmpeg's with its time.
type timed struct {
	*astiav.Frame
	time time.Duration
}

// reader takes a decoder's frames through the track's filters, and then its conversion.
type reader struct {
	*decoder
	filters, converter *graph
	// waiting is a frame of another shape, kept until the old filters have given all that they hold.
	waiting  *astiav.Frame
	lastTime int64
}

// next returns the next frame after the filters, or io.EOF.
func (r *reader) next(read func() (*astiav.Packet, error)) (timed, error) {
	for {
		if r.filters != nil {
			f, err := r.filters.pull()
			switch {
			case err == nil:
				return timed{f, toDuration(f.Pts(), r.filters.out.TimeBase())}, nil
			case errors.Is(err, io.EOF) && r.waiting != nil:
				r.filters.close()
				r.filters = nil
			case !errors.Is(err, errHungry):
				return timed{}, err
			}
		}
		f, err := r.decode(read)
		switch {
		case errors.Is(err, io.EOF) && r.filters != nil:
			err = r.filters.push(nil)
		case err != nil:
		case r.track.filters == "":
			return timed{f, toDuration(f.Pts(), r.track.timeBase)}, nil
		default:
			err = r.filter(f)
		}
		if err != nil {
			return timed{}, err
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
	f.SetSampleAspectRatio(r.track.aspect)
	return f, nil
}

func (r *reader) newGraph(chain string, first *astiav.Frame) (*graph, error) {
	return newGraph(chain, first, r.track.timeBase, r.track.rate, r.settings.Threads)
}

func (r *reader) filter(f *astiav.Frame) (err error) {
	switch {
	case r.filters == nil:
		if r.filters, err = r.newGraph(r.track.filters, f); err != nil {
			f.Free()
			if r.track.request.Filter == "" {
				return fmt.Errorf("its crop or rotation cannot be applied: %w", err)
			}
			return fmt.Errorf("%w: %w", source.ErrFilter, err)
		}
	case r.filters.shape != shapeOf(f):
		r.waiting = f
		return r.filters.push(nil)
	}
	return r.filters.push(f)
}

// convert takes over a frame, and puts it through a chain that gives one frame for each.
func (r *reader) convert(f *astiav.Frame, chain string) (_ *astiav.Frame, err error) {
	if r.converter != nil && r.converter.shape != shapeOf(f) {
		r.dropConverter()
	}
	if r.converter == nil {
		if r.converter, err = r.newGraph(chain, f); err != nil {
			f.Free()
			return nil, fmt.Errorf("its frames cannot be converted: %w", err)
		}
	}
	if err := r.converter.push(f); err != nil {
		return nil, err
	}
	return r.converter.pull()
}

func (r *reader) dropConverter() {
	if r.converter != nil {
		r.converter.close()
		r.converter = nil
	}
}

// deliver takes over a frame and hands it on, without a copy unless it must be converted.
func (r *reader) deliver(f timed) (*frame.Frame, error) {
	t := r.track
	v, err := view(f.Frame)
	width, height := f.Width(), f.Height()
	if err == nil {
		width, height = v.Format.Width, v.Format.Height
	}
	if (width != t.native.Width || height != t.native.Height || err == nil && v.Format != t.native) && t.request.Changed != nil {
		t.request.Changed(width, height)
	}
	if err != nil || t.converted || v.Format != t.conversion.Format {
		if v, err = r.deliverConverted(&f); err != nil {
			return nil, err
		}
	}
	v.Time, v.OnRelease = f.time, f.Free
	return v, nil
}

// deliverConverted replaces the frame by its conversion. If it fails, the frame is freed.
func (r *reader) deliverConverted(f *timed) (v *frame.Frame, err error) {
	chain := source.ConversionFilter(r.track.conversion)
	if n := r.track.native; !r.track.conversion.Crop.Empty() && (f.Width() != n.Width || f.Height() != n.Height) {
		chain = fmt.Sprintf("scale=w=%d:h=%d:flags=%s,%s", n.Width, n.Height, source.ExactScaling, chain) // the crop is a part of that size
	}
	if onDevice(f.Frame) {
		// Making it planar first gives the scaler what a software decoder would.
		if chain, err = source.PlanarFilter()+","+chain, download(f.Frame); err != nil {
			f.Free()
			return nil, err
		}
	}
	if f.Frame, err = r.convert(f.Frame, chain); err != nil {
		return nil, err
	}
	if v, err = view(f.Frame); errors.Is(err, errUpsideDown) {
		// A second reference makes FFmpeg copy the samples, top row first.
		other := f.Clone()
		if err = f.MakeWritable(); err == nil {
			v, err = view(f.Frame)
		}
		other.Free()
	}
	if err != nil {
		f.Free()
	}
	return v, err
}

// resetFilters forgets the frames that the filters hold.
func (r *reader) resetFilters() {
	if r.filters != nil {
		r.filters.close()
	}
	if r.waiting != nil {
		r.waiting.Free()
	}
	r.filters, r.waiting = nil, nil
}

func (r *reader) close() {
	r.resetFilters()
	r.dropConverter()
	r.decoder.close()
}
