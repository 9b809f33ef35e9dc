package pairing

import (
	"cmp"
	"math"
	"time"
)

// slot is a pair, as far as times decide it.
type slot struct {
	pair, dis int
	// shown is the reference frame on display. The pictures may choose another from first to last.
	first, shown, last int
	time               time.Duration // from the distorted video's first frame
	// held marks a distorted frame that stays on screen, in the place of one that is missing.
	held bool
}

func exactly(ref, dis int, at time.Duration) slot {
	return slot{dis: dis, first: ref, shown: ref, last: ref, time: at}
}

// schedule makes the slots of two videos, in order.
type schedule struct {
	*Config
	ref, dis *reel
	// propose returns the slot after the last one, or false at the end of a video.
	propose func() (slot, bool)
	// pass is told of each slot that is not fed.
	pass func(slot)

	last  slot  // before the first, it stands one frame before that
	start *slot // the excerpt's first
	fed   bool
	// paired counts the reference frames that slots have shown.
	paired int
	timing
}

func newSchedule(c *Config, ref, dis *reel) *schedule {
	s := &schedule{Config: c, ref: ref, dis: dis}
	first := *cmp.Or(c.Anchor, &Anchor{Frames: c.Skip})
	s.last, s.paired = exactly(first.Frames[Ref]-1, first.Frames[Dis]-1, 0), first.Pair-first.Repeated
	s.last.pair, s.Outcome.Slips = first.Pair-1, first.Slips
	if s.propose = s.byIndex; c.Method == ByTime {
		s.propose = s.byTime
	}
	return s
}

func (s *schedule) byIndex() (slot, bool) {
	ref, dis := s.last.shown+1, s.last.dis+1
	at, ok := s.dis.time(dis)
	return exactly(ref, dis, at), s.ref.has(ref) && ok
}

// next returns the next slot to feed. After false, Outcome.Ended says whether a video has ended.
func (s *schedule) next() (next slot, ok bool) {
	for done := false; !done; {
		next, ok, done = s.step()
	}
	return next, ok
}

// step makes one slot. Unless done, it was passed over.
func (s *schedule) step() (next slot, ok, done bool) {
	pair, length := s.last.pair+1, s.Excerpt.Length
	if pair >= min(cmp.Or(s.Limit, math.MaxInt), cmp.Or(s.Until, math.MaxInt)) ||
		s.start != nil && length.Frames > 0 && pair-s.start.pair >= length.Frames {
		return slot{}, false, true
	}
	if next, ok = s.propose(); !ok {
		next.time = s.last.time + s.Interval(Dis) // a video that ends with the excerpt lacks nothing
	}
	if s.start != nil && length.Time > 0 && next.time >= s.start.time+length.Time-s.tolerance() {
		return slot{}, false, true
	} else if !ok {
		s.Outcome.Ended = true
		return slot{}, false, true
	}
	next.pair = pair
	if s.accept(next); s.start == nil || pair < s.From {
		s.pass(next)
		return slot{}, false, false
	}
	if !s.fed {
		s.fed, s.Outcome.First = true, pair
	}
	return next, true, true
}

// accept counts a slot.
func (s *schedule) accept(next slot) {
	if from := s.Excerpt.Start; s.start == nil && next.pair >= from.Frames && next.time >= from.Time-s.tolerance() {
		if s.start = new(next); from != (Position{}) {
			s.paired, s.Outcome.Missing, s.last.shown = 0, 0, -1
		}
	}
	if next.shown != s.last.shown {
		s.paired++
	}
	if s.last = next; next.held {
		s.Outcome.Missing++
	}
}
