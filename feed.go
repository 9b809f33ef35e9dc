package vmafpipe

import (
	"context"
	"math"
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// pairing chooses how the frames are paired.
func (j *job) pairing() pairing.Config {
	c := pairing.Config{
		Videos: j.videos, Limit: j.FrameCount, Shortest: j.Shortest, Start: j.start, Device: j.backend.Device, Method: pairing.ByTime,
		CPU: j.instructionSets(), Outcome: &j.outcome,
	}
	ref, dis := j.videos[pairing.Ref].Original, j.videos[pairing.Dis].Original
	untimed := ref.Clock == decode.Untimed || dis.Clock == decode.Untimed || ref.Decoder == decode.Native && dis.Decoder == decode.Native
	if j.Pair == "index" || j.Pair == "auto" && untimed {
		c.Method = pairing.ByIndex
	}
	if c.Ratio = c.FrameRatio(); j.AutoOffset {
		c.Method = pairing.ByPicture
	}
	c.Skip = [2]int{j.Reference.Skip + max(j.offset(), 0), j.Distorted.Skip + int(math.Round(float64(max(-j.offset(), 0))/c.Ratio))}
	return c
}

// run makes one attempt at jobs that share the open reference.
func (l *ladder) run(ctx context.Context, group []*job, allowParallel, moreToCome bool) {
	if len(group) == 0 {
		return
	}
	failAll(group, group[0].convertSide(pairing.Ref))
	from, until := fedPairs(group)
	var pairs []pairing.Config
	var runs []pipeline.Config
	for _, j := range alive(group) {
		if j.err = j.bind(from); j.err != nil {
			j.closeVideo()
			continue
		}
		c := j.pairing()
		c.From, c.Until, c.MoreToCome = from, until, moreToCome
		pairs, runs = append(pairs, c), append(runs, j.pipeline(len(group)))
	}
	if group = alive(group); len(group) == 0 {
		return
	}

	errs := make([]error, len(group))
	if resources, err := l.resources(group); err != nil {
		for i := range errs {
			errs[i] = err
		}
	} else if lanes := l.lanes(group, pairs, resources); allowParallel && lanes != nil {
		errs = pipeline.RunTogether(ctx, runs, pairing.Parallel(pairs, lanes))
	} else {
		errs = l.runSerially(ctx, runs, pairs, resources.Hardware)
	}
	for i, j := range group {
		j.err = j.conclude(errs[i])
	}
}

// fedPairs returns the bounds of the pairs that any of the jobs needs; until is 0 for the end.
func fedPairs(group []*job) (from, until int) {
	if group[0].shard == nil {
		return 0, 0
	}
	from = math.MaxInt
	for _, j := range group {
		ownFrom, ownUntil := j.shard.Needs()
		from, until = min(from, ownFrom), max(until, ownUntil)
	}
	return from, until
}

func (l *ladder) runSerially(ctx context.Context, runs []pipeline.Config, pairs []pairing.Config, settings pairing.Lane) []error {
	errs := make([]error, len(runs))
	refErr := l.startVideo(l.reference, settings[0])
	if refErr == nil && len(runs) > 1 {
		taps, wait := pairing.Tee(l.reference, len(runs))
		defer wait()
		for i, tap := range taps {
			pairs[i].Tap = tap
		}
	}
	var running sync.WaitGroup
	for i, c := range pairs {
		running.Go(func() {
			defer c.Videos[pairing.Dis].Interrupt() // so that its pipe is emptied for the others' sake
			if c.Tap != nil {
				defer c.Tap.Leave()
			}
			if errs[i] = refErr; refErr == nil {
				errs[i] = l.startVideo(c.Videos[pairing.Dis], settings[1+i])
			}
			if errs[i] == nil {
				errs[i] = pipeline.Run(ctx, runs[i], pairing.Serial(c))
			}
		})
	}
	running.Wait()
	return errs
}

// expectedFrames estimates the number of the job's own pairs; 0 if it is unknown.
func (j *job) expectedFrames() int {
	if j.shard != nil {
		return j.shard.Expected
	}
	expected, c := j.FrameCount, j.pairing()
	for side, video := range j.videos {
		frames := int(float64(video.Info().Frames-c.Skip[side]) / [2]float64{c.Ratio, 1}[side])
		if frames > 0 && (expected == 0 || frames < expected) {
			expected = frames
		}
	}
	return expected
}
