// Package worst chooses the frames that a report shows.
package worst

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

const (
	// scenesShown is how many scenes have their worst frame shown.
	scenesShown = 3
	// A further frame of one scene must lie stretchesApart from the others if it misses a gate, and else dipsApart.
	stretchesApart, dipsApart = time.Second, 10 * time.Second
)

// Frame is one that was chosen.
type Frame struct {
	// Place is its place in the tally's values, and Key the metric by which it is bad.
	Place int
	Key   string
	// Rules are the failed gates in whose stretches it lies.
	Rules []string
}

// Choice says how frames are chosen.
type Choice struct {
	Scenes *Scenes
	// Most is how many frames are chosen, unless more gates than that have failed in different places.
	Most int
	// Has, if not nil, reports whether the pair of an index can be shown.
	Has func(pair int) bool
}

// chooser makes a choice from a finished run.
type chooser struct {
	Choice
	tally   *pool.Tally
	summary *report.Summary
	chosen  []Frame
}

// measure is a metric, and the way in which it gets worse.
type measure struct {
	key     string
	highest bool
}

func leadOf(info report.Info) measure {
	key := cmp.Or(report.Headline(info)...)
	return measure{key, pool.HigherIsWorse(key)}
}

// badness is greatest for what is not a number, which misses every gate.
func (m measure) badness(value float64) float64 {
	if math.IsNaN(value) {
		return math.Inf(1)
	} else if m.highest {
		return value
	}
	return -value
}

// Frames returns, in this order, the worst frame of all, one at each failed gate's place, the worst of some other
// scenes, and the worst of some other bad stretches.
func (how Choice) Frames(t *pool.Tally, s *report.Summary) []Frame {
	c := &chooser{Choice: how, tally: t, summary: s}
	lead := leadOf(c.summary.Info)
	c.add(lead, 0, t.Len(), nil)
	limits := c.tally.Limits()
	for i, g := range c.summary.Gates {
		if !g.Passed {
			c.addGate(g, measure{g.Metric, limits[i].Highest})
		}
	}
	for len(c.chosen) < min(scenesShown, c.Most) {
		if !c.add(lead, 0, t.Len(), func(a, b pool.Place) bool { return c.Scenes.Of(a.Index) == c.Scenes.Of(b.Index) }) {
			break
		}
	}
	c.addStretches(lead, limits)
	for i, f := range c.chosen {
		number := t.Place(f.Place).Number
		for _, flaw := range c.summary.Flaws {
			if rules := &c.chosen[i].Rules; flaw.Rule != "" && flaw.Where.First <= number && number <= flaw.Where.Last && !slices.Contains(*rules, flaw.Rule) {
				*rules = append(*rules, flaw.Rule)
			}
		}
	}
	return c.chosen
}

// add chooses the worst frame from first up to end, but none that is too like one that has been chosen. alike may be nil.
func (c *chooser) add(m measure, first, end int, alike func(a, b pool.Place) bool) bool {
	values, place, found := c.tally.Values(m.key), c.tally.Place, -1
	for i := first; i < end; i++ {
		if found >= 0 && m.badness(values[i]) <= m.badness(values[found]) || c.Has != nil && !c.Has(place(i).Index) {
			continue
		}
		if alike == nil || !slices.ContainsFunc(c.chosen, func(f Frame) bool { return alike(place(f.Place), place(i)) }) {
			found = i
		}
	}
	if found >= 0 && !c.shows(found, found+1) {
		c.chosen = append(c.chosen, Frame{Place: found, Key: m.key})
	}
	return found >= 0
}

func (c *chooser) shows(first, end int) bool {
	return slices.ContainsFunc(c.chosen, func(f Frame) bool { return first <= f.Place && f.Place < end })
}

// bounds returns the places of a stretch.
func (c *chooser) bounds(s pool.Stretch) (first, end int) {
	from := func(number int) int {
		return sort.Search(c.tally.Len(), func(i int) bool { return c.tally.Place(i).Number >= number })
	}
	return from(s.First), from(s.Last + 1)
}

// addGate chooses the worst frame of the stretch that holds a gate's place.
func (c *chooser) addGate(g pool.Gate, m measure) {
	place := g.Where
	for _, f := range c.summary.Flaws {
		if f.Rule == g.Rule && f.Where.First <= g.Where.Last && g.Where.First <= f.Where.Last {
			place.First, place.Last = min(place.First, f.Where.First), max(place.Last, f.Where.Last)
		}
	}
	if first, end := c.bounds(place); !c.add(m, first, end, nil) {
		c.add(m, 0, c.tally.Len(), nil)
	}
}

// addStretches fills up with the bad stretches that are not shown yet, the worst of each gate first.
func (c *chooser) addStretches(lead measure, limits []pool.Limit) {
	measures := map[string]measure{"": lead}
	for _, l := range limits {
		measures[l.Rule] = measure{l.Metric, l.Highest}
	}
	flaws := slices.Clone(c.summary.Flaws)
	slices.SortStableFunc(flaws, func(a, b pool.Flaw) int {
		m := measures[a.Rule]
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(m.badness(b.Where.Mean), m.badness(a.Where.Mean)))
	})
	for _, f := range flaws {
		apart := map[bool]time.Duration{false: stretchesApart, true: dipsApart}[f.Rule == ""]
		if first, end := c.bounds(f.Where); len(c.chosen) < c.Most && !c.shows(first, end) {
			c.add(measures[f.Rule], first, end, func(a, b pool.Place) bool {
				return (a.Time-b.Time).Abs() < apart && c.Scenes.Of(a.Index) == c.Scenes.Of(b.Index)
			})
		}
	}
}
