// Package ictcp brings pictures to the form that the HDR models score: limited-range PQ ICtCp
// (ITU-R BT.2100) at 16 bits, in 4:2:0 at the size of a display.
//
// libvmaf leaves this to zimg, whose steps and coarser roundings are kept, since CAMBI sees them.
// The planes are shrunk where they must be, and chroma is brought to luma's size. The colours
// are mixed at that size. Then luma is enlarged where it must be, and chroma brought to its own size.
package ictcp

import (
	"image"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Depth is the bits of a converted sample.
const Depth = 16

// Color is that of the converted pictures.
var Color = frame.Color{Range: "tv", Matrix: frame.ICtCp, Primaries: "bt2020", Transfer: frame.PQ}

// Converter is a conversion that is set up for pictures of one format. Any goroutine may use it.
type Converter struct {
	// Mixed is the format in which the colours are mixed.
	From, Mixed, To frame.Format
	// in leads from each plane to Mixed, first down the columns. out leads on from there, first along the rows.
	in, out [3]filter
	colours
}

// New sets up the conversion of pictures that show c's view already. c.From must state the matrix, the primaries and the transfer.
func New(from frame.Format, c frame.Conversion) (_ *Converter, err error) {
	to := c.Format
	mixed := frame.Format{Width: min(from.Width, to.Width), Height: min(from.Height, to.Height), BitDepth: Depth, Chroma: frame.YUV444}
	converter := &Converter{From: from, Mixed: mixed, To: to}
	if converter.colours, err = newColours(c.From, from); err != nil {
		return nil, err
	}
	luma := catmullRom
	if from.Width > to.Width || from.Height > to.Height {
		luma = lanczos
	}
	for plane, shape := range [3]shape{luma, tent, tent} {
		// zimg filters samples of two bytes as integers, unless they become more.
		stored, top := image.Pt(from.StoredSize(plane)), 0
		if from.BitDepth > 8 && stored.X*stored.Y >= mixed.Width*mixed.Height {
			top = 1<<from.BitDepth - 1
		}
		converter.in[plane], converter.out[plane] = newFilter(shape, from, mixed, plane, top), newFilter(shape, mixed, to, plane, 1<<Depth-1)
	}
	return converter, nil
}

// direct reports whether a mixed plane is the converted one.
func (c *Converter) direct(plane int) bool { return c.out[plane].x.same && c.out[plane].y.same }
