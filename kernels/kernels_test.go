package kernels_test

import (
	"math/rand/v2"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/crosscheck"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/adm"
)

// randomCase makes a case with sides up to about largest.
func randomCase(seed uint64, largest int) crosscheck.Case {
	r := rand.New(rand.NewPCG(seed, 0))
	side := func() int {
		return testkit.Pick(r, adm.MinSide+r.IntN(30), adm.MinSide+r.IntN(largest), 238+r.IntN(20))
	}
	f := frame.Format{Width: side(), Height: side(), BitDepth: testkit.Pick(r, 8, 8, 9, 10, 12, 16), Chroma: frame.Chromas[r.IntN(4)]}
	stored := f
	stored.BitDepth = testkit.Pick(r, f.BitDepth, f.BitDepth, f.BitDepth, 8, min(f.BitDepth, 10))
	return crosscheck.NewCase(r, f, stored, int(seed%4))
}

func TestDevicesGiveTheBytesOfTheGoKernels(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		device := testkit.Open(t, backend)
		rounds, largest := uint64(12), 300
		if testkit.OnCard(t) {
			rounds, largest = 48, 700
		}
		for round := range rounds {
			seed := round + 1000*uint64(len(t.Name()))
			if err := randomCase(seed, largest).Check(device); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	})
}
