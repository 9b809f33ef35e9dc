package kernels_test

import (
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/crosscheck"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestDevicesGiveTheBytesOfTheGoKernels(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		device := testkit.Open(t, backend)
		rounds, largest := uint64(12), 300
		if testkit.OnCard(t) {
			rounds, largest = 48, 700
		}
		for round := range rounds {
			seed := round + 1000*uint64(len(t.Name()))
			if err := crosscheck.Random(seed, largest).Check(device); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
		}
	})
}
