package pool

import (
	"math"
	"time"
)

// Stretch is some consecutive frames of the distorted video.
type Stretch struct {
	First, Last int
	Start, End  time.Duration
	Mean        float64
}

// timeline places the scored frames in the distorted video. They are evenly spaced by number, but not in time.
type timeline struct {
	times       []time.Duration
	first, step int
}

func (t *timeline) add(number int, at time.Duration) {
	switch len(t.times) {
	case 0:
		t.first, t.step = number, 1
	case 1:
		t.step = number - t.first
	}
	t.times = append(t.times, at)
}

// at also gives the end of the last frame, which is taken to last as long as the one before.
func (t *timeline) at(i int) time.Duration {
	n := len(t.times)
	if i < n {
		return t.times[i]
	}
	return 2*t.times[n-1] - t.times[max(n-2, 0)]
}

// spans reports whether the frames from first up to end are as long as l.
func (t *timeline) spans(first, end int, l length) bool {
	const rounding = 1500 * time.Microsecond // Matroska counts in milliseconds
	return end > first && (end-first)*t.step >= l.frames && t.at(end)-t.at(first) >= l.time-rounding
}

func (t *timeline) stretch(values []float64, first, end int) Stretch {
	return Stretch{t.first + first*t.step, t.first + (end-1)*t.step, t.at(first), t.at(end), mean(values[first:end])}
}

// worst returns the first stretch of a length with the lowest mean, or the highest. A video that is shorter is one stretch.
func (t *timeline) worst(values []float64, l length, highest bool) Stretch {
	// The running sum is of whole numbers, which leave no rounding behind, so equal stretches tie.
	// Their scale is the finest at which the sum cannot overflow.
	largest := 1.0
	for _, value := range values {
		if size := math.Abs(value); size > largest && !math.IsInf(size, 1) {
			largest = size
		}
	}
	bound := 2 * largest
	scale := 1 << 62 / bound / float64(len(values))
	fixed := func(value float64) int64 {
		if highest {
			value = -value
		}
		if math.IsNaN(value) {
			value = -bound
		}
		return int64(min(max(value, -bound), bound) * scale)
	}
	from, to, least := 0, len(values), math.Inf(1)
	var sum int64
	for first, end := 0, 0; first < len(values); first++ {
		for ; end < len(values) && !t.spans(first, end, l); end++ {
			sum += fixed(values[end])
		}
		if !t.spans(first, end, l) {
			break
		}
		if m := float64(sum) / float64(end-first); m < least {
			from, to, least = first, end, m
		}
		sum -= fixed(values[first])
	}
	return t.stretch(values, from, to)
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// deviation is the standard deviation of all the values, not of a sample.
func deviation(values []float64) float64 {
	centre, squares := mean(values), 0.0
	for _, value := range values {
		squares += float64((value - centre) * (value - centre))
	}
	return math.Sqrt(squares / float64(len(values)))
}

// percentile interpolates between the two nearest ranks.
func percentile(sorted []float64, percent float64) float64 {
	if math.IsNaN(sorted[0]) { // which sorts first
		return math.NaN()
	}
	whole, fraction := math.Modf(percent * float64(len(sorted)-1) / 100)
	below := sorted[int(whole)]
	if fraction == 0 || below == sorted[int(whole)+1] {
		return below
	}
	return below + float64((sorted[int(whole)+1]-below)*fraction)
}
