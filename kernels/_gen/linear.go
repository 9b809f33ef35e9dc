package main

import (
	. "github.com/mmcloughlin/avo/x86"
)

func linearKernels() {
	kernel("addRows", "(out, weights, rows []float32, stride int)", "is Funcs.AddRows.", func() {
		const unit = 32
		out, columns, rows, stride := start("out"), length("out"), start("rows"), scalar(param("stride"))
		ifPositive(columns, func() {
			countDown(columns, unit, func() {
				n := unit / lanes(4)
				sums, weights, count, row := load(out.next(n)), start("weights"), length("weights"), rows.fork()
				ifPositive(count, func() {
					countDown(count, 1, func() {
						accumulate(VADDPS, sums, mulS(splatD(weights.Mem), row.next(n)))
						weights.advance(4)
						emit(LEAQ(row.Idx(stride, 4), row.Base))
					})
				})
				store(out.next(n), sums)
				out.advance(4 * unit)
				rows.advance(4 * unit)
			})
		})
	})
	kernel("dot", "(a, b []float64) float64", "is Funcs.Dot.", func() {
		const unit = 8
		a, count, b, sums := start("a"), length("a"), start("b"), zeros(unit/lanes(8))
		ifPositive(count, func() {
			countDown(count, unit, func() {
				accumulate(VADDPD, sums, mulF(a.next(len(sums)), b.next(len(sums))))
				a.advance(8 * unit)
				b.advance(8 * unit)
			})
		})
		reduce(VADDPD, fold(addF, sums), result())
	})
}
