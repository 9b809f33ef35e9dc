package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

func convertKernels() {
	kernel("raise8", "(out []uint16, in []byte, bits int)", "is raise, for at least a vector of samples.", func() {
		out, in := start("out"), start("in")
		within(length("out"), lanes(1), func(x reg.Register) {
			store(out.indexed(x, 2).next(2), leftW(bToW(in.indexed(x, 1).every(lanes(2), 2)), param("bits")))
		})
	})
	kernel("raise16", "(out []uint16, in []byte, bits int)", "is raise8 for samples of two bytes.", func() {
		out, in := start("out"), start("in")
		largest := rightUW(words(0xffff), param("bits"))
		within(length("out"), lanes(2), func(x reg.Register) {
			v := load(in.indexed(x, 2).next(1))
			tooLarge := xor(equalW(minUW(v, largest), v), words(0xffff))
			store(out.indexed(x, 2).next(1), or(leftW(v, param("bits")), tooLarge))
		})
	})
	const rowSignature = "(out, in, table []int16, steps, shift int)"
	kernel("filterNear", rowSignature, "filters a row where four outputs find a pair of taps within 128 bits. For each 16 outputs\n"+
		"the table has the starts of the fours, their shuffles, and the weights of each of steps pairs.\nIt writes whole vectors.", filterNear)
	kernel("filterFar", rowSignature, "filters any row. For each 8 outputs the table has their starts, and then\n"+
		"steps vectors of weights for each two outputs. It writes whole half vectors.", filterFar)
	kernel("changeLevels", "(row []int16, gain, offset int32)", "applies levels to whole vectors.", func() {
		row, gain, offset := start("row"), splatD(param("gain")), splatD(param("offset"))
		across(length("row"), lanes(2), func(x reg.Register) {
			at := row.indexed(x, 2).next(1)
			store(at, packD(rightD(addD(dotW(zipW(at, zeros(1)), gain), offset), 14).halves()))
		})
	})
	for _, size := range []int{1, 2} {
		kernel(fmt.Sprint("filterColumns", 8*size), "(out []byte, rows []int16, pairs []int32, n, shift int, half int32, top int16)",
			"writes n samples, at least vectorBytes. pairs has the places of two rows and then their weights, for each two taps.",
			func() { filterColumns(size) })
	}
}

// twoHalves loads 128 bits from each of two places.
func twoHalves(low, high pointer) vec {
	return fresh(1, func(_ int, out reg.VecVirtual) {
		emit(VMOVDQU(low.Mem, out.AsX()))
		emit(VINSERTI128(U8(1), high.Mem, out, out))
	})
}

func dwordAt(p pointer) reg.GPVirtual {
	r := ctx.GP64()
	emit(MOVLQSX(p.Mem, r))
	return r
}

func filterNear() {
	out, in, table := start("out"), start("in"), start("table")
	countDown(length("out"), 16, func() {
		at, starts := in.fork(), []reg.Register{dwordAt(table), dwordAt(table.plus(4)), dwordAt(table.plus(8)), dwordAt(table.plus(12))}
		shuffles, sums := load(table.plus(32).next(2)), zeros(2)
		table.advance(96)
		countDown(scalar(param("steps")), 1, func() {
			samples := join(twoHalves(at.indexed(starts[0], 2), at.indexed(starts[1], 2)), twoHalves(at.indexed(starts[2], 2), at.indexed(starts[3], 2)))
			dotInto(sums, shuffleB(samples, shuffles), table.next(2))
			at.advance(4)
			table.advance(64)
		})
		store(out.next(1), packD(rightD(sums, param("shift")).halves()))
		out.advance(32)
	})
}

func filterFar() {
	out, in, table := start("out"), start("in"), start("table")
	countDown(length("out"), 8, func() {
		starts, sums := table.fork(), zeros(4)
		table.advance(32)
		for i := range sums {
			at, low, high := in.fork(), dwordAt(starts.plus(8*i)), dwordAt(starts.plus(8*i+4))
			countDown(scalar(param("steps")), 1, func() {
				dotInto(sums.one(i), twoHalves(at.indexed(low, 2), at.indexed(high, 2)), table.next(1))
				at.advance(16)
				table.advance(32)
			})
		}
		addAcross := op2(fixed3(VPHADDD))
		totals := rightD(addAcross(addAcross(sums.one(0), sums.one(1)), addAcross(sums.one(2), sums.one(3))), param("shift"))
		emit(VMOVDQU(lowest(packInOrder(packD, totals, totals)[0]), out.Mem))
		out.advance(16)
	})
}

func filterColumns(size int) {
	out, rows, half, top := start("out"), start("rows"), splatD(param("half")), splatW(param("top"))
	within(param("n"), lanes(1), func(x reg.Register) {
		at, pairs, sums := rows.indexed(x, 2).fork(), start("pairs"), clone(join(half, half, half, half))
		countDown(length("pairs"), 3, func() {
			upper, lower := at.indexed(dwordAt(pairs), 2), at.indexed(dwordAt(pairs.plus(4)), 2)
			dotInto(sums, zipW(upper.next(2), lower.next(2)), splatD(pairs.plus(8).Mem))
			pairs.advance(12)
		})
		shifted := rightD(sums, param("shift"))
		if size == 1 {
			left, right := packD(shifted.halves()).halves()
			store(out.indexed(x, 1).next(1), packInOrder(op2(VPACKUSWB), left, right))
		} else {
			store(out.indexed(x, 2).next(2), minUW(packUD(shifted.halves()), top))
		}
	})
}
