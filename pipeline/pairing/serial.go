package pairing

import (
	"cmp"
	"context"
	"errors"

	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// Serial decodes each video in one piece. The videos must have been started.
func Serial(c Config) pipeline.Feed {
	return func(ctx context.Context, intake *pipeline.Intake) error {
		stretch := intake.All()
		defer stretch.Close()
		return Each(ctx, c, stretch.Add)
	}
}

// Each hands add the pairs of two started videos, in order. add must release their frames.
func Each(ctx context.Context, c Config, add func(pipeline.Pair) error) error {
	streams, stop := c.startStreams(ctx)
	defer stop()
	ref, dis := streams[Ref], streams[Dis]
	s := newSchedule(&c, &ref.reel, &dis.reel)
	s.pass = func(passed slot) {
		ref.forget(passed.first)
		dis.forget(passed.dis)
	}
	var t *tracker
	if c.Method == ByPicture {
		t = newTracker(&c, &ref.window, &dis.window)
		s.propose = func() (slot, bool) { return t.propose(&dis.reel) }
	}
	feed := func() error {
		for next, ok := s.next(); ok; next, ok = s.next() {
			s.pass(next)
			chosen := next.choose(&ref.window, &dis.window)
			if err := cmp.Or(s.checkLanding(next), ref.looker.err, dis.looker.err); err != nil {
				return err
			} else if err := add(pairOf(next, chosen, dis.frame(next.dis))); err != nil {
				return err
			} else if t != nil && t.yields(next) {
				return ErrSteady
			}
		}
		return nil
	}
	if err := feed(); err != nil {
		return err
	}
	if last := c.lookAtTail(s.tail(), &ref.window); last != nil && dis.failure() == nil {
		s.propose = func() (slot, bool) {
			held, ok := s.hold()
			return held, ok && distance(ref.look(ref.frame(held.shown)), last) < samePicture
		}
		c.Outcome.Tail, c.Outcome.Ended = nil, false
		if err := feed(); err != nil {
			return err
		}
	}
	s.count([2]bool{ref.failure() != nil, dis.failure() != nil})
	if c.Outcome.Damage = errors.Join(ref.failure(), dis.failure()); c.Outcome.Damage == nil {
		c.Outcome.Lengths = s.checkLengths()
	}
	return cmp.Or(context.Cause(ctx), ref.looker.err, dis.looker.err)
}
