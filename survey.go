package vmafpipe

import (
	"context"
	"os"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
)

// survey finds out what takes a reading of its own.
func (j *job) survey(ctx context.Context) error {
	if err := j.findOffset(ctx); err != nil || j.Shard == (Shard{}) {
		return err
	}
	pairs := j.expectedFrames()
	if pairs == 0 {
		video, err := j.openAside(ctx, pairing.Dis)
		if err != nil {
			return err
		}
		defer closeVideo(&video)
		// Damage is left for the part that has it.
		for f, err := video.Next(); err == nil && ctx.Err() == nil; f, err = video.Next() {
			f.Release()
			pairs++
		}
		pairs = max(pairs-j.Distorted.Skip, 0)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return j.startShard(pairs)
}

// findOffset searches far for --offset auto, where the inputs are files.
func (j *job) findOffset(ctx context.Context) (err error) {
	for _, in := range j.pair() {
		if _, err := os.Stat(in.file()); !j.AutoOffset || err != nil || !in.rereadable() {
			return nil
		}
	}
	// Thumbnails are alike whatever the pictures' size, so nothing needs converting.
	c := j.pairing()
	for side := range c.Videos {
		if c.Videos[side], err = j.openAside(ctx, side); err != nil {
			return err
		}
		defer closeVideo(&c.Videos[side])
	}
	offset, err := pairing.FindOffset(ctx, c)
	j.start = &offset
	return err
}

// openAside opens one of the inputs once more, and starts decoding it in software.
func (j *job) openAside(ctx context.Context, side int) (*decode.Video, error) {
	video, err := j.openVideo(ctx, j.pair()[side], nil)
	if err == nil {
		if err = j.startVideo(video, decode.Settings{}); err != nil {
			closeVideo(&video)
		}
	}
	return video, err
}

func (l *ladder) startVideo(video *decode.Video, settings decode.Settings) error {
	settings.Threads = min(l.Threads, 16)
	if err := video.Start(settings); err != nil {
		return fault.InFile(video.Name, err)
	}
	return nil
}
