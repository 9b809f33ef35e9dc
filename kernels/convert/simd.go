package convert

import (
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// chunkTaps is the samples in 128 bits.
const chunkTaps = 8

// simdScaler holds a scaler's filters as the assembly reads them.
type simdScaler struct {
	*scaler
	rowLoop func(out, in, table []int16, steps, shift int)
	table   []int16
	steps   int
	pairs   []int32
}

func newSIMDScaler(s *scaler) *simdScaler {
	v := &simdScaler{scaler: s}
	near := true
	for x := 0; x < s.size.X; x += 4 {
		near = near && v.start(x+3)-v.start(x) <= chunkTaps-2
	}
	if near {
		v.layOutNear()
	} else {
		v.layOutFar()
	}
	v.table = append(cpu.Make[int16](len(v.table))[:0], v.table...)
	return v
}

// start and weight go on past the last output and the last tap.
func (v *simdScaler) start(x int) int { return int(v.x.first[min(x, v.size.X-1)]) }

func (v *simdScaler) weight(x, tap int) int16 {
	if x >= v.size.X || tap >= v.x.taps {
		return 0
	}
	return v.x.of(x)[tap]
}

// addStarts appends the starts of eight outputs, as dwords.
func (v *simdScaler) addStarts(outputs [8]int) {
	for _, x := range outputs {
		v.table = append(v.table, int16(v.start(x)), 0)
	}
}

func (v *simdScaler) layOutNear() {
	v.rowLoop, v.steps = v.loops.filterNear, kernels.Blocks(v.x.taps, 2)
	for left := 0; left < v.size.X; left += 16 {
		// Packing two vectors puts these fours in order.
		fours := [8]int{left, left + 8, left + 4, left + 12}
		v.addStarts(fours)
		for i := range 16 {
			low := int16(2*(v.start(fours[i/4]+i%4)-v.start(fours[i/4]))) * 0x0101
			v.table = append(v.table, low+0x0100, low+0x0302)
		}
		for pair := range v.steps {
			for i := range 16 {
				v.table = append(v.table, v.weight(fours[i/4]+i%4, 2*pair), v.weight(fours[i/4]+i%4, 2*pair+1))
			}
		}
	}
}

func (v *simdScaler) layOutFar() {
	v.rowLoop, v.steps = v.loops.filterFar, kernels.Blocks(v.x.taps, chunkTaps)
	for left := 0; left < v.size.X; left += 8 {
		v.addStarts([8]int{left, left + 4, left + 1, left + 5, left + 2, left + 6, left + 3, left + 7})
		for x := left; x < left+4; x++ {
			for chunk := range v.steps {
				for i := range 2 * chunkTaps {
					v.table = append(v.table, v.weight(x+i/chunkTaps*4, chunk*chunkTaps+i%chunkTaps))
				}
			}
		}
	}
}

func (v *simdScaler) filterRow(out []int16) {
	if v.rowLoop(out, v.wide, v.table, v.steps, v.rowShift()); v.levels != sameLevels {
		v.loops.changeLevels(out, v.levels.Gain, v.levels.Offset)
	}
}

func (v *simdScaler) filterColumns(out []byte, y int) {
	first, weights := int(v.y.first[y]), v.y.of(y)
	v.pairs = v.pairs[:0]
	for j := 0; j < len(weights); j += 2 {
		both := [2]int16{weights[j]}
		if j+1 < len(weights) {
			both[1] = weights[j+1]
		}
		v.pairs = append(v.pairs, int32(v.place(first+j)), int32(v.place(first+j+1)), int32(uint16(both[0]))|int32(both[1])<<16)
	}
	shift := v.columnShift()
	kernels.ByDepth(v.to, v.loops.filterColumns8, v.loops.filterColumns16)(out, v.ring, v.pairs, v.size.X, shift, 1<<shift>>1, 1<<v.to-1)
}
