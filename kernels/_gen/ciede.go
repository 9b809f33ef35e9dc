package main

import (
	"math"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// The places of the fields of ciede.constants.
const (
	black = iota
	grey
	lumaUnit
	chromaUnit
	redV
	greenU
	greenV
	blueU
	knee
	toe
	lifted
	gain
	toXYZ
	dark = iota + 8
	darkSlope
	darkStart
	lightnessWeight
	weak
	strong
)

// The places of the fields of ciede.curves.
const (
	linearCurve = iota
	cubeRootCurve
	hueCurve
	chordCurve
	hueWeightCurve
	rotationCurve
)

// colourist is what CIEDE2000's kernels share. They are for AVX2 alone, since fetching pieces takes most of their time.
type colourist struct{ constants, tables pointer }

const (
	colourRun   = 128
	curvePieces = 640
)

var sqrtF, dToF, sToF = op1(VSQRTPD), op1(VCVTDQ2PD), op1(VCVTPS2PD)

func (c colourist) constant(place int) vec { return splatQ(c.constants.Offset(8 * place)) }

func narrowed(v Op) reg.VecVirtual {
	x := ctx.XMM()
	emit(VCVTPD2PSY(v, x))
	return x
}

func roundedF(v vec) vec {
	return fresh(len(v), func(i int, out reg.VecVirtual) { emit(VCVTPS2PD(narrowed(v[i]), out)) })
}

func absF(v vec) vec  { return and(v, qwords(1<<63-1)) }
func halfF(v vec) vec { return mulF(v, doubles(0.5)) }

// cubic evaluates the pieces of a curve that four dwords name, which it first brings into range.
func (c colourist) cubic(curve int, index reg.VecVirtual, rest func() vec) vec {
	emit(VPMINUD(dwords(curvePieces - 1)[0], index, index))
	v, offsets := rest(), ctx.XMM()
	emit(VPSLLD(U8(5), index, offsets))
	var at [4]pointer
	for lane := range at {
		offset := ctx.GP64()
		emit(VPEXTRD(U8(lane), offsets, offset.As32()))
		at[lane] = c.tables.plus(32*curvePieces*curve).indexed(offset, 1)
	}
	pair := func(first int) vec { // of coefficients
		return zipQ(fresh(2, func(lane int, out reg.VecVirtual) {
			low := ctx.YMM()
			emit(VBROADCASTF128(at[lane].Offset(8*first), low))
			emit(VINSERTF128(U8(1), at[lane+2].Offset(8*first), low, out))
		}).halves())
	}
	high := pair(2)
	sum, low := mulF(addF(mulF(high.one(1), v), high.one(0)), v), pair(0)
	return addF(mulF(addF(sum, low.one(1)), v), low.one(0))
}

func (c colourist) power(curve int, v vec) vec {
	const pieceShift, firstPiece = 17, 120 << 6
	bits, index := narrowed(v[0]), ctx.XMM()
	emit(VPSRLD(U8(pieceShift), bits, bits))
	emit(VPSUBD(dwords(firstPiece)[0], bits, index))
	emit(VPSLLD(U8(pieceShift), bits, bits))
	return c.cubic(curve, index, func() vec { return subF(v, sToF(vec{bits})) })
}

func (c colourist) even(curve int, v vec) vec {
	const perUnit = 64
	index := ctx.XMM()
	emit(VCVTTPD2DQY(mulF(v, doubles(perUnit))[0], index))
	return c.cubic(curve, index, func() vec { return subF(v, mulF(dToF(vec{index}), doubles(1.0/perUnit))) })
}

func lengthF(a, b vec) vec { return roundedF(sqrtF(addF(mulF(a, a), mulF(b, b)))) }

func vividness(chroma vec) vec {
	square := mulF(chroma, chroma)
	seventh := mulF(mulF(mulF(square, square), square), chroma)
	return sqrtF(divF(seventh, addF(seventh, doubles(math.Pow(25, 7)))))
}

// eachColour loops over the first n pixels. row gives the vectors of some of the six rows of colours.
func eachColour(body func(x reg.Register, row func(...int) vec)) {
	colours := start("colours")
	across(param("n"), lanes(8), func(x reg.Register) {
		body(x, func(rows ...int) (v vec) {
			for _, row := range rows {
				v = join(v, colours.indexed(x, 8).at(8*colourRun*row))
			}
			return v
		})
	})
}

func ciedeKernels() {
	const rest = "constants, tables []float64, n int)"
	define := func(name, signature, doc string, body func(colourist)) {
		kernel(name, signature, doc, func() { body(colourist{start("constants"), start("tables")}) })
	}
	define("toLab", "(colours []float64, pixels []int32, "+rest, "is constants.toLab, into a run each of l, a and b.", colourist.toLab)
	define("toPolar", "(colours, "+rest, "turns a and b of the two pictures' colours into chroma and hue.", colourist.toPolar)
	define("sum", "(colours, "+rest+" float64", "adds up the differences of polar colours, each in whole Units.", colourist.sum)
}

// toLab makes a loop of each step, so that the processor overlaps the pixels.
func (c colourist) toLab() {
	pixels := start("pixels")
	eachColour(func(x reg.Register, row func(...int) vec) {
		samples := dToF(pixels.indexed(x, 4).every(4*colourRun, 3))
		y := mulF(subF(samples.one(0), c.constant(black)), c.constant(lumaUnit))
		u, v := mulF(subF(samples[1:], c.constant(grey)), c.constant(chromaUnit)).halves()
		for i, coded := range join(
			addF(y, mulF(c.constant(redV), v)),
			subF(subF(y, mulF(c.constant(greenU), u)), mulF(c.constant(greenV), v)),
			addF(y, mulF(c.constant(blueU), u)),
		) {
			coded := vec{coded}
			curved := c.power(linearCurve, mulF(addF(coded, c.constant(lifted)), c.constant(gain)))
			store(row(i), choose(lessF(c.constant(knee), coded), curved, mulF(coded, c.constant(toe))))
		}
	})
	eachColour(func(_ reg.Register, row func(...int) vec) {
		var f vec
		for i := range 3 {
			light := fold(addF, mulF(row(0, 1, 2), join(c.constant(toXYZ+3*i), c.constant(toXYZ+3*i+1), c.constant(toXYZ+3*i+2))))
			curved, straight := c.power(cubeRootCurve, light), addF(mulF(light, c.constant(darkSlope)), c.constant(darkStart))
			f = join(f, roundedF(choose(lessF(c.constant(dark), light), curved, straight)))
		}
		store(row(0, 1, 2), roundedF(join(
			subF(mulF(f.one(1), doubles(116)), doubles(16)), mulF(subF(f[:2], f[1:]), join(doubles(500), doubles(200))))))
	})
}

func (c colourist) toPolar() {
	eachColour(func(_ reg.Register, row func(...int) vec) {
		a := load(row(1, 4))
		mean := halfF(roundedF(fold(addF, lengthF(a, load(row(2, 5))))))
		store(row(1, 4), roundedF(addF(a, mulF(a, halfF(subF(doubles(1), vividness(mean)))))))
	})
	eachColour(func(_ reg.Register, row func(...int) vec) {
		for _, first := range []int{1, 4} {
			a, b := load(row(first)), load(row(first+1))
			around := addF(absF(a), absF(b))
			hue := roundedF(c.even(hueCurve, subF(doubles(2), divF(addF(a, a), around))))
			hue = choose(lessF(b, doubles(0)), roundedF(subF(doubles(2*math.Pi), hue)), hue)
			store(row(first, first+1), join(lengthF(a, b), and(hue, lessF(doubles(0), around))))
		}
	})
}

func (c colourist) sum() {
	const unit = 1 << 26
	total, one := zeros(1), doubles(1)
	eachColour(func(_ reg.Register, row func(...int) vec) {
		middle := subF(halfF(roundedF(addF(row(0), row(3)))), doubles(50))
		middle = mulF(middle, middle)
		weight := addF(one, divF(mulF(c.constant(weak), middle), sqrtF(addF(middle, doubles(20)))))
		lightness := divF(subF(row(3), row(0)), mulF(c.constant(lightnessWeight), weight))

		mean := halfF(roundedF(addF(row(1), row(4))))
		chroma := divF(subF(row(4), row(1)), addF(one, mulF(c.constant(strong), mean)))

		arc, between := roundedF(subF(row(5), row(2))), halfF(roundedF(addF(row(2), row(5))))
		far := lessF(doubles(math.Pi), absF(arc))
		arc = subF(arc, and(far, or(and(arc, qwords(1<<63)), doubles(2*math.Pi))))
		between = addF(between, and(far, doubles(math.Pi)))

		hue := mulF(mulF(sqrtF(mulF(row(1), row(4))), arc), c.even(chordCurve, absF(arc)))
		hue = divF(hue, mulF(doubles(4), addF(one, mulF(mulF(c.constant(weak), mean), c.even(hueWeightCurve, between)))))
		turned := addF(hue, mulF(mulF(c.even(rotationCurve, between), vividness(mean)), chroma))
		square := addF(addF(mulF(lightness, lightness), mulF(chroma, chroma)), mulF(hue, turned))
		accumulate(VADDPD, total, floorF(mulF(roundedF(sqrtF(square)), doubles(unit))))
	})
	reduce(VADDPD, total, result())
}
