package ssim

import (
	"math/bits"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

const momentCount = len(moments{})

// simd is the meter in assembly. Each moment or sum has a line of its own, pitch long.
type simd struct {
	Config
	*loops
	signed                bool
	width, pitch          int
	values, rows, local   []float32 // a row's moments; the last rows', filtered horizontally; and filtered both ways
	sums, columns         []float64
	sources               []int // the offsets of a box's rows
	neighbours, rowStarts [Window]int
}

func (c Config) newSIMD(l *loops, signed bool) *simd {
	width, _ := c.Size()
	k := &simd{Config: c, loops: l, signed: signed, width: width, pitch: cpu.RoundUp(width, l.vectorBytes/4), sources: make([]int, c.Scale)}
	row := momentCount * k.pitch
	k.values, k.rows, k.local = cpu.Make[float32](row+Window), cpu.Make[float32](Window*row), cpu.Make[float32](row)
	k.sums, k.columns = cpu.Make[float64](4*k.pitch), cpu.Make[float64](c.Format.Width)
	for i := range k.neighbours {
		k.neighbours[i] = i
	}
	return k
}

func (k *simd) line(i int) []float32 { return k.values[i*k.pitch:][:k.width] }

func (k *simd) read(in *pass.Input, y int) {
	k.decimate(k.line(0), in.Ref[0], y)
	k.decimate(k.line(1), in.Dis[0], y)
}

func (k *simd) smooth(out, in []float32, offsets *[Window]int) {
	if k.signed {
		k.convolve(out, in, offsets[:], taps[:])
	} else {
		k.filter(out, in, offsets[:])
	}
}

func (k *simd) add(y int) {
	row := momentCount * k.pitch
	k.products(k.line(2), k.line(3), k.line(4), k.line(0), k.line(1))
	// The lines are filtered as one. What mixes two of them is never counted.
	k.smooth(k.rows[y%Window*row:][:row], k.values, &k.neighbours)
	if y < Window-1 {
		return
	}
	for i := range k.rowStarts {
		k.rowStarts[i] = (y + 1 + i) % Window * row
	}
	k.smooth(k.local, k.rows, &k.rowStarts)
	k.statistic(k.sums, k.local, k.width-Window+1, k.pitch)
}

func (k *simd) total() (total Sums) {
	for x := range k.width - Window + 1 {
		total.include(Sums{k.sums[x], k.sums[k.pitch+x], k.sums[2*k.pitch+x], k.sums[3*k.pitch+x]})
	}
	clear(k.sums)
	return total
}

// decimate is decimateRow. A box's sum is exact in float64, so its order is free.
func (k *simd) decimate(out []float32, p frame.Plane, y int) {
	f, scale, edge := k.Format, k.Scale, pass.ByDepth(k.Format.Depth, decimateRow[uint8], decimateRow[uint16])
	from, to := min(scale-1, 1), min((f.Width+scale/2)/scale, len(out)) // the boxes within the picture
	if to-from < k.vectorBytes/4 {
		edge(out, p, 0, y, k.Config)
		return
	}
	edge(out[:from], p, 0, y, k.Config)
	edge(out[to:], p, to, y, k.Config)

	for i := range k.sources {
		k.sources[i] = symmetric(y*scale-scale/2+i, f.Height) * p.Stride
	}
	inner, samples, weight := out[from:to], p.Data[(from*scale-scale/2)*f.SampleSize():], k.unit()/float32(scale*scale)
	type boxes = [4]func([]float32, []byte, []int, float32)
	// With a weight that is a power of two, nothing is rounded.
	if log := bits.Len(uint(scale)) - 1; scale == 1<<log && log < len(boxes{}) {
		pass.ByDepth(f.Depth,
			boxes{k.boxes8Of1, k.boxes8Of2, k.boxes8Of4, k.boxes8Of8},
			boxes{k.boxes16Of1, k.boxes16Of2, k.boxes16Of4, k.boxes16Of8})[log](inner, samples, k.sources, weight)
		return
	}
	pass.ByDepth(f.Depth, k.columns8, k.columns16)(k.columns[:len(inner)*scale], samples, k.sources, weight)
	for x := range inner {
		var sum float64
		for _, column := range k.columns[x*scale:][:scale] {
			sum += column
		}
		inner[x] = float32(sum)
	}
}
