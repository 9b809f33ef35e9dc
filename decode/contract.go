package decode

import (
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/memory"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/pipes"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/yuv"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

type (
	// Source yields frames in the order of display.
	Source = source.Source
	// Peeker is a Source that can show its first picture cheaply.
	Peeker = source.Peeker
	// Warmer is a Source whose sessions on a card can open before they are needed.
	Warmer = source.Warmer
	// Splitter is a Source whose video can be decoded in pieces.
	Splitter = source.Splitter
	// Group is the compressed data of some consecutive frames.
	Group = source.Group
	// GroupDecoder decodes groups of one video, in any order.
	GroupDecoder = source.GroupDecoder
	// Request says what FFmpeg is to make of a compressed input.
	Request = source.Request
	// Info is what is known of a video once it is open.
	Info = source.Info
	// Settings say how to decode.
	Settings = source.Settings
	// Clock says what a video's timestamps are worth.
	Clock = source.Clock
	// Pictures is a video in the caller's memory.
	Pictures = memory.Video
	// Picture is one frame of that.
	Picture = memory.Picture
	// Position is a place in a video: a frame's number from 0, or else a time since its first frame.
	Position = source.Position
	// Landing is where a seek has ended.
	Landing = source.Landing
	// Sessions keeps NVDEC decoders that are no longer used, for later videos of the same kind.
	Sessions = source.Sessions
	// Variant is one rendition of an HLS master playlist or a DASH manifest. Its Stream is a Request's.
	Variant = input.Variant
	// Segment is a part of a playlist's video.
	Segment = input.Segment
	// PipeSpec describes an input that can be read only once.
	PipeSpec = pipes.Spec
	// Pipes is all such inputs of a run.
	Pipes = pipes.Set
	// Pipe is one of them. Its Open method is a Spec's Bytes.
	Pipe = pipes.Pipe
)

// The kinds of timestamps.
const (
	Untimed   = source.Untimed
	Timed     = source.Timed
	Broadcast = source.Broadcast
)

// The values of Info.Decoder.
const (
	Libav  = source.Libav
	Child  = source.Child
	Native = source.Native
)

const (
	// DefaultSpool is the usual limit for StartPipes.
	DefaultSpool = pipes.DefaultLimit
	// ExactScaling are the flags under which FFmpeg's scaler gives the same samples on every CPU.
	ExactScaling = source.ExactScaling
)

// ErrSerial is wrapped by errors that say no more than that the video must be decoded from its start, in one piece.
var ErrSerial = source.ErrSerial

// IsPipe reports whether a name is that of something that can be read only once.
func IsPipe(name string) bool { return input.IsPipe(name) }

// IsURL reports whether a name is a URL rather than a path.
func IsURL(name string) bool { return input.IsURL(name) }

// Redact returns a URL without its user, password, query and fragment. It leaves a path alone.
func Redact(name string) string { return fault.Redact(name) }

// StartPipes reads pipes that one program may feed in any order, each into a spool of
// at most limit bytes, until ctx ends. fail is told of what must end the run.
func StartPipes(ctx context.Context, specs []PipeSpec, limit int64, fail func(error)) (*Pipes, []*Pipe) {
	return pipes.Start(ctx, specs, limit, fail)
}

// NewSessions returns an empty Sessions, which is to be closed before its device.
func NewSessions() *Sessions { return &Sessions{} }

// PixelFormat is FFmpeg's name for a format's layout.
func PixelFormat(f frame.Format) string { return source.PixelFormat(f) }

// CanConvertTo reports whether Video.Convert can deliver a format's depth and chroma.
func CanConvertTo(f frame.Format) bool {
	_, ok := source.FormatOf(source.PixelFormat(f), f.Width, f.Height)
	return ok
}

// Y4MHeader returns the first line of a Y4M stream of such a video.
func Y4MHeader(info Info) string { return yuv.Header(info) }
