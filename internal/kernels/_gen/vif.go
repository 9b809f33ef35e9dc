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
		vifMeasure(scale)
		if scale > 0 {
			vifHalve(scale)
		}
	}
	vifInformation()
}

// columnTerms lists the terms of a vertical filter. With folded set, two rows must add up within a word.
func columnTerms(centre pointer, stride int, taps []int, folded bool) (terms []term) {
	row := func(k int) func() vec { return func() vec { return centre.at(k * stride) } }
	if terms = []term{{row(0), taps[0]}}; taps[0] >= 1<<15 {
		terms = []term{{row(0), taps[0] / 4}, {row(0), taps[0] / 4}, {row(0), taps[0] / 2}}
	}
	for k := 1; k < len(taps); k++ {
		if folded {
			terms = append(terms, term{func() vec { return addW(row(-k)(), row(k)()) }, taps[k]})
		} else {
			terms = append(terms, term{row(-k), taps[k]}, term{row(k), taps[k]})
		}
	}
	return terms
}

// filterFour returns first plus a filter's outputs at 0 to 3. Each input is loaded once.
func filterFour(taps []int, first vec, input func(i int) vec) vec {
	loaded := map[int]vec{}
	at := func(i int) vec {
		if loaded[i] == nil {
			loaded[i] = load(input(i))
		}
		return loaded[i]
	}
	sums := clone(join(first, first, first, first))
	for k, weight := range taps {
		tap := load(doubles(float64(weight)))
		for i := range sums {
			value := at(i + k)
			if k > 0 {
				value = addF(value, at(i-k))
			}
			fuse(sums.one(i), value, tap)
		}
	}
	return sums
}

func vifColumns(name string, scale, deepest int) {
	narrow, doc := deepest == 8, fmt.Sprintf("is columns8 for two-byte samples of up to %d bits.", deepest)
	if narrow {
		doc = `takes the next group of rows of both pictures into window, and
filters the group that lies a radius higher: into out if measure is 1, and its even
rows with the next scale's filter into halved. window moves on by a group between calls.
half is 2^(depth-8), and magic is 2^52/half.`
	}
	kernel(name, "(out, halved, window, ref, dis []byte, refStride, disStride, blocks, measure, depth int, half uint16, magic float64)", doc, func() {
		taps, w := vifTaps[scale], target.width
		radius, stride, sampleSize := len(taps)-1, vifLines*w, 2
		var depth any = param("depth")
		if narrow {
			stride, sampleSize, depth = 5*w, 1, 8
		}
		rounding := term{func() vec { return splatW(param("half")) }, 128}
		meanTerms := func(centre pointer, taps []int) []term {
			return append(columnTerms(centre, stride, taps, deepest < 16), rounding)
		}
		var weights held
		mean := func(centre pointer, taps []int, out vec) (sum vec) {
			sum = weights.weighWords(meanTerms(centre, taps))
			store(out, packD(rightD(sum, depth).halves()))
			return sum
		}
		out, halved, window, refBlock, disBlock := start("out"), start("halved"), start("window"), start("ref"), start("dis")
		countDown(scalar(param("blocks")), 1, func() {
			to, ref, dis := window.plus(2*radius*stride).fork(), refBlock.fork(), disBlock.fork()
			refStride, disStride := scalar(param("refStride")), scalar(param("disStride"))
			repeat(vifGroup, func() {
				emit(PREFETCHT1(ref.Idx(refStride, vifGroup)))
				emit(PREFETCHT1(dis.Idx(disStride, vifGroup)))
				if samples := join(ref.at(0), dis.at(0)); narrow {
					vifTakeNarrow(to, bToW(samples))
				} else {
					vifTakeWide(to, load(samples))
				}
				ref.advanceBy(refStride)
				dis.advanceBy(disStride)
				to.advance(stride)
			})
			centre := window.plus(radius * stride)
			if scale+1 < len(vifTaps) {
				from, to := centre.fork(), halved.fork()
				weights = hold(meanTerms(from, vifTaps[scale+1]))
				repeat(vifGroup/2, func() {
					for picture := range 2 {
						mean(from.plus(picture*w), vifTaps[scale+1], to.at(picture*vifPitch))
					}
					from.advance(2 * stride)
					to.advance(2 * vifPitch)
				})
			}
			ifPositive(param("measure"), func() {
				from, to := centre.fork(), out.fork()
				weights = hold(meanTerms(from, taps))
				repeat(vifGroup, func() {
					sums := [2]vec{mean(from, taps, to.at(0)), mean(from.plus(w), taps, to.at(vifPitch))}
					if narrow {
						vifNarrowProducts(to.plus(2*vifPitch), from.plus(2*w), stride, weights, sums)
					}
					from.advance(stride)
					to.advance(vifLines * vifPitch)
				})
				if !narrow {
					vifWideProducts(out.plus(2*vifPitch), centre.plus(2*w), stride, taps)
				}
			})
			out.advance(w)
			halved.advance(w)
			window.advance((2*radius + vifGroup) * stride)
			refBlock.advance(lanes(2) * sampleSize)
			disBlock.advance(lanes(2) * sampleSize)
		})
	})
}

