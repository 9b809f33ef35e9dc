package decode

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/child"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/memory"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

const containers = `mp4|m4v|m4s|mov|mkv|webm|avi|ts|m2ts|mxf|nut|ivf|flv|mpg|h?26[456]|hevc|obu|wmv|asf|gif`

var (
	containerSuffix = regexp.MustCompile(`(?i)\.(` + containers + `)$`)
	videoSuffix     = regexp.MustCompile(`(?i)\.(` + containers + `|y4m|yuv)$`)
)

func (v *Video) open() (_ source.Source, err error) {
	ctx, spec := v.ctx, v.spec
	in := source.Input{Request: spec.Request}
	switch {
	case spec.Pictures != nil:
		return memory.Open(ctx, *spec.Pictures)
	case spec.Bytes != nil:
		in.File = input.FromReader(spec.Bytes(ctx))
	case input.IsURL(spec.Name) && !input.IsHTTP(spec.Name):
		return openCompressed(ctx, in, spec.Child)
	default:
		in.File, err = input.Open(ctx, spec.Name)
	}
	if errors.Is(err, fs.ErrNotExist) && input.IsSequence(spec.Name) {
		if in.FirstNumber, in.Pictures, err = input.Sequence(spec.Name); err != nil {
			return nil, err
		}
		return openCompressed(ctx, in, spec.Child)
	} else if err != nil {
		return nil, err
	}
	s, err := v.openBytes(in)
	if err != nil {
		_ = in.File.Close() // it was only read
		return nil, err
	}
	return s, nil
}

// openBytes goes by what the input starts with. If it succeeds, it has taken the file over.
func (v *Video) openBytes(in source.Input) (source.Source, error) {
	file, spec, name := in.File, v.spec, Redact(in.Name)
	start, err := file.Peek(len(yuv.Signature))
	switch {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return nil, errors.New("it is empty")
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case string(start) == yuv.Signature:
		if s, err := yuv.OpenY4M(file, name); !errors.Is(err, yuv.ErrLayout) {
			return s, err
		}
	case file.IsPlaylist():
		if in.File, in.Stream, err = file.OpenPlaylist(v.ctx, in.Name, in.Stream); err != nil {
			return nil, err
		}
		_ = file.Close() // it was only read
		s, err := v.openStream(in)
		if err != nil {
			_ = in.File.Close()
		}
		return s, err
	case spec.Raw != nil && !containerSuffix.MatchString(name):
		return yuv.OpenRaw(file, name, *spec.Raw)
	case strings.EqualFold(filepath.Ext(name), ".yuv"):
		return nil, errors.New("raw video needs its format: give -w, -h, -p and -b")
	}
	if file.Regular == nil {
		return v.openStream(in)
	}
	in.File = nil // FFmpeg opens it by name
	_ = file.Close()
	return openCompressed(v.ctx, in, spec.Child)
}

// openStream hands FFmpeg the bytes of a file that Go reads.
func (v *Video) openStream(in source.Input) (source.Source, error) {
	v.needsSeeking = !in.File.Seekable() && in.File.IndexAtEnd()
	s, err := openCompressed(v.ctx, in, v.spec.Child)
	if err != nil {
		return nil, cmp.Or(in.File.Failure(), err)
	}
	// FFmpeg opens a stream of which it has probed only a part. Whoever read it again would wait for the same outage.
	if err := in.File.Failure(); errors.Is(err, fault.ErrEnvironment) {
		_ = s.Close() // it was only read
		return nil, err
	}
	return s, nil
}

// TakesRaw reports whether a file is read by Spec.Raw, if that is given.
func TakesRaw(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).Peek(len(yuv.Signature))
	return string(start) != yuv.Signature && !containerSuffix.MatchString(path)
}

func openCompressed(ctx context.Context, in source.Input, useChild bool) (source.Source, error) {
	if useChild || LibavVersion() == "" {
		return child.Open(ctx, in)
	}
	return openLibav(ctx, in)
}
