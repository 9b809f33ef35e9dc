package pipeline

import (
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Fetch returns a reviewed pair's frame of a side that is held, as the feed gave it. The frame is a copy in host memory, which the caller may keep.
type Fetch func(side int) (*frame.Frame, error)

// window is the most pairs that may have come beyond the oldest unfinished one. Where they hold frames, it is just enough to keep the stages busy.
func (c *Config) window() int {
	if c.Hold == [2]bool{} {
		return Window
	} else if c.Device == nil {
		return 2*c.Threads + MinStretch
	}
	return 3*c.Batch + MinStretch
}

// holding keeps frames until their scores are known. It copies them as they are loaded, since
// a decoder may have few to lend, and leaves those of a device there. A nil holding keeps none.
type holding struct {
	run *run

	mu     sync.Mutex
	pairs  map[int]*[2]*frame.Frame
	copies [2]*loader // made for each side's first frame
}

func (h *holding) take(it *item, pair Pair) {
	if h == nil || !it.sampled {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	held := &[2]*frame.Frame{}
	for side, f := range [...]*frame.Frame{pair.Ref, pair.Dis} {
		if !h.run.Hold[side] {
			continue
		}
		if held[side] = f.Share(); h.copies[side] == nil {
			h.copies[side] = &loader{conversion: frame.Conversion{Format: f.Format}, onHost: frame.AllPlanes, device: h.run.loaders[side][0].device}
		}
	}
	h.pairs[it.Index] = held
}

func (h *holding) of(it *item) *[2]*frame.Frame {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.pairs[it.Index]
}

// load gives the decoders their frames back.
func (h *holding) load(it *item) (err error) {
	if h == nil || !it.sampled {
		return nil
	}
	held := h.of(it)
	for side, f := range held {
		if f == nil {
			continue
		}
		l := h.copies[side]
		if err = l.prepare(f.Format); err != nil {
			return err
		} else if f.Place == frame.OnDevice {
			held[side], err = l.toDevice(f, frame.AllPlanes)
		} else {
			held[side] = l.hostFrames.Get()
			err = f.ReadPlanes(held[side].Planes)
		}
		if f.Release(); err != nil {
			return err
		}
	}
	return nil
}

// review shows a sampled pair, whose scores are complete, to Config.Review, and lets go of its frames.
func (h *holding) review(it *item) {
	if h == nil {
		return
	}
	held := h.of(it)
	h.run.try(func() error {
		return h.run.Review(it.Scored, func(side int) (*frame.Frame, error) {
			f := held[side]
			own := &frame.Frame{Format: f.Format, Planes: frame.Packed(f.Format, make([]byte, f.Format.Bytes()))}
			if f.Place != frame.OnDevice {
				return own, f.ReadPlanes(own.Planes)
			}
			return own, h.copies[side].device.use(func(c *copier) error { return c.download(own, f, frame.AllPlanes) })
		})
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.drop(it.Index)
}

func (h *holding) drop(index int) {
	for _, f := range h.pairs[index] {
		f.Release()
	}
	delete(h.pairs, index)
}

// close releases what a run that has stopped still holds.
func (h *holding) close() {
	for index := range h.pairs {
		h.drop(index)
	}
}
