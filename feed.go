package vmafpipe

import (
	"errors"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
)

const (
	// worthSplitting is the fewest frames for which more decoders repay their start-up.
	worthSplitting = 100
	// decoderMemory is the most device memory that decoders may take.
	decoderMemory = 4 << 30
)

// feed chooses how the videos are decoded.
func (j *job) feed(allowParallel bool) (pipeline.Feed, error) {
	c := pairing.Config{
		Videos: j.videos, Skip: [2]int{j.Reference.Skip, j.Distorted.Skip}, Limit: j.FrameCount, Shortest: j.Shortest,
	}
	resources, err := j.resources()
	if err != nil {
		return nil, err
	}
	// Decoding holds up only a GPU.
	worthIt := j.backend.Device != nil && (j.expectedFrames() == 0 || j.expectedFrames() >= worthSplitting)
	if splitters, ok := c.Splitters(); ok && allowParallel && (j.Decoders > 1 || j.Decoders == 0 && worthIt) {
		if lanes := pairing.Lanes(splitters, resources, j.Decoders); len(lanes) > 1 {
			return pairing.Parallel(c, lanes, &j.outcome), nil
		}
	}
	for side, video := range j.videos {
		settings := resources.Hardware[side]
		settings.Threads = min(j.Threads, 16)
		if err := video.Start(settings); err != nil {
			return nil, fault.InFile(video.Name, err)
		}
	}
	return pairing.Serial(c, &j.outcome), nil
}

func (j *job) resources() (pairing.Resources, error) {
	r, card := pairing.Resources{Cores: j.Threads}, j.backend.CUDA
	libav := j.videos[pairing.Ref].Info().Decoder == "libav" || j.videos[pairing.Dis].Info().Decoder == "libav"
	if card == nil || j.HWAccel == "none" || !libav {
		return r, nil
	}
	if r.Engines = card.VideoEngines(); r.Engines == 0 {
		const reason = "the card's video decoders cannot be used: is libnvcuvid.so.1 installed?"
		if j.HWAccel == "cuda" {
			return r, errors.New(reason)
		}
		j.notify("note", "decoding in software, because %s", reason)
		return r, nil
	}
	free, err := card.FreeMemory()
	// Half is left for the passes, and for other jobs.
	r.DeviceMemory = min(free/2, decoderMemory)
	for side, video := range j.videos {
		var once sync.Once
		r.Hardware[side] = source.Settings{CUDA: card, Software: func(reason string) {
			once.Do(func() { j.notify("note", "%s: decoding in software, because %s", fault.Name(video.Name), reason) })
		}}
	}
	return r, err
}

// expectedFrames estimates the number of pairs; 0 if it is unknown.
func (j *job) expectedFrames() int {
	expected := j.FrameCount
	for side, video := range j.videos {
		if frames := video.Info().Frames - j.inputs()[side].Skip; frames > 0 && (expected == 0 || frames < expected) {
			expected = frames
		}
	}
	return expected
}
