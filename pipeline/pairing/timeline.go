package pairing

import (
	"errors"
	"io"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

const (
	maxGroupFrames = 4096
	maxGroupBytes  = 128 << 20

	// A stretch ends at the first good cut after minStretch pairs, or at any cut once it is long or large.
	minStretch   = 24
	longStretch  = 2048
	largeStretch = 64 << 20 // bytes
)

// timeline is a window on one video's groups. Positions count pairs, so skipped frames lie below 0.
type timeline struct {
	splitter   decode.Splitter
	groups     []decode.Group
	start, end int // of the groups
	ended      bool
	// skipped is told the frames up to the first pair's, and so stops at that one's time in the video.
	skipped clock
}

// extend reads groups until they reach past a position, or the video ends.
// Those that end before keep are dropped, undecoded.
func (t *timeline) extend(keep, position int) error {
	for t.trim(keep); t.end <= position && !t.ended; t.trim(keep) {
		g, err := t.splitter.NextGroup(maxGroupFrames, maxGroupBytes)
		if t.ended = errors.Is(err, io.EOF); t.ended {
			break
		} else if err != nil {
			return err
		}
		for _, stamp := range g.Times()[:min(max(1-t.end, 0), len(g.Times()))] {
			t.skipped.tell(stamp)
		}
		t.groups, t.end = append(t.groups, g), t.end+len(g.Times())
	}
	return nil
}

// trim drops the groups that lie wholly before a position.
func (t *timeline) trim(position int) {
	for len(t.groups) > 0 && t.start+len(t.groups[0].Times()) <= position {
		t.start += len(t.groups[0].Times())
		t.groups[0].Release()
		t.groups = t.groups[1:]
	}
}

// cutBefore is the last start or end of a group that is not after a position.
func (t *timeline) cutBefore(position int) int {
	cut := t.start
	for _, g := range t.groups {
		if cut+len(g.Times()) > position {
			break
		}
		cut += len(g.Times())
	}
	return cut
}

// piece is one video's part of a stretch.
type piece struct {
	groups []decode.Group
	skip   int
	origin time.Duration // the time of the run's first pair
}

// piece shares the groups that hold the pairs from first to end. The timeline must be trimmed to first.
func (t *timeline) piece(first, end int) piece {
	p, position := piece{skip: first - t.start, origin: t.skipped.now}, t.start
	for _, g := range t.groups {
		if position < end {
			p.groups, position = append(p.groups, g.Share()), position+len(g.Times())
		}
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

// chooseEnd returns where the stretch from first ends, which is first itself when lead or all others have ended.
// It cuts at an entry point of lead. Unless the other videos have one there too, the next stretch
// decodes some of their frames only to drop them, so the stretch grows until those are few.
func chooseEnd(lead *timeline, others []*timeline, first, limit int) (int, error) {
	for reach := first + minStretch - 1; ; reach = lead.end {
		if err := lead.extend(first, reach); err != nil {
			return 0, err
		}
		end := min(lead.end, limit)
		reached, dropped, bytes := first, 0, size(lead.groups)
		for _, other := range others {
			if err := other.extend(first, end-1); err != nil {
				return 0, err
			}
			if reached, bytes = max(reached, other.end), bytes+size(other.groups); other.end >= end {
				dropped += end - other.cutBefore(end)
			}
		}
		switch length := end - first; {
		case reached < end:
			return reached, nil
		case lead.ended || end == limit, 4*dropped <= length*len(others), length >= longStretch || bytes >= largeStretch:
			return max(end, first), nil
		}
	}
}
