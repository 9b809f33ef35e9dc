package main

import (
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// The first scale's coefficients fit words. The others' sums need 48 bits, and are exact in float64.

var admLow, admHigh = [4]int{15826, 27411, 7345, -4240}, [4]int{-4240, -7345, 27411, -15826}

// waveletWords takes the four inputs as pairs of words.
func waveletWords(taps [4]int, ab, cd, bias vec, shift any) vec {
	var sum vec
	if first := words(taps[0], taps[1]); target == vnni {
		sum = clone(join(bias, bias))
		dotInto(sum, ab, first)
	} else {
		sum = addD(dotW(ab, first), bias)
	}
	dotInto(sum, cd, words(taps[2], taps[3]))
	return rightD(sum, shift)
}

// waveletDoubles returns first plus the filtered inputs.
func waveletDoubles(taps [4]int, first vec, inputs [4]vec) (sum vec) {
	for range inputs[0] {
		sum = join(sum, clone(first))
	}
	for i, input := range inputs {
		fuse(sum, input, doubles(float64(taps[i])))
	}
	return sum
}

func sourceRows() []pointer { return []pointer{start("a"), start("b"), start("c"), start("d")} }

func admColumnsFirst(name string, size int, doc string) {
	kernel(name, "(low, high []int16, a, b, c, d, e, f []byte, n, depth int, lowBias, half int32, middle uint16)", doc, func() {
		low, high, rows := start("low"), start("high"), sourceRows()
		lowBias, half := splatD(param("lowBias")), splatD(param("half"))
		middle := splatW(param("middle"))
		ahead := []pointer{start("e"), start("f")}
		within(scalar(param("n")), lanes(2), func(x reg.Register) {
			for _, row := range ahead {
				emit(PREFETCHT1(row.indexed(x, size).Mem))
			}
			row := func(k int) vec {
				samples := sampleWords(rows[k].indexed(x, size).at(0), size)
				if size == 1 {
					return samples
				}
				return subW(samples, middle)
			}
			ab, cd := zipW(row(0), row(1)), zipW(row(2), row(3))
			store(low.indexed(x, 2).at(0), packD(waveletWords(admLow, ab, cd, lowBias, param("depth")).halves()))
			store(high.indexed(x, 2).at(0), packD(waveletWords(admHigh, ab, cd, half, param("depth")).halves()))
		})
	})
}

// rowWords filters a line of words into a block of dwords.
func rowWords(taps [4]int, line pointer) vec {
	return waveletWords(taps, line.next(2), line.plus(4).next(2), load(dwords(1<<15)), 16)
}

// rowDoubles filters a line into a vector of dwords.
func rowDoubles(out pointer, taps [4]int, even, odd pointer) {
	sum := waveletDoubles(taps, doubles(0.25), [4]vec{odd.plus(-8).next(2), even.next(2), odd.next(2), even.plus(8).next(2)})
	storeAsD(out.every(target.width/2, 2), mulF(sum, splatQ(param("unit")))) // the quarter has made ties round up
}

// doubleLine points at the even and odd columns of a line.
func doubleLine(name string) (even, odd pointer) {
	even, odd = start(name), start(name)
	odd.advanceBy(param("pitch"))
	return even, odd
}

// evenAndOddDoubles converts signed dwords, with columnsLater's magic and zero.
func evenAndOddDoubles(v, magic, zero vec) vec {
	biased := xor(v, dwords(1<<31))
	return subF(or(join(and(biased, qwords(1<<32-1)), rightUQ(biased, 32)), magic), zero)
}

func admWavelet() {
	admColumnsFirst("columns8", 1, "is transformColumns for n samples, which fill a vector of words. half and middle are 2^(depth-1).\nRows e and f are only fetched into cache.")
	admColumnsFirst("columns16", 2, "is columns8 for two-byte samples, which it centres itself.")
	kernel("approximateFirst", "(out []int32, low []int16, n int)", "is approximateRow. Like those below, it works in whole blocks.", func() {
		out, low := start("out"), start("low")
		countDown(scalar(param("n")), lanes(2), func() {
			store(out.next(2), rowWords(admLow, low))
			out.advance(2 * target.width)
			low.advance(2 * target.width)
		})
	})
	kernel("detailsFirst", "(records []byte, low, high []int16, n int)", "is detailRow, into the first three vectors of each record.", func() {
		records, low, high := start("records"), start("low"), start("high")
		countDown(scalar(param("n")), lanes(2), func() {
			store(records.at(0), packD(rowWords(admLow, high).halves()))
			store(records.at(target.width), packD(rowWords(admHigh, low).halves()))
			store(records.at(2*target.width), packD(rowWords(admHigh, high).halves()))
			records.advance(admRecord * target.width)
			low.advance(2 * target.width)
			high.advance(2 * target.width)
		})
	})

	doc := `is transformColumns for an approximation. A line has its odd columns pitch bytes after its
even ones. magic is 2^(52-shift), and zero is that plus 2^(31-shift).`
	kernel("columnsLater", "(low, high []float64, a, b, c, d []byte, n, pitch int, magic, zero float64)", doc, func() {
		lowEven, lowOdd := doubleLine("low")
		highEven, highOdd := doubleLine("high")
		rows, magic, zero := sourceRows(), splatQ(param("magic")), splatQ(param("zero"))
		across(param("n"), lanes(4), func(x reg.Register) {
			var inputs [4]vec
			for k, row := range rows {
				inputs[k] = evenAndOddDoubles(row.indexed(x, 4).at(0), magic, zero)
			}
			store(join(lowEven.indexed(x, 4).at(0), lowOdd.indexed(x, 4).at(0)), floorF(waveletDoubles(admLow, doubles(0.5), inputs)))
			store(join(highEven.indexed(x, 4).at(0), highOdd.indexed(x, 4).at(0)), floorF(waveletDoubles(admHigh, doubles(0.5), inputs)))
		})
	})
	doc = "is columnsLater for the second scale, whose source fits words and whose sums fit dwords."
	kernel("columnsSecond", "(low, high []float64, a, b, c, d []byte, n, pitch int, magic, zero float64)", doc, func() {
		lowEven, lowOdd := doubleLine("low")
		highEven, highOdd := doubleLine("high")
		rows, magic, zero, word := sourceRows(), splatQ(param("magic")), splatQ(param("zero")), load(dwords(1<<16-1))
		across(param("n"), lanes(4), func(x reg.Register) {
			pair := func(k int) vec {
				return or(and(rows[k].indexed(x, 4).at(0), word), leftD(rows[k+1].indexed(x, 4).at(0), 16))
			}
			ab, cd := pair(0), pair(2)
			filter := func(taps [4]int, even, odd pointer) {
				sum := dotW(ab, words(taps[0], taps[1]))
				dotInto(sum, cd, words(taps[2], taps[3]))
				store(join(even.indexed(x, 4).at(0), odd.indexed(x, 4).at(0)), evenAndOddDoubles(sum, magic, zero))
			}
			filter(admLow, lowEven, lowOdd)
			filter(admHigh, highEven, highOdd)
		})
	})
	kernel("approximateLater", "(out []int32, low []float64, n, pitch int, unit float64)", "is approximateRow. unit is 2^-shift.", func() {
		out := start("out")
		even, odd := doubleLine("low")
		across(param("n"), lanes(4), func(x reg.Register) {
			rowDoubles(out.indexed(x, 4), admLow, even.indexed(x, 8), odd.indexed(x, 8))
		})
	})
	kernel("detailsLater", "(records []byte, low, high []float64, n, pitch int, unit float64)", "is detailsFirst in dwords.", func() {
		records := start("records")
		lowEven, lowOdd := doubleLine("low")
		highEven, highOdd := doubleLine("high")
		across(param("n"), lanes(4), func(x reg.Register) {
			rowDoubles(records, admLow, highEven.indexed(x, 8), highOdd.indexed(x, 8))
			rowDoubles(records.plus(target.width), admHigh, lowEven.indexed(x, 8), lowOdd.indexed(x, 8))
			rowDoubles(records.plus(2*target.width), admHigh, highEven.indexed(x, 8), highOdd.indexed(x, 8))
			records.advance(admRecord * target.width)
		})
	})
}
