package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// The Go functions of the same names explain the arithmetic.
func ictcpKernels() {
	for size := 1; size <= 2; size++ {
		kernel(fmt.Sprint("filterColumns", 8*size), "(out []float32, rows [][]byte, weights []float32)", "is filterColumns, for at least a vector.", func() {
			out := start("out")
			within(length("out"), lanes(4), func(x reg.Register) {
				rows, weights, sum := start("rows"), start("weights"), zeros(1)
				countDown(length("weights"), 1, func() {
					row := pointer{Mem{Base: scalar(rows.Mem)}}
					accumulate(VADDPS, sum, mulS(dToS(sampleDwords(row.indexed(x, size).at(0), size)), splatD(weights.Mem)))
					rows.advance(sliceBytes)
					weights.advance(4)
				})
				store(out.indexed(x, 4).at(0), sum)
			})
		})
	}
	kernel("filterRow", "(out, in []float32, first []int32, weights []float32)", "is filterRow, for whole vectors.", func() {
		out, first, weights, outputs, all := start("out"), start("first"), start("weights"), length("first"), length("weights")
		across(outputs, lanes(4), func(x reg.Register) {
			in, places, sum, at := start("in"), load(first.indexed(x, 4).at(0)), zeros(1), scalar(x)
			while(JL, func() {
				accumulate(VADDPS, sum, mulS(gatherS(in, places), weights.indexed(at, 4).at(0)))
				in.advance(4)
				emit(ADDQ(outputs, at))
				emit(CMPQ(at, all))
			})
			store(out.indexed(x, 4).at(0), sum)
		})
	})
	kernel("roundRow", "(row []float32, top float32)", "is roundRow, for whole vectors.", func() {
		row, top := start("row"), splatD(param("top"))
		across(length("row"), lanes(4), func(x reg.Register) {
			at := row.indexed(x, 4).at(0)
			store(at, dToS(nearest(at, top)))
		})
	})
	kernel("storeRow", "(out []uint16, in []float32)", "is storeRow, for at least a vector.", func() {
		out, in := start("out"), start("in")
		within(length("out"), lanes(4), func(x reg.Register) {
			v := nearest(in.indexed(x, 4).at(0), floats(65535))
			emit(VMOVDQU(lowest(packInOrder(packUD, v, v)[0]), out.indexed(x, 2).Mem))
		})
	})
	kernel("mixRow", "(a, b, c, matrices, toLight, toPQ []float32)", "is colours.mixRow, for whole vectors. matrices goes on with the zeros, and has a vector for each number.", mixRow)
}

func nearest(v, top vec) vec { return truncateS(minS(maxS(addS(v, floats(0.5)), zeros(1)), top)) }

// gatherS looks float32 up in a table. It is for AVX2.
func gatherS(table pointer, places vec) vec {
	return fresh(len(places), func(i int, out reg.VecVirtual) {
		emit(VXORPS(out, out, out))
		emit(VGATHERDPS(clone(dwords(-1))[0], table.Idx(places[i].(reg.Register), 4), out))
	})
}

func mixRow() {
	rows, matrices, toLight, toPQ := []pointer{start("a"), start("b"), start("c")}, start("matrices"), start("toLight"), start("toPQ")
	apply := func(matrix int, v vec) vec {
		column := func(j int) vec { return matrices.plus((9*matrix+j)*target.width).every(3*target.width, 3) }
		return addS(addS(mulS(v.one(2), column(2)), mulS(v.one(1), column(1))), mulS(v.one(0), column(0)))
	}
	black := func(which int) vec { return matrices.plus((27 + 3*which) * target.width).next(3) }
	across(length("a"), lanes(4), func(x reg.Register) {
		var at vec
		for _, row := range rows {
			at = join(at, row.indexed(x, 4).at(0))
		}
		light := apply(1, gatherS(toLight, nearest(apply(0, subS(at, black(0))), floats(49152))))
		var places vec
		for i := range light {
			v := light.one(i)
			small := subD(addS(maxS(v, zeros(1)), floats(0.5)), floats(0.5))
			normal := rightUD(addD(minS(v, floats(65504)), dwords(1<<12-112<<23)), 13)
			places = join(places, choose(lessS(v, floats(1.0/(1<<14))), small, normal))
		}
		store(at, addS(apply(2, gatherS(toPQ, places)), black(1)))
	})
}
