package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

const ssimMoments = 5

func ssimKernels() {
	for size := 1; size <= 2; size++ {
		for scale := 1; scale <= 8; scale *= 2 {
			ssimBoxes(size, scale)
		}
		ssimColumns(size)
	}
	ssimProducts()
	ssimAcross()
	ssimDown()
	kernel("convolve", "(out, in []float32, offsets []int, taps []float32)", "is the Go function of that name, for whole vectors.", func() {
		out, in := start("out"), start("in")
		across(length("out"), lanes(4), func(x reg.Register) {
			sums, offsets, taps, here := zeros(2), start("offsets"), start("taps"), in.indexed(x, 4).fork()
			countDown(length("taps"), 1, func() {
				accumulate(VADDPD, sums, widenS(mulS(splatD(taps.Mem), here.indexed(scalar(offsets.Mem), 4).at(0))))
				offsets.advance(8)
				taps.advance(4)
			})
			storeAsS(out.indexed(x, 4).every(target.width/2, 2), sums)
		})
	})
	ssimStatistic()
}

func ssimBoxes(size, scale int) {
	doc := fmt.Sprintf("sums boxes of %d by %[1]d samples into at least a vector, and weighs them. rows holds their offsets.\n"+
		"What lies ahead bytes after them is fetched into cache.", scale)
	kernel(fmt.Sprintf("boxes%dOf%d", 8*size, scale), "(out []float32, samples []byte, rows []int, ahead int, weight float32)", doc, func() {
		var rows []pointer
		offsets := start("rows")
		for k := range scale {
			rows = append(rows, start("samples"))
			rows[k].advanceBy(offsets.Offset(8 * k))
		}
		out, weight, group := start("out"), splatD(param("weight")), min(scale, 4/size) // samples that are summed in a dword
		within(length("out"), lanes(4), func(x reg.Register) {
			offset := ctx.GP64()
			emit(IMUL3Q(U8(scale*size), x, offset))
			later := scalar(param("ahead"))
			emit(ADDQ(offset, later))
			var sums vec
			for k, row := range rows {
				for _, line := range row.indexed(later, 1).every(64, max(scale*size*lanes(4)/64, 1)) {
					emit(PREFETCHT0(line))
				}
				in := row.indexed(offset, 1).every(group*size*lanes(4), scale/group)
				add := addD
				switch {
				case group == 1:
					in = sampleDwords(in, size)
				case size == 2:
					in = addD(splitW(load(in)).halves())
				case group == 2:
					in, add = bToW(in), addW
				default:
					in, add = dotB(in, pattern[int8](1)), addW
				}
				if k > 0 {
					in = add(sums, in)
				}
				sums = in
			}
			if size == 1 && group > 1 {
				sums = dotW(sums, words(1))
			}
			for len(sums) > 1 {
				sums = append(sums[2:], orderQ(addD(evensD(sums.one(0), sums.one(1)), oddsD(sums.one(0), sums.one(1))))...)
			}
			store(out.indexed(x, 4).at(0), mulS(dToS(sums), weight))
		})
	})
}

func ssimColumns(size int) {
	doc := "sums the weighed samples of some rows, rounded to float32, in at least a vector's columns."
	kernel(fmt.Sprint("columns", 8*size), "(out []float64, samples []byte, rows []int, weight float32)", doc, func() {
		out, weight := start("out"), splatD(param("weight"))
		within(length("out"), lanes(4), func(x reg.Register) {
			sums, offsets, samples := zeros(2), start("rows"), start("samples").indexed(x, size).fork()
			countDown(length("rows"), 1, func() {
				in := sampleDwords(samples.indexed(scalar(offsets.Mem), 1).at(0), size)
				accumulate(VADDPD, sums, widenS(mulS(dToS(in), weight)))
				offsets.advance(8)
			})
			store(out.indexed(x, 8).next(2), sums)
		})
	})
}

func ssimStatistic() {
	const (
		k1, k2 = float32(0.01) * 255, float32(0.03) * 255
		c1, c2 = k1 * k1, k2 * k2
		c3     = c2 / 2
	)
	doc := "is Sums.add for n columns, in whole vectors. The moments and the four sums are rows that lie pitch elements apart."
	kernel("statistic", "(sums []float64, moments []float32, n, pitch int)", doc, func() {
		sums, moments := rowsOf("sums", 8, 4), rowsOf("moments", 4, ssimMoments)
		across(param("n"), lanes(4), func(x reg.Register) {
			m := func(i int) vec { return moments[i].indexed(x, 4).at(0) }
			add := func(i int, v vec) { accumulate(VADDPD, sums[i].indexed(x, 8).next(2), v) }
			means, zero := load(join(m(0), m(1))), zeros(1)
			squares := mulS(means, means)
			variances := maxS(subS(join(m(2), m(3)), squares), zero)
			deviations := sqrtS(mulS(variances.halves()))
			product := mulF(widenS(means.one(0)), widenS(means.one(1)))
			luminance := divF(addF(addF(product, product), doubles(float64(c1))), widenS(addS(addS(squares.halves()), floats(c1))))
			covariance := subS(m(4), mulS(means.halves()))
			covariance = andNot(andNot(lessS(zero, deviations), lessS(covariance, zero)), covariance)
			structure := divS(addS(covariance, floats(c3)), addS(deviations, floats(c3)))
			contrast := divF(addF(widenS(addS(deviations, deviations)), doubles(float64(c2))), widenS(addS(addS(variances.halves()), floats(c2))))
			structure = widenS(structure)
			add(1, luminance)
			add(2, contrast)
			add(3, structure)
			add(0, mulF(mulF(luminance, contrast), structure))
		})
	})
}
