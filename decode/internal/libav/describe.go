//go:build libav

package libav

import (
	"errors"
	"io"
	"math"
	"time"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/bitstream"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// describe completes the Info and the track. It decodes a frame only where the headers do not tell all.
func (s *Source) describe() error {
	t, d := s.track, s.demuxer
	if t.stored.Width > frame.MaxSide || t.stored.Height > frame.MaxSide {
		return t.stored.Check()
	}
	s.info = source.Info{
		Rate: t.rate.Float64(), StatedFrames: int(d.stream.NbFrames()), Duration: d.duration(), Codec: t.codecName(), Decoder: source.Libav,
		IntraOnly: isIntraOnly(t.parameters), Clock: source.ClockOf(d.format.InputFormat().Name()), PixelAspect: t.aspect.Float64(),
	}
	if describeStream(&s.info, t.parameters); s.info.Codec == "h264" {
		s.info.References = bitstream.H264References(int(t.parameters.Level()), t.stored.Width, t.stored.Height)
	}
	if s.info.Frames = s.info.StatedFrames; s.info.Frames == 0 {
		s.info.Frames = int(math.Round(s.info.Duration.Seconds() * s.info.Rate))
	}
	if !s.headersSuffice() {
		if err := s.withFirstFrame(d.peeker(), s.describeStored); err != nil {
			return err
		}
	}
	s.info.View, t.native, t.converted, t.oriented = t.placeView(), t.stored, !t.planar, true
	if t.filters != "" || !t.planar {
		if err := s.withFirstFrame(d.peeker(), s.describeFiltered); err != nil {
			return err
		}
	}
	t.whyNotNVDEC = t.nvdecObstacle()
	s.info.Format, s.info.NVDEC, s.info.WhyNotNVDEC = t.native, t.whyNotNVDEC == "", t.whyNotNVDEC
	t.conversion = frame.Conversion{Format: t.native, From: s.info.Color, To: s.info.Color}
	return t.native.Check()
}

func (s *Source) headersSuffice() bool {
	// Streams without a header are probed over many frames, and described by the last of them.
	// Filters go by a frame's field order, which a header may lack or contradict. AV1's grain is in its sequence header.
	// ProRes tells its colour to each frame, and not to the stream.
	if s.info.Clock != source.Timed || s.info.Interlaced || s.info.Codec == "av1" || s.info.Codec == "prores" {
		return false
	} else if s.info.Codec != "h264" && s.info.Codec != "hevc" {
		return statedProgressive(s.track.parameters)
	}
	first, err := s.demuxer.peeker()()
	if err != nil {
		return true // reading meets the error again
	}
	defer first.Free()
	return !bitstream.NewEntries(s.info.Codec, s.track.parameters.ExtraData()).AltersPictures(packetBytes(first))
}

// withFirstFrame lends use the first frame after the track's filters. read comes from the demuxer's peeker.
func (s *Source) withFirstFrame(read func() (*astiav.Packet, error), use func(*reader, timed) error) error {
	d, err := newDecoder(s.track, source.Settings{Threads: 1})
	r := &reader{decoder: d}
	defer r.close()
	if err != nil {
		return err
	}
	first, err := r.next(read)
	if errors.Is(err, io.EOF) {
		return source.ErrNoFrames
	} else if err != nil {
		return s.explain(err)
	}
	defer first.Free()
	return use(r, first)
}

func (s *Source) describeStored(r *reader, first timed) error {
	t := s.track
	if t.aspect.Num() == 0 { // the probe may have ended before the first keyframe
		t.aspect = r.codec.SampleAspectRatio()
		first.SetSampleAspectRatio(t.aspect)
	}
	describeFrame(&s.info, first.Frame)
	t.stored, t.planar = source.FormatOf(first.PixelFormat().String(), first.Width(), first.Height())
	if m, ok := frameMatrix(first.Frame); ok {
		t.matrix = m
	}
	t.grain = hasGrain(r.codec) && !t.request.NoFilmGrain
	return nil
}

func (s *Source) describeFiltered(r *reader, first timed) error {
	if describeFrame(&s.info, first.Frame); s.track.request.Filter != "" {
		s.info.Rate, s.info.Frames, s.info.StatedFrames, s.info.Duration = r.filters.out.FrameRate().Float64(), 0, 0, 0
	}
	planar, err := r.convert(first.Clone(), source.PlanarFilter())
	if err != nil {
		return err
	}
	defer planar.Free()
	s.track.native, _ = source.FormatOf(planar.PixelFormat().String(), planar.Width(), planar.Height())
	return nil
}

// duration is the stream's length, or else the file's, or 0.
func (d *demuxer) duration() time.Duration {
	if ticks := d.stream.Duration(); ticks > 0 {
		return toDuration(ticks, d.stream.TimeBase())
	}
	return toDuration(max(d.format.Duration(), 0), astiav.TimeBaseQ)
}
