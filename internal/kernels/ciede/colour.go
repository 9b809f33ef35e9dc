package ciede

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
)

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

type triple [3]float64

func flat(row []triple) []float64 { return frame.As[float64](frame.BytesOf(row)) }

func rounded(v float64) float64 { return float64(float32(v)) }

// toLab converts a row from Y'CbCr, read as video-range BT.709, to CIELAB. It
// goes over the row once for each step, so that the processor overlaps the pixels.
func (k *constants) toLab(row []triple, c *curves) {
	for i := range row {
		p := &row[i]
		y, u, v := float64((p[0]-k.Black)*k.LumaUnit), (p[1]-k.Grey)*k.ChromaUnit, (p[2]-k.Grey)*k.ChromaUnit
		p[0], p[1], p[2] = y+float64(k.RedV*v), y-float64(k.GreenU*u)-float64(k.GreenV*v), y+float64(k.BlueU*u)
	}
	values := flat(row)
	for i, v := range values {
		if v > k.Knee {
			values[i] = c.Linear.power((v + k.Lift) * k.Gain)
		} else {
			values[i] = v * k.Toe
		}
	}
	for i := range row {
		p, m := &row[i], &k.ToXYZ
		r, g, b := p[0], p[1], p[2]
		p[0] = float64(r*m[0]) + float64(g*m[1]) + float64(b*m[2])
		p[1] = float64(r*m[3]) + float64(g*m[4]) + float64(b*m[5])
		p[2] = float64(r*m[6]) + float64(g*m[7]) + float64(b*m[8])
	}
	for i, v := range values {
		if v > k.Dark {
			values[i] = c.CubeRoot.power(v)
		} else {
			values[i] = float64(v*k.DarkSlope) + k.DarkStart
		}
	}
	for i := range row {
		p := &row[i]
		x, y, z := rounded(p[0]), rounded(p[1]), rounded(p[2])
		p[0], p[1], p[2] = rounded(116*y-16), rounded(500*(x-y)), rounded(200*(y-z))
	}
}

func length(a, b float64) float64 { return rounded(math.Sqrt(float64(a*a) + float64(b*b))) }

// vividness rises from 0 to 1 as a chroma passes 25.
func vividness(chroma float64) float64 {
	square := chroma * chroma
	seventh := float64(square * square * square * chroma)
	return math.Sqrt(seventh / (seventh + 25*25*25*25*25*25*25))
}

// toPolar turns a and b of two rows into chroma and hue, after it widens the a axis where the colours are dull.
func toPolar(one, other []triple, c *curves) {
	for i := range one {
		p, q := &one[i], &other[i]
		gain := (1 - vividness(rounded(length(p[1], p[2])+length(q[1], q[2]))/2)) / 2
		p[1], q[1] = rounded(p[1]+float64(p[1]*gain)), rounded(q[1]+float64(q[1]*gain))
	}
	for _, row := range [...][]triple{one, other} {
		for i := range row {
			a, b := row[i][1], row[i][2]
			if a == 0 && b == 0 {
				continue
			}
			hue := rounded(c.Hue.even(2 - 2*a/(math.Abs(a)+math.Abs(b))))
			if b < 0 {
				hue = rounded(2*math.Pi - hue)
			}
			row[i][1], row[i][2] = length(a, b), hue
		}
	}
}

// difference is the CIEDE2000 of two polar colours, with libvmaf's weights: 0.65 for lightness and 4 for hue.
func (k *constants) difference(p, q *triple, c *curves) float64 {
	middle := rounded(p[0]+q[0])/2 - 50
	middle = float64(middle * middle)
	lightness := (q[0] - p[0]) / (k.Lightness * (1 + k.Weak*middle/math.Sqrt(20+middle)))

	mean := rounded(p[1]+q[1]) / 2
	chroma := (q[1] - p[1]) / (1 + float64(k.Strong*mean))

	arc, between := rounded(q[2]-p[2]), rounded(p[2]+q[2])/2
	if math.Abs(arc) > k.Pi {
		arc, between = arc-math.Copysign(2*k.Pi, arc), between+k.Pi
	}
	hue := math.Sqrt(p[1]*q[1]) * arc * c.Chord.even(math.Abs(arc)) / (4 * (1 + float64(k.Weak*mean*c.HueWeight.even(between))))
	turned := hue + float64(c.Rotation.even(between)*vividness(mean)*chroma)
	return rounded(math.Sqrt(float64(lightness*lightness) + float64(chroma*chroma) + float64(hue*turned)))
}
