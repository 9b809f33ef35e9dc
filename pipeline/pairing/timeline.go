package pairing

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

const (
	maxGroupFrames = 4096
	maxGroupBytes  = 128 << 20
)

// timeline is a window on one video's groups.
type timeline struct {
	reel
	splitter decode.Splitter
	groups   []decode.Group
	start    int   // the first frame of the groups
	keep     int   // the first that is needed
	err      error // io.EOF at the end
	// stamps has every timestamp of a pipe, for the feed that may have to go on serially.
	stamps []time.Duration
}

func (c *Config) newTimeline(side int) *timeline {
	t := &timeline{splitter: c.Videos[side].Source.(decode.Splitter), start: c.Past[side].Frames}
	t.reel = reel{ruler: c.newRuler(side), more: t.readGroup}
	return t
}

// isPipe reports whether the video cannot be opened again.
func (t *timeline) isPipe() bool { return !t.splitter.CanSplit() }

func (t *timeline) readGroup() bool {
	if t.err != nil {
		return false
	}
	g, err := t.splitter.NextGroup(maxGroupFrames, maxGroupBytes)
	if t.err = err; err != nil {
		return false
	}
	for _, stamp := range g.Times() {
		t.add(stamp)
	}
	if t.groups = append(t.groups, g); t.isPipe() {
		t.stamps = append(t.stamps, g.Times()...)
	}
	t.trim(t.keep)
	return true
}

// failure is the error that reading has run into, if any.
func (t *timeline) failure() error {
	if errors.Is(t.err, io.EOF) {
		return nil
	}
	return t.err
}

// trim drops the groups that lie wholly before a frame, undecoded, now or as they come. A pipe keeps its last.
func (t *timeline) trim(frame int) {
	for t.keep = max(t.keep, frame); len(t.groups) > 0 && t.start+len(t.groups[0].Times()) <= t.keep; {
		if t.isPipe() && len(t.groups) == 1 {
			break
		}
		t.start += len(t.groups[0].Times())
		t.groups[0].Release()
		t.groups = t.groups[1:]
	}
}

// groupOf returns the bounds of the group that holds a frame. Past the groups, both are their end.
func (t *timeline) groupOf(frame int) (first, end int) {
	first = t.read()
	for _, g := range slices.Backward(t.groups) {
		if first <= frame {
			break
		}
		first, end = first-len(g.Times()), first
	}
	return first, max(end, first)
}

// piece is what is decoded of one video for a stretch: count frames from first, which follow skip others in the groups.
type piece struct {
	groups             []decode.Group
	first, skip, count int
}

// piece returns the groups that hold the frames from first up to end. It does not share them.
func (t *timeline) piece(first, end int) piece {
	p, position := piece{first: first, count: end - first}, t.start
	for _, g := range t.groups {
		if next := position + len(g.Times()); next > first && position < end {
			if p.groups = append(p.groups, g); len(p.groups) == 1 {
				p.skip = first - position
			}
		}
		position += len(g.Times())
	}
	return p
}

func size(groups []decode.Group) (bytes int) {
	for _, g := range groups {
		bytes += g.Bytes()
	}
	return bytes
}

func release(groups []decode.Group) {
	for _, g := range groups {
		g.Release()
	}
}
