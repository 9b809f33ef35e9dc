//go:build unix

package simdtest

import (
	"math/rand/v2"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// A painter gives the samples of the reference (0), the distorted picture (1) and the earlier reference (2).
type painter func(picture, x, y int) int

// contents are the kinds of picture. top is the largest sample; a nil painter means synth's pictures.
var contents = []struct {
	name string
	new  func(r *rand.Rand, top int) painter
}{
	{"natural", func(*rand.Rand, int) painter { return nil }},
	{"noise", func(r *rand.Rand, top int) painter {
		return func(_, _, _ int) int { return r.IntN(top + 1) }
	}},
	{"extremes", func(r *rand.Rand, top int) painter {
		return func(_, _, _ int) int { return r.IntN(2) * top }
	}},
	{"extreme blocks", func(r *rand.Rand, top int) painter {
		sides := [3]int{pick(r, 1, 2, 4, 8, 16, 40), pick(r, 1, 2, 4, 8, 16, 40), pick(r, 3, 1000)}
		return func(picture, x, y int) int { return (x/sides[picture] + y/sides[picture] + picture) % 2 * top }
	}},
	{"bands", func(r *rand.Rand, top int) painter {
		step, width, first := max((top+1)>>10, 1), 2+r.IntN(20), r.IntN(top/2)
		return func(picture, x, y int) int { return (first + (x/width+y/7+picture+r.IntN(40)/39)*step) & top }
	}},
	// The distorted picture is the reference with the same, more or less contrast, so that their details align.
	{"contrast", func(r *rand.Rand, top int) painter {
		seed, span, gain := r.Uint64(), max(top>>r.IntN(7), 2), pick(r, 0, 3, 8, 8, 9, 13, 24, 1000)
		return func(picture, x, y int) int {
			value := int(rand.NewPCG(seed, uint64(y<<16|x)).Uint64()%uint64(span)) - span/2
			if picture == 1 {
				value = value * gain / 8
			}
			return min(max(top/2+value, 0), top)
		}
	}},
}

// newInput paints the planes that a pass reads, each in memory of its own. Rows may have junk between them.
func newInput(r *rand.Rand, p *kernels.Pass, f frame.Format, paint painter, allocate func(int) []byte) *kernels.Input {
	planes := func(picture int, set frame.PlaneSet) (planes [3]frame.Plane) {
		var natural [3]frame.Plane
		if paint == nil && set != 0 {
			natural = frame.Packed(f, synth.Picture(f, 1-picture/2, picture == 1))
		}
		for plane := range f.Planes() {
			if !set.Has(plane) {
				continue
			}
			width, height := f.StoredSize(plane)
			stride := f.RowBytes(plane) + pick(r, 0, 0, 2, 46)
			data := allocate((height-1)*stride + f.RowBytes(plane))
			planes[plane] = frame.Plane{Data: data, Stride: stride}
			for i := range data {
				data[i] = 0xa5
			}
			for y := range height {
				if paint == nil {
					copy(data[y*stride:], frame.Row[byte](natural[plane], y, f.RowBytes(plane)))
					continue
				}
				for x := range width {
					if value := paint(picture, x, y); f.BitDepth == 8 {
						data[y*stride+x] = uint8(value)
					} else {
						frame.As[uint16](data[y*stride:])[x] = uint16(value)
					}
				}
			}
		}
		return planes
	}
	in := &kernels.Input{Ref: planes(0, p.Ref), Dis: planes(1, p.Dis), PastRef: planes(2, frame.PlaneSet(min(p.Lag, 1)))}
	if in.Recent[0] = in.PastRef[0]; p.Lag > 1 {
		in.Recent[1] = planes(1, frame.Luma)[0]
	}
	return in
}
