package ssimulacra2

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// fused is a*b + c with one rounding.
func fused(a, b, c float32) float32 {
	product := float64(a) * float64(b) // exact
	sum := product + float64(c)
	if bits := math.Float64bits(sum); bits&(1<<29-1) == 1<<28 {
		// The sum lies halfway between two float32, so what its own rounding lost decides.
		part := sum - product
		if lost := (product - (sum - part)) + (float64(c) - part); lost != 0 {
			sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
		}
	}
	return float32(sum)
}

// Catmull-Rom's weights, in 128ths for a row that lies a quarter above a chroma row or below it, and in 16ths between two columns.
var rowWeights = [2][4]int32{{-3, 29, 111, -9}, {-9, 111, 29, -3}}

const (
	rowUnit, columnUnit = 128, 16
	chromaUnit          = rowUnit * columnUnit
)

// Cloudinary's scorer takes its pictures with sRGB's curve, so BT.1886's light is first put so. Both are powers
// of 2.4, and above sRGB's straight part that comes to a gain and an offset.
const (
	sRGBGain, sRGBOffset = 1.055, 0.055
	sRGBSlope, sRGBKnee  = 12.92, 0.04045
)

// mix is a channel's value on sRGB's curve, as weights of luma, of chroma in chromaUnit, and of 1.
type mix [4]float64

func (p Picture) mixes() (mixes [3]mix) {
	for i, row := range p.ToRGB {
		gain, offset := sRGBGain, sRGBOffset
		if p.SRGB {
			gain, offset = 1, 0
		}
		mixes[i] = mix{gain * row[0], gain * row[1] / chromaUnit, gain * row[2] / chromaUnit, float64(gain*row[3]) - offset}
	}
	return mixes
}

func weighRows[T frame.Sample](out []int32, rows *[4][]byte, weights *[4]int32, offset int32) {
	a, b, c, d := frame.As[T](rows[0]), frame.As[T](rows[1]), frame.As[T](rows[2]), frame.As[T](rows[3])
	for x := range out {
		out[x] = offset + weights[0]*int32(a[x]) + weights[1]*int32(b[x]) + weights[2]*int32(c[x]) + weights[3]*int32(d[x])
	}
}

func doubleRow(out, in []int32) {
	for x := range len(out) / 2 {
		out[2*x], out[2*x+1] = columnUnit*in[x+1], 9*(in[x+1]+in[x+2])-in[x]-in[x+3]
	}
}

// deepShadow is BT.1886's light on the straight part of sRGB's curve, given where it would be on the bent part.
func deepShadow(bent float64) float32 {
	const least, guessBits = 1e-6, 0x4c2bab48
	x := max(float64((bent+sRGBOffset)*(1/sRGBGain)), least)
	// Newton's method finds r, x to the power of -1/5. The last step is in float64.
	short := float32(x)
	r := math.Float32frombits(guessBits - uint32(int32(float32(int32(math.Float32bits(short)))*0.2)))
	for range 3 {
		square := r * r
		r *= 1.2 - float32(square*square*r*(short*0.2))
	}
	root := float64(r)
	square := root * root
	light := x * (root * (1.2 - float64(square*square*root*(x*0.2))))
	return float32(light * light * light * sRGBSlope)
}

// toLight is sRGB's curve as libjxl has it: a ratio of two polynomials, here from the highest power down.
var toLight = [2][5]float32{
	{8.210152774e-01, 7.961564959e-01, 1.624820318e-01, 1.043637593e-02, 2.200248328e-04},
	{6.521209011e-03, -5.512498495e-02, 4.987528350e-01, 1.076976492e+00, 2.631846970e-01},
}

func linearRow(out []float32, luma, cb, cr []int32, m *mix, sRGB bool) {
	for x := range out {
		exact := float64(m[0]*float64(luma[x])) + m[3] + float64(m[1]*float64(cb[x])) + float64(m[2]*float64(cr[x]))
		v := min(float32(exact), 1)
		if v > sRGBKnee {
			above, below := toLight[0][0], toLight[1][0]
			for i := 1; i < len(toLight[0]); i++ {
				above, below = fused(above, v, toLight[0][i]), fused(below, v, toLight[1][i])
			}
			out[x] = above / below
			continue
		}
		if !sRGB {
			v = deepShadow(exact)
		}
		out[x] = max(v, 0) * (1 / float32(sRGBSlope))
	}
}

func halveRow(out, upper, lower []float32) {
	for x := range out {
		out[x] = (upper[2*x] + upper[2*x+1] + lower[2*x] + lower[2*x+1]) / 4
	}
}

// cones are XYB's responses to red, green and blue, each on top of coneBias.
var cones = [3][3]float32{{0.3, 0.622, 0.078}, {0.23, 0.692, 0.078}, {0.24342269, 0.20476745, 0.55180985}}

const coneBias, rootOfBias = 0.0037930734, 0.1559542

// response is the cube root of a cone's signal, less that of the bias. Newton's method finds the root's reciprocal.
func response(cone *[3]float32, red, green, blue float32) float32 {
	x := fused(cone[0], red, fused(cone[1], green, fused(cone[2], blue, coneBias)))
	r := math.Float32frombits(0x54800000 - math.Float32bits(x)>>23*(1<<23/3))
	for range 3 {
		square := r * r
		r = fused(x*(-1.0/3), square*square, r*(4.0/3))
	}
	square := r * r
	r = fused(1.0/3, fused(-x, square*square, r), r)
	return fused(r*r, x, -rootOfBias)
}

// xybRow shifts and stretches the channels to about 0 to 1. It leaves B out if that has no row.
func xybRow(xyb, rgb *[3][]float32) {
	for i, red := range rgb[0] {
		long, medium := response(&cones[0], red, rgb[1][i], rgb[2][i]), response(&cones[1], red, rgb[1][i], rgb[2][i])
		y := float32((long + medium) / 2)
		xyb[X][i], xyb[Y][i] = float32((long-medium)*7)+0.42, y+0.01
		if len(xyb[B]) > 0 {
			xyb[B][i] = response(&cones[2], red, rgb[1][i], rgb[2][i]) - y + 0.55
		}
	}
}
