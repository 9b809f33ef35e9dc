package pool

import (
	"math"
	"slices"
	"sort"
	"time"
)

// Values returns each frame's value of a key that is kept.
func (t *Tally) Values(key string) []float64 { return t.series(key).values }

// Places returns each frame's place.
func (t *Tally) Places() []Place { return t.places }

// WorstFrames returns the places in Values of at most n frames, the worst first. So that they
// show different things, they are a second apart or, in a short clip, spread over it.
func (t *Tally) WorstFrames(key string, n int) (worst []int) {
	values, sign := t.Values(key), 1.0
	if HigherIsWorse(key) {
		sign = -1
	}
	for apart := min(time.Second, (t.after(len(values)-1).Time-t.places[0].Time)/time.Duration(2*n)); len(worst) < n; {
		found, least := -1, math.Inf(1)
		for i, value := range values {
			near := func(other int) bool { return (t.places[i].Time - t.places[other].Time).Abs() <= apart }
			if sign*value < least && !slices.ContainsFunc(worst, near) {
				found, least = i, sign*value
			}
		}
		if found < 0 {
			break
		}
		worst = append(worst, found)
	}
	return worst
}

// MeanBetween returns the mean of a key that is kept, over the frames from one time up to another. ok is false if there are none.
func (t *Tally) MeanBetween(key string, from, to time.Duration) (_ float64, ok bool) {
	const rounding = 2 * time.Millisecond
	find := func(at time.Duration) int {
		return sort.Search(len(t.places), func(i int) bool { return t.places[i].Time >= at-rounding })
	}
	first, end := find(from), find(to)
	return mean(t.Values(key)[first:end]), end > first
}
