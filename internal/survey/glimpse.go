package survey

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

const (
	// A search for a telling picture looks at so many frames at a file's start, at each later place, and in a pipe.
	framesAtStart, framesLater, framesInPipe = 50, 10, 300
	// neighbours is how many frames to either side a glimpse holds of the other video, since rate converters round in different ways.
	neighbours = 2
)

// read shows visit a video's pictures from about a place on, until it returns false. It is given each frame's number and time,
// and a function that makes its picture. Damage just ends the reading.
func read(ctx context.Context, v Video, from decode.Position, threads int, visit func(index int, at time.Duration, picture func() *Picture) bool) {
	if v.outage.Load() != nil {
		return
	}
	video, err := decode.Open(ctx, v.Spec)
	defer func() {
		if errors.Is(err, fault.ErrEnvironment) {
			v.outage.Store(&err)
		}
	}()
	if err != nil {
		return
	}
	defer video.Close()
	var landing decode.Landing
	if from != (decode.Position{}) {
		landing, err = video.Seek(from)
	}
	if err != nil || video.Start(decode.Settings{Threads: threads}) != nil {
		return
	}
	for index, more := landing.Frame, true; more && ctx.Err() == nil; index++ {
		var f *frame.Frame
		if f, err = video.Next(); err != nil {
			return
		} else if index == 0 {
			landing.Origin = f.Time
		}
		at := f.Time - landing.Origin
		if v.Info.Clock == decode.Untimed {
			at = time.Duration(index) * v.interval()
		}
		more = visit(index, at, func() *Picture {
			p, err := newPicture(f)
			if err != nil {
				p = pictureOf(make([]byte, f.Format.Width*f.Format.Height), f.Format.Width, f.Format.Height)
			}
			p.index, p.time = index, at
			return p
		})
		f.Release()
	}
}

func (v Video) interval() time.Duration {
	return (&pairing.Rule{Rates: [2]float64{v.Info.Rate}}).Interval(ref)
}

// firstPicture returns nil if the video's first frame cannot be decoded.
func firstPicture(ctx context.Context, v Video) (first *Picture) {
	if v.Opened != nil {
		if f := v.Opened.Peek(); f != nil {
			defer f.Release()
			first, _ = newPicture(f)
			return first
		}
	}
	read(ctx, v, decode.Position{}, 1, func(_ int, _ time.Duration, picture func() *Picture) bool {
		first = picture()
		return false
	})
	return first
}

// find returns up to n consecutive pictures of one video, from the first telling one that it finds at the start or further in.
func (s *Subject) find(ctx context.Context, side int, telling func(*Picture) bool, n int) (found []*Picture) {
	video, skip := s.Videos[side], s.Rule.Skip[side]
	places, count := []int{skip}, framesAtStart
	if s.Videos[ref].Pipe || s.Videos[dis].Pipe {
		count = framesInPipe
	} else if rest := s.commonFrames(side); rest > 2*framesAtStart {
		places = append(places, skip+rest/2, skip+rest/4, skip+3*rest/4)
	} else {
		count *= 2
	}
	for _, place := range places {
		read(ctx, video, decode.Position{Frame: place}, s.Threads, func(index int, _ time.Duration, picture func() *Picture) bool {
			if index < place {
				return true
			} else if p := picture(); len(found) > 0 || telling(p) {
				found = append(found, p)
			}
			return len(found) < n && (len(found) > 0 || index+1 < place+count)
		})
		if count = framesLater; len(found) > 0 {
			break
		}
	}
	return found
}

// commonFrames estimates how many of a video's frames have a partner; 0 or less if that is unknown.
func (s *Subject) commonFrames(side int) int {
	own, other := s.Videos[side].Info.Frames-s.Rule.Skip[side], s.Videos[1-side].Info.Frames-s.Rule.Skip[1-side]
	return min(own, int(float64(other)*[2]float64{s.Rule.Ratio, 1 / s.Rule.Ratio}[side]))
}

// glimpse is some consecutive pictures of each video, which show the same time.
type glimpse [2][]*Picture

func (g glimpse) whole() bool { return len(g[ref]) > 0 && len(g[dis]) > 0 }

// partner returns the reference picture that is nearest in time to the first distorted one.
func (g glimpse) partner() *Picture {
	return slices.MinFunc(g[ref], func(a, b *Picture) int { return cmp.Compare(a.apart, b.apart) })
}

// glimpse finds n pictures of one video, and the other's of that time. If none is telling, it gives the first ones.
func (s *Subject) glimpse(ctx context.Context, side int, telling func(*Picture) bool, n int) (g glimpse) {
	if g[side] = s.find(ctx, side, telling, n); len(g[side]) == 0 {
		g[side] = s.find(ctx, side, func(*Picture) bool { return true }, n)
	}
	if len(g[side]) > 0 {
		g[1-side] = s.partners(ctx, 1-side, g[side], neighbours)
	}
	return g
}

// partners returns a video's pictures of the same time as some of the other's, and so many more to either side.
func (s *Subject) partners(ctx context.Context, side int, others []*Picture, margin int) (found []*Picture) {
	video, other := s.Videos[side], s.Videos[1-side]
	interval, otherInterval := video.interval(), other.interval()
	byIndex := s.Rule.Method == pairing.ByIndex && pairing.FrameRatio(s.Rule.Rates) == 1
	if byIndex {
		otherInterval = interval
	}
	// Where frames pair by index, their numbers stand for their times.
	timeOf := func(index int, at time.Duration) time.Duration {
		if byIndex {
			return time.Duration(index) * interval
		}
		return at
	}
	first, last := others[0], others[len(others)-1]
	lead := time.Duration(s.Rule.Skip[side])*interval - time.Duration(s.Rule.Skip[1-side])*otherInterval
	reach := time.Duration(margin)*interval + interval/2
	from, to := timeOf(first.index, first.time)+lead-reach, timeOf(last.index, last.time)+lead+reach
	start := decode.Position{Time: max(from-interval, 0)}
	if byIndex {
		start = decode.Position{Frame: int(start.Time / interval)}
	}
	var before *Picture // the frame on display at from, if none follows in time
	read(ctx, video, start, s.Threads, func(index int, at time.Duration, picture func() *Picture) bool {
		switch at = timeOf(index, at); {
		case at > to:
			return false
		case at >= from:
			p := picture()
			p.apart, found = (at - from - reach).Abs(), append(found, p)
		case at >= from-8*interval:
			before = picture()
		}
		return len(found) < 4*(len(others)+margin)
	})
	if len(found) == 0 && before != nil {
		found = append(found, before)
	}
	return found
}
