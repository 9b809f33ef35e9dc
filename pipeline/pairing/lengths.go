package pairing

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

const (
	// ToleratedLeftOver allows for encoders that drop or repeat a last frame.
	ToleratedLeftOver = 2
	// countedLeftOver bounds the time spent on frames that are not scored.
	countedLeftOver = 250
	// tailFrames is how many of the reference frames that are left over are looked at.
	tailFrames = ToleratedLeftOver + 1
	// samePicture is the distance within which a frame repeats another, but for coding noise.
	samePicture = 0.1
)

// afterLast returns each video's first frame that is left over.
// The reference frames that were on display with the last distorted one are not.
func (s *schedule) afterLast() [2]int {
	ref := s.last.shown
	if s.last.pair >= 0 && s.Method != ByIndex && (s.Ratio > 1 || s.cadence > s.Interval(Dis)*3/2) {
		shownAt, _ := s.refTime(ref)
		ref = s.lastBy(ref, shownAt+max(s.Interval(Dis), s.cadence)-s.tolerance(), nil)
	}
	return [2]int{ref + 1, s.last.dis + 1}
}

// tail is the reference frames that follow the distorted video's end, from first up to end, and the last one that was shown.
type tail struct{ shown, first, end int }

func (s *schedule) tail() tail {
	t := tail{shown: s.last.shown, first: s.afterLast()[Ref]}
	for t.end = t.first; s.Outcome.Ended && s.fed && t.end < t.first+tailFrames && s.ref.has(t.end); {
		t.end++
	}
	return t
}

// lookAtTail fills in Outcome.Tail. If the distorted video seems only to have left out
// repeats of the last picture, it returns that picture, and else nil.
func (c *Config) lookAtTail(t tail, ref *window) *thumbnail.Thumbnail {
	if t.end == t.first || ref.frame(t.shown) == nil || ref.frame(t.end-1) == nil {
		return nil
	}
	last, repeats := ref.look(ref.frame(t.shown)), 0
	c.Outcome.Tail = nil
	for index := t.first; index < t.end; index++ {
		picture := ref.look(ref.frame(index))
		if c.Outcome.Tail = append(c.Outcome.Tail, *picture); distance(picture, last) < samePicture {
			repeats++
		}
	}
	if repeats < tailFrames || c.Method != ByTime || c.Shortest || c.NoHolding {
		return nil
	}
	return last
}

// count fills in Outcome.Counts, once there are no more slots. failed says which videos could not be read on.
func (s *schedule) count(failed [2]bool) {
	from, pairs := [2]int{}, s.last.pair+1
	if s.start != nil && s.Excerpt.Start != (Position{}) {
		from, pairs = [2]int{s.start.shown, s.start.dis}, pairs-s.start.pair
	}
	after, paired := [2]int{s.last.shown + 1, s.last.dis + 1}, [2]int{s.paired, pairs - s.Outcome.Missing}
	if s.Outcome.Ended {
		after = s.afterLast()
	}
	for side, video := range [2]*reel{s.ref, s.dis} {
		count := Count{Paired: paired[side]}
		for s.Outcome.Ended && !failed[1-side] && count.LeftOver < countedLeftOver && video.has(after[side]+count.LeftOver) {
			if count.LeftOver++; video.forget != nil {
				video.forget(after[side] + count.LeftOver)
			}
		}
		count.Read = min(after[side]+count.LeftOver, video.read()) - from[side]
		s.Outcome.Counts[side] = count
	}
}

// checkLengths judges the counts of videos that have no other fault.
func (s *schedule) checkLengths() error {
	names, frames := [2]string{fault.Name(s.Videos[Ref].Name), fault.Name(s.Videos[Dis].Name)}, [2]int{s.ref.read(), s.dis.read()}
	for side, count := range s.Outcome.Counts {
		// The tolerance is in frames of the slower video.
		tolerated := int(ToleratedLeftOver * max([2]float64{s.Ratio, 1 / s.Ratio}[side], 1))
		switch {
		case frames[side] == 0:
			return fault.Input("%s: it has no frames", names[side])
		case frames[side] <= s.Skip[side]:
			return fault.Input("%s: it has %d frames, and all are skipped", names[side], frames[side])
		case s.last.pair < 0 || count.LeftOver <= tolerated:
		case s.Method == ByTime && s.Ratio != 1 && s.equallyMany(frames, side):
			return fault.Input("%s and %s have equally many frames, but state %.5g and %.5g a second; --pair index pairs them one for one",
				names[Ref], names[Dis], s.Rates[Ref], s.Rates[Dis])
		case !s.Shortest:
			left := fmt.Sprint(count.LeftOver)
			if count.LeftOver == countedLeftOver {
				left = "at least " + left
			}
			return fault.Input("the lengths differ: %s ends after %d frames, and %s has %s more; --shortest accepts that",
				names[1-side], frames[1-side], names[side], left)
		}
	}
	if s.last.pair < 0 {
		return fault.Input("%s and %s have no frames in common", names[Ref], names[Dis])
	} else if s.start == nil && s.Outcome.Ended && !s.anyLanding {
		return fault.Input("--start lies beyond the end: %s has %d frames, in %.3f s", names[Dis], s.last.dis+1, (s.last.time + s.Interval(Dis)).Seconds())
	}
	return nil
}

// equallyMany compares the frames that were read. Where counting has stopped, it takes the longer video's word.
func (s *schedule) equallyMany(frames [2]int, longer int) bool {
	if s.Outcome.Counts[longer].LeftOver == countedLeftOver {
		frames[longer] = s.Videos[longer].Info().Frames
	}
	difference := frames[Ref] - s.Skip[Ref] - (frames[Dis] - s.Skip[Dis])
	return max(difference, -difference) <= 1
}

// StatedAlike reports whether two videos state lengths that agree.
func (r *Rule) StatedAlike(infos [2]decode.Info) bool {
	var lengths [2]time.Duration
	for side, info := range infos {
		if lengths[side] = info.Duration - time.Duration(r.Skip[side])*r.Interval(side); r.Method == ByIndex {
			lengths[side] = time.Duration(info.Frames-r.Skip[side]) * r.Interval(Dis)
		}
	}
	return lengths[Ref] > 0 && (lengths[Ref]-lengths[Dis]).Abs() <= ToleratedLeftOver*max(r.Interval(Ref), r.Interval(Dis))
}

// CheckEnds reads the last second of two unread videos with about so many pairs, and returns what is wrong with their lengths.
func CheckEnds(ctx context.Context, c Config, pairs, threads int) error {
	c.Outcome, c.Limit, c.anyLanding = &Outcome{}, 0, true
	c.Excerpt.Start.Time = max(time.Duration(c.Skip[Dis]+pairs)*c.Interval(Dis)-time.Second, 0)
	configs := []Config{c}
	if err := Seek(configs); err != nil {
		return err
	}
	for _, video := range c.Videos {
		if err := video.Start(decode.Settings{Threads: threads}); err != nil {
			return err
		}
	}
	err := Each(ctx, configs[0], func(p pipeline.Pair) error {
		p.Ref.Release()
		p.Dis.Release()
		return nil
	})
	return cmp.Or(err, c.Outcome.Damage, c.Outcome.Lengths)
}
