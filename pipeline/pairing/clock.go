package pairing

import (
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// clock turns a video's timestamps into times that start at 0 and always rise.
type clock struct {
	interval  time.Duration
	kind      decode.Clock
	started   bool
	last, now time.Duration
}

func (c *Config) newClock(side int) clock {
	return clock{interval: c.interval(side), kind: c.Videos[side].Info().Clock}
}

func (c *clock) tell(stamp time.Duration) time.Duration {
	const splice = 10 * time.Second // as in FFmpeg
	step := stamp - c.last
	if c.kind == decode.Untimed || step <= 0 || c.kind == decode.Broadcast && step > splice {
		step = c.interval
	}
	if c.last = stamp; c.started {
		c.now += step
	}
	c.started = true
	return c.now
}
