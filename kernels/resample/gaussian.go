package resample

import "math"

// FilterSize is the odd number of taps of a filter of base taps that is stretched by scale.
func FilterSize(base int, scale float32) int {
	return max(int(math.Ceil(float64(float32(float32(base)*scale))))|1, 3)
}

// Gaussian rounds where libvmaf does, since SpEED's covariance magnifies a tap's last bit.
func Gaussian(size int, deviation float32) []float32 {
	taps, sigma := make([]float32, size), float64(deviation)
	peak := float32(1 / (sigma * math.Sqrt(2*math.Pi)))
	var sum float32
	for i := range taps {
		x := float64(i - size/2)
		taps[i] = float32(math.Exp(-0.5*x/sigma*x/sigma)) / peak
		sum += taps[i]
	}
	for i := range taps {
		taps[i] /= sum
	}
	return taps
}
