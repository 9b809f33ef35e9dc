package vmafpipe

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Input is a video.
type Input struct {
	// Path is a file, a URL, or "-" for standard input. Beside Reader or Pictures it only names the video, and may be empty.
	Path string
	// Reader, if not nil, has the video's bytes, in a format that needs no seeking.
	// A run that ends early may leave one Read pending; closing the reader ends that.
	Reader io.Reader
	// Pictures, if not nil, is a video that is decoded already.
	Pictures *Pictures
	// Passthrough, if not nil, receives every byte of a Reader or a pipe, to its
	// end, even if the scoring fails or stops. Only the end of the context cuts that short.
	Passthrough io.Writer

	// Raw is the format of a file that has no header. Other files ignore it.
	Raw *Format
	// Skip is the number of frames to leave out at the start.
	Skip int
	// Filter is an FFmpeg filter chain that is applied first, such as "crop=1920:800:0:140".
	Filter string
	// Stream, if not nil, chooses among the video streams, from 0. The default is the first that is no cover art.
	Stream *int

	pipe     *decode.Pipe // through which it is read, or nil
	location string       // where its file is, if not at Path
}

// Pictures is a video in the caller's memory.
type Pictures struct {
	Format Format
	// FrameRate may be 0. The frames then pair by index.
	FrameRate float64
	// Next returns the next picture, or io.EOF after the last. One goroutine calls
	// it, at the same time as the other input's. It must return once ctx has ended.
	Next func(ctx context.Context) (Picture, error)
}

// Picture is one frame of planar YUV.
type Picture struct {
	// Planes are Y, Cb and Cr; grey has only Y. Chroma's size is rounded up.
	// Samples deeper than 8 bits take two bytes, little-endian, with the value in the low bits.
	Planes [3][]byte
	// Strides are the bytes from one row to the next; 0 means no padding.
	Strides [3]int
	// Release, if not nil, lets the run read the planes where they are. It is called once, from
	// any goroutine, and they must not change until then. A run may hold some hundred pictures,
	// so Next must not wait for a release. If Release is nil, the planes are copied before Next is called again.
	Release func()
}

func (in *Input) given() bool { return in.Path != "" || in.Reader != nil || in.Pictures != nil }

func (in *Input) name(otherwise string) {
	if in.given() {
		in.Path = cmp.Or(in.Path, otherwise)
	}
}

// file is the path or the URL that is opened, or "".
func (in *Input) file() string {
	if in.Reader != nil || in.Pictures != nil {
		return ""
	}
	return cmp.Or(in.location, in.Path)
}

func (in *Input) isPipe() bool { return in.Reader != nil || decode.IsPipe(in.file()) }

func (in *Input) rereadable() bool { return in.Pictures == nil && !in.isPipe() }

func (in *Input) check(skipFlag string) error {
	badChroma := func(f Format) bool { return !slices.Contains(frame.Chromas, f.Chroma) }
	switch p := in.Pictures; {
	case !in.given():
		return fault.Usage("two inputs are needed: -i REFERENCE -i DISTORTED")
	case in.Skip < 0 || in.Skip > unlimited:
		return fault.Usage("%s is %d, but must be from 0 to %d", skipFlag, in.Skip, unlimited)
	case in.Stream != nil && *in.Stream < 0:
		return fault.Usage("streams are counted from 0, not %d", *in.Stream)
	case in.Raw != nil && badChroma(*in.Raw):
		return fault.Usage("--pixel_format is %q, but must be one of %s", in.Raw.Chroma, strings.Join(frame.Chromas, ", "))
	case p == nil:
	case in.Reader != nil:
		return fault.Usage("%s: an input has a Reader or Pictures, not both", fault.Name(in.Path))
	case p.Next == nil || badChroma(p.Format) || !(p.FrameRate >= 0) || math.IsInf(p.FrameRate, 1):
		return fault.Usage("%s: Pictures need Next, a FrameRate of 0 or more, and one of the chromas %s", fault.Name(in.Path), strings.Join(frame.Chromas, ", "))
	}
	return nil
}

// inputs lists the reference and the renditions.
func (l *ladder) inputs() []*Input {
	inputs := []*Input{&l.Reference}
	for _, j := range l.jobs {
		inputs = append(inputs, &j.Distorted)
	}
	return inputs
}

func (l *ladder) files() (files []string) {
	for _, in := range l.inputs() {
		files = append(files, in.file())
	}
	return files
}

// checkPipes finds the faults that leave no sense in reading any pipe, even to pass it on.
func (l *ladder) checkPipes() error {
	inputs := l.inputs()
	for i, in := range inputs {
		if !in.isPipe() {
			if in.Passthrough != nil {
				return fault.Usage("%s is no pipe, so it cannot be passed through", fault.Name(in.Path))
			}
			continue
		}
		for _, other := range inputs[:i] {
			if in.file() != "" && (in.file() == other.file() || other.isPipe() && sameFile(statInput(in.file()), statInput(other.file()))) {
				return fault.Usage("only one input can be %s", fault.Name(in.Path))
			}
		}
	}
	return nil
}

func (l *ladder) checkInputs() error {
	for i, in := range l.inputs() {
		if err := in.check([]string{"--frame_skip_ref", "--frame_skip_dist"}[min(i, 1)]); err != nil {
			return err
		} else if l.Shard != (Shard{}) && !in.rereadable() {
			return fault.Usage("--shard needs inputs that every part can read, and %s is none", fault.Name(in.Path))
		}
	}
	return nil
}
