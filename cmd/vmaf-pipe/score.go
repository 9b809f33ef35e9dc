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

	status := newStatus(stderr, s.quiet)
	s.OnNotice = status.notice
	for i := range renditions {
		renditions[i].OnStart, renditions[i].OnFrames = status.follow()
	}
	results, err := vmafpipe.ScoreLadder(ctx, s.Options, renditions)
	status.clear()
	switch len(results) {
	case 0:
		return err
	case 1:
		return s.conclude(results[0].Summary, err, stdout, stderr)
	}
	if ctx.Err() != nil {
		return err
	}
	return s.print(describeLadder(renditions, results, err == nil || errors.Is(err, vmafpipe.ErrGate), s.quiet), err, stdout, stderr)
}

// conclude prints the summary of a run that ended with err.
func (s *settings) conclude(summary *vmafpipe.Summary, err error, stdout, stderr io.Writer) error {
	if err == nil || errors.Is(err, vmafpipe.ErrGate) {
		return s.print(describe(summary, s.quiet), err, stdout, stderr)
	}
	// No score is printed: a script could take it for the whole video's.
	if summary != nil && !summary.Complete && s.logged() && !errors.Is(err, report.ErrWrite) {
		fmt.Fprintf(stderr, "note: the log holds the %d frames that were scored, and is marked incomplete\n", summary.Frames)
	}
	return err
}

// print writes a summary, and returns err unless that fails.
func (s *settings) print(summary []byte, err error, stdout, stderr io.Writer) error {
	if s.stdoutCarriesData() {
		stdout = stderr
	}
	if _, writeErr := stdout.Write(summary); writeErr != nil && len(summary) > 0 && (err == nil || errors.Is(err, vmafpipe.ErrGate)) {
		return fmt.Errorf("cannot write the summary: %w", writeErr)
	}
	return err
}
