package pairing

import (
	"math"

	"github.com/vmaf-pipe/vmaf-pipe/internal/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
)

const (
	// shiftReach is the largest shift, in pairs, that the check can name.
	shiftReach = 48
	// shiftRun is how many frames must point to a shift, with none against it.
	shiftRun = 8
)

// Shift is a stretch in which the distorted frames show other reference frames than their partners.
type Shift struct {
	Pair  int  // the first that showed it
	Pairs int  // how much later the true partner is; negative if it is earlier
	Early bool // no pair before it was seen to be right
}

// Check watches the pairs of a run go by, and judges from their thumbnails whether they belong together.
type Check struct {
	recent      [2*shiftReach + 2][2]thumbnail.Thumbnail
	seen        int
	confirmed   int // pairs that fitted better than their neighbours
	runs        [2*shiftReach + 1]struct{ first, length int }
	shift       *Shift
	differences int // pairs whose thumbnails differ at all
	unlike      int // pairs that show different things
}

// Extractor returns the extractor that feeds the check. Its features are the thumbnails' bytes.
func (c *Check) Extractor(f frame.Format) *extractors.Extractor {
	return &extractors.Extractor{
		Features: make([]extractors.Feature, pass.SizeOf[[2]thumbnail.Thumbnail]()/8),
		Passes:   []pass.Pass{thumbnail.NewPass(f, true)},
		NewResidual: extractors.Stateless(func(results [][]byte, values []float64) {
			pair := frame.As[thumbnail.Thumbnail](frame.BytesOf(values))
			pair[Ref].Set(results[0], Ref, f)
			pair[Dis].Set(results[0], Dis, f)
		}),
		Temporal: func(index int, at extractors.Neighbours) {
			c.add(pass.Result[[2]thumbnail.Thumbnail](frame.BytesOf(at(index))))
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

// judge compares a distorted frame with the references around its partner.
func (c *Check) judge(pair int) {
	dis := c.at(Dis, pair)
	if *dis != *c.at(Ref, pair) {
		c.differences++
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
		c.unlike++
	}
	if c.shift != nil {
		return
	}
	// The usual case: the partner is like the frame, and clearly more so than its neighbours.
	if min(to(-1), to(1)) > clearlyNearer*own && own < contrast/100 {
		c.confirmed++
		clear(c.runs[:])
		return
	}
	if own < 2*noiseFloor {
		return
	}

	var distances [len(c.runs)]float64
	least := own
	for i := range distances {
		distances[i] = to(i - shiftReach)
		least = min(least, distances[i])
	}
	// An encode that stands still is bad, but not shifted.
	moves := pair == 0 || distance(dis, c.at(Dis, pair-1)) > max(least/8, 2*noiseFloor)
	for i, e := range distances {
		switch run := &c.runs[i]; {
		case math.IsInf(e, 1):
		case e > 1.5*least:
			run.length = 0
		case 2*e < own && moves:
			if run.length++; run.length == 1 {
				run.first = pair
			}
		}
	}
	c.conclude(shiftRun)
}

// conclude names the shift with the longest run, if that is long enough. Of equals it takes the smallest.
func (c *Check) conclude(needed int) {
	for size := 1; size <= shiftReach; size++ {
		for _, shift := range []int{size, -size} {
			if run := c.runs[shift+shiftReach]; run.length >= needed {
				c.shift, needed = &Shift{run.first, shift, c.confirmed == 0}, run.length+1
			}
		}
	}
}

// Verdict is what the pictures of a run show.
type Verdict struct {
	Shift *Shift // the first, if any
	// Identical says that no difference was seen; Unrelated, that most pairs show different things.
	Identical, Unrelated bool
}

// Verdict ends the check.
func (c *Check) Verdict() Verdict {
	for pair := max(c.seen-shiftReach, 0); pair < c.seen; pair++ {
		c.judge(pair)
	}
	// A short clip cannot give a long run.
	if c.shift == nil && c.confirmed == 0 {
		c.conclude(min(max(c.seen/2, 3), shiftRun))
	}
	return Verdict{c.shift, c.differences == 0, 2*c.unlike > c.seen}
}
