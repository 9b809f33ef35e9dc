package pairing

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestLargeStretchesLeaveRoomForFewerLanes(t *testing.T) {
	for bytes, want := range map[int64]int{1: 7, 20: 7, 50: 6, 100: 4, 400: 1, 9000: 1} {
		b, got := newBudget(slices.Repeat([]Lane{{Bytes: 170}}, 7), 1500), 0
		for range 20 {
			a := assignment{bytes: bytes}
			lane, err := b.admit(t.Context(), &a)
			if b.free.Release(a.bytes); err != nil {
				t.Fatal(err)
			} else if lane != nil {
				got++
			}
		}
		if got != want {
			t.Errorf("stretches of %d bytes have %d lanes, want %d", bytes, got, want)
		}
	}
}

func TestLanesAndStretchesStayWithinTheBudgetAndNeverStall(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 1))
		const limit = 1000
		b, taken := newBudget(slices.Repeat([]Lane{{Bytes: r.Int64N(400)}}, 1+r.IntN(9)), limit), int64(0)
		for range 30 {
			a := assignment{bytes: r.Int64N(1 << r.IntN(12))}
			// With all earlier stretches done, the next one must fit, however large it is.
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			lane, err := b.admit(ctx, &a)
			if cancel(); lane != nil {
				taken += lane.Bytes
			}
			if rest := limit - taken - a.bytes; err != nil || rest < 0 || !b.free.TryAcquire(rest) || b.free.TryAcquire(1) {
				t.Fatalf("seed %d: the budget does not have %d bytes left: %v", seed, rest, err)
			}
			b.free.Release(limit - taken)
		}
	}
}
