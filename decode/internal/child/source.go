// Package child decodes through a child ffmpeg process, for builds without FFmpeg's libraries.
package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Source is a video that a child decodes. It is a source.Converter.
type Source struct {
	ctx     context.Context
	request source.Request
	pipe    *input.File

	child   *child
	frames  *yuv.Source
	info    source.Info
	count   int
	bitRate int64
}

// Open starts decoding a path or a URL, or else pipe, which it takes over.
func Open(ctx context.Context, request source.Request, pipe *input.File) (*Source, error) {
	s := &Source{ctx: ctx, request: request, pipe: pipe}
	err := s.start(source.PlanarFilter())
	if s.child == nil || !s.child.opened {
		return nil, err
	}
	// The child took the first stream that is not attached, and has now listed them all.
	streams, bitRates := s.child.streams, s.child.bitRates
	chosen, chooseErr := request.ChooseStream(streams)
	if chooseErr == nil && request.Stream == 0 && slices.ContainsFunc(streams[:chosen], func(s source.Stream) bool { return !s.Attached }) {
		s.request.Stream = chosen + 1
		if err = s.restart(source.PlanarFilter()); errors.Is(err, errors.ErrUnsupported) {
			err = fmt.Errorf("its first video stream is a picture: choose stream %d with --ref-stream or --dis-stream", chosen)
		}
	}
	if err = cmp.Or(chooseErr, err); err != nil {
		s.child.stop()
		return nil, err
	}
	s.info, s.bitRate = s.child.info, cmp.Or(bitRates[chosen], s.child.bitRate)
	s.info.Format, s.info.Decoder, s.info.Codec = s.frames.Info().Format, "ffmpeg", streams[chosen].Codec
	if request.Filter != "" {
		s.info.Frames = 0
	}
	return s, nil
}

// command decodes the video to Y4M, ending its filters with conversion.
func (s *Source) command(url, protocols, conversion string) ffmpeg.Call {
	in := []string{"-loglevel", "repeat+info", "-flags", "+bitexact"}
	if protocols != "" {
		in = append(in, "-protocol_whitelist", protocols)
	}
	if s.request.NoFilmGrain {
		in = append(in, "-export_side_data", "film_grain") // instead of applying it
	}
	stream := "0:V:0"
	if s.request.Stream > 0 {
		stream = fmt.Sprint("0:v:", s.request.Stream-1)
	}
	// The describer logs each frame's time. The frames are then numbered anew, since
	// Y4M has one fixed rate and the muxer would object to the true times.
	filters := strings.TrimPrefix(s.request.Filter+","+describer+"=checksum=0,"+conversion+",settb=1/25,setpts=N", ",")
	return ffmpeg.Call{InputArgs: in, Input: url, Output: "pipe:1", Args: []string{
		"-map", stream, "-vf", filters, "-sws_flags", source.ExactScaling,
		"-fps_mode", "passthrough", "-enc_time_base", "1/25", "-strict", "-1", "-f", "yuv4mpegpipe",
		"-map_metadata", "-1", "-map_chapters", "-1", // or the file's text would be logged among the frames
	}}
}

// start runs a child up to its first frame. If it fails, the child, if any, has ended.
func (s *Source) start(conversion string) error {
	var stdin io.Reader
	if s.pipe != nil {
		stdin = s.pipe
	}
	url, protocols := input.Locate(s.request.Name, s.pipe != nil)
	c, err := startChild(s.ctx, s.command(url, protocols, conversion), stdin)
	if err != nil {
		return err
	}
	s.child = c
	if s.frames, err = yuv.OpenY4M(c.output, s.request.Name); err == nil {
		select {
		case <-c.started:
			if c.first != (shown{}) {
				return nil
			}
			err = io.EOF
		case <-time.After(10 * time.Second):
			err = errors.New("ffmpeg gave a frame but did not log it: a wrapper around it must leave its log as it is")
		case <-s.ctx.Done():
		}
	}
	if errors.Is(err, io.EOF) {
		err = cmp.Or(c.finish(), source.ErrNoFrames)
		if c.opened && s.request.Filter != "" && c.complaint != "" {
			err = fmt.Errorf("%w: %w", source.ErrFilter, err)
		}
	}
	c.stop()
	return cmp.Or(context.Cause(s.ctx), err)
}

func (s *Source) restart(conversion string) error {
	if s.pipe != nil || input.IsURL(s.request.Name) {
		return errors.ErrUnsupported
	}
	s.child.stop()
	return s.start(conversion)
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// MeasuredBitRate implements source.Meter, by what the input states: of the stream, or else of all its streams.
func (s *Source) MeasuredBitRate() int64 { return s.bitRate }

// Convert implements source.Converter.
func (s *Source) Convert(c frame.Conversion) error {
	err := s.restart(source.ConversionFilter(c))
	if err == nil {
		s.info.Format = s.frames.Info().Format
	}
	return err
}

// Start implements source.Source.
func (s *Source) Start(source.Settings) error { return nil }

// Next implements source.Source.
func (s *Source) Next() (*frame.Frame, error) {
	f, err := s.frames.Next()
	if err != nil {
		if !errors.Is(err, io.EOF) {
			s.child.kill()
		}
		if childErr := s.child.finish(); childErr != nil {
			return nil, fmt.Errorf("it is truncated or damaged, within its first %d frames: %w", s.count+1, childErr)
		}
		return nil, err
	}
	s.count++
	logged, first := <-s.child.frames, s.child.first
	if f.Time, first.time = logged.time, logged.time; logged != first && s.request.Changed != nil {
		s.request.Changed(logged.width, logged.height)
	}
	return f, nil
}

// Close implements source.Source. The context must have ended if there is a pipe.
func (s *Source) Close() error {
	s.child.stop()
	if s.child.feeding.Wait(); s.pipe != nil {
		return s.pipe.Close()
	}
	return nil
}
