package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/x86"
)

// VIF's filters work on blocks of one vector of words, which are signed, and so
// stored less 2^15. A filtered row has a line of each mean, and two of each product: its low words and its high words.

// As in package vif.
var vifTaps = [][]int{
	{7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},
	{14692, 12590, 7925, 3663, 1244},
	{26386, 16004, 3571},
	{43728, 10904},
}

const (
	vifGroup = 8   // rows that are filtered at once
	vifHalo  = 8   // columns before the first that is measured
	vifPitch = 704 // bytes in a line
	vifLines = 10  // in a filtered row, of which these levels use eight
	vifNoise = 2 << 16
)

// vifFactors are the pictures that each product multiplies.
var vifFactors = [3][2]int{{0, 0}, {1, 1}, {0, 1}}

func vifKernels() {
	vifColumns("columns8", 0, 8)
	vifColumns("columns15", 0, 15)
	for scale := range vifTaps {
		vifColumns(fmt.Sprint("columnsScale", scale), scale, 16)
		vifMeasure(scale)
		if scale > 0 {
			vifHalve(scale)
		}
	}
	vifInformation()
}

// The vectors of the statistic's totals, and working memory after them.
const (
	vifNum = iota
	vifDen
	vifFlatVariance
	vifBusy
	vifMeans
)

// vifCentralMoment takes the filtered lines of a product, and two means, each at the even and the odd columns.
func vifCentralMoment(low, high, a, b vec) (moments vec) {
	for i := range low {
		sum := addD(high.one(i), rightD(addD(low.one(i), dwords(1<<15)), 16))
		x := bothD(load(a.one(i)))
		y := x
		if a[i] != b[i] {
			y = bothD(load(b.one(i)))
		}
		// The low words' bias has come back as 2^15, and the high words' as 2^31.
		squares := addQ(mulEvenUD(x, y), qwords(1<<31+(1<<31-1<<15)<<32))
		moments = join(moments, subD(sum, oddsD(squares.halves())))
	}
	return moments
}

func vifMeasure(scale int) {
	doc := `filters n columns of a row horizontally, and adds the flat pixels to totals.
For each block with other pixels, it appends an entry to list. It returns their bytes.`
	kernel(fmt.Sprint("measureScale", scale), "(totals []int64, list, row []byte, n int) int", doc, func() {
		taps, w := vifTaps[scale], target.width
		totals, list, row, left := start("totals"), start("list"), start("row").plus(2*vifHalo), scalar(param("n"))
		// filter returns the even and the odd columns of some lines.
		filter := func(first, n int) (lines []vec) {
			even, odd := filterPairs(nil, taps, len(taps)-1, 2, func(k int) vec { return row.plus(first*vifPitch+2*k).every(vifPitch, n) }).halves()
			for i := range n {
				lines = append(lines, vec{even[i], odd[i]})
			}
			return lines
		}
		// The means are put in the order that oddsD undoes.
		mean := func(line vec) vec { return op1(withImmediate(VPSHUFD, 0xd8))(xor(line, dwords(1<<31))) }
		countDown(left, lanes(2), func() {
			lines, saved := filter(0, 6), totals.plus(vifMeans*w).next(4)
			ref, dis := mean(lines[0]), mean(lines[1])
			store(saved, join(ref, dis))
			varRef, varDis := vifCentralMoment(lines[2], lines[3], ref, ref), maxD(vifCentralMoment(lines[4], lines[5], dis, dis), zeros(1))
			clearBeyond(left, join(varRef, varDis), func(i int) int { return 2 * i }, func(i int) int { return 2*i + 1 })
			busy := greaterD(varRef, dwords(vifNoise-1))
			accumulate(VPADDQ, totals.at(vifFlatVariance*w), widenUD(fold(addD, andNot(busy, varDis))))
			ifAny(fold(or, busy), func() {
				// Zeros make a flat pixel add nothing.
				store(list.next(4), join(and(varRef, busy), and(varDis, busy)))
				lines := filter(6, 2)
				vifAppend(list, vifCentralMoment(lines[0], lines[1], saved[:2], saved[2:]))
			})
			row.advance(w)
		})
		emit(SUBQ(start("list").Base, list.Base))
		emit(MOVQ(list.Base, result()))
	})
}
