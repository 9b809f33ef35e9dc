package model

import "math"

// exp is math.Exp to about the last bit, which in that function differs between architectures.
func exp(x float64) float64 {
	if !(math.Abs(x) < 700) {
		return math.Exp(x)
	}
	// The high part has so few bits that its multiples are exact. Conversions keep products from being fused.
	const ln2High = 0x1.62e42feep-1
	k := math.Round(x * math.Log2E)
	r := x - float64(k*ln2High) - float64(k*(math.Ln2-ln2High))
	var series float64
	for _, factor := range [...]float64{
		1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2,
	} {
		series = float64(series*r) + factor
	}
	return float64((1 + (r + float64(r*r*series))) * math.Float64frombits(uint64(1023+int64(k))<<52))
}
