package pool

import (
	"sort"
	"time"
)

// Values returns each frame's value of a key that is kept.
func (t *Tally) Values(key string) []float64 { return t.series(key).values }

// MeanBetween returns the mean of a key that is kept, over the frames from one time up to another. ok is false if there are none.
func (t *Tally) MeanBetween(key string, from, to time.Duration) (_ float64, ok bool) {
	const rounding = 2 * time.Millisecond
	find := func(at time.Duration) int {
		return sort.Search(t.Len(), func(i int) bool { return t.times[i] >= at-rounding })
	}
	first, end := find(from), find(to)
	return mean(t.Values(key)[first:end]), end > first
}
