package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/x86"
)

// VIF's filters work on blocks of one vector of words. Means are filtered as
// words less 2^15. Sums of products need up to 48 bits, and are exact in
// float64. Those are kept by phase: vector p of a block has the columns that
// leave p when divided by 4, so that the four share their loads when filtered.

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
	vifPitch = 704 // bytes in a line: one row of a picture, of a mean, or of a product's phase
	vifLines = 14  // of a filtered row: two means, and four phases of three products
	vifNoise = 2 << 16
)

// vifFactors are the pictures that each product multiplies.
var vifFactors = [3][2]int{{0, 0}, {1, 1}, {0, 1}}

func vifKernels() {
	vifColumns("columns8", 0, 8)
	vifColumns("columns15", 0, 15)
	for scale := range vifTaps {
		vifColumns(fmt.Sprint("columnsScale", scale), scale, 16)
		vifMeasure(fmt.Sprint("measureScale", scale), scale, vifDoubleSums)
		if scale > 0 {
			vifHalve(scale)
		}
	}
	vifInformation()
	if wide() {
		vifPaired()
	}
}

// The vectors of the statistic's totals, and working memory after them.
const (
	vifNum = iota
	vifDen
	vifFlatVariance
	vifBusy
	vifMeans
)

// vifDoubleSums filters a product horizontally, and rounds it to dwords: those of the even columns, and of the odd.
func vifDoubleSums(taps []int, row pointer, product int) vec {
	// With 2^52 added, a sum is in the low bits.
	sums := filterFour(taps, load(doubles(1<<52+1<<15)), func(i int) vec { return row.at((2+4*product+i&3)*vifPitch + 8*(i>>2)) })
	return evensD(rightUQ(sums, 16).halves())
}

func vifMeasure(name string, scale int, filter func(taps []int, row pointer, product int) vec) {
	doc := `filters n columns of a row horizontally, and adds the flat pixels to totals.
For each block with other pixels, it appends an entry to list. It returns their bytes.`
	kernel(name, "(totals []int64, list, row []byte, n int) int", doc, func() {
		taps, w := vifTaps[scale], target.width
		totals, list, row, left := start("totals"), start("list"), start("row").plus(2*vifHalo), scalar(param("n"))
		means := totals.plus(vifMeans * w).next(4) // of each picture's even and odd columns
		// moment returns the central moments of the even and of the odd columns.
		moment := func(product int) (moments vec) {
			sums, f := filter(taps, row, product), vifFactors[product]
			for odd := range 2 {
				factors := func(picture int) vec {
					mean := load(means.one(2*picture + odd))
					return join(mean, oddD(mean))
				}
				a := factors(f[0])
				b := a
				if f[0] != f[1] {
					b = factors(f[1])
				}
				squares := addQ(mulEvenUD(a, b), qwords(1<<31))
				moments = join(moments, subD(sums.one(odd), oddsD(squares.halves())))
			}
			return moments
		}
		countDown(left, lanes(2), func() {
			store(means, xor(filterWords(taps, row, row.plus(2), row.plus(vifPitch), row.plus(vifPitch+2)), dwords(1<<31)))
			store(list.next(2), moment(0))
			varDis := maxD(moment(1), zeros(1))
			varRef := load(list.next(2))
			column := func(i int) int { return i/4*8 + i%2*4 + i/2%2*2 }
			clearBeyond(left, join(varRef, varDis), column, func(i int) int { return column(i) + 1 })
			busy := greaterD(varRef, dwords(vifNoise-1))
			accumulate(VPADDQ, totals.at(vifFlatVariance*w), widenUD(fold(addD, andNot(busy, varDis))))
			ifAny(fold(or, busy), func() {
				// Zeros make a flat pixel add nothing.
				store(list.next(4), join(and(varRef, busy), and(varDis, busy)))
				vifAppend(list, moment(2))
			})
			row.advance(w)
		})
		emit(SUBQ(start("list").Base, list.Base))
		emit(MOVQ(list.Base, result()))
	})
}
