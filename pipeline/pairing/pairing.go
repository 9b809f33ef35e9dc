// Package pairing decides which frames of two videos are compared, feeds them
// to a pipeline, and checks from the pictures that they belong together.
//
// A schedule pairs the frames by their times alone. Serial and Parallel follow
// the same schedule, and so give the same pairs.
package pairing

import (
	"cmp"
	"math"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
)

// The two sides, as indices.
const (
	Ref = iota
	Dis
)

// Method is how frames are paired.
type Method int

// The methods.
const (
	ByIndex   Method = iota
	ByTime           // with the pictures deciding among neighbours where times do not match
	ByPicture        // following the pictures through dropped and repeated frames
)

// Rule is all that decides the pairs of two videos.
type Rule struct {
	Method Method
	Rates  [2]float64 // frames a second; 0 if unknown
	Ratio  float64    // the number of reference frames to a distorted one
	Skip   [2]int     // frames left out at the start
	Limit  int        // the most pairs; 0 for all
	// Shortest accepts videos of unequal length.
	Shortest bool
	// NoHolding leaves a reference frame unscored if the distorted video lacks its partner.
	NoHolding bool
	// Found is what a search has found of the offset, for ByPicture; nil leaves it to the first frames.
	Found *int
}

// FrameRatio is the Ratio of two rates.
func FrameRatio(rates [2]float64) float64 {
	// Containers round rates, but by less than NTSC's differ from whole ones.
	if rates[Ref] == 0 || rates[Dis] == 0 || math.Abs(rates[Ref]/rates[Dis]-1) < 5e-4 {
		return 1
	}
	return rates[Ref] / rates[Dis]
}

// WithOffset returns the rule for a distorted video that starts so many frames into the reference.
func (r Rule) WithOffset(offset int) Rule {
	r.Skip = [2]int{r.Skip[Ref] + max(offset, 0), r.Skip[Dis] + scaled(max(-offset, 0), 1/r.Ratio)}
	return r
}

// Interval is the stated time between a video's frames.
func (r *Rule) Interval(side int) time.Duration {
	return time.Duration(float64(time.Second) / cmp.Or(r.Rates[side], 25))
}

// tolerance is how far apart the times of the same frame may be, after containers have rounded them.
func (r *Rule) tolerance() time.Duration { return min(r.Interval(Ref), r.Interval(Dis)) / 4 }

// Position is a place in a video, or a length: a number of frames, or else a time.
type Position struct {
	Frames int
	Time   time.Duration
}

// Excerpt is a part of the pairs, placed by the distorted video's times. A zero Length reaches to the end.
type Excerpt struct{ Start, Length Position }

// Anchor is a pair from which ByPicture's pairs run one for one, with what was found before it.
type Anchor struct {
	Pair   int
	Frames [2]int
	Slips
}

// At moves the anchor on, or back, to another pair.
func (a Anchor) At(pair int) Anchor {
	by := pair - a.Pair
	a.Pair, a.Frames = pair, [2]int{a.Frames[Ref] + by, a.Frames[Dis] + by}
	return a
}

// Slips is what ByPicture has found.
type Slips struct{ Offset, Dropped, Repeated int }

// Config describes the feeding of two open videos.
type Config struct {
	Rule
	Videos [2]*decode.Video
	// Views are what is compared of the videos' frames.
	Views [2]frame.View
	// Past is what each video has behind it already.
	Past    [2]Past
	Excerpt Excerpt
	// From and Until bound the pairs that are fed; an Until of 0 is the end.
	// The pairs are those of a whole run, and its faults are found as far as they reach.
	From, Until int
	// Anchor, if not nil, is the first pair. Serial follows the pictures from there; Parallel takes them to run one for one.
	Anchor *Anchor
	// Needed returns the earliest pair from which the run might have to be fed again.
	Needed func() int
	// Yields makes Serial fail with ErrSteady once the pictures have run one for one for long.
	Yields bool
	// Device holds any frames that are decoded on one.
	Device gpu.Device
	CPU    cpu.Set
	// Taps, where not nil, bring Serial the frames of a video that others read too.
	Taps [2]*Tap

	// Outcome is filled by the feed.
	Outcome *Outcome

	// anyLanding says that only the videos' ends matter, and not which pair is the first.
	anyLanding bool
}

// Count is what became of one video's frames.
type Count struct {
	Read, Paired int
	// LeftOver counts the frames after the other video's end.
	LeftOver int
}

// Outcome is how the pairing went. It is complete once the feed has returned.
type Outcome struct {
	// First is the first pair that is fed. It is set before that pair is added.
	First  int
	Counts [2]Count
	Slips
	// Missing counts the pairs in which the distorted frame before stood in for one that is missing.
	Missing int
	// Ended says that a video's end was reached. Tail then shows the first reference frames that are left over.
	Ended bool
	Tail  []thumbnail.Thumbnail
	// Anchor is the last pair, with ErrSteady.
	Anchor Anchor
	// Damage and Lengths are faults of the inputs. They end the feed, but not
	// the run: the pairs before them are still scored.
	Damage, Lengths error
}
