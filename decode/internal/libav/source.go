//go:build libav

package libav

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Source is a compressed video. It is a source.Peeker, a source.Warmer, a source.Splitter, a source.Converter and a source.Seeker.
type Source struct {
	demuxer    *demuxer
	track      *track
	info       source.Info
	rereadable bool

	keyframe *astiav.Packet // the first packet, or nil
	warming  sync.WaitGroup

	reader *reader
	count  int // the number of the next frame
	skip   int // how many frames Next is yet to leave out
	splitter
}

// Open reads enough of an input to describe it.
func Open(ctx context.Context, in source.Input) (*Source, error) {
	d, err := openDemuxer(ctx, in)
	if err != nil {
		return nil, err
	}
	t, err := newTrack(d, in.Request)
	if err != nil {
		return nil, errors.Join(err, d.close())
	}
	s := &Source{demuxer: d, track: t, rereadable: in.File == nil && !input.IsURL(in.Name) || in.File != nil && in.File.Reopen != nil}
	if err := s.describe(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.keepKeyframe()
	d.owned = in.File
	return s, nil
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// File is what is being read, if Go has opened it.
func (s *Source) File() *input.File { return s.demuxer.file }

// Convert implements source.Converter.
func (s *Source) Convert(c frame.Conversion) error {
	s.track.conversion, s.track.converted, s.info.Format = c, true, c.Format
	return nil
}

// Peek implements source.Peeker.
func (s *Source) Peek() (f *frame.Frame) {
	if s.track.filters != "" || s.info.Interlaced || s.info.Clock != source.Timed { // a packet might be half a frame
		return nil
	}
	// Told that the stream ends there, the decoder does not wait for the frames that might be shown earlier.
	sent := false
	onePacket := func() (*astiav.Packet, error) {
		if sent {
			return nil, io.EOF
		}
		sent = true
		return s.demuxer.peeker()()
	}
	_ = s.withFirstFrame(onePacket, func(r *reader, first timed) (err error) { // reading meets any error again
		f, err = r.deliver(timed{first.Clone(), first.time})
		return err
	})
	return f
}

// Start implements source.Source.
func (s *Source) Start(settings source.Settings) error {
	d, err := newDecoder(s.track, settings)
	s.reader = &reader{decoder: d}
	return err
}

func (s *Source) explain(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, source.ErrFilter) || errors.Is(err, fault.ErrEnvironment) {
		return err
	}
	return fmt.Errorf("it is truncated or damaged after %d frames: %w", s.count, err)
}

// Next implements source.Source.
func (s *Source) Next() (*frame.Frame, error) {
	f, err := s.reader.next(s.demuxer.next)
	for ; err == nil && s.skip > 0; s.skip, s.count = s.skip-1, s.count+1 {
		f.Free()
		f, err = s.reader.next(s.demuxer.next)
	}
	if err != nil {
		return nil, s.explain(err)
	}
	if s.track.stamped {
		f.time = s.track.timeOf(s.count)
	}
	s.count++
	return s.reader.deliver(f)
}

// Close implements source.Source.
func (s *Source) Close() error {
	if s.warming.Wait(); s.keyframe != nil {
		s.keyframe.Free()
	}
	if s.reader != nil {
		s.reader.close()
	}
	if freeAll(s.ahead); s.peeked != nil {
		s.peeked.Free()
	}
	s.track.parameters.Free()
	return s.demuxer.close()
}
