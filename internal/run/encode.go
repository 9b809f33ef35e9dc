package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// Encode encodes the call's reference, or its excerpt, and scores that as its one rendition, which has no file yet.
// path is where the encode is: the job's Output only if the error is nil, and empty if FFmpeg failed or was stopped.
func (s *Session) Encode(ctx context.Context, call Call, job encode.Job) (results []report.Result, path string, err error) {
	d, err := s.draft(ctx, call, job)
	if err != nil {
		return nil, "", err
	}
	defer d.discard()
	return s.finish(ctx, d)
}

// draft is an encode that has yet to get its name. It must be discarded.
type draft struct {
	*prepared
	// call scores the finished file, and rescore says why that is needed, or is "".
	call    Call
	rescore string
	output  string
	// encode is nil if FFmpeg failed or was stopped, and judged then has that error.
	encode *encode.Encode
	judged []judged
}

func (d *draft) discard() {
	if d.prepared.discard(); d.encode != nil {
		d.encode.Close()
	}
}

// draft makes an encode, and scores it meanwhile if it can.
func (s *Session) draft(ctx context.Context, call Call, job encode.Job) (d *draft, err error) {
	d = &draft{output: job.Output, judged: []judged{{}}}
	if d.call, job, err = encodingOf(ctx, call, job); err != nil {
		return nil, err
	} else if d.prepared, err = s.prepare(ctx, d.call, job.Output); err != nil {
		return nil, err
	}
	e, err := encode.Start(ctx, job)
	if err != nil {
		d.judged[0].Err = err
		return d, nil
	}
	if e.Stream != nil {
		d.Renditions[0].Reader, d.Renditions[0].saved = e.Stream, true
		pipes := startPipes(ctx, &d.Call, true, func(error) {})
		d.judged = s.measure(ctx, d.prepared, pipes)
		_ = pipes.close(ctx, nil) // nothing is passed through
	}
	made, err := waitFor(e, d.judged[0].Err, d.notices)
	if err != nil {
		e.Close()
		d.judged[0].Err = err
		return d, nil
	}
	d.encode, d.rescore, d.call.Renditions[0].Name = e, made.Rescore, made.Path
	if j := d.judged[0].job; j != nil {
		j.sources[dis] = &source{Input: d.call.Renditions[0].Input} // for the pictures of a page
	}
	return d, nil
}

// finish scores a draft's file if that is needed, and delivers it.
func (s *Session) finish(ctx context.Context, d *draft) (results []report.Result, path string, err error) {
	if d.encode == nil {
		results, err = d.report(ctx, d.judged)
		return results, "", JoinErrors(results, err)
	} else if err := s.rescore(ctx, d); err != nil {
		path, keepErr := d.encode.Keep()
		return nil, path, explainKept(path, keepErr, err)
	}
	return d.deliver(ctx, d.judged, d.encode, d.output)
}

// encodingOf completes a job from a call, and returns the call that scores its output.
func encodingOf(ctx context.Context, call Call, job encode.Job) (Call, encode.Job, error) {
	source := &call.Reference
	call.Renditions = slices.Clone(call.Renditions)
	call.Renditions[0].Title, job.Source = job.Output, source.Name
	// The search for an offset reads the file twice, and only NDJSON can take back what it has said.
	job.NoStream = job.NoStream || call.AutoOffset ||
		slices.ContainsFunc(call.Renditions[0].Logs, func(l report.Target) bool { return l.Streams() && l.Format != "ndjson" })
	if raw := source.Raw; raw != nil && source.Rereadable() && decode.TakesRaw(source.Name) {
		size := fmt.Sprintf("%dx%d", raw.Width, raw.Height)
		job.SourceArgs = append([]string{"-f", "rawvideo", "-pixel_format", decode.PixelFormat(*raw), "-video_size", size}, job.SourceArgs...)
	}
	if call.Excerpt == (pairing.Excerpt{}) {
		return call, job, nil
	}
	locate := func(p pairing.Position) (int, time.Duration, error) {
		video, err := decode.Open(ctx, source.Spec)
		if err != nil {
			return 0, 0, err
		}
		defer video.Close()
		return pairing.Locate(video, p, decoderThreads(call.Threads))
	}
	first, start, err := locate(call.Excerpt.Start)
	if err != nil {
		return call, job, err
	} else if start == pairing.PastEnd {
		return call, job, fault.Input("--start lies beyond the end: %s has %d frames", fault.Name(source.Title), first)
	}
	job.Excerpt = &encode.Excerpt{Start: start, Duration: call.Excerpt.Length.Time}
	if frames := call.Excerpt.Length.Frames; frames > 0 {
		_, end, err := locate(pairing.Position{Frames: first + frames})
		if err != nil {
			return call, job, err
		} else if end != pairing.PastEnd {
			job.Excerpt.Duration = end - start
		}
	}
	source.start, source.excerpted = first, true
	call.Excerpt = pairing.Excerpt{Length: pairing.Position{Time: job.Excerpt.Duration}}
	return call, job, nil
}

