package pairing

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

// film returns thumbnails that drift as those of moving pictures do.
func film(seed uint64, frames int) (pictures []thumbnail.Thumbnail) {
	r := rand.New(rand.NewPCG(seed, 1))
	var picture thumbnail.Thumbnail
	for i := range picture {
		picture[i] = uint16((80 + r.IntN(96)) * thumbnail.Level)
	}
	for range frames {
		for i := range picture {
			picture[i] += uint16(r.IntN(257) - 128)
		}
		pictures = append(pictures, picture)
	}
	return pictures
}

// coded returns some frames of a film, with an encoder's noise.
func coded(pictures []thumbnail.Thumbnail, indices []int) (encode []thumbnail.Thumbnail) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, index := range indices {
		picture := pictures[index]
		for i := range picture {
			picture[i] += uint16(r.IntN(33) - 16)
		}
		encode = append(encode, picture)
	}
	return encode
}

func span(from, to int) (indices []int) {
	for i := from; i < to; i++ {
		indices = append(indices, i)
	}
	return indices
}

func TestVerdicts(t *testing.T) {
	pictures := film(1, 200)
	ref := pictures[20:140]
	for name, c := range map[string]struct {
		dis  []thumbnail.Thumbnail
		want Verdict
	}{
		"identical":    {ref, Verdict{Identical: true}},
		"honest":       {coded(pictures, span(20, 140)), Verdict{}},
		"starts late":  {coded(pictures, span(27, 147)), Verdict{Shift: &Shift{0, 7, true}}},
		"a drop":       {coded(pictures, slices.Delete(span(20, 142), 60, 62)), Verdict{Shift: &Shift{60, 2, false}}},
		"a late drop":  {coded(pictures, slices.Delete(span(20, 141), 114, 115)), Verdict{Shift: &Shift{114, 1, false}}},
		"another film": {film(2, 120), Verdict{Unrelated: true}},
		"black":        {make([]thumbnail.Thumbnail, 120), Verdict{Frozen: span(1, 120)}},
		"a freeze":     {slices.Concat(ref[:50], slices.Repeat(ref[49:50], 10), ref[60:]), Verdict{Frozen: span(50, 60)}},
	} {
		check := Check{Judges: func(int) bool { return true }}
		for i := range ref {
			check.Add(&[2]thumbnail.Thumbnail{ref[i], c.dis[i]})
		}
		check.End(pictures[140:141])
		var replayed Evidence
		if err := replayed.Replay(check.Record, len(ref)); err != nil || !reflect.DeepEqual(replayed.Verdict(0), check.Verdict(0)) {
			t.Errorf("%s: its record gives another verdict: %v", name, err)
		}
		if got := check.Verdict(0); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: %+v and %+v", name, got, got.Shift)
		}
		if new(Evidence).Replay(check.Record, len(ref)+1) == nil {
			t.Errorf("%s: a record that lacks a pair is accepted", name)
		}
	}
}

func TestWhatMakesVideosUnrelated(t *testing.T) {
	for _, c := range []struct {
		like, unsure, unlike, idle int
		unrelated                  bool
	}{{0, 0, 1, 20, true}, {0, 1, 1, 4, false}, {1, 1, 3, 0, true}, {0, 20, 8, 0, true}, {0, 40, 8, 0, false}, {9, 0, 8, 0, false}} {
		var e Evidence
		for flags, n := range map[byte]int{0: c.like, unsure: c.unsure, unlike: c.unlike, idle | unlike: c.idle} {
			for range n {
				e.add(sighting{flags})
			}
		}
		if e.Verdict(0).Unrelated != c.unrelated {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}
