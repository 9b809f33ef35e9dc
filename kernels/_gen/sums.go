package main

import (
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// These families take rows of a whole number of vectors.

// rowSum emits a function that adds up the qwords that terms makes of two rows' words.
func rowSum(name, doc string, size int, terms func(a, b vec) vec) {
	kernel(name, "(a, b []byte, n int) uint64", doc, func() {
		a, b, sum := start("a"), start("b"), zeros(1)
		across(param("n"), lanes(2), func(x reg.Register) {
			accumulate(VPADDQ, sum, terms(sampleWords(a.indexed(x, size).at(0), size), sampleWords(b.indexed(x, size).at(0), size)))
		})
		reduce(VPADDQ, sum, result())
	})
}

func distanceW(a, b vec) vec { return subW(maxUW(a, b), minUW(a, b)) }

// smallSquares takes words of up to 15 bits and a sign.
func smallSquares(v vec) vec { return widenUD(dotW(v, v)) }

func squares(v vec) vec {
	d := bothD(splitW(v))
	return mulEvenUD(d, d)
}

// floatSquares is sample.FloatSquare. With 2^52 added, a whole number is in the low bits.
func floatSquares(v vec) vec {
	values := dToS(splitW(v))
	values = mulS(values, values)
	return xor(addF(addF(widenS(values.one(0)), widenS(values.one(1))), doubles(1<<52)), doubles(1<<52))
}

func psnrKernels() {
	small := func(a, b vec) vec { return smallSquares(subW(a, b)) }
	rowSum("errors8", "sums the squared errors of n samples, which make up whole vectors of words.", 1, small)
	rowSum("errors15", "is errors8 for two-byte samples of up to 15 bits.", 2, small)
	rowSum("errors16", "is errors15 for any depth.", 2, func(a, b vec) vec { return squares(distanceW(a, b)) })
	rowSum("errorsRounded", "is errors16 with each square rounded to float32.", 2, func(a, b vec) vec { return floatSquares(distanceW(a, b)) })
}

func momentKernels() {
	momentSums("sums8", "sums n samples, which make up whole vectors of words, and their squares.", 1, smallSquares)
	momentSums("sums12", "is sums8 for two-byte samples whose squares float32 holds.", 2, smallSquares)
	momentSums("sums16", "is sums12 with each square rounded to float32.", 2, floatSquares)
}

func momentSums(name, doc string, size int, square func(vec) vec) {
	kernel(name, "(row []byte, n int) (samples, squares uint64)", doc, func() {
		row, samples, squares := start("row"), zeros(1), zeros(1)
		across(param("n"), lanes(2), func(x reg.Register) {
			v := sampleWords(row.indexed(x, size).at(0), size)
			accumulate(VPADDD, samples, splitW(v))
			accumulate(VPADDQ, squares, square(v))
		})
		reduce(VPADDQ, widenUD(samples), result())
		reduce(VPADDQ, squares, address(ctx.ReturnIndex(1)))
	})
}

func thumbnailKernels() {
	thumbnailRows("addRows8", VPADDW, func(v vec) vec { return join(and(v, words(255)), rightUW(v, 8)) })
	thumbnailRows("addRows16", VPADDD, splitW)
}

func thumbnailRows(name string, add instruction, split func(vec) vec) {
	kernel(name, "(totals []uint64, a, b, c, d []byte, n, ahead int)", "is addRows with vectors for words. What lies ahead bytes after the rows is fetched into cache.", func() {
		totals, rows := start("totals"), []pointer{start("a"), start("b"), start("c"), start("d")}
		across(param("n"), target.width, func(x reg.Register) {
			sums := load(totals.indexed(x, 2).next(2))
			later := scalar(param("ahead"))
			emit(ADDQ(x, later))
			for _, row := range rows {
				emit(PREFETCHT0(row.indexed(later, 1).Mem))
				accumulate(add, sums, split(load(row.indexed(x, 1).at(0))))
			}
			store(totals.indexed(x, 2).next(2), sums)
		})
	})
}
