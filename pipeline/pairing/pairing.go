// Package pairing decides which frames of two videos are compared, feeds them
// to a pipeline, and checks from the pictures that they belong together.
package pairing

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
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

// Config describes how two videos are paired.
type Config struct {
	Videos [2]*decode.Video
	Method Method
	Ratio  float64 // the number of reference frames to a distorted one
	Skip   [2]int  // frames left out at the start
	Limit  int     // the most pairs; 0 for all
	// From and Until bound the pairs that are fed, for a shard; an Until of 0 is the end.
	// The pairs are those of a whole run, and its faults are found as far as they reach.
	From, Until int
	// Shortest accepts videos of unequal length.
	Shortest bool
	// Start is what a search has found of the offset, for ByPicture; nil leaves it to the first frames.
	Start *int
	// Device holds any frames that are decoded on one.
	Device gpu.Device
	CPU    cpu.Set
	// Tap, if not nil, brings Serial the reference's frames.
	Tap *Tap
	// MoreToCome says that the process will decode again, and needs the decoders' memory back.
	MoreToCome bool

	// Outcome is filled by the feed.
	Outcome *Outcome
}

// Count is what became of one video's frames.
type Count struct {
	Read, Paired int
	// LeftOver counts the frames after the other video's end.
	LeftOver int
	// More says that counting stopped before the end.
	More bool
}

// Outcome is how the pairing went. It is complete once the feed has returned.
type Outcome struct {
	Counts [2]Count
	// Offset, Dropped and Repeated are what ByPicture found.
	Offset, Dropped, Repeated int
	// Damage and Lengths are faults of the inputs. They end the feed, but not
	// the run: the pairs before them are still scored.
	Damage, Lengths error
}

const (
	// toleratedLeftOver allows for encoders that drop or repeat a last frame.
	toleratedLeftOver = 2
	// countedLeftOver bounds the time spent on frames that are not scored.
	countedLeftOver = 250
)

// limit is the pair at which the feed ends, unless a video ends first.
func (c *Config) limit() int { return min(cmp.Or(c.Limit, math.MaxInt), cmp.Or(c.Until, math.MaxInt)) }

// interval is the usual time between a video's frames.
func (c *Config) interval(side int) time.Duration {
	return time.Duration(float64(time.Second) / cmp.Or(c.Videos[side].Info().Rate, 25))
}

// FrameRatio is the value for Ratio that the videos' rates and the method give.
func (c *Config) FrameRatio() float64 {
	ref, dis := c.Videos[Ref].Info().Rate, c.Videos[Dis].Info().Rate
	// Containers round rates, but by less than NTSC's differ from whole ones.
	if c.Method == ByIndex || ref == 0 || dis == 0 || math.Abs(ref/dis-1) < 5e-4 {
		return 1
	}
	return ref / dis
}

// tolerance is how far apart the times of the same frame may be, after containers have rounded them.
func (c *Config) tolerance() time.Duration { return min(c.interval(Ref), c.interval(Dis)) / 4 }

// checkLengths judges an outcome that has no other fault.
func (c *Config) checkLengths(counts [2]Count) error {
	for side, count := range counts {
		name, other := fault.Name(c.Videos[side].Name), fault.Name(c.Videos[1-side].Name)
		// The tolerance is in frames of the slower video.
		tolerated := int(toleratedLeftOver * max([2]float64{c.Ratio, 1 / c.Ratio}[side], 1))
		switch {
		case count.Read <= c.Skip[side] && count.Read > 0:
			return fault.Input("%s: it has %d frames, and all are skipped", name, count.Read)
		case count.Read == 0:
			return fault.Input("%s: it has no frames", name)
		case counts[1-side].Paired == 0:
		case count.LeftOver > tolerated && !c.Shortest && c.Limit == 0:
			left := fmt.Sprint(count.LeftOver)
			if count.More {
				left = "at least " + left
			}
			return fault.Input("the lengths differ: %s ends after %d frames, and %s has %s more; --shortest accepts that",
				other, counts[1-side].Read, name, left)
		}
	}
	if counts[Dis].Paired == 0 {
		return fault.Input("%s and %s have no frames in common", fault.Name(c.Videos[Ref].Name), fault.Name(c.Videos[Dis].Name))
	}
	return nil
}
