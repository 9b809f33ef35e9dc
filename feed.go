package vmafpipe

import (
	"context"
	"errors"
	"math"
	"os"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/decode/source"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
)

const (
	// Opening a session on the card takes as long as one core takes to decode
	// corePixels, and another lane repays that only if it gets lanePixels to decode.
	lanePixels, corePixels = 200e6, 4e6
	// decoderMemory is the most device memory that decoders may take.
	decoderMemory = 4 << 30
)

// pairing chooses how the frames are paired.
func (j *job) pairing() pairing.Config {
	c := pairing.Config{
		Videos: j.videos, Limit: j.FrameCount, Shortest: j.Shortest, Start: j.start, Device: j.backend.Device, Method: pairing.ByTime,
	}
	ref, dis := j.videos[pairing.Ref].Original, j.videos[pairing.Dis].Original
	untimed := ref.Clock == source.Untimed || dis.Clock == source.Untimed || ref.Decoder == source.Native && dis.Decoder == source.Native
	if j.Pair == "index" || j.Pair == "auto" && untimed {
		c.Method = pairing.ByIndex
	}
	if c.Ratio = c.FrameRatio(); j.AutoOffset {
		c.Method = pairing.ByPicture
	}
	c.Skip = [2]int{j.Reference.Skip + max(j.offset(), 0), j.Distorted.Skip + int(math.Round(float64(max(-j.offset(), 0))/c.Ratio))}
	return c
}

// findOffset searches far for --offset auto, where the inputs can be read twice.
func (j *job) findOffset(ctx context.Context) error {
	for _, in := range j.inputs() {
		if stat, err := os.Stat(in.Path); !j.AutoOffset || in.Path == "-" || err != nil || !stat.Mode().IsRegular() {
			return nil
		}
	}
	// Thumbnails are alike whatever the pictures' size, so nothing needs converting.
	if err := j.startVideos(pairing.Resources{}); err != nil {
		return err
	}
	offset, err := pairing.FindOffset(ctx, j.pairing())
	if j.start = &offset; err != nil {
		return err
	}
	return j.openVideos(ctx)
}

func (j *job) startVideos(r pairing.Resources) error {
	for side, video := range j.videos {
		settings := r.Hardware[side]
		settings.Threads = min(j.Threads, 16)
		if err := video.Start(settings); err != nil {
			return fault.InFile(video.Name, err)
		}
	}
	return nil
}

// feed chooses how the videos are decoded.
func (j *job) feed(c pairing.Config, allowParallel bool) (pipeline.Feed, error) {
	resources, err := j.resources()
	if err != nil {
		return nil, err
	}
	limit := j.Decoders
	if limit == 0 && j.backend.Device != nil { // decoding holds up only a GPU
		limit = int(min(1+j.expectedPixels()/lanePixels, 64))
	}
	if splitters, ok := c.Splitters(); ok && allowParallel && limit > 1 {
		if lanes := pairing.Lanes(splitters, resources, limit, j.Decoders > 0); len(lanes) > 1 {
			return pairing.Parallel(c, lanes, &j.outcome), nil
		}
	}
	return pairing.Serial(c, &j.outcome), j.startVideos(resources)
}

func (j *job) resources() (pairing.Resources, error) {
	r, card := pairing.Resources{Cores: j.Threads}, j.backend.CUDA
	libav := j.videos[pairing.Ref].Info().Decoder == "libav" || j.videos[pairing.Dis].Info().Decoder == "libav"
	short := j.HWAccel == "auto" && j.expectedPixels() <= float64(j.Threads)*corePixels
	if card == nil || j.HWAccel == "none" || !libav || short {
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

// expectedPixels estimates the work of decoding one video; it is infinite if unknown.
func (j *job) expectedPixels() float64 {
	frames, f := j.expectedFrames(), j.videos[pairing.Ref].Info().Format
	if frames == 0 {
		return math.Inf(1)
	}
	return float64(frames) * float64(f.Width*f.Height)
}

// expectedFrames estimates the number of pairs; 0 if it is unknown.
func (j *job) expectedFrames() int {
	expected, c := j.FrameCount, j.pairing()
	for side, video := range j.videos {
		frames := int(float64(video.Info().Frames-c.Skip[side]) / [2]float64{c.Ratio, 1}[side])
		if frames > 0 && (expected == 0 || frames < expected) {
			expected = frames
		}
	}
	return expected
}
