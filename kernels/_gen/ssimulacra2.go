package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// The Go functions of the same names explain the arithmetic.
func ssimulacra2Kernels() {
	for size := 1; size <= 2; size++ {
		kernel(fmt.Sprint("weighRows", 8*size), "(out []int32, rows [][]byte, weights []int32, offset int32)", "is weighRows, for at least a vector.", func() {
			out, rows, offset := start("out"), slicesOf("rows", 4), splatD(param("offset"))
			weights := op1(VBROADCASTSS)(start("weights").every(4, 4))
			within(length("out"), lanes(4), func(x reg.Register) {
				sum := offset
				for i, row := range rows {
					sum = addD(sum, mulD(sampleDwords(row.indexed(x, size).at(0), size), weights.one(i)))
				}
				store(out.indexed(x, 4).at(0), sum)
			})
		})
	}
	kernel("doubleRow", "(out, in []int32)", "is doubleRow, for whole pairs of vectors.", func() {
		out, in := start("out"), start("in")
		countDown(length("out"), 2*lanes(4), func() {
			even := load(in.at(4))
			inner := addD(even, in.at(8))
			store(out.next(2), inOrder(zipD(leftD(even, 4), subD(subD(addD(leftD(inner, 3), inner), in.at(0)), in.at(12)))))
			in.advance(target.width)
			out.advance(2 * target.width)
		})
	})
	linearRow("powerRow", false)
	linearRow("sRGBRow", true)
	kernel("halveRow", "(out, upper, lower []float32)", "is halveRow, for whole vectors.", func() {
		out, upper, lower := start("out"), start("upper"), start("lower")
		across(length("out"), lanes(4), func(x reg.Register) {
			a, b := load(upper.indexed(x, 8).next(2)), load(lower.indexed(x, 8).next(2))
			sum := addS(addS(addS(evensD(a.halves()), oddsD(a.halves())), evensD(b.halves())), oddsD(b.halves()))
			store(out.indexed(x, 4).at(0), orderQ(mulS(sum, floats(0.25))))
		})
	})
	xybRow("xyRow", 2)
	xybRow("xybRow", 3)
	kernel("feedRow", "(feeds []float32, stride int, a, b []float32)", "is feedRow, for whole vectors.", func() {
		feeds, a, b := planesOf(start("feeds"), 5), start("a"), start("b")
		across(param("stride"), lanes(4), func(x reg.Register) {
			a, b := load(a.indexed(x, 4).at(0, 40)), load(b.indexed(x, 4).at(0, 40))
			for i, v := range []vec{a, b, mulS(a, a), mulS(b, b), mulS(a, b)} {
				store(feeds[i].indexed(x, 4).at(0), addS(v.halves()))
			}
		})
	})
	kernel("blurRows", "(out0, out1, feed0, feed1, bank []float32, head, runs, tail int)",
		"is blurRow for two rows, as so many single outputs, runs and single outputs. Each step reads and writes a whole run.", blurRows)
	measureRows(1)
	measureRows(2)
}

// sliceBytes is the size of a slice's header.
const sliceBytes = 24

// slicesOf points at the first n slices of a slice argument.
func slicesOf(list string, n int) (rows []pointer) {
	slices := start(list)
	for i := range n {
		rows = append(rows, pointer{Mem{Base: scalar(slices.plus(i * sliceBytes).Mem)}})
	}
	return rows
}

// planesOf points at n rows of float32 that lie the argument stride apart.
func planesOf(first pointer, n int) []pointer {
	planes, stride := []pointer{first}, scalar(param("stride"))
	for len(planes) < n {
		planes = append(planes, planes[len(planes)-1].indexed(stride, 4).fork())
	}
	return planes
}

// inOrder turns the two vectors of a zip into consecutive ones.
func inOrder(v vec) vec {
	if wide() {
		indices := load(join(pattern[uint64](0, 1, 8, 9, 2, 3, 10, 11), pattern[uint64](4, 5, 12, 13, 6, 7, 14, 15)))
		return inPlace(VPERMI2Q)(indices, v.one(0), v.one(1))
	}
	return fresh(2, func(i int, out reg.VecVirtual) { emit(VPERM2I128(U8(0x20+0x11*i), v[1], v[0], out)) })
}

