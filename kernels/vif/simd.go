package vif

import (
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// The layout that the assembly is generated for.
const (
	strip = 320 // columns that are worked from top to bottom, so that their rows stay in cache
	group = 8   // rows that are filtered at once
	pitch = 704 // bytes in a line of a strip, with maxRadius columns either side
	lines = 10  // in a filtered row

	windowVectors = 8       // that a block keeps of a row, at most
	entryVectors  = 10      // for a block in the list
	listBytes     = 5 << 10 // of pixels that are not flat, gathered before their statistic is taken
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
	levels                         [Scales]level
	staged                         [2]frame.Plane
	window, filtered, halved, list []byte
	listed                         int
	totals                         []int64
	// These are list and totals for the second gain limit, if there is one.
	secondList   []byte
	secondTotals []int64
}

func (c Config) newSIMD(l *loops) kernels.CPUFunc {
	// Each block of columns has a window of rows, which slides down this buffer with the strip.
	windowRows := pitch/l.vectorBytes*(2*maxRadius+group) + c.Format.Height + 2*maxRadius + group
	k := &simd{
		Config: c, loops: l, levels: c.newLevels(),
		window:   cpu.Make[byte](windowRows * windowVectors * l.vectorBytes),
		filtered: cpu.Make[byte](group * lines * pitch), halved: cpu.Make[byte](group * pitch),
		list: cpu.Make[byte](listBytes + entryVectors*pitch), totals: cpu.Make[int64]((totalCount + 4) * l.vectorBytes / 8),
	}
	if c.SecondLimit != 0 {
		k.secondList, k.secondTotals = cpu.Make[byte](len(k.list)), cpu.Make[int64](len(k.totals))
	}
	for i := range k.staged {
		k.staged[i] = frame.Plane{Data: cpu.Make[byte](group * pitch), Stride: pitch}
	}
	return func(in *kernels.Input, result []byte) {
		k.levels[0].ref, k.levels[0].dis = in.Ref[0], in.Dis[0]
		for scale := range Scales {
			l, measure := &k.levels[scale], scale > 0 || !c.SkipScale0
			for left := 0; left < l.width; left += strip {
				k.runStrip(scale, left, min(strip, l.width-left), measure)
			}
			if measure {
				k.takeSums(frame.As[Result](result), scale)
			}
		}
	}
}

func (k *simd) runStrip(scale, left, width int, measure bool) {
	l, radius := &k.levels[scale], len(taps[scale])-1
	measureRow := [...]func([]int64, []byte, []byte, int) int{k.measureScale0, k.measureScale1, k.measureScale2, k.measureScale3}[scale]
	halve := [...]func(_, _ []byte, _, _ int){k.halveScale1, k.halveScale2, k.halveScale3, nil}[scale]
	window := k.window
	for top := -cpu.RoundUp(2*radius, group); top < l.height; top += group {
		k.filterGroup(window, scale, left-maxRadius, top+radius, width+2*maxRadius, measure && top >= 0)
		if window = window[group*k.windowRow(l):]; top < 0 {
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
			halve(next.ref.Data[offset:], k.halved[2*i*pitch:], width/2, group/2*next.ref.Stride)
			halve(next.dis.Data[offset:], k.halved[(2*i+1)*pitch:], width/2, group/2*next.ref.Stride)
		}
	}
}

// windowRow is the bytes that a block keeps of a row.
func (k *simd) windowRow(l *level) int {
	return kernels.ByDepth(l.depth, 5, windowVectors) * k.vectorBytes
}

// filterGroup takes in the group of rows at left and top. Blocks that reach past the picture are mirrored first.
func (k *simd) filterGroup(window []byte, scale, left, top, width int, measure bool) {
	l, lanes := &k.levels[scale], k.vectorBytes/2
	columns := [...]func(_, _, _, _, _ []byte, _, _, _, _, _, _, _ int, _, _ int32){
		k.columnsScale0, k.columnsScale1, k.columnsScale2, k.columnsScale3,
	}[scale]
	if l.depth < 16 {
		columns = kernels.ByDepth(l.depth, k.columns8, k.columns15)
	}
	size, down, blocks := (l.depth+7)/8, 2*(l.depth-8), kernels.Blocks(width, lanes)
	run := func(from, to int, ref, dis frame.Plane, x, y int) {
		offset := from * k.vectorBytes
		columns(k.filtered[offset:], k.halved[offset:], window[from*(2*len(taps[scale])-2+group)*k.windowRow(l):],
			ref.Data[y*ref.Stride+x*size:], dis.Data[y*dis.Stride+x*size:], ref.Stride, dis.Stride,
			to-from, int(kernels.Flag(measure)), l.depth, 16-down, down, 1<<(l.depth-1), 1<<down>>1)
	}
	runMirrored := func(from, to int) {
		if from < to {
			stage := kernels.ByDepth(l.depth, stage[uint8], stage[uint16])
			stage(k.staged[0], l.ref, l, left+from*lanes, top, (to-from)*lanes)
			stage(k.staged[1], l.dis, l, left+from*lanes, top, (to-from)*lanes)
			run(from, to, k.staged[0], k.staged[1], 0, 0)
		}
	}
	from, to := int(kernels.Flag(left < 0)), min((l.width-left)/lanes, blocks)
	if top < 0 || top+group > l.height || from >= to {
		runMirrored(0, blocks)
		return
	}
	runMirrored(0, from)
	run(from, to, l.ref, l.dis, left+from*lanes, top)
	runMirrored(to, blocks)
}

// mirror also takes indices that are too far out to be reflected, which no filter that counts reaches.
func mirror(i, size int) int { return min(max(sample.Mirror(i, size), 0), size-1) }

// stage copies part of a group of rows.
func stage[T frame.Sample](to, p frame.Plane, l *level, left, top, width int) {
	for y := range group {
		out, row := frame.Row[T](to, y, width), frame.Row[T](p, mirror(top+y, l.height), l.width)
		first := max(-left, 0)
		end := first + copy(out[first:], row[min(left+first, l.width):])
		for x := range first {
			out[x] = row[mirror(left+x, l.width)]
		}
		for x := end; x < min(width, l.width+maxRadius-left); x++ {
			out[x] = row[mirror(left+x, l.width)]
		}
	}
}

func (k *simd) emptyList() {
	if k.listed == 0 {
		return
	}
	if k.secondList != nil {
		list := k.secondList[:copy(k.secondList, k.list[:k.listed])]
		k.information(k.secondTotals, list, k.SecondLimit)
		k.logarithms(k.secondTotals, list, logTable()[:])
	}
	k.information(k.totals, k.list[:k.listed], k.GainLimit)
	k.logarithms(k.totals, k.list[:k.listed], logTable()[:])
	k.listed = 0
}

// takeSums moves the totals of a scale to the results.
func (k *simd) takeSums(results []Result, scale int) {
	k.emptyList()
	lanes, l := k.vectorBytes/8, &k.levels[scale]
	total := func(totals []int64, which int) (sum int64) {
		for _, value := range totals[which*lanes:][:lanes] {
			sum += value
		}
		return sum
	}
	sums := Sums{total(k.totals, numLog), total(k.totals, denLog), total(k.totals, flatVariance), int64(l.width*l.height) - total(k.totals, busyCount)}
	if results[0][scale] = sums; k.secondList != nil {
		sums.NumLog = total(k.secondTotals, numLog)
		results[1][scale] = sums
	}
	clear(k.totals)
	clear(k.secondTotals)
}
