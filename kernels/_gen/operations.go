package main

import (
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// Suffixes name the element: B, W, D and Q for integers of 1 to 8 bytes, S for
// float32 and F for float64. Operations work within 128 bits, and so alike at
// every width, unless they say that they keep the order of the elements.
var (
	and    = commutative(either(fixed3(VPAND), VPANDD))
	or     = commutative(either(fixed3(VPOR), VPORD))
	xor    = commutative(either(fixed3(VPXOR), VPXORD))
	andNot = op2(either(fixed3(VPANDN), VPANDND)) // ^a & b

	addW, addD, addQ       = commutative(VPADDW), commutative(VPADDD), commutative(VPADDQ)
	subW, subD, subQ       = op2(VPSUBW), op2(VPSUBD), op2(VPSUBQ)
	absW, absD             = op1(VPABSW), op1(VPABSD)
	minW, maxW, minD, maxD = commutative(VPMINSW), commutative(VPMAXSW), commutative(VPMINSD), commutative(VPMAXSD)
	minUW, maxUW           = commutative(VPMINUW), commutative(VPMAXUW)

	mulW, mulD          = commutative(VPMULLW), commutative(VPMULLD)
	mulHighW, mulHighUW = commutative(VPMULHW), commutative(VPMULHUW)
	mulRoundW           = commutative(VPMULHRSW) // (a*b + 2^14) >> 15
	dotW                = commutative(VPMADDWD)  // sums of two products, as dwords
	dotB                = op2(VPMADDUBSW)        // the same of unsigned and signed bytes, as words
	mulEvenD, mulEvenUD = commutative(VPMULDQ), commutative(VPMULUDQ)
	packD, packUD       = op2(VPACKSSDW), op2(VPACKUSDW) // the inverse of zipW, with saturation
	shuffleB            = op2(VPSHUFB)
	oddD                = op1(withImmediate(VPSHUFD, 0xf5)) // each odd dword, twice
	evensD, oddsD       = op2(withImmediate(VSHUFPS, 0x88)), op2(withImmediate(VSHUFPS, 0xdd))
	zipW, zipD, zipQ    = zip(VPUNPCKLWD, VPUNPCKHWD), zip(VPUNPCKLDQ, VPUNPCKHDQ), zip(VPUNPCKLQDQ, VPUNPCKHQDQ)
	equalW              = compare(VPCMPEQW, fixed2(VPMOVM2W))
	equalD, greaterD    = compare(VPCMPEQD, fixed2(VPMOVM2D)), compare(VPCMPGTD, fixed2(VPMOVM2D))
	lessS, lessF        = compare(withImmediate(VCMPPS, 1), fixed2(VPMOVM2D)), compare(withImmediate(VCMPPD, 1), fixed2(VPMOVM2Q))

	addS, subS, mulS, divS = commutative(VADDPS), op2(VSUBPS), commutative(VMULPS), op2(VDIVPS)
	addF, subF, mulF, divF = commutative(VADDPD), op2(VSUBPD), commutative(VMULPD), op2(VDIVPD)
	maxS, minF, maxF       = op2(VMAXPS), op2(VMINPD), op2(VMAXPD) // b if either is not a number
	sqrtS                  = op1(VSQRTPS)
	floorF                 = op1(withImmediate(either(fixed3(VROUNDPD), VRNDSCALEPD), 9))
	dToS                   = op1(VCVTDQ2PS)

	leftW, rightW, rightUW = shift(VPSLLW, nil, nil), shift(VPSRAW, nil, nil), shift(VPSRLW, nil, nil)
	leftD, rightD, rightUD = shift(VPSLLD, VPSLLVD, splatD), shift(VPSRAD, VPSRAVD, splatD), shift(VPSRLD, VPSRLVD, splatD)
	leftQ, rightUQ         = shift(VPSLLQ, VPSLLVQ, splatQ), shift(VPSRLQ, VPSRLVQ, splatQ)

	// These widen half a vector in memory, in order.
	bToW, bToD, wToD, dToQ = op1(VPMOVZXBW), op1(VPMOVZXBD), op1(VPMOVZXWD), op1(VPMOVZXDQ)

	splatW, splatD, splatQ = splat(VPBROADCASTW), splat(VBROADCASTSS), splat(VBROADCASTSD)
)

// splat fills a vector with a value in memory.
func splat(do instruction) func(Op) vec { return func(from Op) vec { return op1(do)(vec{from}) } }

// zip interleaves two vectors into two: first all low halves, then all high ones.
func zip(low, high instruction) func(a, b vec) vec {
	return func(a, b vec) vec {
		a, b = load(a), load(b)
		return join(op2(low)(a, b), op2(high)(a, b))
	}
}

// compare gives all ones where the comparison holds.
func compare(do, expand instruction) func(a, b vec) vec {
	return op2(either(do, func(o ...Op) (*ir.Instruction, error) {
		mask := ctx.K()
		emit(do(o[0], o[1], mask))
		return expand(mask, o[2])
	}))
}

// shift takes its count as an int, or from a 64-bit argument. Then, where there is one, it uses the
// instruction with a count in each lane, which takes half the micro-operations on Intel's processors.
func shift(do, byLane instruction, spread func(Op) vec) func(a vec, count any) vec {
	return func(a vec, count any) vec {
		by, isOperand := count.(Op)
		switch {
		case !isOperand:
			by = U8(count.(int))
		case byLane != nil:
			return op2(byLane)(a, spread(partOf(by)))
		default:
			x := ctx.XMM()
			emit(VMOVQ(by, x))
			by = x
		}
		return fresh(len(a), func(i int, out reg.VecVirtual) { emit(do(by, inRegister(a[i]), out)) })
	}
}

// fuse does total += a*b in place and with one rounding. It is for exact arithmetic alone.
func fuse(total, a, b vec) {
	for i := range total {
		emit(VFMADD231PD(b.get(i), inRegister(a.get(i)), total[i]))
	}
}

// dotInto does total += dotW(a, b) in place.
func dotInto(total, a, b vec) {
	if hasDots[functions[len(functions)-1].name] = true; target != vnni {
		accumulate(VPADDD, total, dotW(a, b))
		return
	}
	b = load(b)
	for i := range total {
		emit(VPDPWSSD(a.get(i), b.get(i), total[i]))
	}
}

// choose is a where the mask is set and b elsewhere.
func choose(mask, a, b vec) vec { return or(and(mask, a), andNot(mask, b)) }

// packInOrder is pack with the elements of a before those of b.
func packInOrder(pack func(a, b vec) vec, a, b vec) vec { return orderQ(pack(a, b)) }

// orderQ puts the even qwords before the odd ones.
func orderQ(v vec) vec {
	if wide() {
		return op2(VPERMQ)(pattern[uint64](0, 2, 4, 6, 1, 3, 5, 7), v)
	}
	return op1(withImmediate(VPERMQ, 0xd8))(v)
}

// ifAny runs body if a bit of a vector is set.
func ifAny(v vec, body func()) {
	if wide() {
		mask := ctx.K()
		emit(VPTESTMD(v[0], v[0], mask))
		emit(KORTESTW(mask, mask))
	} else {
		emit(VPTEST(v[0], v[0]))
	}
	unless(JE, body)
}

// reduce combines the qwords of a vector, in halves, and stores the outcome.
func reduce(do instruction, v vec, to Op) {
	all := v[0].(reg.Vec)
	if wide() {
		upper := ctx.YMM()
		emit(VEXTRACTF64X4(U8(1), v[0], upper))
		emit(do(all.AsY(), upper, upper))
		all = upper
	}
	pair, upper := ctx.XMM(), ctx.XMM()
	emit(either(fixed3(VEXTRACTF128), VEXTRACTF32X4)(U8(1), all.AsY(), pair))
	emit(do(all.AsX(), pair, pair))
	emit(VPSHUFD(U8(0xee), pair, upper))
	emit(do(upper, pair, pair))
	emit(VMOVQ(pair, to))
}

// withSign negates the elements whose sign is all ones.
func withSign(sub func(a, b vec) vec, v, sign vec) vec { return sub(xor(v, sign), sign) }

// clearBeyond clears, in place, the dwords of a row's last block whose columns are not
// among those that are left. The vectors of v take turns with the lists of columns.
func clearBeyond(left reg.Register, v vec, columns ...func(i int) int) {
	emit(CMPQ(left, U8(len(columns)*lanes(4))))
	unless(JGE, func() {
		limit := ctx.XMM()
		emit(VMOVQ(left, limit))
		var indices vec
		for _, column := range columns {
			indices = join(indices, counting(column))
		}
		store(v, and(v, greaterD(splatD(limit), indices)))
	})
}

// flag sets the result to whether a bit of a vector is set.
func flag(v vec) {
	emit(MOVB(U8(0), result()))
	ifAny(v, func() { emit(MOVB(U8(1), result())) })
}
