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
}

type series struct{ values, sorted []float64 }

// NewTally returns a tally of the keys. scores are those of them that models give.
func NewTally(r Rules, keys, scores []string) (*Tally, error) {
	if err := r.Check(keys); err != nil {
		return nil, err
	}
	t := &Tally{Rules: Rules{gates: r.gates}, keys: keys, running: make([]running, len(keys)), kept: make([]*series, len(keys))}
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
	return t, nil
}

// Keep makes the tally keep each frame's value of a key. It comes before Add.
func (t *Tally) Keep(key string) { t.kept[slices.Index(t.keys, key)] = &series{} }

// Add adds the next frame, with its number and time in the distorted video.
func (t *Tally) Add(number int, at time.Duration, values []float64) {
	keeps := false
	for i, value := range values {
		if t.running[i].add(value); t.kept[i] != nil {
			t.kept[i].values, keeps = append(t.kept[i].values, value), true
		}
	}
	if keeps {
		t.add(number, at)
	}
}

// Pooled returns libvmaf's pools of a key.
func (t *Tally) Pooled(key string) Pooled { return t.running[slices.Index(t.keys, key)].pooled() }

// Result is a pool's value.
type Result struct {
	Name, Metric string
	Value        float64
	// Where is the place of a minimum, a maximum or a worst stretch, and else nil.
	Where *Stretch
}

func (t *Tally) series(key string) *series { return t.kept[slices.Index(t.keys, key)] }

func (t *Tally) result(s spec, higherIsWorse bool) Result {
	r, kept, pooled := Result{Name: s.name, Metric: s.metric}, t.series(s.metric), t.Pooled(s.metric)
	switch s.method {
	case "mean":
		r.Value = pooled.Mean
	case "harmonic_mean":
		r.Value = pooled.HarmonicMean
	case "stddev":
		r.Value = deviation(kept.values)
	case "p":
		if len(kept.sorted) != len(kept.values) {
			kept.sorted = slices.Clone(kept.values)
			slices.Sort(kept.sorted)
		}
		r.Value = percentile(kept.sorted, s.percent)
	case "worst":
		r.Where = new(t.worst(kept.values, s.length, higherIsWorse))
		r.Value = r.Where.Mean
	default:
		if r.Value = slices.Min(kept.values); s.method == "max" {
			r.Value = slices.Max(kept.values)
		}
		i := slices.IndexFunc(kept.values, func(v float64) bool { return v == r.Value || math.IsNaN(v) })
		r.Where = new(t.stretch(kept.values, i, i+1))
	}
	return r
}

// Pools returns the usual pools and those that were asked for. There must have been a frame.
func (t *Tally) Pools() (results []Result) {
	for _, s := range t.pools {
		results = append(results, t.result(s, HigherIsWorse(s.metric)))
	}
	return results
}

// Verdict is how a gate went.
type Verdict struct {
	Rule, Metric string
	Passed       bool
	Value, Limit float64
	// Margin is the distance from the limit, negative on the wrong side.
	Margin float64
	// Where is the place of the value, if it has one, and else the worst second.
	Where Stretch
	// Text says all that in a sentence.
	Text string
}

// Verdicts judges the gates. There must have been a frame.
func (t *Tally) Verdicts() (verdicts []Verdict) {
	for _, g := range t.gates {
		verdicts = append(verdicts, t.judge(g))
	}
	return verdicts
}

func (t *Tally) judge(g gate) Verdict {
	ceiling, values := g.comparison[0] == '<', t.series(g.metric).values
	r := t.result(g.spec, ceiling)
	v := Verdict{Rule: g.text, Metric: g.metric, Passed: g.admits(r.Value), Value: r.Value, Limit: g.limit, Margin: r.Value - g.limit}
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
	if v.Where = t.worst(values, length{time: time.Second}, ceiling); !v.Passed {
		v.Text += fmt.Sprintf("; the worst second has %.6f, at %v", v.Where.Mean, v.Where)
	}
	return v
}

func (s Stretch) String() string {
	if s.First == s.Last {
		return fmt.Sprintf("frame %d (%s)", s.First, clock(s.Start))
	}
	return fmt.Sprintf("frames %d to %d (%s to %s)", s.First, s.Last, clock(s.Start), clock(s.End))
}

// clock writes a time as FFmpeg's -ss takes it.
func clock(t time.Duration) string {
	ms := t.Round(time.Millisecond).Milliseconds()
	return fmt.Sprintf("%d:%02d:%02d.%03d", ms/3600000, ms/60000%60, ms/1000%60, ms%1000)
}
