// Package ffmpeg decodes through a child ffmpeg process, for builds without
// FFmpeg's libraries. It is the only package that uses ffmpeg-go.
package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	ffmpeggo "github.com/u2takey/ffmpeg-go"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
)

// ErrMissing says that there is no ffmpeg program.
var ErrMissing = errors.New("decoding it needs the ffmpeg program")

// Source is a video that a child decodes.
type Source struct {
	*child
	frames *yuv.Source
	info   source.Info
	pipe   *input.File
	count  int
}

// Open starts decoding a path or a URL, or else pipe, which it takes over.
func Open(ctx context.Context, name string, pipe *input.File) (*Source, error) {
	url, protocols := input.Locate(name, pipe != nil)
	in := ffmpeggo.KwArgs{}
	if protocols != "" {
		in["protocol_whitelist"] = protocols
	}
	// showinfo logs each frame's time. The frames are then numbered anew, since
	// Y4M has one fixed rate and the muxer would object to the true times.
	command := ffmpeggo.Input(url, in).Output("pipe:1", ffmpeggo.KwArgs{
		"map": "0:V:0", "vf": source.PlanarFilter() + ",showinfo=checksum=0,settb=1/25,setpts=N",
		"fps_mode": "passthrough", "enc_time_base": "1/25", "autoscale": 0, "strict": -1, "format": "yuv4mpegpipe",
	})
	s := &Source{pipe: pipe}
	var stdin io.Reader
	if pipe != nil {
		stdin = pipe
	}
	var err error
	if s.child, err = startChild(ctx, command, stdin); err != nil {
		return nil, err
	}
	if s.frames, err = yuv.OpenY4M(s.output, name); err != nil {
		if errors.Is(err, io.EOF) {
			if err = s.finish(); err == nil {
				err = errors.New("it has no frames")
			}
		}
		s.stop()
		return nil, err
	}
	s.info = s.frames.Info()
	<-s.started
	s.mu.Lock()
	defer s.mu.Unlock()
	s.info.Decoder, s.info.Codec = "ffmpeg", s.codec
	s.info.Rate, s.info.Frames = s.rate, int(math.Round(s.duration*s.rate))
	return s, nil
}

// Info implements source.Source.
func (s *Source) Info() source.Info { return s.info }

// Start implements source.Source.
func (s *Source) Start(source.Settings) error { return nil }

// Next implements source.Source.
func (s *Source) Next() (*frame.Frame, error) {
	f, err := s.frames.Next()
	if err != nil {
		if !errors.Is(err, io.EOF) {
			s.kill()
		}
		if childErr := s.finish(); childErr != nil {
			return nil, fmt.Errorf("it is truncated or damaged, within its first %d frames: %w", s.count+1, childErr)
		}
		return nil, err
	}
	f.Time = <-s.times
	s.count++
	return f, nil
}

// Close implements source.Source.
func (s *Source) Close() error {
	s.stop()
	if s.pipe != nil {
		return s.pipe.Close()
	}
	return nil
}
