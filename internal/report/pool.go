// Package report pools frame scores and writes logs.
package report

// Pooled is one metric over all frames.
type Pooled struct {
	Min, Max, Mean, HarmonicMean float64
}

// Pool accumulates one metric, in the order of the frames.
type Pool struct {
	count                      int
	min, max, sum, reciprocals float64
}

// Add adds a frame's value.
func (p *Pool) Add(value float64) {
	if p.count == 0 || value < p.min {
		p.min = value
	}
	if p.count == 0 || value > p.max {
		p.max = value
	}
	p.count++
	p.sum += value
	p.reciprocals += 1 / (value + 1)
}

// Pooled returns the result. The harmonic mean is libvmaf's, of the values plus one.
func (p *Pool) Pooled() Pooled {
	n := float64(p.count)
	return Pooled{p.min, p.max, p.sum / n, n/p.reciprocals - 1}
}

type namedValue struct {
	name  string
	value float64
}

func (p Pooled) named() []namedValue {
	return []namedValue{{"min", p.Min}, {"max", p.Max}, {"mean", p.Mean}, {"harmonic_mean", p.HarmonicMean}}
}
