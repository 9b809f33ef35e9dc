package vmafpipe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// Encoding is the command `ffmpeg -i REFERENCE Args Output`.
type Encoding struct {
	// Args are passed on in their order.
	Args   []string
	Output string
	// Overwrite allows replacing a file at Output.
	Overwrite bool
	// Stderr, if not nil, receives FFmpeg's: its errors alone, unless Args ask for more.
	Stderr io.Writer
}

// Encode runs the ffmpeg program on the reference, and scores the encode while
// it is made. The scores are those of the finished file. Options.Distorted may
// only say how that is read: its Skip and Filter.
//
// path is where the encode is. That is Output only if the error is nil. After a
// failed gate or failed scoring it is a free name beside Output, such as
// out.rejected.mp4, and it is empty if FFmpeg failed or was stopped.
//
// If the file turns out to differ from what was scored, it is scored again:
// OnStart is called anew, and NDJSON on a Writer ends as incomplete and starts over.
func Encode(ctx context.Context, options Options, encoding Encoding) (summary *Summary, path string, err error) {
	switch in := options.Distorted; {
	case in.given() || in.Stream != nil || in.Raw != nil || in.Passthrough != nil:
		return nil, "", fault.Usage("the distorted video of an encode is its output, and cannot be given")
	case options.Reference.file() == "" || options.Reference.Passthrough != nil || encoding.Output == "":
		return nil, "", fault.Usage("an encode needs a source that is a file or a URL, and an output")
	case options.Shard != Shard{}:
		return nil, "", fault.Usage("an encode cannot be a shard")
	}
	options.Distorted.Path = encoding.Output
	l, err := prepareEncode(ctx, options)
	if err != nil {
		return nil, "", err
	}
	defer func() { l.close() }()
	j := l.jobs[0]
	e, err := encode.Start(ctx, options.encodeJob(encoding))
	if err != nil {
		j.err = err
		return nil, "", joinResults(l.finish(ctx))
	}
	defer e.Close()

	if e.Stream != nil {
		j.Distorted.Reader = e.Stream
		l.measure(ctx)
		_ = l.closePipes(ctx, nil) // nothing is passed through
	}
	result, encodeErr := j.waitFor(e)
	j.Distorted.Reader, j.Distorted.pipe, j.Distorted.location = nil, nil, result.Path
	switch {
	case encodeErr != nil:
		j.err = encodeErr
	case result.Rescore == "":
	case e.Stream == nil:
		j.notify("note", "the encode is scored once it is whole: %s", result.Rescore)
		l.measure(ctx)
	default:
		j.abandonStreams(ctx, result.Rescore)
		l.close()
		started := l.started
		if l, err = prepareEncode(ctx, options); err != nil {
			path, err = placeEncode(e, encoding.Output, err)
			return nil, path, err
		}
		l.started, j = started, l.jobs[0]
		j.Distorted.location = result.Path
		j.notify("note", "the encode is scored again: %s", result.Rescore)
		l.measure(ctx)
	}
	results, err := l.finish(ctx)
	if err = joinResults(results, err); encodeErr == nil {
		path, err = placeEncode(e, encoding.Output, err)
	}
	return results[0].Summary, path, err
}

// waitFor waits for the encode. If the scoring has failed, and not because FFmpeg has, it says so meanwhile.
func (j *job) waitFor(e *encode.Encode) (encode.Result, error) {
	var telling sync.WaitGroup
	defer telling.Wait()
	ended := make(chan struct{})
	defer close(ended)
	telling.Go(func() {
		select {
		case <-ended:
		case <-time.After(2 * time.Second):
			if j.err != nil {
				j.ladder.notices.post(Notice{"warning", "the encode goes on, though the scoring has failed: " + j.err.Error()})
			}
		}
	})
	return e.Wait()
}

func prepareEncode(ctx context.Context, options Options) (*ladder, error) {
	l := newLadder(options, []Rendition{options.rendition()})
	l.encodes = true
	err := l.prepare(ctx)
	if err != nil {
		l.close()
	}
	return l, err
}

func (o *Options) encodeJob(e Encoding) encode.Job {
	job := encode.Job{Source: o.Reference.Path, Args: e.Args, Output: e.Output, Overwrite: e.Overwrite, Log: e.Stderr}
	// The search for an offset reads the file twice, and only NDJSON can take back what it has said.
	job.NoStream = o.AutoOffset || slices.ContainsFunc(o.Logs, func(l Log) bool { return l.streams() && l.Format != "ndjson" })
	if raw := o.Reference.Raw; raw != nil && o.Reference.rereadable() && decode.TakesRaw(o.Reference.Path) {
		job.SourceArgs = []string{"-f", "rawvideo", "-pixel_format", decode.PixelFormat(*raw), "-video_size", fmt.Sprintf("%dx%d", raw.Width, raw.Height)}
	}
	return job
}

// abandonStreams ends the logs that have been read already, and discards the others.
func (j *job) abandonStreams(ctx context.Context, why string) {
	var streams []*report.Log
	for i, log := range j.logs {
		if j.Logs[i].streams() {
			streams = append(streams, log)
		} else {
			log.Discard()
		}
	}
	j.logs = streams
	j.err = errors.New("the encode is scored again: " + why)
	_, _ = j.finish(ctx) // a writer that fails will do so again
}

// placeEncode gives a finished encode its name, or another if the scoring ended with an error.
func placeEncode(e *encode.Encode, output string, scoreErr error) (string, error) {
	if scoreErr == nil {
		if err := e.Commit(); err != nil {
			return "", err
		}
		return output, nil
	}
	kept, err := e.Keep()
	if err != nil {
		return "", fmt.Errorf("%s\nand the encode could not be kept: %w", scoreErr.Error(), err)
	}
	return kept, fmt.Errorf("%w\nthe encode is kept as %s", scoreErr, fault.Name(kept))
}
