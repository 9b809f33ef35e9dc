package main

import (
	. "github.com/mmcloughlin/avo/x86"
)

// A polynomial stands for VIF's table of logarithms, since it is much faster
// than a gather. Its coefficients were searched for until, rounded as below, it
// gave every one of the 32768 entries; TestLogarithmsAreTheTable holds it to that.
const (
	logCentre   = 1.44420242
	logAtCentre = 1086 // Q11
)

var logCoefficients = []float32{2045.86182, -708.306091, 327.010742, -169.662384, 93.1654663, -55.2099495, 38.1415672, -19.1769886}

// logBias is what log2Q11 adds to every logarithm, modulo 2^32.
const logBias = 0x4b400000 - logAtCentre

// log2Q11 takes the high dwords of float64 values, of which the top 16 bits count. It leaves their exponents out.
func log2Q11(high vec) vec {
	var x, sums vec
	for i := range high {
		// From 8 to 16, a float32 has its fraction where a high dword does.
		x = join(x, subS(or(and(high.one(i), dwords(0xfffe0)), floats(8)), floats(7+logCentre)))
	}
	last := len(logCoefficients) - 1
	for range high {
		sums = join(sums, clone(floats(logCoefficients[last])))
	}
	for k := last - 1; k >= -1; k-- {
		addend := floats(3 << 22) // leaves a rounded integer in the low bits
		if k >= 0 {
			addend = floats(logCoefficients[k])
		}
		addend = load(addend)
		for i := range sums {
			emit(VFMADD213PS(addend[0], x[i], sums[i]))
		}
	}
	return sums
}

// An entry of the list is a block's moments, in two vectors of dwords each, and its gains.
const (
	vifVarRef     = 0
	vifVarDis     = 2
	vifCovariance = 4
	vifGain       = 6
	vifEntry      = 10
)

// vifDoubles converts a moment of an entry.
func vifDoubles(entry pointer, field int) vec {
	return op1(VCVTDQ2PD)(entry.plus(field*target.width).every(target.width/2, 4))
}

// vifAppend completes an entry that has its variances.
func vifAppend(list pointer, covariance vec) {
	w, zero := target.width, zeros(1)
	covariance = and(maxD(covariance, zero), greaterD(list.plus(vifVarDis*w).next(2), zero))
	store(list.plus(vifCovariance*w).next(2), covariance)
	list.advance(vifEntry * w)
}

func vifInformation() {
	w := target.width
	doc := "turns the entries of a list that is not empty into what logarithms needs, and counts the pixels that are not flat."
	kernel("information", "(totals []int64, list []byte, gainLimit float64)", doc, func() {
		list, count := start("list"), zeros(1)
		// An entry is divided while the one before is worked. The list has room for one after its last.
		divide := func(entry pointer) {
			store(entry.plus(vifGain*w).next(4), divF(vifDoubles(entry, vifCovariance), addF(vifDoubles(entry, vifVarRef), doubles(65536*1.0e-10))))
		}
		divide(list)
		countDown(length("list"), vifEntry*w, func() {
			divide(list.plus(vifEntry * w))
			moment := func(field int) vec { return list.plus(field * w).next(2) }
			gain := load(list.plus(vifGain * w).next(4))
			explained := mulF(gain, vifDoubles(list, vifCovariance))
			rest := subF(vifDoubles(list, vifVarDis), explained)
			noise := addF(floorF(maxF(rest, zeros(1))), doubles(vifNoise))
			gain = minF(gain, splatQ(param("gainLimit")))
			gain = mulF(gain, gain)
			accumulate(VPSUBD, count, greaterD(moment(vifVarRef), zeros(1)))
			ref := vifDoubles(list, vifVarRef)
			signal := floorF(mulF(gain, ref))
			store(moment(0), oddsD(addF(ref, doubles(vifNoise)).halves()))
			store(moment(2), oddsD(noise.halves()))
			store(moment(4), oddsD(addF(signal, noise).halves()))
			list.advance(vifEntry * w)
		})
		accumulate(VPADDQ, start("totals").at(vifBusy*w), widenUD(count))
	})
	kernel("logarithms", "(totals []int64, list []byte, table []uint16)", "adds up what information left, in at most 4096 entries. A level may do without logTable.", func() {
		list, num, den := start("list"), zeros(1), zeros(1)
		countDown(length("list"), vifEntry*w, func() {
			exponents := and(list.next(6), dwords(-1<<20))
			accumulate(VPADDD, den, rightD(fold(addD, join(exponents[:2], dwords(-2*(1023+17)<<20))), 9))
			accumulate(VPADDD, num, rightD(fold(addD, subD(exponents[4:], exponents[2:4])), 9))
			logs := log2Q11(list.next(6))
			accumulate(VPADDD, den, fold(addD, join(logs[:2], dwords(-2*logBias))))
			accumulate(VPADDD, num, fold(addD, subD(logs[4:], logs[2:4])))
			list.advance(vifEntry * w)
		})
		accumulate(VPADDQ, start("totals").at(vifNum*w, vifDen*w), widenUD(join(num, den)))
	})
}
