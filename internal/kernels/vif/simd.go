package vif

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

// The layout that the assembly is generated for.
const (
	strip = 320 // columns that are worked from top to bottom, so that their rows stay in cache
	group = 8   // rows that are filtered at once
	pitch = 704 // bytes in a line of a strip, with maxRadius columns either side
	lines = 14  // in a filtered row

	listBytes = 5 << 10 // of pixels that are not flat, gathered before their statistic is taken
)

// The vectors of simd.totals. Four more are the assembly's working memory.
const (
	numLog = iota
	denLog
	flatVariance
	busyCount
	totalCount
)

// simd runs the pass in assembly.
type simd struct {
	Config
	*loops
	levels                                 [Scales]level
	source, window, filtered, halved, list []byte
	listed                                 int
	totals                                 []int64
}

func (c Config) newSIMD(l *loops) pass.CPUFunc {
	// Each block of columns has a window of rows, which slides down this buffer with the strip.
	windowRows := pitch/l.vectorBytes*(2*maxRadius+group) + c.Format.Height + 2*maxRadius + group
	k := &simd{
		Config: c, loops: l, levels: c.newLevels(),
		source: cpu.Make[byte](group * 2 * pitch), window: cpu.Make[byte](windowRows * lines * l.vectorBytes),
		filtered: cpu.Make[byte](group * lines * pitch), halved: cpu.Make[byte](group * pitch),
		list: cpu.Make[byte](listBytes + 10*pitch), totals: cpu.Make[int64]((totalCount + 4) * l.vectorBytes / 8),
	}
	return func(in *pass.Input, result []byte) {
		k.levels[0].ref, k.levels[0].dis = in.Ref[0], in.Dis[0]
		for scale := range Scales {
			l, measure := &k.levels[scale], scale > 0 || !c.SkipScale0
			for left := 0; left < l.width; left += strip {
				k.runStrip(scale, left, min(strip, l.width-left), measure)
			}
			if measure {
				pass.Result[Result](result)[scale] = k.takeSums(l.width * l.height)
			}
		}
	}
}

func (k *simd) runStrip(scale, left, width int, measure bool) {
	l, radius := &k.levels[scale], len(taps[scale])-1
	columns := [...]func(_, _, _, _, _, _ []byte, _, _, _, _, _ int, _ uint16, _ float64){
		k.columnsScale0, k.columnsScale1, k.columnsScale2, k.columnsScale3,
	}[scale]
	measureRow := [...]func([]int64, []byte, []byte, int) int{k.measureScale0, k.measureScale1, k.measureScale2, k.measureScale3}[scale]
	halve := [...]func(_, _ []byte, _ int){k.halveScale1, k.halveScale2, k.halveScale3, nil}[scale]
	stage, windowRow := pass.ByDepth(l.depth, stage[uint8], stage[uint16]), lines*k.vectorBytes
	if l.depth == 8 {
		columns, windowRow = k.columns8, 5*k.vectorBytes
	}
	blocks, half := pass.Blocks(width+2*maxRadius, k.vectorBytes/2), uint16(1)<<(l.depth-8)

	window := k.window
	for top := -cpu.RoundUp(2*radius, group); top < l.height; top += group {
		for i := range group {
			y := mirror(top+radius+i, l.height)
			stage(k.source[2*i*pitch:], l.ref, y, left, width, l.width)
			stage(k.source[(2*i+1)*pitch:], l.dis, y, left, width, l.width)
		}
		y, x := min(max(top+radius+group, 0), l.height-1), max(left-maxRadius, 0)*((l.depth+7)/8)
		columns(k.filtered, k.halved, window, k.source, l.ref.Data[y*l.ref.Stride+x:], l.dis.Data[y*l.dis.Stride+x:], l.ref.Stride, l.dis.Stride,
			blocks, int(pass.Flag(measure && top >= 0)), l.depth, half, 1<<52/float64(half))
		if window = window[group*windowRow:]; top < 0 {
			continue
		}
		rows := min(group, l.height-top)
		for i := 0; i < rows && measure; i++ {
			if k.listed += measureRow(k.totals, k.list[k.listed:], k.filtered[i*lines*pitch:], width); k.listed >= listBytes {
				k.emptyList()
			}
		}
		for i := 0; i < rows/2 && halve != nil; i++ {
			next := &k.levels[scale+1]
			offset := (top/2+i)*next.ref.Stride + left
			halve(next.ref.Data[offset:], k.halved[2*i*pitch:], width/2)
			halve(next.dis.Data[offset:], k.halved[(2*i+1)*pitch:], width/2)
		}
	}
}

// mirror also takes indices that are too far out to be reflected, which no filter that counts reaches.
func mirror(i, size int) int { return min(max(sample.Mirror(i, size), 0), size-1) }

// stage copies a strip's part of a row, with the columns that its filters reach.
func stage[T frame.Sample](line []byte, p frame.Plane, y, left, width, whole int) {
	out, row := frame.As[T](line)[:width+2*maxRadius], frame.Row[T](p, y, whole)
	first := left - maxRadius
	from, to := max(-first, 0), min(whole-first, len(out))
	copy(out[from:to], row[first+from:])
	for i := range from {
		out[i] = row[mirror(first+i, whole)]
	}
	for i := to; i < len(out); i++ {
		out[i] = row[mirror(first+i, whole)]
	}
}

func (k *simd) emptyList() {
	if k.listed > 0 {
		k.information(k.totals, k.list[:k.listed], k.GainLimit)
		k.logarithms(k.totals, k.list[:k.listed])
		k.listed = 0
	}
}

// takeSums returns the totals of a scale, and clears them.
func (k *simd) takeSums(pixels int) Sums {
	k.emptyList()
	var sums [totalCount]int64
	lanes := k.vectorBytes / 8
	for i, value := range k.totals[:totalCount*lanes] {
		sums[i/lanes] += value
	}
	clear(k.totals)
	return Sums{sums[numLog], sums[denLog], sums[flatVariance], int64(pixels) - sums[busyCount]}
}
