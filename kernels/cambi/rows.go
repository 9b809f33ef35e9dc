package cambi

import "github.com/vmaf-pipe/vmaf-pipe/frame"

// plainLoops are the steps of building a pyramid, each for one row.
var plainLoops = loops{
	raise: raise, round: round, antiDither: antiDither, countFlats: countFlats,
	mask: mask, evens: evens, modeAcross: modeAcross, modeDown: modeDown,
}

// raise takes 8-bit samples to 10 bits.
func raise(out []uint16, samples []byte) {
	for x, v := range samples[:len(out)] {
		out[x] = uint16(v) << 2
	}
}

// round takes samples to 11 bits by shifting up and down, and rounds the last off.
func round(out, samples []uint16, up, down int) {
	for x, v := range samples[:len(out)] {
		out[x] = uint16(min((uint32(v)<<(up&15)>>(down&15)+1)>>1, MaxValue))
	}
}

func gather[T frame.Sample](out, row []T, columns []int32) {
	for x, column := range columns {
		out[x] = row[column]
	}
}

func antiDither(out, row, below []uint16) {
	for x := range out {
		out[x] = (row[x] + row[x+1] + below[x] + below[x+1]) >> 2
	}
}

// countFlats replaces an earlier row's flats, and their part in counts, with this row's. A flat sample is all ones.
func countFlats(counts, flats, row, below []uint16) {
	for x := range counts {
		differs := uint32((row[x] ^ row[x+1]) | (row[x] ^ below[x]))
		now := uint16((differs - 1) >> 16)
		counts[x] += flats[x] - now
		flats[x] = now
	}
}

// mask sets the top bit of the values whose window is mostly flat.
func mask(out, row, counts []uint16, threshold uint16) {
	var sum uint16
	for _, n := range counts[:2*maskRadius] {
		sum += n
	}
	for x := range out {
		sum += counts[x+2*maskRadius]
		out[x] = row[x] | (threshold-sum)&flat
		sum -= counts[x]
	}
}

func evens(out, row []uint16) {
	for x := range out {
		out[x] = row[2*x]
	}
}

// mode3 is the value that two share, or else the least.
func mode3(a, b, c uint16) uint16 {
	low, high := min(uint32(a), uint32(b)), max(uint32(a), uint32(b))
	mode, median := min(low, uint32(c)), max(low, min(high, uint32(c)))
	if median == max(high, uint32(c)) {
		mode = median
	}
	return uint16(mode)
}

func modeAcross(out, row []uint16) {
	for x := range out {
		out[x] = mode3(row[x]&valueBits, row[x+1]&valueBits, row[x+2]&valueBits)
	}
}

func modeDown(out, a, b, c []uint16) {
	for x := range out {
		out[x] = out[x]&flat | mode3(a[x], b[x], c[x])
	}
}
