package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// PSNR-HVS has a block in each lane. A batch is 64 vectors, one for each place.
func psnrHVSKernels() {
	const masking, unbiasWhole, unbiasPart = 4 * 64, 4 * 128, 4 * 129 // in psnrhvs.weights
	hvsGather(1)
	hvsGather(2)
	kernel("analyse", "(blocks []int32, weights, masks []float32)", "is the Go function of that name.", func() {
		blocks, weights := start("blocks"), start("weights")
		texture := hvsTexture(blocks, splatD(weights.Offset(unbiasWhole)), splatD(weights.Offset(unbiasPart)))
		store(start("masks").next(1), texture)
		for _, step := range []int{8, 1} {
			line := blocks.fork()
			repeat(8, func() {
				hvsTransform(line.every(step*target.width, 8))
				line.advance(8 / step * target.width)
			})
		}
		energy, masks := zeros(1), start("masks").next(1)
		repeat(63, func() {
			blocks.advance(target.width)
			weights.advance(4)
			c := load(blocks.next(1))
			accumulate(VADDPS, energy, mulS(dToS(mulD(c, c)), splatD(weights.Offset(masking))))
		})
		store(masks, mulS(sqrtS(mulS(energy, masks)), floats(1.0/32)))
	})
	kernel("weigh", "(terms []float32, ref, dis []int32, weights, masks []float32)", "is the Go function of that name.", func() {
		terms, ref, dis, weights, masks, zero := start("terms"), start("ref"), start("dis"), start("weights"), load(start("masks").next(1)), zeros(1)
		term := func(threshold vec) {
			seen := mulS(maxS(subS(dToS(absD(subD(ref.next(1), dis.next(1)))), threshold), zero), splatD(weights.Mem))
			store(terms.next(1), mulS(seen, seen))
			for _, p := range []pointer{terms, ref, dis} {
				p.advance(target.width)
			}
			weights.advance(4)
		}
		term(zero)
		repeat(63, func() { term(divS(masks, splatD(weights.Offset(masking)))) })
	})
}

func hvsGather(size int) {
	doc := "is gather. The spare lanes repeat the last block."
	kernel(fmt.Sprint("gather", 8*size), "(blocks []int32, samples []byte, stride int, count int32)", doc, func() {
		blocks, samples := start("blocks"), start("samples")
		offsets := mulD(minD(counting(func(i int) int { return i }), subD(splatD(param("count")), dwords(1))), dwords(7*size))
		repeat(8, func() {
			for x := 0; x < 8; x += 4 / size {
				packed, mask := zeros(1), clone(dwords(-1))
				emit(VPGATHERDD(mask[0], samples.indexed(offsets[0].(reg.Register), 1).Offset(x*size), packed[0]))
				for i := range 4 / size {
					store(blocks.at((x+i)*target.width), and(rightUD(packed, 8*size*i), dwords(1<<(8*size)-1)))
				}
			}
			blocks.advance(8 * target.width)
			samples.advanceBy(param("stride"))
		})
	})
}

func hvsTexture(blocks pointer, unbiasWhole, unbiasPart vec) vec {
	// byRows visits the samples in order, with the quarter that each is in.
	byRows := func(visit func(quarter int, sample vec)) {
		row := blocks.fork()
		for half := range 2 {
			repeat(4, func() {
				for x, sample := range row.next(8) {
					visit(half+x/4*2, vec{sample})
				}
				row.advance(8 * target.width)
			})
		}
	}
	sums := zeros(4)
	byRows(func(quarter int, sample vec) { accumulate(VPADDD, sums.one(quarter), sample) })
	mean, means := mulS(dToS(fold(addD, sums)), floats(1.0/64)), mulS(dToS(sums), floats(1.0/16))
	whole, parts := zeros(1), zeros(4)
	byRows(func(quarter int, sample vec) {
		away := subS(dToS(sample), join(mean, means.one(quarter)))
		accumulate(VADDPS, join(whole, parts.one(quarter)), mulS(away, away))
	})
	return and(divS(fold(addS, mulS(parts, unbiasPart)), mulS(whole, unbiasWhole)), lessS(floats(0), whole))
}

func hvsTransform(c vec) {
	halve := func(v vec) vec { return rightD(addD(v, rightUD(v, 31)), 1) }
	lift := func(v vec, factor int) vec { return rightD(addD(mulD(v, dwords(factor)), dwords(1<<14)), 15) }
	turn := func(a, b vec, outer, inner int, minus, plus func(a, b vec) vec) vec {
		a = minus(a, lift(b, outer))
		b = plus(b, lift(a, inner))
		return join(minus(a, lift(b, outer)), b)
	}
	d07, s16, d25, s34 := subD(c.one(0), c.one(7)), addD(c.one(1), c.one(6)), subD(c.one(2), c.one(5)), addD(c.one(3), c.one(4))
	m07, h16, m25, h34 := subD(c.one(0), halve(d07)), subD(c.one(6), halve(s16)), subD(c.one(2), halve(d25)), subD(halve(s34), c.one(4))

	outer, inner := addD(m07, halve(s34)), subD(halve(s16), m25)
	store(vec{c[0], c[4]}, turn(outer, subD(inner, s16), 13573, 23170, subD, addD))
	store(vec{c[6], c[2]}, turn(subD(outer, s34), inner, 21895, 30274, subD, addD))

	d25 = addD(d25, lift(h16, 19195))
	h16 = addD(h16, lift(d25, 23170))
	d25 = subD(d25, lift(h16, 29956))
	outer, inner = subD(halve(h16), h34), subD(halve(d07), d25)
	store(vec{c[7], c[1]}, turn(outer, subD(d07, inner), 3227, 6393, addD, subD))
	store(vec{c[5], c[3]}, turn(subD(h16, outer), inner, 9940, 18205, addD, subD))
}
