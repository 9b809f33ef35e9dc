package pairing

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

const (
	// shiftReach is the largest shift, in pairs, that the check can name.
	shiftReach = 48
	// shiftRun is how many frames must point to a shift, with none against it.
	shiftRun = 8

	// Margin is how many pairs the check must see to either side of one that it judges.
	Margin = shiftReach
)

// Check watches the pairs of a run go by, and judges from their thumbnails whether they belong together.
type Check struct {
	// Judges, if not nil, chooses some consecutive pairs. Their sightings are then kept in Record.
	Judges func(pair int) bool
	Record []byte
	// Watch, if not nil, is shown each pair's thumbnails.
	Watch func(pair int, thumbnails []byte)

	recent   [2*shiftReach + 2][2]thumbnail.Thumbnail
	seen     int
	buffer   [hintedSize]byte
	evidence Evidence
}

// Extractor returns the extractor that feeds the check. Its features are the thumbnails' bytes.
func (c *Check) Extractor(f frame.Format, sets cpu.Set) *extractors.Extractor {
	return &extractors.Extractor{
		Features: make([]extractors.Feature, kernels.SizeOf[[2]thumbnail.Thumbnail]()/8),
		Passes:   []kernels.Pass{thumbnail.NewPass(f, true, sets)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			pair := frame.As[thumbnail.Thumbnail](frame.BytesOf(values))
			pair[Ref].Set(results[0], Ref, f)
			pair[Dis].Set(results[0], Dis, f)
		}),
		Temporal: func(index int, at extractors.Neighbours) {
			thumbnails := frame.BytesOf(at(index))
			if c.add(kernels.Result[[2]thumbnail.Thumbnail](thumbnails)); c.Watch != nil {
				c.Watch(index, thumbnails)
			}
		},
	}
}

func (c *Check) add(pair *[2]thumbnail.Thumbnail) {
	c.recent[c.seen%len(c.recent)] = *pair
	if c.seen++; c.seen > shiftReach {
		c.judge(c.seen - 1 - shiftReach)
	}
}

func (c *Check) at(side, pair int) *thumbnail.Thumbnail { return &c.recent[pair%len(c.recent)][side] }

func (c *Check) judge(pair int) {
	if c.Judges != nil && !c.Judges(pair) {
		return
	}
	s := c.sight(pair)
	if c.evidence.add(s); c.Judges != nil {
		c.Record = append(c.Record, s...)
	}
}

// sight compares a distorted frame with the references around its partner.
func (c *Check) sight(pair int) sighting {
	clear(c.buffer[:])
	s, dis := sighting(c.buffer[:]), c.at(Dis, pair)
	if *dis != *c.at(Ref, pair) {
		s[0] |= differs
	}
	to := func(shift int) float64 {
		if pair+shift < 0 || pair+shift >= c.seen {
			return math.Inf(1)
		}
		return distance(dis, c.at(Ref, pair+shift))
	}
	var blank thumbnail.Thumbnail
	own, contrast := to(0), distance(dis, &blank)+distance(c.at(Ref, pair), &blank)
	if own > contrast/2 && own > 25 {
		s[0] |= unlike
	}
	// Only the first shift is named, and whoever adds up more sightings than these finds one no later.
	if c.evidence.shift != nil {
		return s[:1]
	}
	// The usual case: the partner is like the frame, and clearly more so than its neighbours.
	if min(to(-1), to(1)) > clearlyNearer*own && own < contrast/100 {
		s[0] |= confirmed
		return s[:1]
	}
	if own < 2*noiseFloor {
		return s[:1]
	}

	var distances [shifts]float64
	least := own
	for i := range distances {
		distances[i] = to(i - shiftReach)
		least = min(least, distances[i])
	}
	// An encode that stands still is bad, but not shifted.
	moves := pair == 0 || distance(dis, c.at(Dis, pair-1)) > max(least/8, 2*noiseFloor)
	for i, e := range distances {
		switch {
		case math.IsInf(e, 1):
		case e > 1.5*least:
			s.setHint(i, against)
		case 2*e < own && moves:
			s.setHint(i, towards)
		}
	}
	s[0] |= hinted
	return s
}

// Verdict ends the check. Of some pairs alone, it gives only a shift that the whole run has too, counted from the first of them.
func (c *Check) Verdict() Verdict {
	for pair := max(c.seen-shiftReach, 0); pair < c.seen; pair++ {
		c.judge(pair)
	}
	if c.Judges != nil {
		return Verdict{Shift: c.evidence.shift}
	}
	return c.evidence.Verdict()
}
