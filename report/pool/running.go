// Package pool turns the scores of frames into values of a whole video, and judges those by gates.
package pool

// running accumulates one metric, in the order of the frames.
type running struct {
	count                      int
	min, max, sum, reciprocals float64
}

func (r *running) add(value float64) {
	if r.count == 0 || value < r.min {
		r.min = value
	}
	if r.count == 0 || value > r.max {
		r.max = value
	}
	r.count++
	r.sum += value
	r.reciprocals += 1 / (value + 1)
}

// pooled returns the result. The harmonic mean is libvmaf's, of the values plus one.
func (r *running) pooled() Pooled {
	n := float64(r.count)
	return Pooled{r.min, r.max, r.sum / n, n/r.reciprocals - 1}
}
