package thumbnail

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// newAdder returns the function that sums a picture's cells. Every run pays for it, so it adds a vector
// or eight bytes at a time: first down the columns of a row of cells, in totals of type T. l may be nil.
func newAdder[S frame.Sample, T uint16 | uint32](f frame.Format, l *loops) func(*sums, frame.Plane) {
	perWord, addRows := 8/f.SampleSize(), addRows[S]
	if l != nil && f.RowBytes(0) >= l.vectorBytes {
		perWord, addRows = l.vectorBytes/f.SampleSize(), kernels.ByDepth(f.BitDepth, l.addRows8, l.addRows16)
	}
	whole := f.Width / perWord * perWord
	totals, zeros := cpu.Make[uint64]((whole+perWord)*f.SampleSize()/4), cpu.Make[byte](f.RowBytes(0))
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
				addRows(totals, four[0], four[1], four[2], four[3], whole*f.SampleSize(), len(four)*step(f)*p.Stride)
			}
			for column := range columns {
				out[row*columns+column] = sumAt(lanes, places[column*f.Width/columns:(column+1)*f.Width/columns])
			}
		}
	}
}

// addRows adds n bytes of four rows. It keeps each word's even and odd samples apart, which leaves them room for a cell's 32 rows at most.
func addRows[S frame.Sample](totals []uint64, first, second, third, fourth []byte, n, _ int) {
	bits := 8 * unsafe.Sizeof(S(0))
	even := math.MaxUint64 / (uint64(1)<<bits + 1)
	pairs := frame.As[[2]uint64](frame.BytesOf(totals))[:n/8]
	words := func(row []byte) [][8]byte { return frame.As[[8]byte](row)[:len(pairs)] }
	word := func(bytes *[8]byte) uint64 { return binary.LittleEndian.Uint64(bytes[:]) }
	as, bs, cs, ds := words(first), words(second), words(third), words(fourth)
	for i := range pairs {
		a, b, c, d := word(&as[i]), word(&bs[i]), word(&cs[i]), word(&ds[i])
		pairs[i][0] += a&even + b&even + c&even + d&even
		pairs[i][1] += a>>bits&even + b>>bits&even + c>>bits&even + d>>bits&even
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
