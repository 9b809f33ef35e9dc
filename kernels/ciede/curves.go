package ciede

import (
	"math"
	"sync"
)

// The powers, roots and angles of CIEDE2000 come from tables of cubic pieces,
// which every back end evaluates alike. They are right to ten digits, since a
// colour must round to the float32 that libvmaf has.

// piece holds the coefficients of a cubic, from the constant up.
type piece [4]float64

const (
	pieces = 640
	// A power has 2^octaveBits pieces for each doubling, from 2^-7 to 2^3.
	octaveBits = 6
	firstPiece = (127 - 7) << octaveBits
	pieceShift = 23 - octaveBits
	// The other curves have so many pieces for each unit, from 0.
	perUnit = 64
)

type curve [pieces]piece

type curves struct {
	Linear, CubeRoot curve
	// Hue is the angle of a point's way round a square that stands on its corner; a side is 2 long.
	Hue curve
	// Chord is an arc's chord over its length. The others are CIEDE2000's functions of the mean hue.
	Chord, HueWeight, Rotation curve
}

var tables = sync.OnceValue(func() *curves {
	const degree = math.Pi / 180
	c := new(curves)
	for i := range pieces {
		from, to := pieceStart(i), pieceStart(i+1)
		c.Linear[i] = fit(func(v float64) float64 { return math.Pow(v, 2.4) }, from, to)
		c.CubeRoot[i] = fit(math.Cbrt, from, to)

		from, to = float64(i)/perUnit, float64(i+1)/perUnit
		c.Hue[i] = fit(func(way float64) float64 {
			quarters, rest := math.Modf(way / 2)
			return quarters*math.Pi/2 + math.Atan2(rest, 1-rest)
		}, from, to)
		c.Chord[i] = fit(func(arc float64) float64 { return 2 * math.Sin(arc/2) / arc }, from, to)
		c.HueWeight[i] = fit(func(h float64) float64 {
			return 1 - 0.17*math.Cos(h-30*degree) + 0.24*math.Cos(2*h) + 0.32*math.Cos(3*h+6*degree) - 0.2*math.Cos(4*h-63*degree)
		}, from, to)
		c.Rotation[i] = fit(func(h float64) float64 {
			blue := (h/degree - 275) / 25
			return -2 * math.Sin(60*degree*math.Exp(-blue*blue))
		}, from, to)
	}
	return c
})

func pieceStart(i int) float64 {
	return float64(math.Float32frombits(uint32(i+firstPiece) << pieceShift))
}

// fit returns the cubic in v-from that meets f at an interval's Chebyshev points.
func fit(f func(float64) float64, from, to float64) (p piece) {
	var at, newton [4]float64
	for i := range at {
		at[i] = (to - from) * (1 - math.Cos(float64(2*i+1)*math.Pi/8)) / 2
		newton[i] = f(from + at[i])
		for j := range i {
			newton[i] = (newton[i] - newton[j]) / (at[i] - at[j])
		}
	}
	for i := 3; i >= 0; i-- {
		p = piece{newton[i] - at[i]*p[0], p[0] - at[i]*p[1], p[1] - at[i]*p[2], p[2] - at[i]*p[3]}
	}
	return p
}

func (p *piece) at(v float64) float64 {
	return float64((float64((float64(p[3]*v)+p[2])*v)+p[1])*v) + p[0]
}

func (c *curve) power(v float64) float64 {
	bits := math.Float32bits(float32(v)) >> pieceShift
	return c[min(bits-firstPiece, pieces-1)].at(v - float64(math.Float32frombits(bits<<pieceShift)))
}

func (c *curve) even(v float64) float64 {
	i := min(uint(int(v*perUnit)), pieces-1)
	return c[i].at(v - float64(i)/perUnit)
}
