package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/google/shlex"
	"github.com/spf13/pflag"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

const encodeIntroduction = `vmaf-pipe encode runs ffmpeg, and scores the encode while it is made.

  vmaf-pipe encode -i src.mp4 out.mp4 --gate 'vmaf.p5>=80' -- -c:v libx264 -crf 23
  vmaf-pipe encode -i src.mp4 out.mp4 --gate 'vmaf.mean>=93' --search crf=18..45 -- -c:v libx264

What follows -- goes to ffmpeg, between the input and the output. An encode
that fails a gate is kept as out.rejected.mp4.
`

const encodeExample = "vmaf-pipe encode -i src.mp4 out.mp4 -- -c:v libx264 -crf 23"

func encode(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, encoding := &settings{}, vmafpipe.Encoding{}
	if i := slices.Index(args, "--"); i >= 0 {
		args, encoding.Args = args[:i], args[i+1:]
	}
	own := pflag.NewFlagSet("Encode", pflag.ContinueOnError)
	own.BoolVarP(&encoding.Overwrite, "overwrite", "y", false, "replace the output if it exists")
	own.BoolVar(&encoding.TwoPass, "two-pass", false, "run a first pass before the encode")
	var values string
	own.StringVar(&values, "search", "", "find the smallest encode that passes the gates, in a `RANGE` such as crf=18..45")
	own.Func("input-args", "FFmpeg's `OPTIONS` for reading the source, such as '-hwaccel cuda'", func(text string) error {
		words, err := shlex.Split(text)
		encoding.InputArgs = append(encoding.InputArgs, words...)
		return err
	})
	groups := append([]flagGroup{{"Encode", own}}, s.groupsWithout(pipesAndShards)...)
	outputs, err := s.parse(args, groups)
	if err != nil || s.answer(stdout, encodeIntroduction, groups) {
		return err
	}
	if s.takeReference(); s.Reference.Path == "" || len(outputs) != 1 || len(s.inputs) > 0 {
		return fault.Usage("an encode takes one source and one output, as in: %s", encodeExample)
	}
	if err := s.assignOne(outputs[0], stdout); err != nil {
		return err
	}
	encoding.Output, s.Distorted.Raw = outputs[0], nil

	status := newStatus(ctx, stderr, s.quiet)
	if s.OnNotice, encoding.Stderr = status.notice, status; own.Changed("search") {
		return s.search(ctx, encoding, values, status, stdout, stderr)
	}
	s.OnStart, s.OnFrames = status.follow(s.Subsample)
	// The error of a failed encode quotes FFmpeg's, which would else be shown twice.
	var held heldText
	if !slices.ContainsFunc(encoding.Args, func(arg string) bool { return arg == "-v" || arg == "-loglevel" || arg == "-stats" }) {
		encoding.Stderr = &held
	}
	results, path, err := session.Encode(ctx, s.Options, encoding)
	if status.clear(); path != "" {
		_, _ = status.Write(held)
	}
	return s.conclude(ctx, results, err, stdout, stderr)
}

// search prints each probe, and then the summary of the encode that is kept.
func (s *settings) search(ctx context.Context, encoding vmafpipe.Encoding, values string, status *status, stdout, stderr io.Writer) error {
	wanted := vmafpipe.Search{Range: values}
	if !s.quiet {
		wanted.OnProbe = func(p vmafpipe.Probe) { fmt.Fprintln(status, describeProbe(p)) }
	}
	found, err := session.Search(ctx, s.Options, encoding, wanted)
	if found.Summary == nil || !scored(err) {
		return err
	}
	return s.print(ctx, append(fmt.Appendf(nil, "Found %s\n", found.Setting), describe(found.Summary, s.quiet)...), err, stdout, stderr)
}

func describeProbe(p vmafpipe.Probe) string {
	text := fmt.Sprintf("%s: %.0f kbit/s", p.Row.Name, float64(p.Row.BitRate)/1000)
	return strings.Join(append([]string{text}, p.Gates...), "; ")
}

// heldText keeps the start of what is written to it.
type heldText []byte

func (h *heldText) Write(text []byte) (int, error) {
	if len(*h) < 1<<16 {
		*h = append(*h, text...)
	}
	return len(text), nil
}
