//go:build libav

package libav

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
)

// Source is a compressed video. It is a source.Splitter.
type Source struct {
	demuxer  *demuxer
	track    *track
	info     source.Info
	seekable bool // it can be opened again

	reader *reader
	first  *frame.Frame // decoded to learn the format
	count  int
	splitter
}

// Open opens a path or a URL, or else pipe, which it takes over.
func Open(ctx context.Context, name string, pipe *input.File) (*Source, error) {
	d, err := openDemuxer(ctx, name, pipe)
	if err != nil {
		return nil, err
	}
	t, err := newTrack(d)
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	s := &Source{demuxer: d, track: t, seekable: pipe == nil && !input.IsURL(name)}
	if err := s.describe(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Source) describe() (err error) {
	t := s.track
	if t.format.Width > frame.MaxSide || t.format.Height > frame.MaxSide {
		return t.format.Check()
	}
	if t.filters != "" {
		if err := s.Start(source.Settings{Threads: min(runtime.GOMAXPROCS(0), 8)}); err != nil {
			return err
		}
		if s.first, err = s.Next(); errors.Is(err, io.EOF) {
			return errors.New("it has no frames")
		} else if err != nil {
			return err
		}
		t.format = s.first.Format
	}
	s.info = source.Info{Format: t.format, Rate: t.rate.Float64(), Codec: t.codecName(), Decoder: "libav"}
	if s.info.Frames = int(s.demuxer.stream.NbFrames()); s.info.Frames == 0 {
		seconds := float64(max(s.demuxer.format.Duration(), 0)) / float64(astiav.TimeBase)
		s.info.Frames = int(math.Round(seconds * s.info.Rate))
	}
	return t.format.Check()
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// Start implements source.Source.
func (s *Source) Start(settings source.Settings) error {
	if s.reader != nil {
		return nil
	}
	d, err := newDecoder(s.track, settings)
	s.reader = &reader{decoder: d}
	return err
}

// Next implements source.Source.
func (s *Source) Next() (f *frame.Frame, err error) {
	if f, s.first = s.first, nil; f != nil {
		return f, nil
	}
	if f, err = s.reader.next(s.demuxer.next); err == nil {
		s.count++
	} else if !errors.Is(err, io.EOF) {
		err = fmt.Errorf("it is truncated or damaged after %d frames: %w", s.count, err)
	}
	return f, err
}

// Close implements source.Source.
func (s *Source) Close() error {
	if s.first.Release(); s.reader != nil {
		s.reader.close()
	}
	if freeAll(s.ahead); s.peeked != nil {
		s.peeked.Free()
	}
	s.track.parameters.Free()
	return s.demuxer.close()
}
