package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	. "github.com/mmcloughlin/avo/x86"
)

// As in package ssim.
var ssimTaps = []float32{0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.266012, 0.213006, 0.109361, 0.036001, 0.007599, 0.001028}

const ssimMoments = 5

func ssimKernels() {
	for size := 1; size <= 2; size++ {
		for scale := 1; scale <= 8; scale *= 2 {
			ssimBoxes(size, scale)
		}
		ssimColumns(size)
	}
	kernel("products", "(refRef, disDis, refDis, ref, dis []float32)", "multiplies whole vectors of ref and dis.", func() {
		out, ref, dis := []pointer{start("refRef"), start("disDis"), start("refDis")}, start("ref"), start("dis")
		across(length("ref"), lanes(4), func(x reg.Register) {
			values := load(join(ref.indexed(x, 4).at(0), dis.indexed(x, 4).at(0)))
			for i, f := range vifFactors {
				store(out[i].indexed(x, 4).at(0), mulS(values.one(f[0]), values.one(f[1])))
			}
		})
	})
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

// Converting the products is most of the filters' work, and mirrored taps often need the same one.

// ssimProduct multiplies half a vector of float32, and widens it into out.
func ssimProduct(values Op, k int, out Op) {
	emit(VMULPS(floats(ssimTaps[k])[0], values, lowHalf(out)))
	emit(VCVTPS2PD(lowHalf(out), out))
}

func ssimAcross() {
	kernel("filterAcross", "(out, in []float32)", "filters a row of whole vectors for each moment, and reads a window past it.", func() {
		out, in, n := start("out"), start("in"), lanes(8)
		countDown(length("out"), ssimMoments*n, func() {
			type key struct{ column, distance int }
			products, sums := map[key]vec{}, make([]vec, ssimMoments)
			for k := range ssimTaps {
				for i := range sums {
					id := key{i*n + k, min(k, len(ssimTaps)-1-k)}
					if products[id] == nil {
						products[id] = fresh(1, func(_ int, product reg.VecVirtual) {
							emit(VMOVUPS(in.Offset(4*id.column), lowHalf(product)))
							ssimProduct(lowHalf(product), k, product)
						})
					}
					if k == 0 {
						sums[i] = products[id]
					} else {
						sums[i] = addF(sums[i], products[id])
					}
				}
			}
			storeAsS(out.every(4*n, ssimMoments), join(sums...))
			out.advance(4 * n * ssimMoments)
			in.advance(4 * n * ssimMoments)
		})
	})
}

func ssimDown() {
	doc := `filters n columns of some rows, stride bytes apart, in place: each becomes the window that ends
with it. partial carries the sums of the windows that have begun, ten for each column.`
	kernel("filterDown", "(band []float32, partial []float64, n, rows, stride int)", doc, func() {
		band, partial, stride, last := start("band"), start("partial"), scalar(param("stride")), len(ssimTaps)-1
		countDown(scalar(param("n")), lanes(8), func() {
			sums, row := load(partial.next(last)), band.fork()
			countDown(scalar(param("rows")), 1, func() {
				values := newVector()
				emit(VMOVUPS(row.Mem, lowHalf(values)))
				products := vec{newVector()}
				ssimProduct(lowHalf(values), 0, products[0])
				storeAsS(row.at(0), addF(sums.one(last-1), products))
				for k := last - 1; k > 0; k-- {
					if k >= last/2 {
						products = append(products, newVector())
						if k == last/2 {
							products[len(products)-1] = values // the last use frees its register
						}
						ssimProduct(lowHalf(values), k, products[len(products)-1])
					}
					emit(VADDPD(products[min(k, last-k)], sums[k-1], sums[k]))
				}
				store(sums.one(0), products.one(0))
				row.advanceBy(stride)
			})
			store(partial.next(last), sums)
			partial.advance(last * target.width)
			band.advance(target.width / 2)
		})
	})
}

func ssimBoxes(size, scale int) {
	doc := fmt.Sprintf("sums boxes of %d by %[1]d samples into at least a vector, and weighs them. rows holds their offsets.", scale)
	kernel(fmt.Sprintf("boxes%dOf%d", 8*size, scale), "(out []float32, samples []byte, rows []int, weight float32)", doc, func() {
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
			var sums vec
			for k, row := range rows {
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
		pitch := scalar(param("pitch"))
		rows := func(name string, size, count int) []pointer {
			all := []pointer{start(name)}
			for i := 1; i < count; i++ {
				all = append(all, all[i-1].indexed(pitch, size).fork())
			}
			return all
		}
		sums, moments := rows("sums", 8, 4), rows("moments", 4, ssimMoments)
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
