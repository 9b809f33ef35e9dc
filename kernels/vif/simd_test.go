package vif

import (
	"math"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

func TestLogarithmsAreTheTable(t *testing.T) {
	if cpu.Usable(0) == 0 {
		t.Skip("this CPU has no instruction set with kernels")
	}
	for _, mask := range []cpu.Set{0, cpu.VNNI, cpu.AVX512} {
		k := &simd{loops: versions.Best(cpu.Usable(mask))}
		k.totals = cpu.Make[int64](totalCount * k.vectorBytes / 8)
		entry, pixels := cpu.Make[uint32](entryVectors*k.vectorBytes/4), k.vectorBytes/2
		for i := range uint64(32768) {
			value := (32768+i)<<(2+i%16) | i%4
			for x := range pixels {
				// The denominator, the noise, and the signal with it.
				for field, v := range [...]uint64{value, noise, value} {
					entry[field*pixels+x] = uint32(math.Float64bits(float64(v)) >> 32)
				}
			}
			k.logarithms(k.totals, frame.BytesOf(entry), logTable()[:])
			var results [1]Result
			k.takeSums(results[:], 0)
			if got, want := results[0][0], int64(pixels)*(log2Q11(logTable(), value)-17*2048); got.NumLog != want || got.DenLog != want {
				t.Fatalf("%d bytes wide, %d: got %+v, want %d", k.vectorBytes, value, got, want)
			}
		}
	}
}
