package main

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/pflag"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const encodeIntroduction = `vmaf-pipe encode runs ffmpeg, and scores the encode while it is made.

  vmaf-pipe encode -i src.mp4 out.mp4 --gate 'vmaf.p5>=80' -- -c:v libx264 -crf 23

What follows -- goes to ffmpeg, between the input and the output. An encode
that fails a gate is kept as out.rejected.mp4.
`

func encode(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, encoding := &settings{}, vmafpipe.Encoding{}
	if i := slices.Index(args, "--"); i >= 0 {
		args, encoding.Args = args[:i], args[i+1:]
	}
	own := pflag.NewFlagSet("Encode", pflag.ContinueOnError)
	own.BoolVarP(&encoding.Overwrite, "overwrite", "y", false, "replace the output if it exists")
	groups := append([]flagGroup{{"Encode", own}}, slices.DeleteFunc(s.groups(), func(g flagGroup) bool { return g.title == pipesAndShards })...)
	outputs, err := s.parse(args, groups)
	if err != nil || s.answer(stdout, encodeIntroduction, groups) {
		return err
	}
	if s.Reference.Path != "" {
		s.inputs = append(s.inputs, s.Reference.Path)
	}
	if len(s.inputs) != 1 || len(outputs) != 1 || len(s.distortedPaths) > 0 {
		return fault.Usage("an encode takes one source and one output, as in: vmaf-pipe encode -i src.mp4 out.mp4 -- -c:v libx264 -crf 23")
	}
	if err := s.assignRaw(); err != nil {
		return err
	}
	s.Reference.Path, encoding.Output, s.Distorted = s.inputs[0], outputs[0], s.distorted
	s.Distorted.Raw = nil
	if s.Logs, err = s.logs(logNames(s.output, outputs)[0], stdout); err != nil {
		return err
	}

	status := newStatus(stderr, s.quiet)
	s.OnStart, s.OnFrames = status.follow()
	s.OnNotice, encoding.Stderr = status.notice, status
	// The error of a failed encode quotes FFmpeg's, which would else be shown twice.
	var held heldText
	if !slices.ContainsFunc(encoding.Args, func(arg string) bool { return arg == "-v" || arg == "-loglevel" || arg == "-stats" }) {
		encoding.Stderr = &held
	}
	summary, path, err := vmafpipe.Encode(ctx, s.Options, encoding)
	if status.clear(); path != "" {
		_, _ = stderr.Write(held)
	}
	return s.conclude(summary, err, stdout, stderr)
}

// heldText keeps the start of what is written to it.
type heldText []byte

func (h *heldText) Write(text []byte) (int, error) {
	if len(*h) < 1<<16 {
		*h = append(*h, text...)
	}
	return len(text), nil
}
