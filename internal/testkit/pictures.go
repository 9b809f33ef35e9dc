package testkit

import (
	"image"
	"math/rand/v2"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
)

// Pick returns one of the values.
func Pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// Noise returns a packed picture in which half of the samples are at an extreme.
func Noise(r *rand.Rand, f frame.Format) *frame.Frame {
	data, top := make([]byte, f.Bytes()), 1<<f.BitDepth-1
	for i := range len(data) / f.SampleSize() {
		if value := min(max(r.IntN(2*top)-top/2, 0), top); f.BitDepth == 8 {
			data[i] = uint8(value)
		} else {
			frame.As[uint16](data)[i] = uint16(value)
		}
	}
	return &frame.Frame{Format: f, Planes: frame.Packed(f, data)}
}

// RandomConversion returns a small format that FFmpeg has, and a conversion of it that the pipeline supports.
func RandomConversion(r *rand.Rand) (frame.Format, frame.Conversion) {
	side := func() int { return 1 + r.IntN(Pick(r, 12, 100, 300)) }
	format := func() frame.Format {
		return frame.Format{Width: side(), Height: side(), BitDepth: Pick(r, 8, 8, 8, 9, 10, 10, 12, 14, 16), Chroma: Pick(r, frame.Chromas...)}
	}
	for {
		from, c := format(), frame.Conversion{Format: format()}
		if r.IntN(3) == 0 {
			c.View = frame.View{Transpose: r.IntN(2) == 0, FlipX: r.IntN(2) == 0, FlipY: r.IntN(2) == 0}
		}
		if left, top := r.IntN(from.Width)&^1, r.IntN(from.Height)&^1; r.IntN(4) == 0 {
			c.Crop = image.Rect(left, top, left+1+r.IntN(from.Width-left), top+1+r.IntN(from.Height-top))
		}
		if r.IntN(3) == 0 {
			c.Format.Width, c.Format.Height = c.Of(from).Width, c.Of(from).Height
		}
		c.From.Range, c.To.Range = Pick(r, "", "tv", "pc"), Pick(r, "", "tv", "pc")
		if convert.Supported(from, c) && (from.Chroma != frame.Gray || from.BitDepth != 14 && c.Format.BitDepth != 14) {
			return from, c
		}
	}
}
