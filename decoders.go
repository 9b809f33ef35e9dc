package vmafpipe

import (
	"errors"
	"math"
	"strings"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

const (
	// Opening a session on the card takes as long as one core takes to decode
	// corePixels, and another lane repays that only if it gets lanePixels to decode.
	lanePixels, corePixels = 200e6, 4e6
	// decoderMemory is the most device memory that decoders may take, for each rendition.
	decoderMemory = 4 << 30
)

// lanes returns nil if the videos are to be decoded serially.
func (l *ladder) lanes(group []*job, pairs []pairing.Config, r pairing.Resources) []pairing.Lane {
	splitters, ok := pairing.Splitters(pairs)
	if !ok || l.Decoders == 1 {
		return nil
	}
	limit := max(l.Decoders, 1)
	if l.Decoders == 0 && l.backend.Device != nil { // decoding holds up only a GPU
		limit = int(min(1+expectedPixels(group)/lanePixels, 64))
	}
	// Even one lane passes over what precedes a shard without decoding it.
	if lanes := pairing.Lanes(splitters, r, limit, l.Decoders > 0); len(lanes) > 1 || pairs[0].From > 0 {
		return lanes
	}
	return nil
}

func (l *ladder) resources(group []*job) (pairing.Resources, error) {
	videos, libav := []*decode.Video{l.reference}, l.reference.Info().Decoder == "libav"
	for _, j := range group {
		videos, libav = append(videos, j.videos[pairing.Dis]), libav || j.videos[pairing.Dis].Info().Decoder == "libav"
	}
	r, card := pairing.Resources{Cores: l.Threads, Hardware: make(pairing.Lane, len(videos))}, l.backend.CUDA
	short := l.HWAccel == "auto" && expectedPixels(group) <= float64(l.Threads)*corePixels
	if card == nil || l.HWAccel == "none" || !libav || short {
		return r, nil
	}
	engines, reason := card.VideoEngines(), ""
	if onCPU := group[0].plan.WithoutKernel(); onCPU != nil {
		reason = "the CPU needs the frames for " + strings.Join(onCPU, ", ")
	} else if engines == 0 {
		reason = "the card's video decoders cannot be used: is libnvcuvid.so.1 installed?"
	}
	if reason != "" {
		if l.HWAccel == "cuda" {
			return r, errors.New(reason)
		}
		notifyAll(group, "note", "decoding in software, because %s", reason)
		return r, nil
	}
	free, err := card.FreeMemory()
	// Half is left for the passes, and for other jobs.
	r.Engines, r.DeviceMemory = engines, min(free/2, decoderMemory*int64(len(group)))
	for i, video := range videos {
		var once sync.Once
		concerned := group
		if i > 0 {
			concerned = group[i-1 : i]
		}
		r.Hardware[i] = decode.Settings{CUDA: card, Software: func(reason string) {
			once.Do(func() {
				notifyAll(concerned, "note", "%s: decoding in software, because %s", fault.Name(video.Name), reason)
			})
		}}
	}
	return r, err
}

// expectedPixels estimates the work of decoding the longest video; it is infinite if unknown.
func expectedPixels(group []*job) (pixels float64) {
	for _, j := range group {
		frames, f := j.expectedFrames(), j.videos[pairing.Ref].Info().Format
		if frames == 0 && j.shard == nil {
			return math.Inf(1)
		}
		pixels = max(pixels, float64(frames)*float64(f.Width*f.Height))
	}
	return pixels
}
