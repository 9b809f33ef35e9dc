package pairing

import (
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// Past is the part of a video before the next frame that it delivers.
type Past struct {
	Frames int
	// Stamps has those frames' timestamps. After a seek it is nil, and Origin is the first one's.
	Stamps []time.Duration
	Origin time.Duration
}

// ruler turns a video's timestamps into times that start at 0 and always rise.
type ruler struct {
	interval time.Duration
	kind     decode.Clock
	past     Past

	times   []time.Duration
	guessed map[int]bool // the frames whose timestamps were of no use
	// uneven says that the frames which a seek has passed over do not keep to the stated rate. Their times are then made up.
	uneven bool

	stamp, due time.Duration // of the last frame: as stated, and as time
	// debt is how far the last timestamp fell behind. If it was alone in that, the next one makes up for it.
	debt time.Duration
}

func (c *Config) newRuler(side int) ruler {
	r := ruler{interval: c.Interval(side), kind: c.Videos[side].Info().Clock, guessed: map[int]bool{}}
	for _, stamp := range c.Past[side].Stamps {
		r.add(stamp)
	}
	r.past = c.Past[side]
	return r
}

// read is the number of the next frame.
func (r *ruler) read() int { return max(len(r.times), r.past.Frames) }

// add takes the next frame's timestamp.
func (r *ruler) add(stamp time.Duration) {
	const splice = 10 * time.Second // as in FFmpeg
	step, next := stamp-r.stamp, len(r.times)
	if r.stamp = stamp; next == 0 {
		r.land(stamp)
		return
	}
	last, debt := r.times[next-1], r.debt
	switch r.debt = 0; {
	case r.kind == decode.Untimed || r.kind == decode.Broadcast && step > splice:
		r.due = last + r.interval
	case step < 0:
		r.due, r.debt, r.guessed[next] = last+r.interval, r.interval-step, true
	case step == 0:
		// The later frames keep their own times.
		r.times, r.guessed[next] = append(r.times, last+r.interval), true
		return
	default:
		r.due += step - min(debt, max(step-r.interval, 0))
	}
	r.times = append(r.times, max(r.due, last+time.Microsecond))
}

// land takes the first timestamp that is seen, and spreads the frames before it evenly.
func (r *ruler) land(stamp time.Duration) {
	passed := r.past.Frames
	if passed > 0 {
		even := time.Duration(passed) * r.interval
		if r.due = stamp - r.past.Origin; r.kind == decode.Untimed {
			r.due = even
		}
		r.uneven = (r.due - even).Abs() > r.interval/4
	}
	for i := range passed {
		r.times = append(r.times, time.Duration(float64(r.due)*float64(i)/float64(passed)))
	}
	r.times = append(r.times, r.due)
}

// reel is a video as a schedule sees it.
type reel struct {
	ruler
	// more adds at least one frame to the ruler, and reports false if there is none to be had.
	more func() bool
	// forget, if not nil, is told that the frames before one are no longer needed.
	forget func(index int)
}

// time returns a frame's time, or false past the video's end or a failure.
func (r *reel) time(index int) (time.Duration, bool) {
	for len(r.times) <= index {
		if !r.more() {
			return 0, false
		}
	}
	return r.times[index], true
}

func (r *reel) has(index int) bool {
	_, ok := r.time(index)
	return ok
}
