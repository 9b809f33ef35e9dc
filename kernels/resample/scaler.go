// Package resample holds the scalers and Gaussian filters that SpEED and float VIF share.
package resample

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/sample"
)

// Scaler is an interpolation for the prescaling, named as in libvmaf.
type Scaler string

// The interpolations.
const (
	Nearest  Scaler = "nearest"
	Bilinear Scaler = "bilinear"
	Bicubic  Scaler = "bicubic"
	Lanczos4 Scaler = "lanczos4"
)

// Size is the length of a side after scaling.
func Size(side int, factor float64) int { return int(float64(float64(side)*factor) + 0.5) }

// Tap is one source column or row of a scaled one.
type Tap struct {
	Index  int32
	Weight float32
}

// Taps lists equally many taps for each of the scaled positions along one axis.
func (s Scaler) Taps(size, scaled int) (taps []Tap) {
	ratio := float32(size) / float32(scaled)
	add := func(index int, weight float32) { taps = append(taps, Tap{int32(sample.Mirror(index, size)), weight}) }
	for i := range scaled {
		centre := float32(float64((float64(i)+0.5)*float64(ratio)) - 0.5)
		before := int(math.Floor(float64(centre)))
		phase := centre - float32(before)
		switch s {
		case Nearest:
			add(int(float32(i)*ratio), 1)
		case Bilinear:
			// libvmaf measures the phase from the mirrored sample.
			phase = centre - float32(sample.Mirror(before, size))
			add(before, 1-phase)
			add(int(math.Ceil(float64(centre))), phase)
		case Bicubic:
			for k := -1; k <= 2; k++ {
				add(before+k, cubic(float32(k)-phase))
			}
		case Lanczos4:
			for k := -4; k <= 4; k++ {
				add(before+k, lanczos4(float64(float32(k)-phase)))
			}
		}
	}
	return taps
}

// At returns a scaled sample, times unit and centred on zero, from the taps of
// its column and row. Lanczos4's weights must be normalized.
func At[T frame.Sample | float32](p frame.Plane, column, row []Tap, unit float32, normalize bool) float32 {
	var sum, weights float32
	for _, down := range row {
		samples := frame.As[T](p.Data[int(down.Index)*p.Stride:])
		for _, across := range column {
			weight := float32(across.Weight * down.Weight)
			sum += float32((float32(samples[across.Index])*unit - 128) * weight)
			weights += weight
		}
	}
	if normalize {
		return sum / weights
	}
	return sum
}

// cubic is Keys' kernel with a = -0.75.
func cubic(t float32) float32 {
	switch t = max(t, -t); {
	case t < 1:
		return float32((float32(1.25*t)-2.25)*t*t) + 1
	case t < 2:
		return (float32((float32((t-5)*t)+8)*t) - 4) * -0.75
	}
	return 0
}

func lanczos4(x float64) float32 {
	switch {
	case x == 0:
		return 1
	case math.Abs(x) >= 4:
		return 0
	}
	return float32(4 * math.Sin(math.Pi*x) * math.Sin(math.Pi*x/4) / (math.Pi * math.Pi * x * x))
}
