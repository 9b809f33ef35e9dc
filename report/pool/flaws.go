package pool

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
)

// symptom says what a feature's fall shows.
type symptom struct {
	part, cause string // part is found in the feature's key
	// unit is a change of the feature that is plainly visible. It is negative if the feature rises with the damage.
	unit float64
}

var symptoms = []symptom{
	{"adm2", "detail", 0.05}, {"adm3", "detail", 0.05}, {"vif_scale1", "detail", 0.15}, {"psnr_y", "detail", 6},
	{"cambi", "banding", -3},
	{"speed_chroma_uv", "chroma", -10}, {"psnr_cb", "chroma", 7}, {"psnr_cr", "chroma", 7},
}

func symptomOf(key string) (symptom, bool) {
	i := slices.IndexFunc(symptoms, func(s symptom) bool { return strings.Contains(key, s.part) })
	return symptoms[max(i, 0)], i >= 0
}

const (
	// Frames that are bad belong to one stretch if those between them are shown for less than bridge.
	bridge = 200 * time.Millisecond
	// mostDips and worstSeconds bound the flaws of a run that misses no gate.
	mostDips, worstSeconds = 5, 3
)

// Flaws lists, in the order of time, every stretch that misses one of the failed gates, or else the few worst.
// frozen, if not nil, reports whether a pair's distorted picture stood still while its reference moved.
func (t *Tally) Flaws(gates []Gate, frozen func(index int) bool) (flaws []Flaw) {
	add := func(key, rule string, spans []span) {
		for _, s := range spans {
			flaws = append(flaws, Flaw{key, rule, t.cause(s, frozen), t.stretch(t.series(key).values, s)})
		}
	}
	for i, g := range gates {
		if r := t.gates[i]; !g.Passed && r.method != "stddev" {
			add(g.Metric, g.Rule, t.runs(t.series(g.Metric).values, func(value float64) bool { return !r.admits(value) }))
		}
	}
	if flaws == nil && t.lead != "" {
		add(t.lead, "", t.worstFew())
	}
	slices.SortStableFunc(flaws, func(a, b Flaw) int { return cmp.Compare(a.Where.Start, b.Where.Start) })
	return flaws
}

// runs finds the stretches of bad values.
func (t *timeline) runs(values []float64, bad func(float64) bool) (spans []span) {
	for i, value := range values {
		if !bad(value) {
			continue
		}
		if n := len(spans) - 1; n >= 0 {
			if first, _ := t.excerpt(i); spans[n].end > first && t.times[i]-t.times[spans[n].end] < bridge {
				spans[n].end = i + 1
				continue
			}
		}
		spans = append(spans, span{i, i + 1})
	}
	return spans
}

// worstFew returns the dips that stand out from the video's usual level or, if it has none, its worst seconds.
func (t *Tally) worstFew() []span {
	s, highest := t.series(t.lead), HigherIsWorse(t.lead)
	median := percentile(s.sort(), 50)
	fall := func(value float64) float64 {
		if highest {
			return value - median
		}
		return median - value
	}
	// A dip lies three quartile ranges beyond the median, and is no mere flicker of a steady score.
	edge := max(3*(percentile(s.sorted, 75)-percentile(s.sorted, 25)), math.Abs(median)/20)
	dips := t.runs(s.values, func(value float64) bool { return fall(value) > edge })
	depth := func(d span) float64 { return fall(mean(s.values[d.first:d.end])) }
	slices.SortStableFunc(dips, func(a, b span) int { return cmp.Compare(depth(b), depth(a)) })
	if len(dips) > 0 {
		least := depth(dips[0]) / 4
		return slices.DeleteFunc(dips[:min(len(dips), mostDips)], func(d span) bool { return depth(d) < least })
	}
	for len(dips) < worstSeconds {
		next := t.worst(s.values, length{time: time.Second}, highest, dips...)
		if next.end == next.first || fall(mean(s.values[next.first:next.end])) <= 0 {
			break
		}
		dips = append(dips, next)
	}
	return dips
}

func (t *Tally) cause(s span, frozen func(index int) bool) (cause string) {
	stood := 0
	for i := s.first; i < s.end; i++ {
		if frozen != nil && frozen(t.Place(i).Index) {
			stood++
		}
	}
	if 2*stood >= s.end-s.first {
		return "freeze"
	}
	most := 0.0
	for i, key := range t.keys {
		if symptom, ok := symptomOf(key); ok {
			// The better quartile stands for the usual level, since a flaw may be most of a short clip.
			usual := percentile(t.kept[i].sort(), 50+math.Copysign(25, symptom.unit))
			if fall := (usual - mean(t.kept[i].values[s.first:s.end])) / symptom.unit; fall > most {
				cause, most = symptom.cause, fall
			}
		}
	}
	return cause
}
