// Package child decodes through a child ffmpeg process, for builds without FFmpeg's libraries.
package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Source is a video that a child decodes. It is a source.Converter and a source.Seeker.
type Source struct {
	ctx context.Context
	in  source.Input
	// inputArgs, url and gateway are how a child reads the input. Without a gateway, in.File is its standard input.
	inputArgs []string
	url       string
	gateway   *input.Gateway
	// retired closes what earlier children read.
	retired []func()

	crop       string   // the start of the filter chain, with its comma, if the child does not crop by itself
	conversion string   // the end of the filter chain
	from       *excerpt // nil for the whole video

	child  *child
	frames *yuv.Source
	info   source.Info
	stream stream
	place  int // of the stream, among the video streams

	count       int // the number of the next frame
	delivered   int
	first, last shown
}

// Open starts decoding.
func Open(ctx context.Context, in source.Input) (_ *Source, err error) {
	s := &Source{ctx: ctx, in: in, conversion: source.PlanarFilter()}
	if err := s.locate(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.gateway.Close()
		}
	}()
	if err = s.start(); s.child == nil || !s.child.opened {
		return nil, err
	}
	// The child took the first stream that is not attached, and has now listed them all.
	var streams []source.Stream
	for _, listed := range s.child.streams {
		streams = append(streams, listed.Stream)
	}
	chosen, chooseErr := in.ChooseStream(streams)
	if chooseErr == nil {
		s.stream, s.place = s.child.streams[chosen], chosen
	}
	if chooseErr == nil && in.Stream == 0 && slices.ContainsFunc(streams[:chosen], func(s source.Stream) bool { return !s.Attached }) {
		s.in.Stream = chosen + 1
		if err = s.restart(); errors.Is(err, errors.ErrUnsupported) {
			err = fmt.Errorf("its first video stream is a picture: choose stream %d with --ref-stream or --dis-stream", chosen)
		}
	}
	if err = cmp.Or(chooseErr, err); err == nil {
		err = s.applyMissedCrop()
	}
	if err != nil {
		s.child.stop()
		return nil, err
	}
	s.info = s.child.info
	s.info.Format, s.info.Decoder, s.info.Codec = s.frames.Info().Format, source.Child, s.stream.Codec
	s.info.IntraOnly, s.info.DolbyVisionOnly = source.IntraOnly(s.stream.Codec), s.stream.dolbyVisionOnly
	if s.info.WhyNotNVDEC = "the ffmpeg program decodes it"; in.Filter != "" {
		s.info.Frames, s.info.Duration = 0, 0
	}
	return s, nil
}

// locate decides how children read the input.
func (s *Source) locate() (err error) {
	var protocols string
	if s.url, protocols = input.Locate(s.in.Name, s.in.File != nil); s.in.File != nil && s.in.File.Seekable() {
		if s.gateway, err = s.in.File.Serve(s.ctx); err != nil {
			return err
		}
		s.url, protocols = s.gateway.URL, s.gateway.Protocols
	}
	options := s.in.Options()
	if protocols != "" {
		options["protocol_whitelist"] = protocols
	}
	// Without this the times would count from the file's start, and be mended where they jump.
	s.inputArgs = []string{"-copyts"}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		s.inputArgs = append(s.inputArgs, "-"+name, options[name])
	}
	return nil
}

func (s *Source) piped() bool { return s.in.File != nil && s.gateway == nil }

func (s *Source) streamSpecifier() string {
	if s.in.Stream > 0 {
		return fmt.Sprint("0:v:", min(s.in.Stream-1, 1<<20)) // FFmpeg cuts the number to 32 bits
	}
	return "0:V:0"
}

// command decodes the video to Y4M.
func (s *Source) command() ffmpeg.Call {
	in := slices.Concat([]string{"-loglevel", "repeat+verbose", "-flags", "+bitexact"}, s.inputArgs)
	if s.in.NoFilmGrain {
		in = append(in, "-export_side_data", "film_grain") // instead of applying it
	}
	filters := s.in.Filter
	if s.from != nil {
		in, filters = append(in, s.from.args()...), s.from.filter()
	}
	// The describer logs each frame's time. The frames are then numbered anew, since
	// Y4M has one fixed rate and the muxer would object to the true times.
	filters = s.crop + strings.TrimPrefix(filters+","+describer+"=checksum=0,"+s.conversion+",settb=1/25,setpts=N", ",")
	return ffmpeg.Call{InputArgs: in, Input: s.url, Output: "pipe:1", Args: []string{
		"-map", s.streamSpecifier(), "-vf", filters, "-sws_flags", source.ExactScaling,
		"-fps_mode", "passthrough", "-enc_time_base", "1/25", "-strict", "-1", "-f", "yuv4mpegpipe",
		"-map_metadata", "-1", "-map_chapters", "-1", // or the file's text would be logged among the frames
	}}
}

