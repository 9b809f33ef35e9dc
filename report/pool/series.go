package pool

import (
	"math"
	"slices"
	"sort"
	"time"
)

// Place is where a scored frame lies.
type Place struct {
	// Index counts the pairs, and Number the distorted video's frames.
	Index, Number int
	Time          time.Duration
}

// timeline holds the places of the scored frames, which come in one excerpt or in several.
type timeline struct {
	times   []time.Duration
	strides []stride
	starts  []int // of each excerpt after the first
}

// stride gives the index and the number of the frames from first on, which rise by even steps. Most runs need only one.
type stride struct{ first, index, number, indexStep, numberStep int }

func (s *stride) at(i int) (index, number int) {
	return s.index + (i-s.first)*s.indexStep, s.number + (i-s.first)*s.numberStep
}

func (t *timeline) add(p Place) {
	i := t.Len()
	if t.times = append(t.times, p.Time); i > 0 {
		last := &t.strides[len(t.strides)-1]
		if i == last.first+1 {
			last.indexStep, last.numberStep = p.Index-last.index, p.Number-last.number
		}
		if index, number := last.at(i); index == p.Index && number == p.Number {
			return
		}
	}
	t.strides = append(t.strides, stride{first: i, index: p.Index, number: p.Number})
}

// Len returns the number of frames.
func (t *timeline) Len() int { return len(t.times) }

// Place returns the place of a frame.
func (t *timeline) Place(i int) Place {
	later := sort.Search(len(t.strides), func(n int) bool { return t.strides[n].first > i })
	index, number := t.strides[later-1].at(i)
	return Place{index, number, t.times[i]}
}

// excerpt returns the bounds of the excerpt that holds a frame.
func (t *timeline) excerpt(i int) (first, end int) {
	n, _ := slices.BinarySearch(t.starts, i+1)
	if end = t.Len(); n < len(t.starts) {
		end = t.starts[n]
	}
	if n > 0 {
		first = t.starts[n-1]
	}
	return first, end
}

// after is the place at which a frame ends. An excerpt's last frame is taken to last as long as the one before.
func (t *timeline) after(i int) Place {
	first, end := t.excerpt(i)
	if i+1 < end {
		return t.Place(i + 1)
	}
	last, before := t.Place(i), t.Place(max(i-1, first))
	return Place{Index: last.Index + max(last.Index-before.Index, 1), Time: 2*last.Time - before.Time}
}

// spans reports whether the frames from first up to end are as long as l.
func (t *timeline) spans(first, end int, l length) bool {
	const rounding = 1500 * time.Microsecond // Matroska counts in milliseconds
	if end <= first {
		return false
	}
	from, to := t.Place(first), t.after(end-1)
	return to.Index-from.Index >= l.frames && to.Time-from.Time >= l.time-rounding
}

func (t *timeline) stretch(values []float64, s span) Stretch {
	first, last := t.Place(s.first), t.Place(s.end-1)
	return Stretch{first.Number, last.Number, first.Time, t.after(s.end - 1).Time, mean(values[s.first:s.end])}
}

// worst returns the bounds of the first stretch of a length with the lowest mean, or the highest, that overlaps
// none that is taken. An excerpt that is shorter is one stretch. The bounds are equal if there is none.
func (t *timeline) worst(values []float64, l length, highest bool, taken ...span) (found span) {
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
	least := math.Inf(1)
	for start, stop := 0, 0; start < len(values); start = stop {
		_, stop = t.excerpt(start)
		var sum int64
		for first, end := start, start; first < stop; first++ {
			for ; end < stop && !t.spans(first, end, l); end++ {
				sum += fixed(values[end])
			}
			if first > start && !t.spans(first, end, l) {
				break
			}
			if m := float64(sum) / float64(end-first); m < least && !slices.ContainsFunc(taken, span{first, end}.overlaps) {
				found, least = span{first, end}, m
			}
			sum -= fixed(values[first])
		}
	}
	return found
}

// span is the frames from first up to end, by their places in a series.
type span struct{ first, end int }

func (s span) overlaps(other span) bool { return s.first < other.end && other.first < s.end }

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
