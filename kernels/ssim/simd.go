package ssim

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// The layout that the assembly is generated for.
const (
	momentCount = len(moments{})
	bandRows    = 2 * Window // rows that are filtered vertically at once
	acrossBlock = 128
)

// simd is the meter in assembly. Each moment or sum has a line of its own, pitch long, which
// has the columns of a left and a right strip in turn. The strips overlap by a window.
type simd struct {
	Config
	*loops
	width, strip int // strip is the number of windows in each
	pitch        int
	rows         [2][]float32
	lines        []float32 // a row's moments
	band         []float32 // the last rows', filtered, stride apart
	stride       int
	filled, last int // the number of rows in the band, and the latest
	partial      []float64
	sums         []float64
	columns      []float64
	sources      []int // the offsets of a box's rows
}

func (c Config) newSIMD(l *loops) *simd {
	width, _ := c.Size()
	k := &simd{Config: c, loops: l, width: width, strip: kernels.Blocks(width-Window+1, 2), sources: make([]int, c.Scale)}
	k.pitch = cpu.RoundUp(2*(k.strip+Window-1), l.vectorBytes/4)
	k.rows = [2][]float32{cpu.Make[float32](k.pitch), cpu.Make[float32](k.pitch)}
	row := cpu.RoundUp(momentCount*k.pitch, acrossBlock)
	k.stride = row + 16 // an odd number of cache lines
	k.lines, k.band, k.partial = cpu.Make[float32](row+2*Window), cpu.Make[float32](bandRows*k.stride), cpu.Make[float64]((Window-1)*row)
	k.sums, k.columns = cpu.Make[float64](4*k.pitch), cpu.Make[float64](c.Format.Width)
	return k
}

func (k *simd) line(picture int) []float32 { return k.rows[picture][:k.width] }

func (k *simd) read(in *kernels.Input, y int) {
	k.decimate(k.line(0), in.Ref[0], y)
	k.decimate(k.line(1), in.Dis[0], y)
}

func (k *simd) add(y int) {
	k.products(k.lines, k.rows[0], k.rows[1], k.strip+Window-1, k.strip, k.pitch)
	// The lines are filtered as one. What mixes two of them, or two pictures, is never counted.
	k.filterAcross(k.band[k.filled*k.stride:][:momentCount*k.pitch], k.lines)
	if k.filled, k.last = k.filled+1, y; k.filled == bandRows {
		k.emptyBand()
	}
}

func (k *simd) emptyBand() {
	if k.filled > 0 {
		k.filterDown(k.band, k.partial, momentCount*k.pitch, k.filled, 4*k.stride)
	}
	for i := range k.filled {
		if y := k.last + 1 - k.filled + i; y >= Window-1 {
			k.statistic(k.sums, k.band[i*k.stride:], 2*k.strip, k.pitch)
		}
	}
	k.filled = 0
}

func (k *simd) total() (total Sums) {
	k.emptyBand()
	for x := range k.width - Window + 1 {
		sums := k.sums[x%k.strip*2+x/k.strip:]
		total.include(Sums{sums[0], sums[k.pitch], sums[2*k.pitch], sums[3*k.pitch]})
	}
	clear(k.sums)
	return total
}