// narrowF rounds each two vectors of float64 to one of float32, in order.
func narrowF(v vec) vec {
	return fresh(len(v)/2, func(i int, out reg.VecVirtual) {
		convert, upper := either(VCVTPD2PSY, VCVTPD2PS), lowHalf(newVector())
		emit(convert(v[2*i], lowHalf(out)))
		emit(convert(v[2*i+1], upper))
		emit(either(func(o ...Op) (*ir.Instruction, error) { return VINSERTF128(o[0], o[1], o[2], o[3]) }, VINSERTF64X4)(U8(1), upper, out, out))
	})
}

// abreast is how many vectors a long chain of operations takes at a time, as far as the registers allow.
func abreast() int { return target.width / avx2.width }

// inPlace does a fused operation on total, whose operands are numbered as in the instruction's name: total, a and b.
func inPlace(do instruction) func(total, a, b vec) vec {
	return func(total, a, b vec) vec {
		for i := range total {
			emit(do(b.get(i), inRegister(a.get(i)), total[i]))
		}
		return total
	}
}

// These round once.
var (
	plusProduct, minusProduct = inPlace(VFMADD231PS), inPlace(VFNMADD231PS) // total ± a*b
	productMinus              = inPlace(VFMSUB231PS)                        // a*b - total
	timesPlus                 = inPlace(VFMADD213PS)                        // total*a + b
)

var minS, truncateS = op2(VMINPS), op1(VCVTTPS2DQ)

func linearRow(name string, sRGB bool) {
	kernel(name, "(out []float32, luma, cb, cr []int32, mix []float64)", "is linearRow with one of the curves, for whole pairs of vectors.", func() {
		out, planes := start("out"), []pointer{start("luma"), start("cb"), start("cr")}
		mix := op1(VBROADCASTSD)(start("mix").every(8, 4))
		across(length("out"), abreast()*lanes(4), func(x reg.Register) {
			exact := mix.one(3)
			for i, plane := range planes {
				exact = addF(mulF(op1(VCVTDQ2PD)(plane.indexed(x, 4).every(target.width/2, 2*abreast())), mix.one(i)), exact)
			}
			v := minS(narrowF(exact), floats(1))
			polynomial := func(coefficients ...float32) vec {
				sum := clone(slices.Repeat(floats(coefficients[0]), len(v)))
				for _, c := range coefficients[1:] {
					timesPlus(sum, v, floats(c))
				}
				return sum
			}
			to, bent := out.indexed(x, 4).next(len(v)), lessS(floats(0.04045), v)
			light := divS(polynomial(8.210152774e-01, 7.961564959e-01, 1.624820318e-01, 1.043637593e-02, 2.200248328e-04),
				polynomial(6.521209011e-03, -5.512498495e-02, 4.987528350e-01, 1.076976492e+00, 2.631846970e-01))
			store(to, light)
			ifAny(xor(fold(and, bent), dwords(-1)), func() {
				if !sRGB {
					v = deepShadow(exact)
				}
				store(to, choose(bent, light, mulS(maxS(v, zeros(1)), floats(1/float32(12.92)))))
			})
		})
	})
}

func deepShadow(bent vec) vec {
	x := maxF(mulF(addF(bent, doubles(0.055)), doubles(1/1.055)), doubles(1e-6))
	short := narrowF(x)
	r, fifth := subD(dwords(0x4c2bab48), truncateS(mulS(dToS(short), floats(0.2)))), mulS(short, floats(0.2))
	for range 3 {
		square := mulS(r, r)
		r = mulS(r, subS(floats(1.2), mulS(mulS(mulS(square, square), r), fifth)))
	}
	var lights vec
	for i := range r {
		roots := widenS(r.one(i))
		for j := range roots {
			root, square, x := roots.one(j), mulF(roots.one(j), roots.one(j)), x.one(2*i+j)
			light := mulF(x, mulF(root, subF(doubles(1.2), mulF(mulF(mulF(square, square), root), mulF(x, doubles(0.2))))))
			lights = join(lights, mulF(mulF(mulF(light, light), light), doubles(12.92)))
		}
	}
	return narrowF(lights)
}

