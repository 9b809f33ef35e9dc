package linear

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

func random[T float32 | float64](r *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(r.NormFloat64() * r.ExpFloat64())
	}
	return values
}

func TestSIMDGivesTheBitsOfGo(t *testing.T) {
	if cpu.Usable(0) == 0 {
		t.Skip("this CPU has no instruction set with a kernel")
	}
	plain, simd := For(0), For(cpu.Usable(0))
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		width, weights := RowUnit*r.IntN(4), random[float32](r, r.IntN(26))
		stride := width + r.IntN(5)
		rows, want := random[float32](r, stride*len(weights)), random[float32](r, width+1)
		got := slices.Clone(want)
		plain.AddRows(want[:width], weights, rows, stride)
		if simd.AddRows(got[:width], weights, rows, stride); !slices.Equal(got, want) {
			t.Errorf("seed %d: AddRows gives %v, want %v", seed, got, want)
		}
		a := random[float64](r, DotUnit*r.IntN(20))
		if b := random[float64](r, len(a)+3); simd.Dot(a, b) != plain.Dot(a, b) {
			t.Errorf("seed %d: Dot gives %v, want %v", seed, simd.Dot(a, b), plain.Dot(a, b))
		}
	}
}
