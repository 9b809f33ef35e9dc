package pairing

import (
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

const (
	// horizon is how many distorted frames have a say in each choice.
	horizon = 10
	// heldBytes bounds the reference frames that are kept in case some were dropped.
	heldBytes, maxSpan = 400 << 20, 64
	// startMargin allows for a slip among the first frames, which may have drawn the search a little too far.
	startMargin = 6
	// The tracker yields after steadyPairs without a slip, if worthYielding frames remain.
	steadyPairs, worthYielding = 100, 500

	// Costs, in log distance. A slip is a drop or a repeat: it takes a few frames' evidence.
	slipCost, perFrameCost = 1.2, 0.01
	// Where the rates differ, a step may round either way.
	roundingCost = 0.1
	// A distorted frame past the reference's end costs this much more than the last picture would.
	pastEndCost = 0.3
)

// ErrSteady ends a serial feed whose pairs run one for one again, from Outcome.Anchor back to Config.Needed.
var ErrSteady = errors.New("the pictures are in step")

// tracker follows the pictures. For each distorted frame it finds the cheapest path
// of the next few through the reference's window (by Viterbi's algorithm), and takes its first step.
type tracker struct {
	*Config
	ref, dis *window
	span     int // reference frames in the window
	steps    int // distorted frames that are paired
	slipped  int // the last pair that came with a slip, or the first
	// costs remembers the log distances of the distorted frames in the horizon, by both frames' indices.
	costs map[[2]int]float64
}

func newTracker(c *Config, ref, dis *window) *tracker {
	span := min(max(heldBytes/c.Videos[Ref].Info().Format.Bytes(), 24), maxSpan)
	t := &tracker{Config: c, ref: ref, dis: dis, span: span, costs: map[[2]int]float64{}}
	if c.Anchor != nil {
		t.slipped = c.Anchor.Pair
	}
	return t
}

// start moves both windows to about the first pair, and returns the place of its reference.
func (t *tracker) start() int {
	var offset int
	switch {
	case t.Anchor != nil:
		return 0
	case t.Found != nil:
		offset = *t.Found
	default:
		var thumbnails [2][]*thumbnail.Thumbnail
		for i := range t.span {
			for side, w := range []*window{t.ref, t.dis} {
				if e := w.at(i); e != nil {
					thumbnails[side] = append(thumbnails[side], w.look(e))
				}
			}
		}
		offset = bestOffset(thumbnails, t.Ratio).offset
	}
	t.dis.forget(t.dis.keep + scaled(max(-offset, 0), 1/t.Ratio))
	t.ref.forget(t.ref.keep + offset - startMargin)
	return min(max(offset, 0), startMargin)
}

func (t *tracker) cost(r, d *entry) float64 {
	cost, known := t.costs[[2]int{r.index, d.index}]
	if !known {
		cost = math.Log(distance(t.ref.look(r), t.dis.look(d)))
		t.costs[[2]int{r.index, d.index}] = cost
	}
	return cost
}

// usualStep is how far the reference moves on for the distorted frame that is ahead of the next one.
func (t *tracker) usualStep(ahead int) int {
	return scaled(t.steps+ahead, t.Ratio) - scaled(t.steps+ahead-1, t.Ratio)
}

// slip is how far a step lies outside those that the rates explain.
func (t *tracker) slip(step int) int {
	return step - min(max(step, int(t.Ratio)), int(math.Ceil(t.Ratio)))
}

func (t *tracker) stepCost(step, usual int) float64 {
	switch slip := t.slip(step); {
	case step == usual:
		return 0
	case slip == 0:
		return roundingCost
	default:
		return slipCost + perFrameCost*math.Abs(float64(slip))
	}
}

// propose is a schedule's.
func (t *tracker) propose(times *reel) (slot, bool) {
	r, d := t.match()
	if r == nil {
		return slot{}, false
	}
	return exactly(r.index, d.index, times.times[d.index]), true
}

// match returns the next pair, or nil. The windows then start with its frames.
func (t *tracker) match() (r, d *entry) {
	expected := t.usualStep(0)
	if t.steps == 0 {
		expected = t.start()
	} else {
		t.dis.forget(t.dis.keep + 1)
	}
	if d = t.dis.at(0); t.ref.at(0) == nil || d == nil {
		return nil, nil
	}
	place := 0
	if t.steps > 0 || t.Anchor == nil {
		place = t.cheapest(expected)
	}
	if r = t.ref.at(place); r == nil {
		return nil, nil
	}
	switch slip, o := t.slip(place), t.Outcome; {
	case t.steps == 0 && t.Anchor == nil:
		o.Offset = r.index - t.Skip[Ref] - scaled(d.index-t.Skip[Dis], t.Ratio)
	case t.steps > 0 && slip != 0:
		o.Dropped, o.Repeated, t.slipped = o.Dropped+max(slip, 0), o.Repeated+min(max(-slip, 0), 1), t.steps
		if t.Anchor != nil {
			t.slipped += t.Anchor.Pair
		}
	}
	maps.DeleteFunc(t.costs, func(key [2]int, _ float64) bool { return key[Dis] == d.index })
	t.steps++
	t.ref.forget(r.index)
	return r, d
}

// cheapest returns the place in the reference's window at which the cheapest path starts.
func (t *tracker) cheapest(expected int) int {
	rest := t.restCosts()
	for place := range rest {
		if t.steps > 0 {
			rest[place] += t.stepCost(t.stepTo(place, expected), expected)
		} else {
			rest[place] += roundingCost * math.Abs(float64(place-expected))
		}
	}
	return slices.Index(rest, slices.Min(rest))
}

// yields reports whether Parallel should take over after a slot, and then leaves it the anchor.
func (t *tracker) yields(last slot) bool {
	if !t.Yields || t.Needed() < t.slipped+steadyPairs || t.Videos[Dis].Info().Frames < last.dis+worthYielding {
		return false
	}
	t.Outcome.Anchor = Anchor{last.pair, [2]int{last.shown, last.dis}, t.Outcome.Slips}
	return true
}

// stepTo is the step that reaches a place from the window's start. Any step that is long enough passes the end.
func (t *tracker) stepTo(place, usual int) int {
	if t.ref.at(place) == nil {
		return max(place, usual)
	}
	return place
}

// restCosts returns, for each place in the reference's window, the cost of the cheapest
// path on which the next distorted frame has it. One more place stands for the end of a
// reference that ends in the window.
func (t *tracker) restCosts() []float64 {
	ref, dis := t.ref, t.dis
	ended := ref.at(t.span-1) == nil
	refs := ref.entries[:min(len(ref.entries), t.span)]
	count := min(horizon, max(int(float64(t.span)/2/t.Ratio), 1))
	dis.at(count - 1)
	ahead := dis.entries[:min(len(dis.entries), count)]

	// The last place lies past the window.
	rest := make([]float64, len(refs)+1)
	for i := len(ahead) - 1; i >= 0; i-- {
		later := slices.Clone(rest)
		for place, r := range refs {
			best, usual := 0.0, t.usualStep(i+1)
			if i+1 < len(ahead) {
				best = later[len(refs)] + t.stepCost(max(len(refs)-place, usual), usual)
				for next := place; next < len(refs); next++ {
					if later[next] < best {
						best = min(best, later[next]+t.stepCost(next-place, usual))
					}
				}
			}
			rest[place] = best + t.cost(r, ahead[i])
		}
		rest[len(refs)] += t.cost(refs[len(refs)-1], ahead[i]) + pastEndCost
	}
	if !ended {
		return rest[:len(refs)]
	}
	return rest
}
