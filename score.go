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
	"errors"
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Score compares two videos. Any number of calls may run at once.
//
// If a gate fails, Score returns the summary with an error that is ErrGate.
// If the run fails after some frames were scored, it returns the error
// together with their summary, and the logs hold them, marked incomplete.
// When it returns, none of its goroutines or child processes is left.
func Score(ctx context.Context, options Options) (*Summary, error) {
	results, err := newLadder(options, []Rendition{options.rendition()}).score(ctx)
	if len(results) == 0 {
		return nil, err
	}
	return results[0].Summary, err
}

// Rendition is one distorted video of a ladder. Its fields stand for those of Options.
type Rendition struct {
	Distorted Input
	Logs      []Log
	OnStart   func(Info)
	OnFrames  func([]Frame) error
}

func (o *Options) rendition() Rendition { return Rendition{o.Distorted, o.Logs, o.OnStart, o.OnFrames} }

// Result is what Score would have returned for a rendition.
type Result struct {
	Summary *Summary
	Err     error
}

// ScoreLadder compares several videos with one reference, which it decodes
// once. The options leave out the fields that a Rendition has. OnStart and
// OnFrames are called one at a time, across all renditions.
//
// A rendition that fails does not stop the others. There is a Result for each,
// unless the call failed before any work. The error joins theirs, and is ErrGate
// only if nothing but gates failed.
func ScoreLadder(ctx context.Context, options Options, renditions []Rendition) ([]Result, error) {
	if own := options.rendition(); own.Distorted.given() || len(own.Logs) > 0 || own.OnStart != nil || own.OnFrames != nil {
		return nil, fault.Usage("a ladder takes Distorted, Logs, OnStart and OnFrames from each Rendition, not from the Options")
	} else if len(renditions) == 0 {
		return nil, fault.Usage("a ladder needs a rendition")
	}
	return newLadder(options, renditions).score(ctx)
}

// joinResults gives each error once, since a fault of the reference is every rendition's.
func joinResults(results []Result, other error) error {
	var gates, failures []error
	seen := map[string]bool{}
	for _, r := range append(results[:len(results):len(results)], Result{Err: other}) {
		switch err := r.Err; {
		case err == nil || seen[err.Error()]:
		case !errors.Is(err, ErrGate):
			failures, seen[err.Error()] = append(failures, err), true
		case len(results) > 1:
			gates = append(gates, fmt.Errorf("%s: %w", fault.Name(r.Summary.Distorted.Path), err))
		default:
			gates = append(gates, err)
		}
	}
	if len(failures) == 0 {
		failures = gates
	}
	if len(failures) == 1 {
		return failures[0]
	}
	return errors.Join(failures...)
}
