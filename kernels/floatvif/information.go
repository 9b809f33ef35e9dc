package floatvif

import "math"

// Products are converted before they are added, which stops the compiler from fusing them.

// information turns rows of local moments into information.
type information struct {
	gainLimit, flatPenalty float32
	noise                  float64
	// num and den hold the pixels' terms. Those that are logarithms are taken last, when they can overlap.
	num, den []float32
	pending  []int32
}

func (c Config) flatPenalty() float32 {
	noise := float32(c.NoiseVariance)
	return float32(float64(float32(noise*noise)) / (255 * 255))
}

func (c Config) newInformation(width int) *information {
	return &information{
		gainLimit: c.GainLimit, flatPenalty: c.flatPenalty(), noise: c.NoiseVariance,
		num: make([]float32, width), den: make([]float32, width), pending: make([]int32, width),
	}
}

// row sums the pixels of a row whose moments lie line apart.
func (f *information) row(row []float32, line, width int) (sums Sums) {
	const epsilon = 1e-10
	refMeans, disMeans := row[:width], row[line:][:width]
	refSquares, disSquares, products := row[2*line:][:width], row[3*line:][:width], row[4*line:][:width]
	num, den, pending, count := f.num[:width], f.den[:width], f.pending, 0
	noise, gainLimit, flatPenalty := f.noise, f.gainLimit, f.flatPenalty
	for x, refMean := range refMeans {
		disMean := disMeans[x]
		refVariance, disVariance := refSquares[x]-float32(refMean*refMean), disSquares[x]-float32(disMean*disMean)
		if refVariance < epsilon {
			refVariance = 0
		}
		if disVariance < 0 {
			disVariance = 0
		}
		signal := float64(refVariance)
		if signal < noise {
			num[x], den[x] = 1-float32(disVariance*flatPenalty), 1
			continue
		}
		pending[count], count = int32(x), count+1
		num[x], den[x] = 1, float32(1+signal/noise)
		covariance := products[x] - float32(refMean*disMean)
		if covariance <= 0 || refVariance == 0 || disVariance < epsilon {
			continue
		}
		gain := covariance / (refVariance + epsilon)
		residual := disVariance - float32(gain*covariance)
		if residual < epsilon {
			residual = epsilon
		}
		if gain > gainLimit {
			gain = gainLimit
		}
		num[x] = float32(1 + float64(gain*gain*refVariance)/(float64(residual)+noise))
	}
	logarithms(num, den, pending[:count])
	for x := range num {
		sums.Num, sums.Den = sums.Num+num[x], sums.Den+den[x]
	}
	return sums
}

// logarithms replaces some values, each at least 1, with libvmaf's polynomial for their log2.
// Its eight steps wait on each other, so each is taken for four values at once.
func logarithms(num, den []float32, places []int32) {
	split := func(v float32) (exponent, fraction float32) {
		bits := math.Float32bits(v)
		return float32(int32(bits>>23&255) - 127), math.Float32frombits(bits&(1<<23-1)|127<<23) - 1
	}
	for i := 0; i < len(places); i += 2 {
		x, y := places[i], places[min(i+1, len(places)-1)]
		ea, a := split(num[x])
		eb, b := split(den[x])
		ec, c := split(num[y])
		ed, d := split(den[y])
		var p, q, r, s float32
		for _, k := range &log2Polynomial {
			p, q, r, s = float32((p+k)*a), float32((q+k)*b), float32((r+k)*c), float32((s+k)*d)
		}
		num[x], den[x], num[y], den[y] = ea+p, eb+q, ec+r, ed+s
	}
}

// log2Polynomial has the coefficients of log2(1+x), from x^8 down to x.
var log2Polynomial = [...]float32{
	-0.012671635276421, 0.064841182402670, -0.157048836463065, 0.257167726303123,
	-0.353800560300520, 0.480131410397451, -0.721314327952201, 1.442694803896991,
}
