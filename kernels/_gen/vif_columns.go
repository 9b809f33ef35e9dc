package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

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

const vifColumnsSignature = "(out, halved, window, ref, dis []byte, refStride, disStride, blocks, measure, depth int, half uint16, magic float64)"

func vifColumns(name string, scale, deepest int) {
	narrow, doc := deepest == 8, fmt.Sprintf("is columns8 for two-byte samples of up to %d bits.", deepest)
	if narrow {
		doc = `takes the next group of rows of both pictures into window, and
filters the group that lies a radius higher: into out if measure is 1, and its even
rows with the next scale's filter into halved. window moves on by a group between calls.
half is 2^(depth-8), and magic is 2^52/half.`
	}
	kernel(name, vifColumnsSignature, doc, func() {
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
		take := func(to pointer, row func() vec) {
			if narrow {
				vifTakeNarrow(to, bToW(row()))
			} else {
				vifTakeWide(to, load(row()))
			}
		}
		vifBlocks(radius, stride, sampleSize, 1, take, func(out, halved, centre pointer) {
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
		})
	})
}

// vifBlocks emits the loop over a group's blocks. take stores so many rows of samples at a time in the window.
func vifBlocks(radius, stride, sampleSize, rows int, take func(to pointer, row func() vec), filter func(out, halved, centre pointer)) {
	out, halved, window, refBlock, disBlock := start("out"), start("halved"), start("window"), start("ref"), start("dis")
	countDown(scalar(param("blocks")), 1, func() {
		to, pictures := window.plus(2*radius*stride).fork(), []pointer{refBlock.fork(), disBlock.fork()}
		strides := []reg.GPVirtual{scalar(param("refStride")), scalar(param("disStride"))}
		repeat(vifGroup/rows, func() {
			row := 0
			take(to, func() (samples vec) {
				for i, p := range pictures {
					if row > 0 {
						p.advanceBy(strides[i])
					}
					emit(PREFETCHT1(p.Idx(strides[i], vifGroup)))
					samples = join(samples, p.at(0))
				}
				row++
				return samples
			})
			for i, p := range pictures {
				p.advanceBy(strides[i])
			}
			to.advance(rows * stride)
		})
		filter(out, halved, window.plus(radius*stride))
		out.advance(target.width)
		halved.advance(target.width)
		window.advance((2*radius + vifGroup) * stride)
		refBlock.advance(lanes(2) * sampleSize)
		disBlock.advance(lanes(2) * sampleSize)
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
