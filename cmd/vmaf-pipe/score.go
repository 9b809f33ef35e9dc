package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

func score(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	s, err := parse(args, stdout)
	switch {
	case err != nil:
		return err
	case s.help:
		printHelp(stdout)
		return nil
	case s.version:
		printVersion(stdout)
		return nil
	}

	status := newStatus(stderr, s.quiet)
	s.OnStart, s.OnFrames, s.OnNotice = status.start, status.advance, status.notice
	summary, err := vmafpipe.Score(ctx, s.Options)
	status.clear()
	if err != nil {
		// No score is printed: a script could take it for the whole video's.
		if summary != nil && len(s.Logs) > 0 {
			fmt.Fprintf(stderr, "note: the log holds the %d frames that were scored, and is marked incomplete\n", summary.Frames)
		}
		return err
	}
	if s.logsToStdout() {
		stdout = stderr
	}
	_, err = stdout.Write(describe(summary, s.quiet))
	return err
}

func describeInput(in vmafpipe.InputInfo, counts vmafpipe.FrameCounts) string {
	text := fmt.Sprintf("%s (%s, %v", fault.Name(in.Path), in.Codec, in.Format)
	if in.FrameRate > 0 {
		text += fmt.Sprintf(", %.5g fps", in.FrameRate)
	}
	if counts.Read == counts.Paired {
		return text + fmt.Sprintf(", %d frames)", counts.Read)
	}
	return text + fmt.Sprintf(", %d frames read, %d paired, %d left over)", counts.Read, counts.Paired, counts.LeftOver)
}

// describe returns the summary, which ends with FFmpeg's line if there is a score.
func describe(s *vmafpipe.Summary, quiet bool) []byte {
	var text bytes.Buffer
	if !quiet {
		w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintf(w, "Reference\t%s\n", describeInput(s.Reference, s.ReferenceFrames))
		fmt.Fprintf(w, "Distorted\t%s\n", describeInput(s.Distorted, s.DistortedFrames))
		for _, m := range s.Models {
			fmt.Fprintf(w, "Model\t%s, as %s\n", fault.Name(m.Source), fault.Name(m.Key))
		}
		fmt.Fprintf(w, "Back end\t%s (%s)\n", s.Backend, s.Device)
		fmt.Fprintf(w, "Speed\t%d frames in %.2f s, %.1f frames/s\n\n", s.Frames, s.Elapsed.Seconds(), float64(s.Frames)/s.Elapsed.Seconds())
		fmt.Fprintln(w, "Metric\tMean\tMin\tMax\tHarmonic mean")
		for _, key := range headlineKeys(s) {
			p := s.Pooled[key]
			fmt.Fprintf(w, "%s\t%.6f\t%.6f\t%.6f\t%.6f\n", fault.Name(key), p.Mean, p.Min, p.Max, p.HarmonicMean)
		}
		for _, key := range slices.Sorted(maps.Keys(s.Aggregates)) {
			fmt.Fprintf(w, "%s\t%.6f\n", key, s.Aggregates[key])
		}
		_ = w.Flush() // a Buffer cannot fail
	}
	if score, ok := s.Score(); ok {
		if !quiet {
			text.WriteString("\n")
		}
		fmt.Fprintf(&text, "VMAF score: %.6f\n", score)
	}
	return text.Bytes()
}

// headlineKeys leaves the parts of a model's score to the log.
func headlineKeys(s *vmafpipe.Summary) []string {
	return slices.DeleteFunc(slices.Clone(s.Keys), func(key string) bool {
		for _, m := range s.Models {
			if key == m.Key {
				return false
			} else if strings.HasPrefix(key, m.Key+"_00") {
				return true
			}
		}
		return len(s.Models) > 0 && (strings.Contains(key, "integer_") || strings.HasPrefix(key, "speed_chroma_"))
	})
}
