package main

import (
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

var motionTaps = []int{26386, 16004, 3571}

func motionKernels() {
	motionWords("blurWords8", 1, `stores the difference of n samples in newest, and the vertical blur of the last five
differences as out + 2^16*carries. It reports whether there is a carry. The depth is at most 14,
half is 2^(depth-8), and n fills a vector of words.`)
	motionWords("blurWords16", 2, "is blurWords8 for two-byte samples.")
	motionSum("sumWords", "is sumRow for n columns without carries. It reads up to a vector past the row.", false)
	motionSum("sumCarried", "is sumWords with carries.", true)

	motionDwords()
	kernel("sumDwords", "(row []int32, n int) uint64", "is sumWords for any values.", func() {
		row, left, sum := start("row"), scalar(param("n")), zeros(1)
		countDown(left, lanes(4), func() {
			blurred := absD(blurDwords(row.every(4, 5), dwords(1<<14), 15))
			clearBeyond(left, blurred, func(i int) int { return i })
			accumulate(VPADDD, sum, blurred)
			row.advance(target.width)
		})
		reduce(VPADDQ, widenUD(sum), result())
	})
}

// motionAcross filters a vector of a row's words, into its even and its odd columns.
func motionAcross(row pointer) vec {
	return filterPairs(nil, motionTaps, 2, 2, func(k int) vec { return row.at(2 * k) })
}

func motionSum(name, doc string, carried bool) {
	kernel(name, "(row, carries []int16, n int) uint64", doc, func() {
		row, carries, left, sum := start("row").plus(4), start("carries").plus(4), scalar(param("n")), zeros(1)
		countDown(left, lanes(2), func() {
			blurred := rightD(addD(motionAcross(row), dwords(1<<15)), 16)
			if carried {
				ifAny(or(carries.at(-4), carries.at(4)), func() {
					accumulate(VPADDD, blurred, motionAcross(carries))
				})
				carries.advance(target.width)
			}
			blurred = absD(blurred)
			clearBeyond(left, blurred, func(i int) int { return 2 * i }, func(i int) int { return 2*i + 1 })
			accumulate(VPADDD, sum, blurred)
			row.advance(target.width)
		})
		reduce(VPADDQ, widenUD(sum), result())
	})
}

func motionWords(name string, size int, doc string) {
	kernel(name, "(out, carries, newest, d0, d1, d2, d3 []int16, past, now []byte, n, depth int, half uint16) bool", doc, func() {
		out, carries, newest, past, now := start("out"), start("carries"), start("newest"), start("past"), start("now")
		older := []pointer{start("d0"), start("d1"), start("d2"), start("d3")}
		carried, half := zeros(1), splatW(param("half"))
		within(scalar(param("n")), lanes(2), func(x reg.Register) {
			row := func(k int) vec { return older[k].indexed(x, 2).at(0) }
			difference := subW(sampleWords(past.indexed(x, size).at(0), size), sampleWords(now.indexed(x, size).at(0), size))
			store(newest.indexed(x, 2).at(0), difference)
			blurred := rightD(weighWords([]term{
				{func() vec { return addW(difference, row(0)) }, motionTaps[2]},
				{func() vec { return addW(row(1), row(3)) }, motionTaps[1]},
				{func() vec { return row(2) }, motionTaps[0]},
				{func() vec { return half }, 128},
			}), param("depth"))
			low := packUD(and(blurred, dwords(1<<16-1)).halves())
			carry := subW(packD(rightD(blurred, 16).halves()), rightW(low, 15))
			store(join(out.indexed(x, 2).at(0), carries.indexed(x, 2).at(0)), join(low, carry))
			store(carried, or(carried, carry))
		})
		flag(carried)
	})
}

// blurDwords filters five vectors. The sum needs 33 bits, so it is taken without its last, which cannot affect the rounding.
func blurDwords(v, half vec, shift any) vec {
	outer, inner := addD(v.one(0), v.one(4)), addD(v.one(1), v.one(3))
	products := mulD(join(v.one(2), inner, outer), join(dwords(motionTaps[0]/2), dwords(motionTaps[1]/2), dwords(motionTaps[2]/2)))
	return rightD(fold(addD, join(rightD(outer, 1), half, products)), shift)
}

func motionDwords() {
	const size, doc = 2, `is blurColumns for n two-byte samples, which fill a vector. rows holds the offsets
of five rows in past and then in now. shift is depth-1, and half is 2^(depth-2).`
	kernel("blurDwords", "(out []int32, past, now []byte, rows []int, n, shift int, half int32)", doc, func() {
		var rows []pointer
		offsets := start("rows")
		for i := range 10 {
			rows = append(rows, start([]string{"past", "now"}[i/5]))
			rows[i].advanceBy(offsets.Offset(8 * i))
		}
		out := start("out")
		within(param("n"), lanes(4), func(x reg.Register) {
			var samples vec
			for _, row := range rows {
				samples = join(samples, row.indexed(x, size).at(0))
			}
			store(out.indexed(x, 4).at(0), blurDwords(subD(sampleDwords(samples, size).halves()), splatD(param("half")), param("shift")))
		})
	})
}