// start runs a child up to its first frame. If it fails, the child, if any, has ended.
func (s *Source) start() error {
	var stdin io.Reader
	if s.piped() {
		stdin = s.in.File
	}
	c, err := startChild(s.ctx, s.command(), stdin, s.from != nil)
	if err != nil {
		return err
	}
	s.child = c
	if s.frames, err = yuv.OpenY4M(c.output, s.in.Name); err == nil {
		select {
		case <-c.started:
			if c.first != (shown{}) {
				return nil
			}
			err = io.EOF
		case <-time.After(10 * time.Second):
			err = fault.Environment(errors.New("ffmpeg gave a frame but did not log it: a wrapper around it must leave its log as it is"))
		case <-s.ctx.Done():
		}
	}
	if errors.Is(err, io.EOF) {
		err = cmp.Or(s.finish(), source.ErrNoFrames)
		if c.opened && s.in.Filter != "" && c.complaint != "" && s.readFailure() == nil && !errors.Is(err, fault.ErrEnvironment) {
			err = fmt.Errorf("%w: %w", source.ErrFilter, err)
		}
	}
	c.stop()
	return cmp.Or(context.Cause(s.ctx), err)
}

func (s *Source) restart() error {
	if s.piped() && s.in.File.Reopen == nil || s.in.File == nil && input.IsURL(s.in.Name) {
		return errors.ErrUnsupported
	}
	if s.child.stop(); s.piped() {
		old, oldFile := s.child, s.in.File
		file, err := oldFile.Reopen()
		if err != nil {
			return err
		}
		s.in.File, s.retired = file, append(s.retired, func() {
			old.feeding.Wait()
			_ = oldFile.Close() // it was only read
		})
	}
	return s.start()
}

func (s *Source) readFailure() error { return cmp.Or(s.gateway.Failure(), s.in.File.Failure()) }

// finish waits for a child whose output has ended, and reports what went wrong in it or in what fed it.
func (s *Source) finish() error {
	err := s.child.finish(s.ctx)
	if failure := s.readFailure(); failure != nil {
		return failure
	} else if err == nil && s.child.corruptPacket != "" && !s.onlyRestarts() {
		return fmt.Errorf("ffmpeg says %q", s.child.corruptPacket)
	}
	return err
}

func (s *Source) onlyRestarts() bool {
	switch {
	case s.gateway != nil:
		return s.gateway.OnlyRestarts()
	case s.in.File != nil:
		return s.in.File.OnlyRestarts()
	}
	return input.OnlyRestartsIn(s.ctx, s.in.Name)
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// File is what is being read, if Go has opened it.
func (s *Source) File() *input.File { return s.in.File }

// LastDuration implements source.Meter. FFmpeg logs durations from version 6.0 on.
func (s *Source) LastDuration() time.Duration { return s.last.duration }

// MeasuredBitRate implements source.Meter. The child counts the video's bytes
// only when it ends; until then there is just what the container states of the stream.
func (s *Source) MeasuredBitRate() int64 {
	select {
	case <-s.child.ended:
	default:
		return s.stream.bitRate
	}
	rate := s.stream.rate
	if span := (s.last.time - s.first.time).Seconds(); span > 0 && s.in.Filter == "" && s.info.Clock == source.Timed {
		rate = float64(s.delivered-1) / span
	}
	if read := s.child.decoded; read.packets > 0 && rate > 0 {
		return int64(8 * read.bytes * rate / read.packets)
	}
	return s.stream.bitRate
}

// Convert implements source.Converter.
func (s *Source) Convert(c frame.Conversion) error {
	s.conversion = source.ConversionFilter(c)
	err := s.restart()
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
		if _, more := s.child.output.Peek(1); more == nil {
			s.child.kill()
			return nil, fault.Environment(fmt.Errorf("ffmpeg's output is not Y4M: %w", err))
		}
		if childErr := s.finish(); errors.Is(childErr, fault.ErrEnvironment) {
			return nil, childErr
		} else if childErr != nil {
			return nil, fmt.Errorf("it is truncated or damaged, within its first %d frames: %w", s.count+1, childErr)
		}
		return nil, err
	}
	if s.last = <-s.child.frames; s.delivered == 0 {
		s.first = s.last
	}
	s.count, s.delivered, f.Time = s.count+1, s.delivered+1, s.last.time
	if s.last.shape != s.child.first.shape && s.in.Changed != nil {
		s.in.Changed(s.last.width, s.last.height)
	}
	return f, nil
}

// Close implements source.Source. The context must have ended if there is a pipe.
func (s *Source) Close() error {
	s.child.stop()
	s.gateway.Close()
	for _, closeOld := range s.retired {
		closeOld()
	}
	if s.child.feeding.Wait(); s.in.File != nil {
		return s.in.File.Close()
	}
	return nil
}
