package decode

import (
	"bufio"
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
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

var containerSuffix = regexp.MustCompile(`(?i)\.(mp4|m4v|mov|mkv|webm|avi|ts|m2ts|mxf|nut|ivf|flv|mpg|h?26[456]|hevc|obu)$`)

func (v *Video) open() (_ source.Source, err error) {
	ctx, spec := v.ctx, v.spec
	var file *input.File
	switch {
	case spec.Pictures != nil:
		return memory.Open(ctx, *spec.Pictures)
	case spec.Bytes != nil:
		file = &input.File{Reader: bufio.NewReader(spec.Bytes(ctx))}
	case input.IsURL(spec.Name):
		return openCompressed(ctx, spec, nil)
	default:
		file, err = input.Open(ctx, spec.Name)
	}
	if errors.Is(err, fs.ErrNotExist) && input.IsSequence(spec.Name) {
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
		v.needsSeeking = file.IndexAtEnd()
		return openCompressed(ctx, spec, file)
	}
	_ = file.Close() // FFmpeg opens it by name
	return openCompressed(ctx, spec, nil)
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

func openCompressed(ctx context.Context, spec Spec, pipe *input.File) (source.Source, error) {
	if spec.Child || LibavVersion() == "" {
		return child.Open(ctx, spec.Request, pipe)
	}
	return openLibav(ctx, spec, pipe)
}
