package pool

import (
	"math"
	"slices"
	"time"
)

// Values returns each frame's value of a key that is kept.
func (t *Tally) Values(key string) []float64 { return t.series(key).values }

// Places returns each frame's number and time, if any key is kept.
func (t *Tally) Places() (numbers []int, times []time.Duration) {
	numbers = make([]int, len(t.times))
	for i := range numbers {
		numbers[i] = t.first + i*t.step
	}
	return numbers, t.times
}

// WorstFrames returns the places in Values of at most n frames, the worst first. So that they
// show different things, they are a second apart or, in a short clip, spread over it.
func (t *Tally) WorstFrames(key string, n int) (worst []int) {
	values, sign := t.Values(key), 1.0
	if HigherIsWorse(key) {
		sign = -1
	}
	for apart := min(time.Second, t.at(len(values))/time.Duration(2*n)); len(worst) < n; {
		found, least := -1, math.Inf(1)
		for i, value := range values {
			near := func(other int) bool { return (t.times[i] - t.times[other]).Abs() <= apart }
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
