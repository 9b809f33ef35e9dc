package main

import (
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/x86"
)

// udToF converts unsigned dwords in the order of zipD, by making them the low bits of 2^52.
func udToF(v vec) vec { return subF(zipD(v, dwords(0x43300000)), doubles(1<<52)) }

// fToUD is the inverse of udToF.
func fToUD(v vec) vec { return evensD(addF(v, doubles(1<<52)).halves()) }

// widenS converts a vector of float32 to two of float64, in order.
func widenS(v vec) vec {
	upper := lowHalf(newVector())
	emit(either(fixed3(VEXTRACTF128), VEXTRACTF64X4)(U8(1), v[0], upper))
	return op1(VCVTPS2PD)(vec{lowHalf(v[0]), upper})
}

// sampleWords and sampleDwords load samples of a size, in order.
func sampleWords(from vec, size int) vec {
	if size == 1 {
		return bToW(from)
	}
	return load(from)
}

func sampleDwords(from vec, size int) vec {
	if size == 1 {
		return bToD(from)
	}
	return wToD(from)
}

// storeAsD and storeAsS round float64 to the nearest dwords or float32, which fill half a vector.
var storeAsD, storeAsS = storeNarrow(either(VCVTPD2DQY, VCVTPD2DQ)), storeNarrow(either(VCVTPD2PSY, VCVTPD2PS))

func storeNarrow(convert instruction) func(to, v vec) {
	return func(to, v vec) {
		for i := range to {
			half := lowHalf(newVector())
			emit(convert(v[i], half))
			emit(VMOVUPS(half, to[i]))
		}
	}
}

// widenUD adds each pair of unsigned dwords into a qword.
func widenUD(v vec) vec { return addQ(and(v, qwords(1<<32-1)), rightUQ(v, 32)) }

// splitW returns the even and the odd words as unsigned dwords.
func splitW(v vec) vec { return join(and(v, dwords(1<<16-1)), rightUD(v, 16)) }

// bothD puts the even and the odd dwords where mulEvenD reads.
func bothD(v vec) vec { return join(v, oddD(v)) }
