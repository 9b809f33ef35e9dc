// Package decode turns an input into timed frames. It reads Y4M and raw video itself, and
// anything else through FFmpeg's libraries (with the build tag libav) or the ffmpeg program.
//
// [Open] returns a [Video], whose [Info] states the facts of the stream. The caller decides from them
// what to convert and where to decode, and then reads frames in order, or in parallel through a [Splitter].
//
// Only the API of the root package, vmafpipe, is promised to stay. This one may change in any release.
package decode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/memory"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Spec says what to open, and how.
type Spec struct {
	source.Request // its Name is a path, a URL, or "-"
	// Title names it in errors.
	Title string
	// Bytes, if not nil, opens what is read instead, and Pictures is the video itself.
	Bytes    func(context.Context) io.Reader
	Pictures *memory.Video
	// Raw is the format of an input that has no header to give one.
	Raw *frame.Format
	// Child decodes with the ffmpeg program even if FFmpeg's libraries are there.
	Child bool
}

// Video is an open input. Its errors name it.
type Video struct {
	source.Source
	Name string
	// Interrupt makes the source stop blocking, for good. Any goroutine may call it.
	Interrupt context.CancelFunc
	// Original describes the video before any conversion.
	Original source.Info

	ctx   context.Context
	spec  Spec
	meter source.Meter // nil for uncompressed video
	// needsSeeking marks a pipe that FFmpeg can read only if all of it fits in a buffer.
	needsSeeking bool
}

// Open opens an input and reads enough of it to know its format.
func Open(ctx context.Context, spec Spec) (*Video, error) {
	ctx, interrupt := context.WithCancel(ctx)
	v := &Video{Name: spec.Title, Interrupt: interrupt, ctx: ctx, spec: spec}
	s, err := v.open()
	if err != nil {
		defer interrupt()
		return nil, v.blame(err)
	}
	v.meter, _ = s.(source.Meter)
	if v.Source = s; spec.Filter != "" && s.Info().Decoder == source.Native {
		if err := v.relay(spec.Filter, false); err != nil {
			defer v.Close()
			return nil, v.blame(err)
		}
	}
	v.Original = v.Info()
	return v, nil
}

func (v *Video) blame(err error) error {
	switch {
	case v.ctx.Err() != nil:
		return context.Cause(v.ctx)
	case input.IsURL(v.spec.Name) && strings.Contains(err.Error(), v.spec.Name) && v.spec.Name != Redact(v.spec.Name):
		return fault.InFile(v.Name, errors.New(strings.ReplaceAll(err.Error(), v.spec.Name, Redact(v.spec.Name))))
	case errors.Is(err, source.ErrFilter):
		return fault.Usage("%w", fault.Named(v.Name, err))
	case v.needsSeeking && !errors.Is(err, fault.ErrEnvironment):
		err = fmt.Errorf("an MP4 with its index at the end cannot come through a pipe; name its file, or write it with -movflags frag_keyframe+empty_moov (%w)", err)
	}
	return fault.InFile(v.Name, err)
}

func (v *Video) relay(filter string, converts bool) error {
	if err := v.Start(source.Settings{Threads: runtime.GOMAXPROCS(0)}); err != nil {
		return err
	}
	r, err := newRelay(v.ctx, v.spec, v.Source, filter, converts)
	if err == nil {
		v.Source = r
	}
	return err
}

// Convert makes the video deliver converted frames. It comes before Start.
func (v *Video) Convert(c frame.Conversion) error {
	err := errors.ErrUnsupported
	if converter, ok := v.Source.(source.Converter); ok {
		err = converter.Convert(c)
	}
	if errors.Is(err, errors.ErrUnsupported) {
		err = v.relay(source.ConversionFilter(c), true)
	}
	if err == nil && v.Info().Format != c.Format {
		err = fmt.Errorf("FFmpeg converts it to %v, not to %v", v.Info().Format, c.Format)
	}
	if err != nil {
		return v.blame(err)
	}
	return nil
}

// Next implements source.Source.
func (v *Video) Next() (*frame.Frame, error) {
	f, err := v.Source.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, v.blame(err)
	}
	return f, err
}

// Seek passes over frames without decoding them. It comes after Convert, and before Start or NextGroup.
// It lands at or before the position: at frame 0 if the video cannot seek, as a pipe or a filtered one cannot.
func (v *Video) Seek(to Position) (Landing, error) {
	seeker, ok := v.Source.(source.Seeker)
	if !ok || to.Frame <= 0 && to.Time <= 0 {
		return Landing{}, nil
	}
	landing, err := seeker.Seek(to)
	if err != nil {
		return Landing{}, v.blame(err)
	}
	return landing, nil
}

// LastDuration is how long the last frame that has been read is shown; 0 if that is unknown. Nothing may be reading.
func (v *Video) LastDuration() time.Duration {
	if v.meter != nil {
		return v.meter.LastDuration()
	} else if rate := v.Info().Rate; rate > 0 {
		return time.Duration(float64(time.Second) / rate)
	}
	return 0
}

// Segments lists those of a playlist, and is nil for any other input.
func (v *Video) Segments() []Segment {
	if v.meter == nil {
		return nil
	}
	return v.meter.File().Segments()
}

// BitRate is that of the coded video, in bits a second, as far as it has been read; 0 if unknown.
// Nothing may be reading it.
func (v *Video) BitRate() int64 {
	if v.meter == nil {
		return int64(8 * float64(v.Original.Format.Bytes()) * v.Original.Rate)
	}
	return v.meter.MeasuredBitRate()
}

// Close implements source.Source.
func (v *Video) Close() error {
	v.Interrupt()
	return v.Source.Close()
}
