//go:build libav

package libav

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Source is a compressed video. It is a source.Splitter and a source.Converter.
type Source struct {
	demuxer  *demuxer
	track    *track
	info     source.Info
	seekable bool // it can be opened again

	reader *reader
	count  int
	splitter
}

// Open opens a path or a URL, or else pipe, which it takes over.
func Open(ctx context.Context, request source.Request, pipe *input.File) (*Source, error) {
	d, err := openDemuxer(ctx, request, pipe)
	if err != nil {
		return nil, err
	}
	t, err := newTrack(d, request)
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	s := &Source{demuxer: d, track: t, seekable: pipe == nil && !input.IsURL(request.Name)}
	if err := s.describe(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Source) describe() error {
	t, d := s.track, s.demuxer
	if t.native.Width > frame.MaxSide || t.native.Height > frame.MaxSide {
		return t.native.Check()
	}
	s.info = source.Info{
		Rate: t.rate.Float64(), Frames: int(d.stream.NbFrames()), Codec: t.codecName(), Decoder: source.Libav,
		Clock: source.ClockOf(d.format.InputFormat().Name()), PixelAspect: t.aspect.Float64(),
	}
	describeStream(&s.info, t.parameters)
	if s.info.Frames == 0 {
		s.info.Frames = int(math.Round(float64(max(d.format.Duration(), 0)) / float64(astiav.TimeBase) * s.info.Rate))
	}
	// Streams without a header are probed over many frames, and described by the last of them.
	if t.filters != "" || t.converted || s.info.Clock != source.Timed {
		if err := s.describeFirstFrame(); err != nil {
			return err
		}
	}
	s.info.Format = t.native
	if reason := t.unfitForCards(); reason != nil {
		s.info.WhyNotNVDEC = reason.Error()
	}
	s.info.NVDEC = s.info.WhyNotNVDEC == ""
	t.conversion = frame.Conversion{Format: t.native, From: s.info.Color, To: s.info.Color}
	return t.native.Check()
}

// describeFirstFrame is for streams whose headers do not tell what the frames will be.
func (s *Source) describeFirstFrame() (err error) {
	d, err := newDecoder(s.track, source.Settings{Threads: 1})
	r := &reader{decoder: d}
	defer r.close()
	if err != nil {
		return err
	}
	first, err := r.next(s.demuxer.peek)
	if errors.Is(err, io.EOF) {
		return source.ErrNoFrames
	} else if err != nil {
		return s.explain(err)
	}
	if describeFrame(&s.info, first.Frame); s.track.request.Filter != "" {
		s.info.Rate, s.info.Frames = r.filters.out.FrameRate().Float64(), 0
	}
	planar, err := r.convert(first.Frame, source.PlanarFilter())
	if err != nil {
		return err
	}
	defer planar.Free()
	s.track.native, _ = source.FormatOf(planar.PixelFormat().String(), planar.Width(), planar.Height())
	return nil
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// Convert implements source.Converter.
func (s *Source) Convert(c frame.Conversion) error {
	s.track.conversion, s.track.converted, s.info.Format = c, true, c.Format
	return nil
}

// Start implements source.Source.
func (s *Source) Start(settings source.Settings) error {
	d, err := newDecoder(s.track, settings)
	s.reader = &reader{decoder: d}
	return err
}

func (s *Source) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, source.ErrFilter) {
		return err
	}
	return fmt.Errorf("it is truncated or damaged after %d frames: %w", s.count, err)
}

// Next implements source.Source.
func (s *Source) Next() (*frame.Frame, error) {
	f, err := s.reader.next(s.demuxer.next)
	if err != nil {
		return nil, s.explain(err)
	}
	s.count++
	return s.reader.deliver(f)
}

// Close implements source.Source.
func (s *Source) Close() error {
	if s.reader != nil {
		s.reader.close()
	}
	if freeAll(s.ahead); s.peeked != nil {
		s.peeked.Free()
	}
	s.track.parameters.Free()
	return s.demuxer.close()
}
