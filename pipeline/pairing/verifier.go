package pairing

import (
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

// Verifier follows the thumbnails of pairs that were fed one for one from an anchor,
// and vouches for those that following the pictures would have paired alike.
type Verifier struct {
	*tracker
	queues [2][]entry
	// Vouched is the first pair that is not vouched for. If Slipped, it never will be.
	Vouched int
	Slipped bool
}

// NewVerifier takes the Config of a Parallel feed that has an anchor.
func NewVerifier(c Config) *Verifier {
	v := &Verifier{Vouched: c.Anchor.Pair}
	var windows [2]*window
	for side := range windows {
		windows[side] = &window{pull: func() (e entry, ok bool) {
			if ok = len(v.queues[side]) > 0; ok {
				e, v.queues[side] = v.queues[side][0], v.queues[side][1:]
			}
			return e, ok
		}}
	}
	c.Outcome = &Outcome{}
	v.tracker = newTracker(&c, windows[Ref], windows[Dis])
	return v
}

// Add takes the next pair.
func (v *Verifier) Add(pair [2]thumbnail.Thumbnail) {
	for side := range pair {
		v.queues[side] = append(v.queues[side], entry{thumbnail: &pair[side]})
	}
	if v.dis.next+len(v.queues[Dis]) > v.steps+v.span {
		v.step()
	}
}

// End judges the last pairs. Nothing may follow them in either video.
func (v *Verifier) End() {
	for !v.Slipped && v.dis.frame(v.steps) != nil {
		v.step()
	}
}

func (v *Verifier) step() {
	if v.Slipped {
		return
	}
	if r, d := v.match(); r == nil || r.index != d.index {
		v.Slipped = true
	} else {
		v.Vouched++
	}
}
