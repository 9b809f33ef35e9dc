// Package pairing decides which frames of two videos are compared, and feeds them to a pipeline.
package pairing

import (
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// The two sides, as indices.
const (
	Ref = iota
	Dis
)

// Config describes how two videos are paired.
type Config struct {
	Videos [2]*decode.Video
	Skip   [2]int // frames left out at the start
	Limit  int    // the most pairs; 0 for all
	// Shortest accepts videos of unequal length.
	Shortest bool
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
	// Err is a fault of the inputs. It ends the feed, but not the run: the pairs before it are still scored.
	Err error
}

const (
	// toleratedLeftOver allows for encoders that drop or repeat a last frame.
	toleratedLeftOver = 2
	// countedLeftOver bounds the time spent on frames that are not scored.
	countedLeftOver = 250
)

// checkLengths judges an outcome that has no other fault.
func (c *Config) checkLengths(counts [2]Count) error {
	for side, count := range counts {
		name, other := fault.Name(c.Videos[side].Name), fault.Name(c.Videos[1-side].Name)
		switch {
		case count.Read <= c.Skip[side] && count.Read > 0:
			return fault.Input("%s: it has %d frames, and all are skipped", name, count.Read)
		case count.Read == 0 && counts[1-side].Read >= count.Read:
			return fault.Input("%s: it has no frames", name)
		case counts[1-side].Paired == 0:
		case count.LeftOver > toleratedLeftOver && !c.Shortest && c.Limit == 0:
			left := fmt.Sprint(count.LeftOver)
			if count.More {
				left = "more than " + left
			}
			return fault.Input("the lengths differ: %s ends after %d frames, and %s has %s more; --shortest accepts that",
				other, counts[1-side].Read, name, left)
		}
	}
	return nil
}
