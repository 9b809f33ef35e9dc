// Package decode opens an input with the source that suits it.
package decode

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/ffmpeg"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
)

// Spec says what to open, and how.
type Spec struct {
	Name string // a path, a URL, or "-"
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
}

// Open opens an input and reads enough of it to know its format.
func Open(ctx context.Context, spec Spec) (*Video, error) {
	ctx, interrupt := context.WithCancel(ctx)
	s, err := open(ctx, spec)
	if err != nil {
		defer interrupt()
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case errors.Is(err, ffmpeg.ErrMissing):
			return nil, fault.Named(spec.Name, err)
		}
		return nil, fault.InFile(spec.Name, err)
	}
	return &Video{s, spec.Name, interrupt}, nil
}

var (
	sequencePattern = regexp.MustCompile(`%\d*d`)
	containerSuffix = regexp.MustCompile(`(?i)\.(mp4|m4v|mov|mkv|webm|avi|ts|m2ts|mxf|nut|ivf|flv|mpg|h?26[456]|hevc|obu)$`)
)

func open(ctx context.Context, spec Spec) (_ source.Source, err error) {
	if input.IsURL(spec.Name) {
		return openCompressed(ctx, spec, nil)
	}
	file, err := input.Open(ctx, spec.Name)
	if errors.Is(err, fs.ErrNotExist) && sequencePattern.MatchString(spec.Name) {
		return openCompressed(ctx, spec, nil)
	} else if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = file.Close()
		}
	}()

	start, err := file.Peek(len(yuv.Signature))
	switch {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(start) == yuv.Signature:
		if s, err := yuv.OpenY4M(file, spec.Name); !errors.Is(err, yuv.ErrLayout) {
			return s, err
		}
	case spec.Raw != nil && !containerSuffix.MatchString(spec.Name):
		return yuv.OpenRaw(file, spec.Name, *spec.Raw)
	case strings.EqualFold(filepath.Ext(spec.Name), ".yuv"):
		return nil, errors.New("raw video needs its format: give -w, -h, -p and -b")
	}
	if file.Regular == nil {
		return openCompressed(ctx, spec, file)
	}
	_ = file.Close() // FFmpeg opens it by name
	return openCompressed(ctx, spec, nil)
}

func openCompressed(ctx context.Context, spec Spec, pipe *input.File) (source.Source, error) {
	if spec.Child || LibavVersion() == "" {
		return ffmpeg.Open(ctx, spec.Name, pipe)
	}
	return openLibav(ctx, spec, pipe)
}

// Next implements source.Source.
func (v *Video) Next() (*frame.Frame, error) {
	f, err := v.Source.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fault.InFile(v.Name, err)
	}
	return f, err
}

// Close implements source.Source.
func (v *Video) Close() error {
	v.Interrupt()
	return v.Source.Close()
}
