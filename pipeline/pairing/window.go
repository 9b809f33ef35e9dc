package pairing

import (
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// entry is a decoded frame that may yet be paired.
type entry struct {
	*frame.Frame
	shared    *pipeline.Shared // what other runs share of it, if any do
	index     int
	thumbnail *thumbnail.Thumbnail
}

// window holds the frames of a video that are in reach.
type window struct {
	// pull returns the next frame, or false if there is none.
	pull func() (entry, bool)
	*looker
	next, keep     int // the next frame, and the first that is needed
	entries, spent []*entry
}

// grow pulls a frame, and reports whether there was one.
func (w *window) grow() bool {
	pulled, ok := w.pull()
	if !ok {
		return false
	}
	var e *entry
	if last := len(w.spent) - 1; last >= 0 {
		e, w.spent = w.spent[last], w.spent[:last]
	} else {
		e = new(entry)
	}
	*e = pulled
	e.index, w.next, w.entries = w.next, w.next+1, append(w.entries, e)
	w.forget(w.keep)
	return true
}

// frame returns a frame by its number, or nil if it is forgotten or not to be had.
func (w *window) frame(index int) *entry {
	for w.next <= index {
		if !w.grow() {
			return nil
		}
	}
	if first := w.next - len(w.entries); index >= first {
		return w.entries[index-first]
	}
	return nil
}

// at returns the i-th of the frames that are needed.
func (w *window) at(i int) *entry { return w.frame(w.keep + i) }

// forget releases the frames before one, now or as they come. Their entries are used again.
func (w *window) forget(index int) {
	for w.keep = max(w.keep, index); len(w.entries) > 0 && w.entries[0].index < w.keep; {
		w.entries[0].Release()
		w.spent = append(w.spent, w.entries[0])
		w.entries = slices.Delete(w.entries, 0, 1)
	}
}

// looker makes the thumbnails of one video's frames. It must be closed.
type looker struct {
	*pipeline.Probe
	format frame.Format
	err    error
}

func (c *Config) newLooker(side int) *looker {
	format := c.Views[side].Of(c.Videos[side].Info().Format)
	probe := pipeline.NewProbe(thumbnail.NewPass(format, false, c.CPU), c.Device)
	probe.View = c.Views[side]
	return &looker{Probe: probe, format: format}
}

func (l *looker) look(e *entry) *thumbnail.Thumbnail {
	if e.thumbnail == nil {
		e.thumbnail = new(thumbnail.Thumbnail)
		if result, err := l.Run(e.Frame); err == nil {
			e.thumbnail.Set(result, 0, l.format)
		} else {
			l.err = err
		}
	}
	return e.thumbnail
}

// pairOf returns a slot's pair, which shares the two frames.
func pairOf(s slot, ref, dis *entry) pipeline.Pair {
	origin := pipeline.Origin{RefIndex: ref.index, DisIndex: dis.index, Time: s.time.Round(time.Microsecond)}
	return pipeline.Pair{Ref: ref.Share(), Dis: dis.Share(), Shared: ref.shared, Origin: origin}
}
