package ciede

import "math"

// The conversions to float64 in this file stop the compiler from fusing, and
// those to float32 round where libvmaf does and a flat picture would show it.

// constants are those that a shader could not write as doubles.
type constants struct {
	Black, Grey, LumaUnit, ChromaUnit float64
	RedV, GreenU, GreenV, BlueU       float64
	Knee, Toe, Lift, Gain             float64
	ToXYZ                             [9]float64 // relative to the white point
	Dark, DarkSlope, DarkStart        float64
	Lightness, Weak, Strong, Pi       float64
}

func newConstants(depth int) constants {
	const whiteX, whiteZ = 0.95047, 1.08883
	scale := float64(int(1) << (depth - 8))
	return constants{
		Black: 16 * scale, Grey: 128 * scale, LumaUnit: 1 / (219 * scale), ChromaUnit: 1 / (224 * scale),
		RedV: 1.28033, GreenU: 0.21482, GreenV: 0.38059, BlueU: 2.12798,
		Knee: 10.0 / 255, Toe: 1 / 12.92, Lift: 0.055, Gain: 1 / 1.055,
		ToXYZ: [9]float64{
			0.4124564390896921 / whiteX, 0.357576077643909 / whiteX, 0.18043748326639894 / whiteX,
			0.21267285140562248, 0.715152155287818, 0.07217499330655958,
			0.019333895582329317 / whiteZ, 0.119192025881303 / whiteZ, 0.9503040785363677 / whiteZ,
		},
		Dark: 216.0 / 24389, DarkSlope: 24389.0 / 27 / 116, DarkStart: 16.0 / 116,
		Lightness: float64(float32(0.65)), Weak: 0.015, Strong: 0.045, Pi: math.Pi,
	}
}

type lab struct{ l, a, b float64 }

func rounded(v float64) float64 { return float64(float32(v)) }

// toLab reads a pixel as video-range BT.709.
func (k *constants) toLab(luma, cb, cr int32, c *curves) lab {
	y, u, v := float64((float64(luma)-k.Black)*k.LumaUnit), (float64(cb)-k.Grey)*k.ChromaUnit, (float64(cr)-k.Grey)*k.ChromaUnit
	rgb := [3]float64{y + float64(k.RedV*v), y - float64(k.GreenU*u) - float64(k.GreenV*v), y + float64(k.BlueU*u)}
	for i, coded := range rgb {
		if rgb[i] = coded * k.Toe; coded > k.Knee {
			rgb[i] = c.Linear.power(float64((coded + k.Lift) * k.Gain))
		}
	}
	var f [3]float64
	for i := range f {
		light := float64(rgb[0]*k.ToXYZ[3*i]) + float64(rgb[1]*k.ToXYZ[3*i+1]) + float64(rgb[2]*k.ToXYZ[3*i+2])
		if f[i] = rounded(float64(light*k.DarkSlope) + k.DarkStart); light > k.Dark {
			f[i] = rounded(c.CubeRoot.power(light))
		}
	}
	return lab{rounded(116*f[1] - 16), rounded(500 * (f[0] - f[1])), rounded(200 * (f[1] - f[2]))}
}

func length(a, b float64) float64 { return rounded(math.Sqrt(float64(a*a) + float64(b*b))) }

// vividness rises from 0 to 1 as a chroma passes 25.
func vividness(chroma float64) float64 {
	square := chroma * chroma
	seventh := float64(square * square * square * chroma)
	return math.Sqrt(seventh / (seventh + 25*25*25*25*25*25*25))
}

// polar returns a colour's chroma and hue, once its a axis is widened by a gain.
func (p lab) polar(gain float64, c *curves) (chroma, hue float64) {
	a := rounded(p.a + float64(p.a*gain))
	if a == 0 && p.b == 0 {
		return 0, 0
	}
	if hue = rounded(c.Hue.even(2 - 2*a/(math.Abs(a)+math.Abs(p.b)))); p.b < 0 {
		hue = rounded(2*math.Pi - hue)
	}
	return length(a, p.b), hue
}

// difference is CIEDE2000 with libvmaf's weights: 0.65 for lightness and 4 for hue.
func (k *constants) difference(p, q lab, c *curves) float64 {
	middle := rounded(p.l+q.l)/2 - 50
	middle = float64(middle * middle)
	lightness := (q.l - p.l) / (k.Lightness * (1 + k.Weak*middle/math.Sqrt(20+middle)))

	gain := (1 - vividness(rounded(length(p.a, p.b)+length(q.a, q.b))/2)) / 2
	c1, h1 := p.polar(gain, c)
	c2, h2 := q.polar(gain, c)
	mean := rounded(c1+c2) / 2
	chroma := (c2 - c1) / (1 + float64(k.Strong*mean))

	arc, between := rounded(h2-h1), rounded(h1+h2)/2
	if math.Abs(arc) > k.Pi {
		arc, between = arc-math.Copysign(2*k.Pi, arc), between+k.Pi
	}
	hue := math.Sqrt(c1*c2) * arc * c.Chord.even(math.Abs(arc)) / (4 * (1 + float64(k.Weak*mean*c.HueWeight.even(between))))
	turned := hue + float64(c.Rotation.even(between)*vividness(mean)*chroma)
	return rounded(math.Sqrt(float64(lightness*lightness) + float64(chroma*chroma) + float64(hue*turned)))
}
