package pairing

import (
	"cmp"
	"errors"
	"math"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// ErrSeek ends a feed, before its first pair, if the frames that Seek passed over decide the pairs after all.
var ErrSeek = errors.New("the videos must be read from their starts")

// worthSeeking is the fewest frames that a seek passes over.
const worthSeeking = 64

// Seek moves the unread videos of one reference's renditions on to about their first pairs, and fills in Past.
func Seek(configs []Config) (err error) {
	earliest := time.Duration(math.MaxInt64)
	for i := range configs {
		c := &configs[i]
		targets := c.targets()
		if earliest = min(earliest, targets[Ref]); c.Videos[Dis] == c.Videos[Ref] {
			continue
		} else if c.Past[Dis], err = c.seek(Dis, targets[Dis]); err != nil {
			return err
		}
	}
	past, err := configs[0].seek(Ref, earliest)
	for i := range configs {
		if configs[i].Past[Ref] = past; configs[i].Videos[Dis] == configs[i].Videos[Ref] {
			configs[i].Past[Dis] = past
		}
	}
	return err
}

// targets returns for each video a time, by its stated rate, before which no frame is needed.
func (c *Config) targets() (targets [2]time.Duration) {
	// All attempts at an excerpt land alike, and so count its pairs alike.
	first, passed := c.Skip, time.Duration(c.From)*c.Interval(Dis)
	if c.Excerpt.Start != (Position{}) {
		passed = time.Duration(c.Excerpt.Start.Frames) * c.Interval(Dis)
	}
	passed = max(passed, c.Excerpt.Start.Time-time.Duration(c.Skip[Dis])*c.Interval(Dis))
	switch {
	case c.Anchor != nil:
		first, passed = c.Anchor.Frames, 0
	case c.Method == ByPicture:
		first[Ref], passed = first[Ref]+max(*cmp.Or(c.Found, new(0))-startMargin, 0), 0
	}
	for side := range targets {
		own := passed
		if c.Method == ByIndex {
			own = passed / c.Interval(Dis) * c.Interval(side)
		}
		targets[side] = time.Duration(first[side])*c.Interval(side) + own - 2*max(c.Interval(Ref), c.Interval(Dis))
	}
	return targets
}

func (c *Config) seek(side int, target time.Duration) (Past, error) {
	to := decode.Position{Frame: int(target / c.Interval(side))}
	if to.Frame < worthSeeking {
		return Past{}, nil
	} else if c.seeksByTime(side) {
		to = decode.Position{Time: target}
	}
	landing, err := c.Videos[side].Seek(to)
	return Past{Frames: landing.Frame, Origin: landing.Origin}, err
}

// seeksByTime reports whether times alone place the first pair, so that the frames before it need not be evenly spread.
func (c *Config) seeksByTime(side int) bool {
	return c.Method == ByTime && c.Excerpt.Start.Time > 0 && c.Skip[side] == 0
}

// checkLanding fails unless a seek has left a slot its frames, and its place among the pairs.
func (s *schedule) checkLanding(next slot) error {
	for side, video := range [2]*reel{s.ref, s.dis} {
		passed := video.past.Frames
		if [2]int{next.first, next.dis}[side] < passed || video.uneven && s.Method == ByTime && passed > s.Skip[side] && !s.seeksByTime(side) && !s.anyLanding {
			return ErrSeek
		}
	}
	return nil
}

// PastEnd is the timestamp that Locate gives for a position after the last frame.
const PastEnd = time.Duration(math.MaxInt64)

// Locate returns the number and the timestamp of the first frame that an unread video shows at a position or later.
// It uses the video up. Damage counts as the end, and is left for the run to report.
func Locate(video *decode.Video, p Position, threads int) (index int, stamp time.Duration, _ error) {
	c := Config{Rule: Rule{Rates: [2]float64{video.Info().Rate, video.Info().Rate}}, Videos: [2]*decode.Video{video, video}}
	landing, err := video.Seek(decode.Position{Frame: p.Frames, Time: max(p.Time-c.Interval(Ref), 0)})
	if err != nil {
		return 0, 0, err
	} else if err := video.Start(decode.Settings{Threads: threads}); err != nil {
		return 0, 0, err
	}
	c.Past[Ref] = Past{Frames: landing.Frame, Origin: landing.Origin}
	r := c.newRuler(Ref)
	for f, err := video.Next(); err == nil; f, err = video.Next() {
		stamp = f.Time
		f.Release()
		if r.add(stamp); r.read() > p.Frames && r.times[r.read()-1] >= p.Time-c.tolerance() {
			return r.read() - 1, stamp, nil
		}
	}
	return r.read(), PastEnd, nil
}
