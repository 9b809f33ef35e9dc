package motion

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

const (
	taps = 2*radius + 1
	// wordDepth is the deepest at which two differences add up within 16 bits.
	wordDepth = 14
)

// simd works in 16 bits, and again in 32 on the rows that change by more than half the range.
type simd struct {
	Config
	*loops
	differences [taps][]int16 // of the last rows, oldest first
	words       []int16
	dwords      []int32
	offsets     [2 * taps]int
}

// newPadded returns a row whose samples, after radius of padding, are aligned, and that has a vector to spare.
func newPadded[T int16 | int32](width int) []T {
	const margin = cpu.VectorBytes / 2
	return cpu.Make[T](width + 2*margin + radius)[margin-radius:][:width+2*radius]
}

func (c Config) newSIMD(l *loops) pass.CPUFunc {
	f := c.Format
	k := &simd{Config: c, loops: l, words: newPadded[int16](f.Width), dwords: newPadded[int32](f.Width)}
	for i := range k.differences {
		k.differences[i] = cpu.Make[int16](f.Width)
	}
	return func(in *pass.Input, result []byte) {
		var sum uint64
		for y := -2 * radius; y < f.Height; y++ {
			switch fits := f.Depth <= wordDepth && k.blurInWords(in, y); {
			case y < 0:
			case fits:
				sample.PadMirrored(k.words, radius)
				sum += k.sumWords(k.words, f.Width)
			default:
				k.blurInDwords(in, y)
				sample.PadMirrored(k.dwords, radius)
				sum += k.sumDwords(k.dwords, f.Width)
			}
		}
		*pass.Result[Result](result) = Result(sum)
	}
}

// blurInWords must see every row in order, from -2*radius on.
func (k *simd) blurInWords(in *pass.Input, y int) (fits bool) {
	f, d, now := k.Format, &k.differences, in.Ref[0]
	d[0], d[1], d[2], d[3], d[4] = d[1], d[2], d[3], d[4], d[0]
	source, blur := sample.Mirror(y+radius, f.Height), pass.ByDepth(f.Depth, k.blurWords8, k.blurWords16)
	return !blur(k.words[radius:], d[4], d[0], d[1], d[2], d[3],
		in.Past.Data[source*in.Past.Stride:], now.Data[source*now.Stride:], f.Width, f.Depth, 1<<(f.Depth-8))
}

func (k *simd) blurInDwords(in *pass.Input, y int) {
	f := k.Format
	for i := range taps {
		source := sample.Mirror(y-radius+i, f.Height)
		k.offsets[i], k.offsets[taps+i] = source*in.Past.Stride, source*in.Ref[0].Stride
	}
	blur := pass.ByDepth(f.Depth, k.blurDwords8, k.blurDwords16)
	blur(k.dwords[radius:], in.Past.Data, in.Ref[0].Data, k.offsets[:], f.Width, f.Depth-1, 1<<(f.Depth-2))
}
