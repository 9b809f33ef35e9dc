package main

import (
	"fmt"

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
	kernel("measureRow", "(sums, before, last, left, entering []float32, stride int, a, b, bank []float32)", "is measureRow.", measureRow)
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

// inOrder turns the two vectors of a zip into consecutive ones. It is for AVX2.
func inOrder(v vec) vec {
	halves := func(which int) vec {
		return fresh(1, func(_ int, out reg.VecVirtual) { emit(VPERM2I128(U8(which), v[1], v[0], out)) })
	}
	return join(halves(0x20), halves(0x31))
}

// narrowF rounds two vectors of float64 to one of float32, in order. It is for AVX2.
func narrowF(v vec) vec {
	return fresh(1, func(_ int, out reg.VecVirtual) {
		upper := ctx.XMM()
		emit(VCVTPD2PSY(v[0], out.AsX()))
		emit(VCVTPD2PSY(v[1], upper))
		emit(VINSERTF128(U8(1), upper, out, out))
	})
}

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
	kernel(name, "(out []float32, luma, cb, cr []int32, mix []float64)", "is linearRow with one of the curves, for whole vectors.", func() {
		out, planes := start("out"), []pointer{start("luma"), start("cb"), start("cr")}
		mix := op1(VBROADCASTSD)(start("mix").every(8, 4))
		across(length("out"), lanes(4), func(x reg.Register) {
			exact := mix.one(3)
			for i, plane := range planes {
				exact = addF(mulF(op1(VCVTDQ2PD)(plane.indexed(x, 4).at(0, target.width/2)), mix.one(i)), exact)
			}
			v := minS(narrowF(exact), floats(1))
			polynomial := func(coefficients ...float32) vec {
				sum := clone(floats(coefficients[0]))
				for _, c := range coefficients[1:] {
					timesPlus(sum, v, floats(c))
				}
				return sum
			}
			to, bent := out.indexed(x, 4).at(0), lessS(floats(0.04045), v)
			light := divS(polynomial(8.210152774e-01, 7.961564959e-01, 1.624820318e-01, 1.043637593e-02, 2.200248328e-04),
				polynomial(6.521209011e-03, -5.512498495e-02, 4.987528350e-01, 1.076976492e+00, 2.631846970e-01))
			store(to, light)
			ifAny(xor(bent, dwords(-1)), func() {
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
	roots, lights := widenS(r), vec{}
	for i := range roots {
		root, square := roots.one(i), mulF(roots.one(i), roots.one(i))
		light := mulF(x.one(i), mulF(root, subF(doubles(1.2), mulF(mulF(mulF(square, square), root), mulF(x.one(i), doubles(0.2))))))
		lights = join(lights, mulF(mulF(mulF(light, light), light), doubles(12.92)))
	}
	return narrowF(lights)
}

func xybRow(name string, cones int) {
	weights := [][3]float32{{0.3, 0.622, 0.078}, {0.23, 0.692, 0.078}, {0.24342269, 0.20476745, 0.55180985}}[:cones]
	kernel(name, "(x, y, b, red, green, blue []float32)", fmt.Sprintf("is xybRow with %d channels, for whole vectors.", cones), func() {
		xyb, rgb := []pointer{start("x"), start("y"), start("b")}, []pointer{start("red"), start("green"), start("blue")}
		across(length("red"), lanes(4), func(at reg.Register) {
			var x vec
			for range weights {
				x = join(x, clone(floats(0.0037930734)))
			}
			for channel := 2; channel >= 0; channel-- {
				light := load(rgb[channel].indexed(at, 4).at(0))
				for i, cone := range weights {
					plusProduct(x.one(i), light, floats(cone[channel]))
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
			y := mulS(addS(responses.one(0), responses.one(1)), floats(0.5))
			store(xyb[0].indexed(at, 4).at(0), addS(mulS(subS(responses.one(0), responses.one(1)), floats(7)), floats(0.42)))
			store(xyb[1].indexed(at, 4).at(0), addS(y, floats(0.01)))
			if cones == 3 {
				store(xyb[2].indexed(at, 4).at(0), addS(subS(responses.one(2), y), floats(0.55)))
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

// blurRows has a row in each half of a vector.
func blurRows() {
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

func measureRow() {
	sums, before, last, left, entering := start("sums"), start("before"), start("last"), start("left"), start("entering")
	a, b, stride, bank := start("a"), start("b"), scalar(param("stride")), start("bank")
	firsts := func(row int) vec {
		return op1(VBROADCASTSS)(bank.plus(row*target.width).every(resonatorRows*target.width, 3))
	}
	gains, feedbacks := firsts(0), firsts(lastRow)
	countDown(length("sums"), 6*lanes(4), func() {
		var blurred []vec
		at := number(0)
		for range 5 {
			input, now := addS(left.indexed(at, 4).at(0), entering.indexed(at, 4).at(0)), before.next(3)
			outputs := plusProduct(productMinus(load(now), feedbacks, last.next(3)), gains, input)
			store(now, outputs)
			blurred = append(blurred, addS(outputs.one(0), addS(outputs.one(1), outputs.one(2))))
			emit(ADDQ(stride, at))
			before.advance(3 * target.width)
			last.advance(3 * target.width)
		}
		meanA, meanB := blurred[0], blurred[1]
		variances := addS(subS(blurred[2], mulS(meanA, meanA)), subS(blurred[3], mulS(meanB, meanB)))
		covariance, apart := subS(blurred[4], mulS(meanA, meanB)), subS(meanA, meanB)
		similarity := divS(mulS(subS(floats(1), mulS(apart, apart)), addS(addS(covariance, covariance), floats(0.0009))), addS(variances, floats(0.0009)))
		edges := and(subS(join(meanA, meanB), join(a.at(0), b.at(0))), dwords(1<<31-1))
		gained := divS(subS(edges.one(1), edges.one(0)), addS(edges.one(0), floats(1)))
		terms := maxS(join(subS(floats(1), similarity), gained, subS(zeros(1), gained)), zeros(1))
		accumulate(VADDPS, sums.next(3), terms)
		squares := mulS(terms, terms)
		accumulate(VADDPS, sums.plus(3*target.width).next(3), mulS(squares, squares))
		sums.advance(6 * target.width)
		for _, p := range []pointer{left, entering, a, b} {
			p.advance(target.width)
		}
	})
}
