package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// Widening the products is most of the filters' work, so mirrored taps share theirs.
// Across, that needs taps a whole number of vectors apart, and so few columns in a
// vector: a line has the columns of a row's left and right strip in turn.

// As in package ssim.
var ssimTaps = []float32{0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.266012, 0.213006, 0.109361, 0.036001, 0.007599, 0.001028}

const (
	ssimStrips  = 2
	acrossBlock = 128 // elements
)

func ssimProducts() {
	doc := "makes each moment's line from n columns of both strips, in whole vectors. The lines lie pitch elements apart."
	kernel("products", "(lines, ref, dis []float32, n, strip, pitch int)", doc, func() {
		lines, strip := rowsOf("lines", 4, ssimMoments), scalar(param("strip"))
		left := []pointer{start("ref"), start("dis")}
		right := []pointer{left[0].indexed(strip, 4).fork(), left[1].indexed(strip, 4).fork()}
		across(param("n"), lanes(8), func(x reg.Register) {
			both := func(rows []pointer) vec { return dToQ(join(rows[0].indexed(x, 4).at(0), rows[1].indexed(x, 4).at(0))) }
			values := or(both(left), leftQ(both(right), 32))
			for _, f := range vifFactors {
				values = join(values, mulS(values.one(f[0]), values.one(f[1])))
			}
			for i, line := range lines {
				store(line.indexed(x, 8).at(0), values.one(i))
			}
		})
	})
}

// rowsOf points at some rows of a slice argument, which lie the argument pitch apart.
func rowsOf(slice string, size, count int) []pointer {
	rows, pitch := []pointer{start(slice)}, scalar(param("pitch"))
	for i := 1; i < count; i++ {
		rows = append(rows, rows[i-1].indexed(pitch, size).fork())
	}
	return rows
}

// windows holds the registers in which windows are summed, by the place of their first value.
// It has none for those that are not wanted.
type windows func(first int) vec

// take adds the half vector of float32 at a place to every window that has it.
func (w windows) take(from Op, place int) {
	last, values := len(ssimTaps)-1, lowHalf(newVector())
	emit(VMOVUPS(from, values))
	for k := range last/2 + 1 {
		var sums vec
		for _, tap := range slices.Compact([]int{k, last - k}) {
			sums = join(sums, w(place-tap))
		}
		if sums == nil {
			continue
		}
		product := vec{newVector()}
		if k == 0 && w(place) != nil { // this window begins with it
			product, sums = sums.one(0), sums[1:]
		}
		emit(VMULPS(floats(ssimTaps[k])[0], values, lowHalf(product[0])))
		emit(VCVTPS2PD(lowHalf(product[0]), product[0]))
		for i := range sums {
			accumulate(VADDPD, sums.one(i), product)
		}
	}
}

func newVectors(n int) vec { return fresh(n, func(int, reg.VecVirtual) {}) }

func ssimAcross() {
	doc := fmt.Sprintf("filters lines as one, in blocks of %d elements, and reads a window past them.", acrossBlock)
	kernel("filterAcross", "(out, in []float32)", doc, func() {
		out, in := start("out"), start("in")
		columns, step, last := acrossBlock/ssimStrips, lanes(8)/ssimStrips, len(ssimTaps)-1
		sums := newVectors(columns / step)
		var w windows = func(first int) vec {
			if first < 0 || first >= columns || first%step != 0 {
				return nil
			}
			return sums.one(first / step)
		}
		countDown(length("out"), acrossBlock, func() {
			for x := range columns - step + 1 + last {
				if w.take(in.Offset(4*ssimStrips*x), x); w(x-last) != nil {
					storeAsS(out.at(4*ssimStrips*(x-last)), w(x-last))
				}
			}
			out.advance(4 * acrossBlock)
			in.advance(4 * acrossBlock)
		})
	})
}

func ssimDown() {
	doc := `filters n columns of some rows, stride bytes apart, in place: each becomes the window that ends with it.
It works in whole windows of rows. partial carries the sums of the windows that have begun, ten for each column.`
	kernel("filterDown", "(band []float32, partial []float64, n, rows, stride int)", doc, func() {
		band, partial, stride, last := start("band"), start("partial"), scalar(param("stride")), len(ssimTaps)-1
		countDown(scalar(param("n")), lanes(8), func() {
			sums, row := join(newVectors(1), load(partial.next(last))), band.fork()
			var w windows = func(first int) vec { return sums.one((first + len(sums)) % len(sums)) }
			countDown(scalar(param("rows")), len(sums), func() {
				for y := range sums {
					w.take(row.Mem, y)
					storeAsS(row.at(0), w(y-last))
					row.advanceBy(stride)
				}
			})
			store(partial.next(last), sums[1:])
			partial.advance(last * target.width)
			band.advance(target.width / 2)
		})
	})
}