func xybRow(name string, cones int) {
	weights := [][3]float32{{0.3, 0.622, 0.078}, {0.23, 0.692, 0.078}, {0.24342269, 0.20476745, 0.55180985}}[:cones]
	kernel(name, "(x, y, b, red, green, blue []float32)", fmt.Sprintf("is xybRow with %d channels, for whole pairs of vectors.", cones), func() {
		xyb, rgb := []pointer{start("x"), start("y"), start("b")}, []pointer{start("red"), start("green"), start("blue")}
		n := abreast()
		across(length("red"), n*lanes(4), func(at reg.Register) {
			x := clone(slices.Repeat(floats(0.0037930734), n*cones))
			for channel := 2; channel >= 0; channel-- {
				light := load(rgb[channel].indexed(at, 4).next(n))
				for i, cone := range weights {
					plusProduct(x[i*n:][:n], light, floats(cone[channel]))
				}
			}
			r, third := subD(dwords(0x54800000), mulD(rightUD(x, 23), dwords(1<<23/3))), mulS(x, floats(-1.0/3))
			fourth := func() vec {
				square := mulS(r, r)
				return mulS(square, square)
			}
			for range 3 {
				power := fourth()
				r = plusProduct(mulS(r, floats(4.0/3)), third, power)
			}
			power := fourth()
			plusProduct(r, minusProduct(clone(r), x, power), floats(1.0/3))
			responses := timesPlus(mulS(r, r), x, floats(-0.1559542))
			long, medium := responses[:n], responses[n:2*n]
			y := mulS(addS(long, medium), floats(0.5))
			store(xyb[0].indexed(at, 4).next(n), addS(mulS(subS(long, medium), floats(7)), floats(0.42)))
			store(xyb[1].indexed(at, 4).next(n), addS(y, floats(0.01)))
			if cones == 3 {
				store(xyb[2].indexed(at, 4).next(n), addS(subS(responses[2*n:], y), floats(0.55)))
			}
		})
	})
}

// The rows of a resonator's weights after those of its inputs, and their number.
const (
	beforeRow = 4 + iota
	lastRow
	resonatorRows
)

// blurRows has a row in each half of one of AVX2's vectors. Wider ones would wait for their shuffles.
func blurRows() {
	defer func(l level) { target = l }(target)
	target = avx2
	out, feed, bank := []pointer{start("out0"), start("out1")}, []pointer{start("feed0"), start("feed1")}, start("bank")
	weights := func(row int) vec { return bank.plus(row*target.width).every(resonatorRows*target.width, 3) }
	spread := func(v vec, lane int) vec { return op1(withImmediate(VPERMILPS, 0x55*lane))(v) }
	last, before, x := zeros(3), zeros(3), number(0)
	steps := func(count string, n int) {
		ifPositive(param(count), func() {
			countDown(scalar(param(count)), 1, func() {
				inputs := twoHalves(feed[0].indexed(x, 4), feed[1].indexed(x, 4))
				first := spread(inputs, 0)
				outputs := fresh(3, func(i int, to reg.VecVirtual) { emit(VMULPS(weights(0)[i], first[0], to)) })
				for k := 1; k < n; k++ {
					plusProduct(outputs, spread(inputs, k), weights(k))
				}
				plusProduct(plusProduct(outputs, before, weights(beforeRow)), last, weights(lastRow))
				for i := range outputs {
					if n == 1 {
						store(before.one(i), last.one(i))
					} else {
						emit(VPERMILPS(U8(0x55*(n-2)), outputs[i], before[i]))
					}
					emit(VPERMILPS(U8(0x55*(n-1)), outputs[i], last[i]))
				}
				sum := addS(outputs.one(0), addS(outputs.one(1), outputs.one(2)))[0]
				emit(VMOVUPS(lowest(sum), out[0].indexed(x, 4).Mem))
				emit(VEXTRACTF128(U8(1), sum, out[1].indexed(x, 4).Mem))
				emit(ADDQ(U8(n), x))
			})
		})
	}
	steps("head", 1)
	steps("runs", 4)
	steps("tail", 1)
}

