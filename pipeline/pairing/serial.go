package pairing

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// A matcher moves the windows on until they start with the next pair, and
// returns the place of its reference in that window; or -1 when there is none.
type matcher func(ref, dis *stream) int

// Serial decodes each video from its start to its end. The videos must have been started.
func Serial(c Config) pipeline.Feed {
	outcome := c.Outcome
	return func(ctx context.Context, intake *pipeline.Intake) error {
		streams, stop := c.startStreams(ctx, &outcome.Counts)
		defer stop()
		stretch := intake.All()
		defer stretch.Close()

		var match matcher = matchByIndex
		switch c.Method {
		case ByTime:
			match = (&timeMatcher{Config: &c, irregular: c.Ratio != 1}).match
		case ByPicture:
			match = newTracker(&c, outcome).match
		}
		ref, dis := streams[Ref], streams[Dis]
		for pairs := 0; pairs < c.limit(); pairs++ {
			place := match(ref, dis)
			if err := cmp.Or(ref.probeErr, dis.probeErr); err != nil {
				return err
			} else if place < 0 {
				c.countLeftOver(streams)
				break
			}
			ref.drop(place)
			r, d := ref.at(0), dis.at(0)
			if dis.count.Paired++; !r.paired {
				r.paired = true
				ref.count.Paired++
			}
			if pairs >= c.From {
				origin := pipeline.Origin{RefIndex: r.index, DisIndex: d.index, Time: d.shown.Round(time.Microsecond)}
				if err := stretch.Add(pipeline.Pair{Ref: r.Share(), Dis: d.Share(), Shared: r.shared, Origin: origin}); err != nil {
					return err
				}
			}
			dis.drop(1)
		}
		if outcome.Damage = errors.Join(ref.failure(), dis.failure()); outcome.Damage == nil {
			outcome.Lengths = c.checkLengths(outcome.Counts)
		}
		return context.Cause(ctx)
	}
}

// countLeftOver counts what follows the last pair. The reference frames
// that were on display with the last distorted one are not left over.
func (c *Config) countLeftOver(streams [2]*stream) {
	ref := streams[Ref]
	if first := ref.at(0); first != nil && first.paired {
		for end := first.time + c.interval(Dis) - c.tolerance(); ref.drop(1) > 0; {
			if next := ref.at(0); next == nil || c.Ratio <= 1 || next.time >= end {
				break
			}
		}
	}
	for side, s := range streams {
		if streams[1-side].failure() == nil {
			s.count.LeftOver = s.drop(countedLeftOver)
			s.count.More = s.count.LeftOver == countedLeftOver
		}
	}
}

// unpaired is the place of the first reference that has had no partner.
func unpaired(ref *stream) int {
	if first := ref.at(0); first != nil && first.paired {
		return 1
	}
	return 0
}

func matchByIndex(ref, dis *stream) int {
	if place := unpaired(ref); ref.at(place) != nil && dis.at(0) != nil {
		return place
	}
	dis.at(0) // so that an empty video is told from one that was not read
	return -1
}

// timeMatcher gives each distorted frame the reference frame on display at its time.
type timeMatcher struct {
	*Config
	// irregular is set once the times have failed to match one for one. Rate
	// converters round in different ways, so the pictures then decide among the neighbours.
	irregular bool
}

func (m *timeMatcher) match(ref, dis *stream) int {
	d, tolerance := dis.at(0), m.tolerance()
	if ref.at(0) == nil || d == nil {
		return -1
	}
	if !m.irregular {
		next := ref.at(unpaired(ref))
		if next == nil {
			return -1
		} else if (next.time - d.time).Abs() <= tolerance {
			return unpaired(ref)
		}
		m.irregular = true
	}

	// The window starts with the last pair's reference, or with the last one that is in reach.
	reach := max(m.interval(Ref), m.interval(Dis)) + tolerance
	for ref.at(1) != nil && ref.at(1).time <= d.time-reach {
		ref.drop(1)
	}
	shown, end := 0, 1
	for ; end < maxNeighbours && ref.at(end) != nil && ref.at(end).time <= d.time+reach; end++ {
		if ref.at(end).time <= d.time+tolerance {
			shown = end
		}
	}
	if ref.at(shown+1) == nil && d.time >= ref.at(shown).time+m.interval(Ref)-time.Millisecond {
		return -1
	}
	best, least := shown, distance(dis.look(d), ref.look(ref.at(shown)))/clearlyNearer
	for place := range end {
		if e := distance(dis.look(d), ref.look(ref.at(place))); e < least {
			best, least = place, e
		}
	}
	return best
}

const (
	// maxNeighbours bounds the frames that are held where one video is much the faster.
	maxNeighbours = 256
	// clearlyNearer is the ratio of distances at which the pictures overrule the times.
	clearlyNearer = 1.2
)
