// Package model finds, reads and evaluates VMAF models.
package model

import (
	"math"
	"slices"
)

// Model maps features to a score.
type Model struct {
	Features []Feature
	// Display, unless it is 0, is the shorter side of the ICtCp pictures from which the features are computed.
	Display int
	// Bootstrap holds the models that give a confidence interval, if any.
	Bootstrap []*Model

	svm       *svm
	score     rescaling
	transform *transform
	clip      []float64

	// Where SpEED chroma is 0, it is estimated from adm3 with this slope.
	chromaFromLuma float64
	luma, chroma   int
}

// Feature is an input of a model.
type Feature struct {
	Name    string
	Options map[string]string
	rescaling
}

type rescaling struct{ slope, intercept float64 }

func (r rescaling) apply(value float64) float64 { return float64(r.slope*value) + r.intercept }
func (r rescaling) undo(value float64) float64  { return (value - r.intercept) / r.slope }

// Members lists the model and its bootstrap models.
func (m *Model) Members() []*Model { return append([]*Model{m}, m.Bootstrap...) }

// EnableTransform turns on the model's score transform, if it has one.
func (m *Model) EnableTransform() {
	for _, member := range m.Members() {
		if member.transform != nil {
			member.transform.Enabled = true
		}
	}
}

// DisableClip lets scores leave the model's range.
func (m *Model) DisableClip() {
	for _, member := range m.Members() {
		member.clip = nil
	}
}

// Raw is the score before Finish. It overwrites the features' values.
func (m *Model) Raw(values []float64) float64 {
	for i, feature := range m.Features {
		values[i] = feature.apply(values[i])
	}
	if m.chromaFromLuma != 0 {
		luma, chroma := m.Features[m.luma], m.Features[m.chroma]
		if chroma.undo(values[m.chroma]) == 0 {
			values[m.chroma] = chroma.apply(m.chromaFromLuma - float64(m.chromaFromLuma*luma.undo(values[m.luma])))
		}
	}
	return m.score.undo(m.svm.predict(values))
}

// Finish transforms and clips a raw score.
func (m *Model) Finish(score float64) float64 {
	if m.transform != nil && m.transform.Enabled {
		score = m.transform.apply(score)
	}
	if m.clip != nil {
		score = min(max(score, m.clip[0]), m.clip[1])
	}
	return score
}

// IntervalSuffixes are added to a model's name for the values of Interval.
var IntervalSuffixes = [4]string{"_bagging", "_stddev", "_ci_p95_lo", "_ci_p95_hi"}

// Interval summarises the raw scores of the bootstrap models, which it sorts.
func (m *Model) Interval(raw []float64) [4]float64 {
	var mean, squares float64
	for _, score := range raw {
		mean += score
	}
	mean /= float64(len(raw))
	for _, score := range raw {
		squares += float64((score - mean) * (score - mean))
	}
	slices.Sort(raw)
	percentile := func(percent float64) float64 {
		whole, fraction := math.Modf(percent * float64(len(raw)-1) / 100)
		return float64(raw[int(whole)]*(1-fraction)) + float64(raw[min(int(whole)+1, len(raw)-1)]*fraction)
	}
	// The deviation goes through the transform by its slope at the mean.
	const delta = 0.01
	finish := m.Bootstrap[0].Finish
	slope := (finish(mean+delta) - finish(mean-delta)) / (2 * delta)
	return [4]float64{finish(mean), math.Sqrt(squares/float64(len(raw))) * slope, finish(percentile(2.5)), finish(percentile(97.5))}
}
