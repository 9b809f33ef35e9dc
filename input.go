package vmafpipe

import (
	"context"
	"image"
	"io"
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
	// Crop, if not empty, is the part of the pictures that is scored. It needs Options.AsStored.
	// Unlike a Filter, it leaves the decoding on the card.
	Crop image.Rectangle
	// Stream, if not nil, chooses among the video streams, or a master playlist's renditions, from 0.
	// The default is the first stream that is no cover art.
	Stream *int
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