// group is the bytes of ssimulacra2.lanes columns.
const group = 64

func measureRows(rows int) {
	name := map[int]string{1: "measureRow", 2: "measureRows"}[rows]
	kernel(name, "(sums, state []float32, inputs [][]float32, stride int, bank []float32)",
		fmt.Sprintf("is measureRow, %d at a time. inputs has left, entering, a and b for each.", rows), func() {
			sums, state, stride, inputs := start("sums"), start("state"), scalar(param("stride")), slicesOf("inputs", 4*rows)
			// The weights are spread over the stack, since AVX2 has no registers left for them.
			bank, weights := start("bank"), pointer{ctx.AllocLocal(6 * target.width)}.next(6)
			for i, row := range []int{0, lastRow} {
				store(weights[3*i:][:3], op1(VBROADCASTSS)(bank.plus(row*avx2.width).every(resonatorRows*avx2.width, 3)))
			}
			if wide() {
				weights = load(weights)
			}
			x := number(0)
			countDown(length("sums"), 6*group/4, func() {
				for part := 0; part < group; part += target.width {
					blurred, at := make([]vec, rows), scalar(x)
					for q := range 5 {
						var fed, total vec
						for row := range rows {
							fed = join(fed, addS(inputs[4*row].indexed(at, 4).at(0), inputs[4*row+1].indexed(at, 4).at(0)))
						}
						for i := 2; i >= 0; i-- {
							kept := state.plus(part+(3*q+i)*2*group).at(0, group)
							outputs := load(kept)
							for row := range rows {
								now := outputs.one(row)
								plusProduct(productMinus(now, outputs.one(1-row), weights.one(3+i)), fed.one(row), weights.one(i))
							}
							store(kept, vec{outputs[rows%2], outputs[1-rows%2]})
							if total == nil {
								total = outputs[:rows]
							} else {
								total = addS(outputs[:rows], total)
							}
						}
						for row := range rows {
							blurred[row] = join(blurred[row], total.one(row))
						}
						emit(ADDQ(stride, at))
					}
					for row := range rows {
						addTerms(sums.plus(part), blurred[row], join(inputs[4*row+2].indexed(x, 4).at(0), inputs[4*row+3].indexed(x, 4).at(0)))
					}
					emit(ADDQ(U8(lanes(4)), x))
				}
				sums.advance(6 * group)
				state.advance(30 * group)
			})
		})
}

// addTerms takes the blurred quantities, and the samples of both pictures.
func addTerms(sums pointer, blurred, samples vec) {
	meanA, meanB := blurred.one(0), blurred.one(1)
	variances := addS(subS(blurred.one(2), mulS(meanA, meanA)), subS(blurred.one(3), mulS(meanB, meanB)))
	covariance, apart := subS(blurred.one(4), mulS(meanA, meanB)), subS(meanA, meanB)
	similarity := divS(mulS(subS(floats(1), mulS(apart, apart)), addS(addS(covariance, covariance), floats(0.0009))), addS(variances, floats(0.0009)))
	edges := and(subS(join(meanA, meanB), samples), dwords(1<<31-1))
	gained := divS(subS(edges.one(1), edges.one(0)), addS(edges.one(0), floats(1)))
	terms := maxS(join(subS(floats(1), similarity), gained, subS(zeros(1), gained)), zeros(1))
	accumulate(VADDPS, sums.every(group, 3), terms)
	squares := mulS(terms, terms)
	accumulate(VADDPS, sums.plus(3*group).every(group, 3), mulS(squares, squares))
}
