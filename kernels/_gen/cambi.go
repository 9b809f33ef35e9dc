package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// CAMBI's runs are too short for wider vectors, so these are written for AVX2 alone.

func cambiKernels() {
	cambiPyramid()
	cambiEdges()
	cambiSlide()
	cambiMeasure()
}

func cambiEdges() {
	doc := `lists the columns from 1 to n, a multiple of 32, whose bin is not that of the one before, and
returns their number. A bin is the texel less first, but at most bins.`
	kernel("edges", "(out, texels []uint16, n int, first, bins uint16) int", doc, func() {
		out, texels, count := start("out"), start("texels"), number(0)
		first, bins := splatW(param("first")), splatW(param("bins"))
		across(param("n"), 2*lanes(2), func(x reg.Register) {
			bin := func(offset int) vec { return minUW(subW(texels.indexed(x, 2).plus(2*offset).next(2), first), bins) }
			low, high := equalW(bin(0), bin(1)).halves()
			changes := ctx.GP64()
			emit(VPMOVMSKB(packInOrder(op2(VPACKSSWB), low, high)[0], changes.As32()))
			emit(XORL(I32(-1), changes.As32()))
			unless(JE, func() {
				while(JNE, func() {
					column, rest := ctx.GP64(), ctx.GP64()
					emit(TZCNTQ(changes, column))
					emit(LEAQ(Mem{Base: x, Index: column, Scale: 1, Disp: 1}, column))
					emit(MOVW(column.As16(), out.Idx(count, 2)))
					emit(INCQ(count))
					emit(LEAQ(Mem{Base: changes, Disp: -1}, rest))
					emit(ANDQ(rest, changes))
				})
			})
		})
		emit(MOVQ(count, result()))
	})
}

// eachRun runs body for each run whose texel less first, its bin, is below bins. It
// gives the run's length, and points at its first column in the counts of that bin.
func eachRun(body func(counts pointer, bin, size reg.GPVirtual)) {
	word := func(from Mem) reg.GPVirtual {
		r := ctx.GP64()
		emit(MOVWQZX(from, r))
		return r
	}
	edges, texels, left := start("edges"), start("texels"), length("edges")
	emit(DECQ(left))
	countDown(left, 1, func() {
		x := word(edges.Mem)
		bin := word(texels.Idx(x, 2))
		emit(SUBQ(param("first"), bin))
		emit(CMPQ(bin, param("bins")))
		unless(JCC, func() {
			size, offset := word(edges.Offset(2)), scalar(bin)
			emit(SUBQ(x, size))
			emit(IMULQ(param("pitch"), offset))
			counts := start("counts").indexed(x, 2).fork()
			counts.advanceBy(offset)
			body(counts, bin, size)
		})
		edges.advance(2)
	})
}

const runsSignature = "counts, texels, edges []uint16, first, bins, pitch int"

func splatRegisterW(r reg.Register) vec {
	x := ctx.XMM()
	emit(VMOVQ(r, x))
	return splatW(x)
}

func cambiSlide() {
	doc := `adds a row's runs, which lie between edges, to the counts of every window that holds
part of them, or with a sign of -1 takes them away. The bins' rows lie pitch bytes apart.`
	kernel("slide", "("+runsSignature+", window int, sign int16)", doc, func() {
		sign, window, step := splatW(param("sign")), scalar(param("window")), load(words(lanes(2)))
		most, zero := splatRegisterW(window), zeros(1)
		eachRun(func(counts pointer, _, size reg.GPVirtual) {
			// The part of the run within a window rises, stays and falls.
			rising, level := load(words(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)), splatRegisterW(size)
			end := addW(level, most)
			level = minW(level, most)
			emit(LEAQ(Mem{Base: size, Index: window, Scale: 1, Disp: -1}, size))
			countDown(size, lanes(2), func() {
				part := maxW(minW(minW(rising, level), subW(end, rising)), zero)
				accumulate(VPADDW, counts.at(0), op2(fixed3(VPSIGNW))(part, sign))
				accumulate(VPADDW, rising, step)
				counts.advance(target.width)
			})
		})
	})
}

func cambiMeasure() {
	doc := `writes the c-values of a row's runs, and up to a vector more, and returns their number.
A step is three dwords: the first bin from which it is visible, the number of such bins, and its weight as a float32.`
	kernel("measure", "(out []float32, "+runsSignature+", steps []uint32, reciprocals []float32) int", doc, func() {
		out, table := start("out"), start("reciprocals")
		eachRun(func(counts pointer, bin, size reg.GPVirtual) {
			countDown(size, lanes(4), func() {
				own, best := wToD(counts.at(0)), zeros(1)
				above, below, steps := counts.fork(), counts.fork(), start("steps")
				countDown(length("steps"), 3, func() {
					above.advanceBy(param("pitch"))
					emit(SUBQ(param("pitch"), below.Base))
					visible := scalar(bin)
					emit(SUBL(steps.Mem, visible.As32()))
					emit(CMPL(visible.As32(), steps.Offset(4)))
					unless(JCC, func() {
						greater := ctx.XMM()
						emit(VMOVDQU(above.Mem, greater))
						emit(VPMAXUW(below.Mem, greater, greater))
						emit(VPTEST(greater, greater))
						unless(JE, func() {
							other := wToD(vec{greater})
							index, reciprocal := addD(own, other), zeros(1)
							emit(VGATHERDPS(equalD(own, own)[0], table.Idx(index[0].(reg.Register), 4), reciprocal[0]))
							accumulate(VMAXPS, best, mulS(mulS(dToS(dotW(own, other)), splatD(steps.Offset(8))), reciprocal))
						})
					})
					steps.advance(12)
				})
				store(out.at(0), best)
				out.advance(target.width)
				counts.advance(target.width / 2)
			})
			emit(LEAQ(out.Idx(size, 4), out.Base)) // back to the end of the run
		})
		emit(SUBQ(start("out").Base, out.Base))
		emit(SHRQ(U8(2), out.Base))
		emit(MOVQ(out.Base, result()))
	})
}
