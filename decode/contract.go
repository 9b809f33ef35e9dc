package decode

import (
	"github.com/vmaf-pipe/vmaf-pipe/decode/input"
	"github.com/vmaf-pipe/vmaf-pipe/decode/memory"
	"github.com/vmaf-pipe/vmaf-pipe/decode/source"
)

type (
	// Source yields frames in the order of display.
	Source = source.Source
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
)

// The kinds of timestamps.
const (
	Untimed   = source.Untimed
	Timed     = source.Timed
	Broadcast = source.Broadcast
)

const (
	// Native is the Decoder of uncompressed inputs.
	Native = source.Native
	// ExactScaling are the flags under which FFmpeg's scaler gives the same samples on every CPU.
	ExactScaling = source.ExactScaling
)

// ErrSerial is wrapped by errors that say no more than that the video must be decoded from its start, in one piece.
var ErrSerial = source.ErrSerial

// IsPipe reports whether a name is that of something that can be read only once.
func IsPipe(name string) bool { return input.IsPipe(name) }

// IsURL reports whether a name is a URL rather than a path.
func IsURL(name string) bool { return input.IsURL(name) }
