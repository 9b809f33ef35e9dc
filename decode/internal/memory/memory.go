// Package memory is the source of pictures that the calling program holds.
package memory

import (
	"context"
	"fmt"
	"time"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Picture is as the API describes it.
type Picture struct {
	Planes  [3][]byte
	Strides [3]int
	Release func()
}

// Video describes the pictures.
type Video struct {
	Format frame.Format
	Rate   float64
	Next   func(context.Context) (Picture, error)
}

// Source yields a Video's pictures.
type Source struct {
	ctx   context.Context
	video Video
	pool  *frame.MemoryPool
	count int
}

// Open calls nothing of the video yet.
func Open(ctx context.Context, v Video) (*Source, error) {
	return &Source{ctx: ctx, video: v, pool: frame.NewMemoryPool(v.Format, frame.AllPlanes)}, v.Format.Check()
}

// Info implements source.Source.
func (s *Source) Info() source.Info {
	info := source.Info{Format: s.video.Format, Rate: s.video.Rate, Codec: "memory", Decoder: source.Native}
	if info.Rate > 0 {
		info.Clock = source.Timed
	}
	return info
}

// Start implements source.Source.
func (s *Source) Start(source.Settings) error { return nil }

// Close implements source.Source.
func (s *Source) Close() error { return nil }

// Next implements source.Source.
func (s *Source) Next() (*frame.Frame, error) {
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	picture, err := s.video.Next(s.ctx)
	if err != nil {
		return nil, err
	}
	f := &frame.Frame{Format: s.video.Format, OnRelease: picture.Release}
	aligned, err := view(f, picture)
	if err != nil {
		f.Release()
		return nil, fmt.Errorf("frame %d: %w", s.count, err)
	}
	if picture.Release == nil || !aligned {
		lent := f
		defer lent.Release()
		f = s.pool.Get()
		_ = lent.ReadPlanes(f.Planes) // memory cannot fail
	}
	if s.video.Rate > 0 {
		f.Time = time.Duration(float64(s.count) / s.video.Rate * float64(time.Second))
	}
	s.count++
	return f, nil
}

// view points a frame at a picture's planes, and reports whether their samples can be read in place.
func view(f *frame.Frame, picture Picture) (aligned bool, err error) {
	aligned = true
	for plane := range f.Format.Planes() {
		data, stride, row := picture.Planes[plane], picture.Strides[plane], f.Format.RowBytes(plane)
		if stride == 0 {
			stride = row
		}
		_, rows := f.Format.StoredSize(plane)
		if stride < row || len(data) < row || (len(data)-row)/stride < rows-1 {
			return false, fmt.Errorf("plane %d has %d bytes at a stride of %d, but %v needs %d rows of %d", plane, len(data), stride, f.Format, rows, row)
		}
		size := uintptr(f.Format.SampleSize())
		aligned = aligned && uintptr(stride)%size == 0 && uintptr(unsafe.Pointer(&data[0]))%size == 0
		f.Planes[plane] = frame.Plane{Data: data[:(rows-1)*stride+row], Stride: stride}
	}
	return aligned, nil
}
