package motion

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

const (
	taps = 2*radius + 1
	// wordDepth is the deepest at which two differences add up within 16 bits.
	wordDepth = 14
)

// newPadded returns a row whose samples, after radius of padding, are aligned, and that has a vector to spare.
func newPadded[T int16 | int32](width int) []T {
	const margin = cpu.VectorBytes / 2
	return cpu.Make[T](width + 2*margin + radius)[margin-radius:][:width+2*radius]
}

func (c Config) newSIMD(l *loops) kernels.CPUFunc {
	if c.Format.BitDepth > wordDepth {
		return newInDwords(c.Format, l)
	}
	return newInWords(c.Format, l)
}

// newInWords works in 16 bits. The 17th is needed only where a picture changes by half the range.
func newInWords(f frame.Format, l *loops) kernels.CPUFunc {
	row, carries := newPadded[int16](f.Width), newPadded[int16](f.Width)
	var d [taps][]int16 // the differences of the last rows, oldest first
	for i := range d {
		d[i] = cpu.Make[int16](f.Width)
	}
	blur := kernels.ByDepth(f.BitDepth, l.blurWords8, l.blurWords16)
	return func(in *kernels.Input, result []byte) {
		past, now, sum := in.PastRef[0], in.Ref[0], kernels.Result[Result](result)
		for y := -2 * radius; y < f.Height; y++ {
			d[0], d[1], d[2], d[3], d[4] = d[1], d[2], d[3], d[4], d[0]
			source, sumRow := sample.Mirror(y+radius, f.Height), l.sumWords
			if blur(row[radius:], carries[radius:], d[4], d[0], d[1], d[2], d[3],
				past.Data[source*past.Stride:], now.Data[source*now.Stride:], f.Width, f.BitDepth, 1<<(f.BitDepth-8)) {
				sumRow = l.sumCarried
				sample.PadMirrored(carries, radius)
			}
			if y >= 0 {
				sample.PadMirrored(row, radius)
				*sum += Result(sumRow(row, carries, f.Width))
			}
		}
	}
}

func newInDwords(f frame.Format, l *loops) kernels.CPUFunc {
	row, offsets := newPadded[int32](f.Width), make([]int, 2*taps)
	return func(in *kernels.Input, result []byte) {
		for y := range f.Height {
			for i := range taps {
				source := sample.Mirror(y-radius+i, f.Height)
				offsets[i], offsets[taps+i] = source*in.PastRef[0].Stride, source*in.Ref[0].Stride
			}
			l.blurDwords(row[radius:], in.PastRef[0].Data, in.Ref[0].Data, offsets, f.Width, f.BitDepth-1, 1<<(f.BitDepth-2))
			sample.PadMirrored(row, radius)
			*kernels.Result[Result](result) += Result(l.sumDwords(row, f.Width))
		}
	}
}
