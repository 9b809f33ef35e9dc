package pairing

import (
	"math"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

const (
	// horizon is how many distorted frames have a say in each choice.
	horizon = 10
	// heldBytes bounds the reference frames that are kept in case some were dropped.
	heldBytes = 400 << 20

	// Costs, in log distance. A slip is a drop or a repeat: it takes a few frames' evidence.
	slipCost, perFrameCost = 1.2, 0.01
	// Where the rates differ, a step may round either way.
	roundingCost = 0.1
	// A distorted frame past the reference's end costs this much more than the last picture would.
	pastEndCost = 0.3
)

// tracker follows the pictures. For each distorted frame it finds the cheapest path
// of the next few through the reference's window (by Viterbi's algorithm), and takes its first step.
type tracker struct {
	*Config
	outcome *Outcome
	span    int // reference frames in the window
	steps   int // distorted frames that are paired
	// costs remembers the log distances of the distorted frames in the horizon, by both frames' indices.
	costs map[[2]int]float64
}

func newTracker(c *Config, outcome *Outcome) *tracker {
	span := min(max(heldBytes/c.Videos[Ref].Info().Format.Bytes(), 24), 64)
	return &tracker{Config: c, outcome: outcome, span: span, costs: map[[2]int]float64{}}
}

// start moves both windows to about the first pair, and returns the place of its reference.
func (t *tracker) start(ref, dis *stream) int {
	var offset int
	if t.Start != nil {
		offset = *t.Start
	} else {
		var thumbnails [2][]*thumbnail.Thumbnail
		for i := range t.span {
			for side, s := range []*stream{ref, dis} {
				if e := s.at(i); e != nil {
					thumbnails[side] = append(thumbnails[side], s.look(e))
				}
			}
		}
		offset, _ = bestOffset(thumbnails, t.Ratio)
	}
	// A slip among the first frames may have drawn the search a little too far.
	const margin = 6
	dis.drop(scaled(max(-offset, 0), 1/t.Ratio))
	ref.drop(offset - margin)
	return min(max(offset, 0), margin)
}

func (t *tracker) cost(ref, dis *stream, r, d *entry) float64 {
	cost, known := t.costs[[2]int{r.index, d.index}]
	if !known {
		cost = math.Log(distance(ref.look(r), dis.look(d)))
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

func (t *tracker) match(ref, dis *stream) int {
	expected := t.usualStep(0)
	if t.steps == 0 {
		expected = t.start(ref, dis)
	}
	if ref.at(0) == nil || dis.at(0) == nil {
		return -1
	}
	rest := t.restCosts(ref, dis)
	for place := range rest {
		if t.steps > 0 {
			rest[place] += t.stepCost(t.stepTo(place, ref, expected), expected)
		} else {
			rest[place] += roundingCost * math.Abs(float64(place-expected))
		}
	}
	place := slices.Index(rest, slices.Min(rest))
	r, d := ref.at(place), dis.at(0)
	if r == nil {
		return -1
	}
	if slip := t.slip(place); t.steps == 0 {
		t.outcome.Offset = r.index - t.Skip[Ref] - scaled(d.index-t.Skip[Dis], t.Ratio)
	} else {
		t.outcome.Dropped, t.outcome.Repeated = t.outcome.Dropped+max(slip, 0), t.outcome.Repeated+min(max(-slip, 0), 1)
	}
	for key := range t.costs {
		if key[Dis] == d.index {
			delete(t.costs, key)
		}
	}
	t.steps++
	return place
}

// stepTo is the step that reaches a place from the window's start. Any step that is long enough passes the end.
func (t *tracker) stepTo(place int, ref *stream, usual int) int {
	if ref.at(place) == nil {
		return max(place, usual)
	}
	return place
}

// restCosts returns, for each place in the reference's window, the cost of the cheapest
// path on which the next distorted frame has it. One more place stands for the end of a
// reference that ends in the window.
func (t *tracker) restCosts(ref, dis *stream) []float64 {
	ended := ref.at(t.span-1) == nil
	refs := ref.window[:min(len(ref.window), t.span)]
	count := min(horizon, max(int(float64(t.span)/2/t.Ratio), 1))
	dis.at(count - 1)
	ahead := dis.window[:min(len(dis.window), count)]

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
			rest[place] = best + t.cost(ref, dis, r, ahead[i])
		}
		rest[len(refs)] += t.cost(ref, dis, refs[len(refs)-1], ahead[i]) + pastEndCost
	}
	if !ended {
		return rest[:len(refs)]
	}
	return rest
}
