package pairing

import (
	"slices"
	"time"
)

const (
	// maxNeighbours bounds the frames that are held where one video is much the faster.
	maxNeighbours = 256
	// clearlyNearer is the ratio of distances at which the pictures overrule the times.
	clearlyNearer = 1.2
	// doubtedPairs is for how many pairs the pictures decide, after times that did not match one for one.
	doubtedPairs = 25
	// A step between distorted frames is a gap if it is gapRatio times their cadence, which cadenceSteps steps show.
	gapRatio, cadenceSteps = 1.75, 4
)

// timing is what pairing by time remembers.
type timing struct {
	// lead is the time of the reference's first frame that is not skipped, less that of the distorted video's.
	lead  time.Duration
	doubt int
	// cadence is the distorted video's own step from frame to frame, as its frames before measured show it.
	cadence  time.Duration
	measured int
}

// refTime is a reference frame's time on the distorted video's clock.
func (s *schedule) refTime(index int) (time.Duration, bool) {
	at, ok := s.ref.time(index)
	return at - s.lead, ok
}

// byTime gives each distorted frame the reference frame on display at its time, and fills the gaps between distorted frames.
func (s *schedule) byTime() (slot, bool) {
	dis, unpaired := s.last.dis+1, s.last.shown+1
	at, ok := s.dis.time(dis)
	if s.last.pair < 0 {
		first, has := s.ref.time(unpaired)
		if s.lead = first - at; !has {
			return slot{}, false
		}
	} else if ok && !s.NoHolding {
		if held, missing := s.holdBefore(at); missing {
			return held, true
		}
	}
	if !ok {
		return slot{}, false
	}
	next, has := s.refTime(unpaired)
	regular := has && (next-at).Abs() <= s.tolerance() && s.ref.guessed[unpaired] == s.dis.guessed[dis]
	switch {
	case s.Ratio != 1:
	case s.doubt == 0 && (regular || !has):
		return exactly(unpaired, dis, at), has
	case regular:
		s.doubt--
	default:
		s.doubt = doubtedPairs
	}
	return s.among(dis, at)
}

// among leaves the choice among neighbours to the pictures, since rate converters round in different ways.
func (s *schedule) among(dis int, at time.Duration) (slot, bool) {
	reach, tolerance := max(s.Interval(Ref), s.Interval(Dis)), s.tolerance()
	next := slot{dis: dis, time: at}
	next.first = s.lastBy(max(s.last.first, s.Skip[Ref]), at-reach+tolerance, s.ref.forget)
	next.shown = s.lastBy(next.first, at+tolerance, nil)
	next.last = s.lastBy(next.shown, at+reach+tolerance, nil)
	next.first, next.last = max(next.first, next.shown-maxNeighbours/2), min(next.last, next.shown+maxNeighbours/2)
	shownAt, _ := s.refTime(next.shown)
	return next, s.ref.has(next.shown+1) || at < shownAt+s.Interval(Ref)-time.Millisecond
}

// lastBy returns the last reference frame, from one on, that starts by a time. reached, if not nil, is told of each on the way.
func (s *schedule) lastBy(from int, by time.Duration, reached func(int)) int {
	for t, ok := s.refTime(from + 1); ok && t <= by; t, ok = s.refTime(from + 1) {
		if from++; reached != nil {
			reached(from)
		}
	}
	return from
}

// holdBefore returns the next slot that the distorted video lacks before its frame at a time.
func (s *schedule) holdBefore(at time.Duration) (slot, bool) {
	step := float64(at - s.last.time)
	if step < gapRatio*float64(min(s.Interval(Ref), s.Interval(Dis))) {
		return slot{}, false
	}
	cadence := s.measureCadence()
	if step < gapRatio*float64(cadence) {
		return slot{}, false
	}
	held, ok := s.hold()
	return held, ok && held.time < at-cadence/2
}

// hold pairs the last distorted frame with the first reference frame that its successor would have met.
func (s *schedule) hold() (slot, bool) {
	due := s.last.time + s.measureCadence()*3/4
	for ref := s.last.shown + 1; ; ref++ {
		if at, ok := s.refTime(ref); !ok || at >= due {
			held := exactly(ref, s.last.dis, at)
			held.held = true
			return held, ok
		}
	}
}

// measureCadence looks a few frames ahead. An encode that keeps to a step from its start has that rate on purpose,
// whatever it states. Any other has its stated rate, or the fastest that it has shown.
func (s *schedule) measureCadence() time.Duration {
	for s.measured = max(s.measured, s.Skip[Dis]+cadenceSteps); s.measured <= s.last.dis+cadenceSteps && s.dis.has(s.measured); s.measured++ {
		var steps [cadenceSteps]time.Duration
		for i := range steps {
			steps[i] = s.dis.times[s.measured-i] - s.dis.times[s.measured-i-1]
		}
		slices.Sort(steps[:])
		switch mean := (s.dis.times[s.measured] - s.dis.times[s.measured-cadenceSteps]) / cadenceSteps; {
		case float64(steps[cadenceSteps-1]) < gapRatio*float64(steps[0]):
			if s.cadence == 0 || mean < s.cadence {
				s.cadence = mean
			}
		case s.cadence == 0:
			s.cadence = min(steps[1], s.Interval(Dis)) // one short step may be a splice
		}
	}
	if s.cadence == 0 {
		return s.Interval(Dis)
	}
	return max(s.cadence, min(s.Interval(Ref), s.Interval(Dis)))
}

// choose returns the reference frame of a slot, or nil if decoding has failed.
func (s slot) choose(ref, dis *window) *entry {
	best, d := ref.frame(s.shown), dis.frame(s.dis)
	if d == nil || ref.frame(s.first) == nil || ref.frame(s.last) == nil {
		return nil
	} else if s.first == s.last {
		return best
	}
	least := distance(dis.look(d), ref.look(best)) / clearlyNearer
	for index := s.first; index <= s.last; index++ {
		if e := distance(dis.look(d), ref.look(ref.frame(index))); e < least {
			best, least = ref.frame(index), e
		}
	}
	return best
}
