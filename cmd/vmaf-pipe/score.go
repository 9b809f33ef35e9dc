package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

func score(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s := &settings{}
	groups := s.groups()
	rest, err := s.parse(args, groups)
	if err != nil || s.answer(stdout, introduction, groups) {
		return err
	}
	renditions, err := s.assign(rest, stdout)
	if err != nil {
		return err
	}

	status := newStatus(ctx, stderr, s.quiet)
	s.OnNotice = status.notice
	for i := range renditions {
		renditions[i].OnStart, renditions[i].OnFrames = status.follow(s.Subsample)
	}
	results, err := session.ScoreLadder(ctx, s.Options, renditions)
	status.clear()
	return s.conclude(ctx, results, err, stdout, stderr)
}

// scored reports whether a run that ended with err has scores for all that it was given.
func scored(err error) bool { return err == nil || errors.Is(err, vmafpipe.ErrGate) }

// conclude prints the summary of a run that ended with err.
func (s *settings) conclude(ctx context.Context, results []vmafpipe.Result, err error, stdout, stderr io.Writer) error {
	switch {
	case len(results) > 1 && ctx.Err() == nil:
		return s.print(ctx, describeLadder(results, scored(err), s.quiet), err, stdout, stderr)
	case len(results) != 1:
		return err
	case scored(err):
		return s.print(ctx, describe(results[0].Summary, s.quiet), err, stdout, stderr)
	}
	// No score is printed: a script could take it for the whole video's.
	if summary := results[0].Summary; summary != nil && !summary.Complete && len(s.outputs) > 0 && !errors.Is(err, report.ErrWrite) {
		fmt.Fprintf(report.Stoppable(ctx, stderr), "note: the log holds the %d frames that were scored, and is marked incomplete\n", summary.Frames)
	}
	return err
}

// print writes a summary, and returns err unless that fails.
func (s *settings) print(ctx context.Context, summary []byte, err error, stdout, stderr io.Writer) error {
	if s.onStdout() > 0 {
		stdout = stderr
	}
	if _, writeErr := report.Stoppable(ctx, stdout).Write(summary); writeErr != nil && len(summary) > 0 && scored(err) {
		return fmt.Errorf("cannot write the summary: %w", writeErr)
	}
	return err
}
