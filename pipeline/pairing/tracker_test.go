package pairing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

func windowOf(pictures []thumbnail.Thumbnail) *window {
	pool := frame.NewMemoryPool(frame.Format{Width: 2, Height: 2, BitDepth: 8, Chroma: frame.YUV420}, frame.Luma)
	return &window{pull: func() (e entry, ok bool) {
		if ok = len(pictures) > 0; ok {
			e, pictures = entry{Frame: pool.Get(), thumbnail: &pictures[0]}, pictures[1:]
		}
		return e, ok
	}}
}

func TestTheTrackerFollowsDropsAndRepeats(t *testing.T) {
	for seed := range uint64(8) {
		r := rand.New(rand.NewPCG(seed, 3))
		pictures, want := film(seed, 150), Slips{Offset: r.IntN(20)}
		shown := span(want.Offset, 150)
		for _, at := range []int{90, 60, 30} {
			if n := 1 + r.IntN(8); r.IntN(2) == 0 {
				shown, want.Dropped = slices.Delete(shown, at, at+n), want.Dropped+n
			} else {
				shown, want.Repeated = slices.Insert(shown, at, slices.Repeat(shown[at:at+1], n)...), want.Repeated+n
			}
		}
		c := &Config{Rule: Rule{Ratio: 1}, Outcome: &Outcome{}}
		follower := &tracker{Config: c, ref: windowOf(pictures), dis: windowOf(coded(pictures, shown)), span: maxSpan, costs: map[[2]int]float64{}}
		var got []int
		for ref, _ := follower.match(); ref != nil; ref, _ = follower.match() {
			got = append(got, ref.index)
		}
		if !slices.Equal(got, shown) || c.Outcome.Slips != want {
			t.Errorf("seed %d: %+v, want %+v\n%v, want\n%v", seed, c.Outcome.Slips, want, got, shown)
		}
	}
}
