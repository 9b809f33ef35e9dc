package thumbnail

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
)

// newAdder returns the function that sums a picture's cells. Every run pays for it, so it adds
// eight bytes at a time: first down the columns of a row of cells, in totals of type T.
func newAdder[S frame.Sample, T uint16 | uint32](f frame.Format) func(*sums, frame.Plane) {
	perWord := 8 / f.SampleSize()
	whole := f.Width / perWord * perWord
	totals, zeros := make([][2]uint64, f.Width/perWord+1), make([]byte, f.RowBytes(0))
	lanes, places := frame.As[T](frame.BytesOf(totals)), make([]uint16, f.Width)
	for x := range places {
		places[x] = uint16(x - x%perWord + x%2*perWord/2 + x%perWord/2)
	}
	return func(out *sums, p frame.Plane) {
		for row := range rows {
			clear(totals)
			for y, end := row*f.Height/rows, (row+1)*f.Height/rows; y < end; {
				four := [4][]byte{zeros, zeros, zeros, zeros}
				for i := 0; i < len(four) && y < end; i, y = i+1, y+step(f) {
					four[i] = p.Data[y*p.Stride:]
					for x := whole; x < f.Width; x++ {
						lanes[places[x]] += T(frame.As[S](four[i])[x])
					}
				}
				addRows[S](totals[:whole/perWord], &four)
			}
			for column := range columns {
				out[row*columns+column] = sumAt(lanes, places[column*f.Width/columns:(column+1)*f.Width/columns])
			}
		}
	}
}

// addRows keeps each word's even and odd samples apart, which leaves them room for a cell's 32 rows at most.
func addRows[S frame.Sample](totals [][2]uint64, four *[4][]byte) {
	bits := 8 * unsafe.Sizeof(S(0))
	even := math.MaxUint64 / (uint64(1)<<bits + 1)
	words := func(i int) [][8]byte { return frame.As[[8]byte](four[i])[:len(totals)] }
	word := func(bytes *[8]byte) uint64 { return binary.LittleEndian.Uint64(bytes[:]) }
	first, second, third, fourth := words(0), words(1), words(2), words(3)
	for i := range totals {
		a, b, c, d := word(&first[i]), word(&second[i]), word(&third[i]), word(&fourth[i])
		totals[i][0] += a&even + b&even + c&even + d&even
		totals[i][1] += a>>bits&even + b>>bits&even + c>>bits&even + d>>bits&even
	}
}

// sumAt runs out of registers when it is inlined.
//
//go:noinline
func sumAt[T uint16 | uint32](lanes []T, places []uint16) (sum uint32) {
	for _, place := range places {
		sum += uint32(lanes[place])
	}
	return sum
}
