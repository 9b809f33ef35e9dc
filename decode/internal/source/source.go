// Package source is the contract of everything that yields a video's frames.
package source

import (
	"errors"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
)

// Info is what is known of a video once it is open.
type Info struct {
	Format frame.Format
	Rate   float64 // frames a second; 0 if unknown
	Frames int     // an estimate; 0 if unknown
	// StatedFrames is the count that the container states, and Duration the length; 0 if it states none.
	StatedFrames int
	Duration     time.Duration
	Codec        string
	// Decoder is Libav, Child or Native.
	Decoder string

	// NVDEC says that a card that has the codec decodes the stream to the very samples that software gives.
	// If it is false, WhyNotNVDEC says why, for a message.
	NVDEC       bool
	WhyNotNVDEC string
	// IntraOnly says that every frame of the codec is decoded on its own.
	IntraOnly bool
	// References is the most frames that a decoder keeps to predict others from; 0 if unknown.
	References int

	Clock Clock
	Color frame.Color
	// DolbyVisionOnly marks Dolby Vision with no compatible base layer (profile 5): the samples are not YCbCr.
	DolbyVisionOnly bool
	// PixelAspect is the width over the height of a delivered sample, before View; 0 if unstated.
	PixelAspect float64
	// BottomFieldFirst is set only beside Interlaced.
	Interlaced, BottomFieldFirst bool
	// View is the crop and the rotation that a player applies, and that is still to be applied to the
	// delivered frames. It is zero if the source applies them itself; see Request.DeferView.
	View frame.View
}

// Clock says what a video's timestamps are worth.
type Clock uint8

// The kinds of timestamps.
const (
	Untimed   Clock = iota // there are none, or FFmpeg has made them up
	Timed                  // the file states them
	Broadcast              // the file states them, but they may jump where it was spliced
)

// Errors that several sources have.
var (
	ErrNoVideo  = errors.New("it has no video stream")
	ErrNoFrames = errors.New("it has no frames")
	// ErrFilter is wrapped by the error for a user's filter chain that FFmpeg does not accept.
	ErrFilter = errors.New("its filters do not work")
)

// Converter is a Source that may be able to convert its own frames.
type Converter interface {
	// Convert is called before Start. It fails with errors.ErrUnsupported if the source cannot.
	Convert(frame.Conversion) error
}

// Position is a place in a video: a frame's number from 0, or else a time since its first frame.
type Position struct {
	Frame int
	Time  time.Duration
}

// Reaches reports whether a frame is at or before the position.
func (p Position) Reaches(frame int, since time.Duration) bool {
	if p.Frame > 0 {
		return frame <= p.Frame
	}
	return since <= p.Time
}

// Landing is where a seek has ended.
type Landing struct {
	// Frame is the number of the next frame, from the start of the video.
	Frame int
	// Origin is the Time of frame 0. It is set if Frame is not 0.
	Origin time.Duration
}

// Seeker is a Source that may be able to pass over frames without decoding them.
type Seeker interface {
	// Seek is called at most once, before Start or NextGroup. It lands at or before the position.
	Seek(Position) (Landing, error)
}

// Meter is a Source of compressed video.
type Meter interface {
	// File is what is being read, if Go has opened it, and else nil.
	File() *input.File
	// LastDuration is how long the last frame that has been read is shown; 0 if unstated.
	LastDuration() time.Duration
	// MeasuredBitRate is that of what has been read, in bits a second; 0 if unknown.
	MeasuredBitRate() int64
}

// The values of Info.Decoder.
const (
	Libav  = "libav"  // FFmpeg's libraries
	Child  = "ffmpeg" // the ffmpeg program
	Native = "native" // this package, for uncompressed inputs
)

// Settings say how to decode. A source uses those that apply to it.
type Settings struct {
	Threads int
	// Spare marks a decoder that only helps the card, and must not take the cores from the threads that feed it.
	Spare bool
	// LumaOnly says that nothing reads the frames' chroma, which may then hold anything.
	LumaOnly bool
	// CUDA, if not nil, decodes on the card where it can. The frames stay there.
	CUDA *cuda.Device
	// Sessions, if not nil, lends and takes back decoders on that card.
	Sessions *Sessions
	// Last says that no later video is expected to want the decoder.
	Last bool
	// Software is told why the card does not decode the video.
	Software func(reason string)
}

// Source yields frames in the order of display. One goroutine uses it at a
// time. It stops blocking when the context that opened it ends.
type Source interface {
	Info() Info
	// Start is called once, before Next.
	Start(Settings) error
	// Next returns io.EOF after the last frame.
	Next() (*frame.Frame, error)
	// Close is called once every frame is released.
	Close() error
}

// ErrSerial is wrapped by errors that say no more than that the video must be decoded from its start, in one piece.
var ErrSerial = errors.New("the video cannot be decoded in pieces")

// Peeker is a Source that can show its first picture cheaply.
type Peeker interface {
	// Peek comes before Start, and uses nothing up. It returns nil unless the first packet alone gives a frame.
	Peek() *frame.Frame
}

// Warmer is a Source whose sessions on a card can open before they are needed.
type Warmer interface {
	// Warm starts to open some, for the decoders that will have these settings. It may run beside Peek.
	Warm(settings Settings, sessions int)
}

// Splitter is a Source whose video can be decoded in pieces. Only Resume leads from that use to the other.
type Splitter interface {
	Source
	// CanSplit reports whether this video may allow it, and can be opened again if it does not.
	CanSplit() bool
	// CanResume reports whether it may allow it for a caller that goes on through Resume. A pipe may.
	CanResume() bool
	// Resume makes it a plain Source again, once its decoders have stopped. groups are the last ones that
	// NextGroup gave, if any. After Start, Next yields their frames but for the first skip, and then the rest.
	Resume(groups []Group, skip int) error
	// BitRate is an estimate, in bits a second; 0 if unknown.
	BitRate() int64
	// NextGroup reads, without decoding, up to the next place where decoding
	// can start. It returns io.EOF at the end, and ErrSerial past either limit.
	NextGroup(maxFrames, maxBytes int) (Group, error)
	// NewDecoder may be called from any goroutine.
	NewDecoder(Settings) (GroupDecoder, error)
}

// Group is the compressed data of some consecutive frames. Its holders must each release it.
type Group interface {
	// Times has the time of each frame.
	Times() []time.Duration
	Bytes() int
	Share() Group
	Release()
}

// GroupDecoder decodes groups of one video, in any order.
type GroupDecoder interface {
	// Decode yields count frames of consecutive groups, after leaving out the first skip.
	// It fails with ErrSerial unless the decoder gives just the frames that the groups promise.
	Decode(groups []Group, skip, count int, yield func(*frame.Frame) error) error
	// Close is called once every frame is released.
	Close()
}