// waitFor waits for the encode. If the scoring has failed, and not because FFmpeg has, it says so meanwhile.
func waitFor(e *encode.Encode, scoreErr error, notices *report.Board) (encode.Result, error) {
	if scoreErr != nil {
		defer time.AfterFunc(2*time.Second, func() {
			notices.Post(report.Warning("the encode goes on, though the scoring has failed: %v", scoreErr))
		}).Stop()
	}
	return e.Wait()
}

// rescore gives up what came of a draft's stream, if that is void or there was none, and scores the finished file.
func (s *Session) rescore(ctx context.Context, d *draft) error {
	if d.rescore == "" {
		return nil
	}
	note := report.Note("the encode is scored once it is whole: %s", d.rescore)
	if d.Renditions[0].Reader != nil {
		note = report.Note("the encode is scored again: %s", d.rescore)
		// The logs that have been read already are ended. A writer that fails will do so again.
		d.judged[0].Err = errors.New(note.Text)
		d.records[0].KeepStreams()
		closeRecord(d.records[0], &d.summarise(ctx, d.judged)[0], d.judged[0].Ending)
	}
	d.prepared.discard()
	p, err := s.prepare(ctx, d.call, "")
	if err != nil {
		return err
	}
	for _, record := range p.records {
		record.Post(note)
	}
	p.started = d.started
	d.prepared, d.judged, d.rescore = p, s.measure(ctx, p, &pipes{}), ""
	return nil
}

// deliver reports on a finished encode, and gives it its name, or another if anything has failed. The logs have that name.
func (p *prepared) deliver(ctx context.Context, all []judged, e *encode.Encode, output string) (results []report.Result, path string, err error) {
	results = p.summarise(ctx, all)
	// The rungs of a playlist keep their own names.
	if len(results) == 1 && results[0].Err != nil {
		path, keepErr := e.Keep()
		rename(&results[0], all[0].job, path)
		err = p.publish(ctx, all, results)
		return results, path, explainKept(path, keepErr, JoinErrors(results, err))
	}
	if err = p.publish(ctx, all, results); JoinErrors(results, err) != nil {
		path, keepErr := e.Keep()
		return results, path, explainKept(path, keepErr, JoinErrors(results, err))
	} else if err := e.Commit(); err != nil {
		return results, "", err
	}
	return results, output, nil
}

// rename tells a result and its job, which may be nil, where their file now is.
func rename(r *report.Result, j *job, path string) {
	if path != "" && r.Summary != nil && j != nil {
		r.Name, r.Summary.Distorted.Path, j.sources[dis].Name = path, path, path
	}
}

// explainKept adds to an error what became of the encode.
func explainKept(kept string, keepErr, cause error) error {
	if keepErr != nil {
		return fmt.Errorf("%s\nand the encode could not be kept: %w", cause.Error(), keepErr)
	}
	return fmt.Errorf("%w\nthe encode is kept as %s", cause, fault.Name(kept))
}
