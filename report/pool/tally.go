package pool

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// usual are the pools that every model's score gets, beside libvmaf's.
var usual = []string{"median", "p5", "stddev", "worst1s"}

// Tally gathers a run's frames. It keeps each frame's value only of the metrics that need it.
type Tally struct {
	Rules
	keys    []string
	running []running
	kept    []*series // by key; nil for most
	timeline
	lead string // the key by which bad stretches are found
	// sums holds, at the start of each excerpt after the first, each key's sum so far.
	sums [][]float64
}

type series struct{ values, sorted []float64 }

func (s *series) sort() []float64 {
	if len(s.sorted) != len(s.values) {
		s.sorted = slices.Clone(s.values)
		slices.Sort(s.sorted)
	}
	return s.sorted
}

// NewTally returns a tally of the keys. scores are those of them that models give, and lead the one that matters most.
func NewTally(r Rules, keys, scores []string, lead string) (*Tally, error) {
	if err := r.Check(keys); err != nil {
		return nil, err
	}
	t := &Tally{Rules: Rules{gates: r.gates}, keys: keys, lead: lead, running: make([]running, len(keys)), kept: make([]*series, len(keys))}
	add := func(s spec) {
		if !slices.Contains(t.pools, s) {
			t.pools = append(t.pools, s)
		}
		t.Keep(s.metric)
	}
	for _, key := range scores {
		for _, name := range usual {
			s, _ := parseSpec(key + "." + name)
			add(s)
		}
	}
	for _, s := range r.pools {
		add(s)
	}
	for _, g := range r.gates {
		t.Keep(g.metric)
	}
	for _, key := range keys {
		if _, telling := symptomOf(key); telling || key == lead {
			t.Keep(key)
		}
	}
	return t, nil
}

// Keep makes the tally keep each frame's value of a key. It comes before Add.
func (t *Tally) Keep(key string) { t.kept[slices.Index(t.keys, key)] = &series{} }

// Add adds the next frame.
func (t *Tally) Add(place Place, values []float64) {
	for i, value := range values {
		if t.running[i].add(value); t.kept[i] != nil {
			t.kept[i].values = append(t.kept[i].values, value)
		}
	}
	t.add(place)
}

// Pooled returns libvmaf's pools of a key.
func (t *Tally) Pooled(key string) Pooled { return t.running[slices.Index(t.keys, key)].pooled() }

func (t *Tally) series(key string) *series { return t.kept[slices.Index(t.keys, key)] }

func (t *Tally) result(s spec, higherIsWorse bool) Pool {
	r, kept, pooled := Pool{}, t.series(s.metric), t.Pooled(s.metric)
	switch s.method {
	case "mean":
		r.Value = pooled.Mean
	case "harmonic_mean":
		r.Value = pooled.HarmonicMean
	case "stddev":
		r.Value = deviation(kept.values)
	case "p":
		r.Value = percentile(kept.sort(), s.percent)
	case "worst":
		r.Where = new(t.stretch(kept.values, t.worst(kept.values, s.length, higherIsWorse)))
		r.Value = r.Where.Mean
	default:
		if r.Value = slices.Min(kept.values); s.method == "max" {
			r.Value = slices.Max(kept.values)
		}
		i := slices.IndexFunc(kept.values, func(v float64) bool { return v == r.Value || math.IsNaN(v) })
		r.Where = new(t.stretch(kept.values, span{i, i + 1}))
	}
	return r
}

// Pools returns the usual pools and those that were asked for, by name. There must have been a frame.
func (t *Tally) Pools() map[string]Pool {
	pools := map[string]Pool{}
	for _, s := range t.pools {
		pools[s.name] = t.result(s, HigherIsWorse(s.metric))
	}
	return pools
}

// Gates judges the gates. There must have been a frame.
func (t *Tally) Gates() (gates []Gate) {
	for _, g := range t.gates {
		gates = append(gates, t.judge(g))
	}
	return gates
}

func (t *Tally) judge(g rule) Gate {
	ceiling, values := g.isCeiling(), t.series(g.metric).values
	r := t.result(g.spec, ceiling)
	v := Gate{Rule: g.text, Metric: g.metric, Passed: g.admits(r.Value), Value: r.Value, Limit: g.limit, Margin: r.Value - g.limit}
	if ceiling {
		v.Margin = g.limit - r.Value
	}
	v.Text = fmt.Sprintf("%s %s by %.6g: it is %.6f", fault.Name(g.text), map[bool]string{true: "passed", false: "failed"}[v.Passed], math.Abs(v.Margin), v.Value)
	if r.Where != nil {
		v.Where = *r.Where
		v.Text += " at " + v.Where.String()
		return v
	}
	if g.method == "stddev" {
		ceiling = HigherIsWorse(g.metric)
	} else if !v.Passed {
		missed := 0
		for _, value := range values {
			if !g.admits(value) {
				missed++
			}
		}
		v.Text += fmt.Sprintf("; %d of %d frames miss the limit", missed, len(values))
	}
	if v.Where = t.stretch(values, t.worst(values, length{time: time.Second}, ceiling)); !v.Passed {
		v.Text += fmt.Sprintf("; the worst second has %.6f, at %v", v.Where.Mean, v.Where)
	}
	return v
}
