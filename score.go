// Package vmafpipe scores video quality with libvmaf's numbers, on a GPU where there is one.
//
//	summary, err := vmafpipe.Score(ctx, vmafpipe.Options{
//		Reference: vmafpipe.Input{Path: "ref.mp4"},
//		Distorted: vmafpipe.Input{Path: "dis.mp4"},
//	})
//
// Built with the tag libav, it decodes with FFmpeg 8's libraries; without, it runs the ffmpeg program.
package vmafpipe

import (
	"context"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/run"
)

// Session keeps a device open between calls, with its compiled programs and its memory, and the models
// that have been read. That saves a third of a second a call on a GPU. The zero value is ready to use.
// It serves any number of calls, also at once, and must be closed once they have returned.
type Session struct{ shared run.Session }

// Open opens the device that the options choose, so that the first call need not wait for it,
// and a service knows at its start that it works. Any call opens its own device otherwise.
func (s *Session) Open(options Options) error {
	if err := options.complete(); err != nil {
		return err
	}
	return s.shared.Open(options.device())
}

// Close frees the devices.
func (s *Session) Close() error { return s.shared.Close() }

// Score compares two videos, in a Session of its own. Any number of calls may run at once.
//
// If a gate fails, Score returns the summary with an error that is ErrGate.
// If the run fails after some frames were scored, it returns the error
// together with their summary, and the logs hold them, marked incomplete.
// When it returns, none of its goroutines or child processes is left.
func Score(ctx context.Context, options Options) (*Summary, error) {
	var s Session
	defer s.Close()
	return s.Score(ctx, options)
}

// Score is the function of that name, on the session's device.
func (s *Session) Score(ctx context.Context, options Options) (*Summary, error) {
	call, err := options.call([]Rendition{options.rendition()})
	call.Single = true
	results, err := s.shared.Score(ctx, call, err)
	return firstSummary(resultsOf(results)), err
}

func firstSummary(results []Result) *Summary {
	if len(results) == 0 {
		return nil
	}
	return results[0].Summary
}

// Rendition is one distorted video of a ladder. Its fields stand for those of Options.
type Rendition struct {
	Distorted Input
	Logs      []Log
	OnStart   func(Info)
	OnFrames  func([]Frame) error
	// Group, if not empty, names the renditions that a Table compares with others by BD-rate, such as those of one encoder.
	Group string
}

func (o *Options) rendition() Rendition {
	return Rendition{Distorted: o.Distorted, Logs: o.Logs, OnStart: o.OnStart, OnFrames: o.OnFrames}
}

// ScoreLadder compares several videos with one reference, which it decodes
// once. The options leave out the fields that a Rendition has. OnStart and
// OnFrames are called one at a time, across all renditions.
//
// A rendition that fails does not stop the others. There is a Result for each,
// unless the call failed before any work. The error joins theirs, and is ErrGate
// only if nothing but gates failed.
//
// An HLS master playlist or a DASH manifest stands for all its renditions. Each has
// a Result, and its name before the extension of a log's path.
func ScoreLadder(ctx context.Context, options Options, renditions []Rendition) ([]Result, error) {
	var s Session
	defer s.Close()
	return s.ScoreLadder(ctx, options, renditions)
}

// ScoreLadder is the function of that name, on the session's device.
func (s *Session) ScoreLadder(ctx context.Context, options Options, renditions []Rendition) ([]Result, error) {
	if own := options.rendition(); own.Distorted.given() || len(own.Logs) > 0 || own.OnStart != nil || own.OnFrames != nil {
		return nil, fault.Usage("a ladder takes Distorted, Logs, OnStart and OnFrames from each Rendition, not from the Options")
	} else if len(renditions) == 0 {
		return nil, fault.Usage("a ladder needs a rendition")
	}
	call, err := options.call(renditions)
	results, err := s.shared.Score(ctx, call, err)
	return resultsOf(results), err
}

// MergeOptions describes a merge. The fields after Parts are those of Options.
type MergeOptions struct {
	// Parts are the paths of every shard's JSON or NDJSON log, in any order.
	Parts []string

	Pools, Gates []string
	// Logs that state no precision take that of the first part.
	Logs     []Log
	HTML     string
	OnFrames func([]Frame) error
	OnNotice func(Notice)
	Table    string
	Strict   bool
}

// Merge joins the shards of a run, and returns and writes just what Score would
// have, whatever the parts' precision. It needs neither the videos nor the models.
// A gap, an overlap, or a part that is incomplete or of another run is ErrInput.
func Merge(ctx context.Context, options MergeOptions) (*Summary, error) {
	call, err := options.call()
	if err != nil {
		return nil, err
	}
	summary, err := run.Merge(ctx, options.Parts, call)
	return summaryOf(summary), err
}
