package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

func admKernels() {
	admWavelet()
	admRestoreFirst()
	admRestoreLater()
	admWeigh("weighFirst", "is setFirst for both parts of n places. It writes their spreads to rows of their own.", 2, admSetFirst)
	admWeigh("weighLater", "is setLater in the same way.", 4, admSetLater)
	admCubes("cubesFirst", "sums the cubes of the reference's details where measured is all ones.", 2)
	admCubes("cubesLater", "is cubesFirst with addReferenceRow's rounding.", 4)
	admMask("maskFirst", `sums the cubes of one weighed part above the other's threshold, whose own
is at masker. Each has its band's bias added before the shift. It returns the number of cubes in a sum.`, [3]int{10, 10, 12}, [3]int{29, 29, 30})
	admMask("maskLater", "is maskFirst for the other scales.", [3]int{}, [3]int{30, 30, 30})
}

func storeSums(sums vec) {
	out := start("sums")
	for i := range sums {
		reduce(VPADDQ, sums.one(i), out.Offset(8*i))
	}
}

func admCubes(name, doc string, size int) {
	kernel(name, "(sums []uint64, records []byte, measured []int32, n, squareShift, cubeShift, half int)", doc, func() {
		records, measured, sums := start("records"), start("measured"), zeros(3)
		countDown(scalar(param("n")), lanes(size), func() {
			inside := load(measured.next(4 / size))
			if size == 2 {
				inside = packD(inside.halves())
			}
			for band := range sums {
				detail := and(inside, records.field(admRef+band))
				if size == 2 {
					x := absW(detail)
					both := splitW(x)
					accumulate(VPADDQ, sums.one(band), mulEvenUD(bothD(dotW(both, both)), bothD(both)))
					continue
				}
				x := bothD(absD(detail))
				square := addQ(rightUQ(mulEvenUD(x, x), param("squareShift")), qwords(1))
				accumulate(VPADDQ, sums.one(band), rightUQ(addQ(mulEvenUD(square, x), splatQ(param("half"))), param("cubeShift")))
			}
			records.advance(admRecord * target.width)
			measured.advance(4 * lanes(size))
		})
		storeSums(sums)
	})
}

func admMask(name, doc string, thresholdShift, squareShift [3]int) {
	signature := "(sums []uint64, weighed, masker []byte, above, here, below, measured []int32, n, shift0, shift2 int, bias0, bias2 uint64) int"
	kernel(name, signature, doc, func() {
		weighed, masker, measured, sums, count := start("weighed"), start("masker"), start("measured"), zeros(3), number(0)
		above, here, below := start("above"), start("here"), start("below")
		across(param("n"), lanes(4), func(x reg.Register) {
			three := func(row pointer) vec { return fold(addD, row.indexed(x, 4).at(-4, 0, 4)) }
			threshold := addD(addD(three(above), three(below)), fold(addD, join(masker.at(0), here.indexed(x, 4).at(-4, 4))))
			var excess vec
			for band, shift := range thresholdShift {
				bar := threshold
				if shift > 0 {
					bar = leftD(threshold, shift)
				}
				excess = join(excess, subD(weighed.field(band), bar))
			}
			excess = and(maxD(excess, zeros(1)), measured.indexed(x, 4).at(0))
			// Smaller ones have squares that round to 0.
			ifAny(and(fold(or, excess), dwords(-1<<14)), func() {
				for band, shift := range squareShift {
					e, suffix := bothD(excess.one(band)), fmt.Sprint(band&2)
					square := rightUQ(addQ(mulEvenD(e, e), qwords(1<<(shift-1))), shift)
					accumulate(VPADDQ, sums.one(band), rightUQ(addQ(mulEvenD(square, e), splatQ(param("bias"+suffix))), param("shift"+suffix)))
				}
				emit(ADDQ(U8(lanes(4)), count))
			})
			weighed.advance(admWeighed * target.width)
			masker.advance(admWeighed * target.width)
		})
		storeSums(sums)
		emit(MOVQ(count, result()))
	})
}
