package ictcp

import (
	"fmt"
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// The curves are tables, as fine as zimg's: a signal has signalSteps from 0 to 1 and goes on to 1.5, and light is rounded
// to a float of 16 bits, in units of whiteNits.
const (
	signalSteps = 1 << 15
	topSignal   = signalSteps * 3 / 2
	whiteNits   = 100
	topLight    = 65504
	// leastNormal is the light under which such a float's steps are even.
	leastNormal = 1.0 / (1 << 14)
)

// matrix gives each of three outputs the weights of three inputs.
type matrix [3][3]float32

func (m *matrix) apply(row int, v *[3]float32) float32 {
	return float32(m[row][2]*v[2]) + float32(m[row][1]*v[1]) + float32(m[row][0]*v[0])
}

// colours is the way from a pixel's samples to ICtCp's.
type colours struct {
	// matrices lead to R'G'B' in signalSteps, from RGB to LMS, and from L'M'S' to samples.
	matrices [3]matrix
	// zeros are the samples of black, before and after. Taking those off first keeps the sums small, and so exact enough for the tables.
	zeros         [2][3]float32
	toLight, toPQ []float32
}

// The constants of PQ (SMPTE ST 2084).
const (
	pqNits     = 10000
	m1, m2     = 2610.0 / 16384, 2523.0 / 32
	c1, c2, c3 = 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128
)

// pow is for PQ, which is steep enough that zimg's use of float32 shows in its samples.
func pow(base, exponent float32) float32 { return float32(math.Pow(float64(base), float64(exponent))) }

// lightTable tabulates a curve from a signal to cd/m².
func lightTable(nits func(signal float64) float64) func() []float32 {
	return sync.OnceValue(func() []float32 {
		table := make([]float32, topSignal+1)
		for i := range table {
			table[i] = float32(nits(float64(i)/signalSteps) / whiteNits)
		}
		return table
	})
}

var (
	fromPQ = lightTable(func(signal float64) float64 {
		power := pow(float32(signal), 1/m2)
		return pqNits * float64(pow(max(power-c1, 0)/(c2-float32(c3*power)), 1/m1))
	})
	// HLG is shown at 1000 cd/m². As in zimg's tables, that display's gamma of 1.2 applies to each channel.
	fromHLG = lightTable(func(signal float64) float64 {
		const a, b, c = 0.17883277, 0.28466892, 0.55991073
		scene := signal * signal / 3
		if signal > 0.5 {
			scene = (math.Exp((signal-c)/a) + b) / 12
		}
		return 1000 * math.Pow(scene, 1.2)
	})
	fromBT1886 = lightTable(func(signal float64) float64 { return whiteNits * math.Pow(signal, 2.4) })
	fromSRGB   = lightTable(func(signal float64) float64 {
		if signal <= 0.04045 {
			return whiteNits * signal / 12.92
		}
		return whiteNits * math.Pow((signal+0.055)/1.055, 2.4)
	})

	transfers = map[string]func() []float32{
		frame.PQ: fromPQ, frame.HLG: fromHLG, "iec61966-2-1": fromSRGB,
		"bt709": fromBT1886, "smpte170m": fromBT1886, "bt2020-10": fromBT1886, "bt2020-12": fromBT1886,
	}

	// toPQ is indexed by the bits of a float of 16 bits. Black is 0.
	toPQ = sync.OnceValue(func() []float32 {
		table := make([]float32, halfBits(topLight)+1)
		for i := 1; i < len(table); i++ {
			exponent := max(i>>10, 1)
			power := pow(float32(math.Ldexp(float64(i-(exponent-1)<<10), exponent-25))*(float32(whiteNits)/pqNits), m1)
			table[i] = pow(1+(c1-1+float32((c2-c3)*power))/(1+float32(c3*power)), m2)
		}
		return table
	})
)

// halfBits rounds light to a float of 16 bits.
func halfBits(light float32) uint32 {
	if light < leastNormal {
		return math.Float32bits(max(light, 0)+0.5) - math.Float32bits(0.5)
	}
	return (math.Float32bits(min(light, topLight)) - 112<<23 + 1<<12) >> 13
}

// primaries are the x and y of red, green and blue. White is D65.
var primaries = map[string][3][2]float64{
	"bt2020":    {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
	"smpte432":  {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}},
	"bt709":     {{0.640, 0.330}, {0.300, 0.600}, {0.150, 0.060}},
	"bt470bg":   {{0.640, 0.330}, {0.290, 0.600}, {0.150, 0.060}},
	"smpte170m": {{0.630, 0.340}, {0.310, 0.595}, {0.155, 0.070}},
}

// toXYZ is the matrix from RGB with some primaries, which are never on one line.
func toXYZ(name string) *mat.Dense {
	const whiteX, whiteY = 0.3127, 0.3290
	m := mat.NewDense(3, 3, nil)
	for i, p := range primaries[name] {
		m.SetCol(i, []float64{p[0], p[1], 1 - p[0] - p[1]})
	}
	var strengths mat.VecDense
	_ = strengths.SolveVec(m, mat.NewVecDense(3, []float64{whiteX / whiteY, 1, (1 - whiteX - whiteY) / whiteY}))
	m.Apply(func(_, column int, v float64) float64 { return v * strengths.AtVec(column) }, m)
	return m
}

// Check reports colours that cannot be converted.
func Check(c frame.Color) error {
	if _, known := c.ToRGB(Depth); c.RGB || !known && (c.Matrix != frame.ICtCp || c.Transfer != frame.PQ) {
		return fmt.Errorf("the matrix %q cannot be converted to ICtCp", c.Matrix)
	} else if _, known := primaries[c.Primaries]; !known {
		return fmt.Errorf("the primaries %q cannot be converted to ICtCp", c.Primaries)
	} else if transfers[c.Transfer] == nil {
		return fmt.Errorf("the transfer function %q cannot be converted to ICtCp", c.Transfer)
	}
	return nil
}

func newColours(from frame.Color, f frame.Format) (c colours, _ error) {
	if err := Check(from); err != nil {
		return c, err
	}
	c.toLight, c.toPQ = transfers[from.Transfer](), toPQ()
	luma, black, chroma := from.Levels(f.BitDepth)
	toRGB, _ := from.ToRGB(f.BitDepth)
	var to2020, toLMS mat.Dense
	_ = to2020.Solve(toXYZ("bt2020"), toXYZ(from.Primaries))
	// BT.2100 states its matrices in 4096ths.
	toLMS.Mul(mat.NewDense(3, 3, []float64{1688, 2146, 262, 683, 2951, 462, 99, 309, 3688}), &to2020)
	toICtCp := mat.NewDense(3, 3, []float64{2048, 2048, 0, 6610, -13613, 7003, 17933, -17390, -543})
	if from.Matrix == frame.ICtCp {
		// The first table then leads from L'M'S' to LMS.
		var back mat.Dense
		_ = back.Inverse(toICtCp)
		for i := range toRGB {
			toRGB[i] = [4]float64{1 / luma, 4096 * back.At(i, 1) / chroma, 4096 * back.At(i, 2) / chroma}
		}
		toLMS.Copy(mat.NewDiagDense(3, []float64{4096, 4096, 4096}))
	}
	middle, spans := float32(int(1)<<(f.BitDepth-1)), [3]float64{219 << 8, 224 << 8, 224 << 8}
	if c.zeros = [2][3]float32{{float32(black), middle, middle}, {16 << 8, 128 << 8, 128 << 8}}; f.Chroma == frame.Gray {
		c.zeros[0][1], c.zeros[0][2] = 0, 0
	}
	for i, row := range toRGB {
		for j := range 3 {
			c.matrices[0][i][j] = float32(row[j] * signalSteps)
			c.matrices[1][i][j] = float32(toLMS.At(i, j) / 4096)
			c.matrices[2][i][j] = float32(toICtCp.At(i, j) / 4096 * spans[i])
		}
	}
	return c, nil
}

// mixRow turns three rows of samples into those of ICtCp, which are yet to be rounded.
func (c *colours) mixRow(rows *[3][]float32) {
	for x := range rows[0] {
		samples := [3]float32{rows[0][x] - c.zeros[0][0], rows[1][x] - c.zeros[0][1], rows[2][x] - c.zeros[0][2]}
		var rgb, lms [3]float32
		for i := range rgb {
			rgb[i] = c.toLight[nearest(c.matrices[0].apply(i, &samples), topSignal)]
		}
		for i := range lms {
			lms[i] = c.toPQ[halfBits(c.matrices[1].apply(i, &rgb))]
		}
		for i, row := range rows {
			row[x] = c.matrices[2].apply(i, &lms) + c.zeros[1][i]
		}
	}
}
