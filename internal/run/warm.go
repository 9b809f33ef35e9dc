package run

import (
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
)

// mostWarmed is as many sessions as open during the survey of 2160p H.264.
const mostWarmed = 2

// warm opens the card's first sessions for the reference, until the context ends. Nearly every lane wants one.
func (m *machine) warm(ctx context.Context, reference *source) {
	info := reference.info
	if ctx.Err() != nil || m.CUDA == nil || m.attempts.Load() > 0 || !info.NVDEC {
		return
	}
	video, ok := reference.waiting.Source.(decode.Warmer)
	// On a card that is nearly full, one that went unused could take the room of the passes.
	if free, err := m.CUDA.FreeMemory(); !ok || err != nil || free/2 < deviceMemory || m.engines() == 0 {
		return
	}
	pixels := float64(info.Frames) * float64(info.Format.Width*info.Format.Height)
	for range min(mostLanes(pixels)-1, mostWarmed) {
		if ctx.Err() == nil {
			defer video.Warm(decode.Settings{Threads: 1, CUDA: m.CUDA, Sessions: m.decoders})()
		}
	}
}