// vifTakeNarrow stores samples less 128, and their products negated, since two of those fit a word.
func vifTakeNarrow(to pointer, samples vec) {
	middle := load(words(128))
	centred, negated := subW(samples, middle), subW(middle, samples)
	store(to.next(2), centred)
	for i, f := range vifFactors {
		store(to.at((2+i)*target.width), mulW(centred.one(f[0]), negated.one(f[1])))
	}
}

// vifNarrowProducts undoes the centring with the sums that gave the means: ab = a'b' + 128(a'+b') + 2^14.
func vifNarrowProducts(out, centre pointer, stride int, weights held, means [2]vec) {
	means = [2]vec{leftD(means[0], 7), leftD(means[1], 7)}
	// Minus 2^30, less what the means' rounding brings in.
	rest := term{func() vec { return words(32767) }, -32768}
	for i, f := range vifFactors {
		sum := weights.weighWords(append(columnTerms(centre.plus(i*target.width), stride, vifTaps[0], true), rest))
		store(out.plus(4*i*vifPitch).every(vifPitch, 4), byPhase(subD(addD(means[f[0]], means[f[1]]), sum)))
	}
}

// byPhase turns the unsigned dwords of zipped words into float64.
func byPhase(v vec) vec {
	phases := udToF(zipD(v.halves()))
	return vec{phases[0], phases[2], phases[1], phases[3]}
}

// vifTakeWide stores samples less half their range, and their products in units of an 8-bit sample.
func vifTakeWide(to pointer, samples vec) {
	magic := splatQ(param("magic"))
	store(to.next(2), subW(samples, leftW(splatW(param("half")), 7)))
	for phase := range 4 {
		word := func(i int) int { return 2*i | (2*i+1)<<8 }
		values := subF(or(shuffleB(samples, words(word(phase), -1, -1, -1, word(phase+4), -1, -1, -1)), magic), magic)
		for i, f := range vifFactors {
			store(to.at((2+4*i+phase)*target.width), mulF(values.one(f[0]), values.one(f[1])))
		}
	}
}

func vifWideProducts(out, centre pointer, stride int, taps []int) {
	from, to := centre.fork(), out.fork()
	repeat(vifLines-2, func() {
		for top := 0; top < vifGroup; top += 4 {
			sums := filterFour(taps, load(doubles(0.5)), func(i int) vec { return from.at((top + i) * stride) })
			store(to.plus(top*vifLines*vifPitch).every(vifLines*vifPitch, 4), floorF(sums))
		}
		from.advance(target.width)
		to.advance(vifPitch)
	})
}

func vifHalve(scale int) {
	doc := "filters a line of halved into n samples of this scale, and up to a vector more.\nWhat lies ahead bytes after out is fetched into cache."
	kernel(fmt.Sprint("halveScale", scale), "(out, line []byte, n, ahead int)", doc, func() {
		out, line, ahead := start("out"), start("line").plus(2*vifHalo), scalar(param("ahead"))
		countDown(scalar(param("n")), lanes(2), func() {
			emit(PREFETCHT1(out.Idx(ahead, 1)))
			first, second := rightD(addD(filterWords(vifTaps[scale], line, line.plus(target.width)), dwords(1<<15)), 16).halves()
			store(out.at(0), xor(packInOrder(packD, first, second), words(1<<15)))
			out.advance(target.width)
			line.advance(2 * target.width)
		})
	})
}

// The vectors of the statistic's totals, and working memory after them.
const (
	vifNum = iota
	vifDen
	vifFlatVariance
	vifBusy
	vifMeans
)

func vifMeasure(scale int) {
	doc := `filters n columns of a row horizontally, and adds the flat pixels to totals.
For each block with other pixels, it appends an entry to list. It returns their bytes.`
	kernel(fmt.Sprint("measureScale", scale), "(totals []int64, list, row []byte, n int) int", doc, func() {
		taps, w := vifTaps[scale], target.width
		totals, list, row, left := start("totals"), start("list"), start("row").plus(2*vifHalo), scalar(param("n"))
		means := totals.plus(vifMeans * w).next(4) // of each picture's even and odd columns
		// moment returns the central moments of the even and of the odd columns.
		moment := func(product int) (moments vec) {
			// With 2^52 added, a sum is in the low bits.
			sums := filterFour(taps, load(doubles(1<<52+1<<15)), func(i int) vec { return row.at((2+4*product+i&3)*vifPitch + 8*(i>>2)) })
			sums, f := rightUQ(sums, 16), vifFactors[product]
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
				moments = join(moments, subD(evensD(sums.one(odd), sums.one(odd+2)), oddsD(squares.halves())))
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
