package main

import (
	. "github.com/mmcloughlin/avo/x86"
)

// A polynomial stands for VIF's table of logarithms, since it is much faster
// than a gather. Its coefficients were searched for until, rounded as below, it
// gave every one of the 32768 entries; TestLogarithmsAreTheTable holds it to that.
const (
	logCentre   = 1.48484468
	logAtCentre = 1168 // Q11
)

var logCoefficients = []float32{1989.86365, -670.057251, 300.896576, -151.991318, 80.9577713, -45.3648186, 31.8959599, -18.9495239}

// logBias is what log2Q11 adds to every logarithm, modulo 2^32.
const logBias = 0x4b400000 + 1023<<11 - logAtCentre

// log2Q11 takes the high dwords of float64 values in memory, of which the top 16 bits count.
func log2Q11(high vec) vec {
	var x vec
	for i := range high {
		x = join(x, subS(or(and(leftD(high.one(i), 3), dwords(0x7fff00)), floats(1)), floats(logCentre)))
	}
	last := len(logCoefficients) - 1
	top := load(floats(logCoefficients[last]))
	var sums vec
	for range high {
		sums = join(sums, clone(top))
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
	for i := range sums {
		accumulate(VPADDD, sums.one(i), leftD(rightUD(high.one(i), 20), 11))
	}
	return sums
}

func vifInformation() {
	doc := "turns the moments in a list that is not empty into what logarithms needs, and counts the pixels that are not flat."
	kernel("gains", "(totals []int64, list []byte, gainLimit float64)", doc, func() {
		w := target.width
		list, count := start("list"), zeros(1)
		countDown(length("list"), 6*w, func() {
			varRef, varDis := load(list.next(2)), load(list.plus(2*w).next(2))
			zero := zeros(1)
			accumulate(VPSUBD, count, greaterD(varRef, zero))
			covariance := udToF(and(maxD(list.plus(4*w).next(2), zero), greaterD(varDis, zero)))
			high := func(v vec, first int) { store(list.plus(first*w).next(2), oddsD(v.halves())) }

			ref := udToF(varRef)
			high(addF(ref, doubles(vifNoise)), 0)
			gain := divF(covariance, addF(ref, doubles(65536*1.0e-10)))
			explained := mulF(gain, covariance)
			gain = minF(gain, splatQ(param("gainLimit")))
			signal := floorF(mulF(mulF(gain, gain), ref))
			rest := subF(udToF(list.plus(2*w).next(2)), explained)
			noise := addF(floorF(maxF(rest, zeros(1))), doubles(vifNoise))
			high(noise, 2)
			high(addF(signal, noise), 4)
			list.advance(6 * w)
		})
		accumulate(VPADDQ, start("totals").at(vifBusy*w), widenUD(count))
	})
	kernel("logarithms", "(totals []int64, list []byte)", "adds the information of what gains left, in at most 4096 blocks.", func() {
		w := target.width
		list, num, den := start("list"), zeros(1), zeros(1)
		countDown(length("list"), 6*w, func() {
			logs := log2Q11(list.next(6))
			accumulate(VPADDD, den, join(logs[:2], dwords(-2*(logBias+17<<11))))
			accumulate(VPADDD, num, subD(logs[4:], logs[2:4]))
			list.advance(6 * w)
		})
		accumulate(VPADDQ, start("totals").at(vifNum*w, vifDen*w), widenUD(join(num, den)))
	})
}
