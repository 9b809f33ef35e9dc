package adm

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

// hardDetails are of any size up to most, and often a hair's breadth from one degree apart.
func hardDetails(r *rand.Rand, most float64) (ref, dis bands) {
	size, angle, gain := most/math.Exp2(float64(r.IntN(3))*r.Float64()*math.Log2(most)/2), 2*math.Pi*r.Float64(), 2*r.Float64()
	turn := [...]float64{0, math.Pi / 180, math.Pi / 180, 6 * r.Float64()}[r.IntN(4)]
	detail := func(value float64) int32 { return int32(math.Round(min(max(value*size, -most), most))) }
	return bands{detail(math.Cos(angle)), detail(math.Sin(angle)), detail(r.NormFloat64())},
		bands{detail(gain * math.Cos(angle+turn)), detail(gain * math.Sin(angle+turn)), detail(r.NormFloat64())}
}

func checkRestore[T int16 | int32](t *testing.T, k *simd, most float64) {
	r, records := rand.New(rand.NewPCG(uint64(k.GainLimits[0]*10), 0)), frame.As[T](k.records)
	lanes := len(records) / recordVectors
	for range 40000 / lanes {
		var want [][3]bands
		for lane := range lanes {
			ref, dis := hardDetails(r, most)
			var value bands
			for band := range ref {
				records[(refDetails+band)*lanes+lane], records[(disDetails+band)*lanes+lane] = T(ref[band]), T(dis[band])
				value[band] = restore(reciprocals(), ref[band], dis[band], aligned(&ref, &dis), k.GainLimits[0])
			}
			want = append(want, [3]bands{ref, dis, value})
		}
		k.restore(lanes, k.GainLimits[0])
		for lane, w := range want {
			for band, value := range w[2] {
				if got := int32(records[(restoredDetails+band)*lanes+lane]); got != value {
					t.Fatalf("%d lanes, limit %g: band %d of %v and %v gives %d, want %d", lanes, k.GainLimits[0], band, w[0], w[1], got, value)
				}
			}
		}
	}
}

// Whole pictures seldom reach the cases in which the assembly's short cuts would be wrong.
func TestAssemblyRestoresAsGoDoes(t *testing.T) {
	if cpu.Usable(0) == 0 {
		t.Skip("this CPU has no instruction set with kernels")
	}
	for _, mask := range []cpu.Set{0, cpu.VNNI, cpu.AVX512} {
		for _, limit := range []float64{1, 1.2, 3, 100} {
			k := &simd{loops: versions.Best(cpu.Usable(mask)), scale: scale{GainLimits: [2]float64{limit}}}
			k.records = cpu.Make[byte](recordVectors * k.vectorBytes)
			checkRestore[int32](t, k, 2.1e9)
			k.first = true
			checkRestore[int16](t, k, 22930)
		}
	}
}
