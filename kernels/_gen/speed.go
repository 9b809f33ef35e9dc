package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

func speedKernels() {
	for size := 1; size <= 2; size++ {
		doc := "filters at least two vectors' columns of centred samples. rows holds the offset of each tap's."
		kernel(fmt.Sprint("columns", 8*size), "(out []float32, samples []byte, rows []int, taps []float32, unit float32)", doc, func() {
			out, unit, middle := start("out"), splatD(param("unit")), load(floats(128))
			within(length("out"), 2*lanes(4), func(x reg.Register) {
				sums, offsets, taps, samples := zeros(2), start("rows"), start("taps"), start("samples").indexed(x, size).fork()
				countDown(length("taps"), 1, func() {
					values := dToS(sampleDwords(samples.indexed(scalar(offsets.Mem), 1).every(size*lanes(4), 2), size))
					accumulate(VADDPS, sums, mulS(subS(mulS(values, unit), middle), splatD(taps.Mem)))
					offsets.advance(8)
					taps.advance(4)
				})
				store(out.indexed(x, 4).next(2), sums)
			})
		})
	}
}
