package speed

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/linear"
)

func randomPlane(r *rand.Rand, width, height int) []float32 {
	plane := make([]float32, width*height)
	for i := range plane {
		plane[i] = float32(r.NormFloat64())
		if i > 0 {
			plane[i] += plane[i-1] / 2
		}
	}
	return plane
}

func TestCovarianceIsThatOfTheDefinition(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 0))
		width, height := side+r.IntN(30), side+r.IntN(30)
		plane, m := randomPlane(r, width, height), newMixture(width, height, 0.29, linear.For(cpu.Usable(0)))
		got, means := m.covariance(plane), m.means(plane)
		for i := range dimensions * dimensions {
			a, b := i/dimensions, i%dimensions
			var sum, n float64
			for y := range m.height - side + 1 {
				for x := range m.width - side + 1 {
					at := func(place int) float64 {
						return float64(plane[(y+place/side)*width+x+place%side]) - float64(means[place])
					}
					sum, n = sum+at(a)*at(b), n+1
				}
			}
			if want := sum / n; math.Abs(float64(got[a][b])-want) > 6e-8*math.Abs(want)+1e-13 {
				t.Fatalf("seed %d: entry %d,%d is %v, want %v", seed, a, b, got[a][b], want)
			}
		}
	}
}

// BenchmarkFit takes one chroma plane of 1080p and of 2160p.
func BenchmarkFit(b *testing.B) {
	for _, size := range [][2]int{{60, 33}, {120, 67}} {
		b.Run(fmt.Sprint(size[0], "x", size[1]), func(b *testing.B) {
			plane, m := randomPlane(rand.New(rand.NewPCG(1, 1)), size[0], size[1]), newMixture(size[0], size[1], 0.29, linear.For(cpu.Usable(0)))
			for b.Loop() {
				if !m.fit(plane) {
					b.Fatal("singular")
				}
			}
		})
	}
}
