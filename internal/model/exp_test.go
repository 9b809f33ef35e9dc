package model

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestExpIsMathExpButForTheLastBits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, 699.9, -699.9, -745, -1e9, math.Inf(-1)}
	for range 10000 {
		values = append(values, r.NormFloat64()*math.Exp2(float64(r.IntN(16)-8)))
	}
	for _, x := range values {
		if got, want := exp(x), math.Exp(x); !(math.Abs(got-want) <= 0x1p-51*want) {
			t.Errorf("exp(%v) = %v, want %v", x, got, want)
		}
	}
}
