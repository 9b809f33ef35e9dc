package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

func describeInput(in vmafpipe.InputInfo, counts vmafpipe.FrameCounts) string {
	text := fmt.Sprintf("%s (%v", fault.Name(in.Path), in)
	switch counts.Read {
	case 0:
		return text + ")"
	case counts.Paired:
		return text + fmt.Sprintf(", %d frames)", counts.Read)
	}
	return text + fmt.Sprintf(", %d frames read, %d paired, %d left over)", counts.Read, counts.Paired, counts.LeftOver)
}

// describeRun tells what scored so many frames.
func describeRun(w io.Writer, s *vmafpipe.Summary, frames int) {
	if s.Shard.Count > 0 {
		fmt.Fprintf(w, "Shard\t%d/%d; the values are of this part alone\n", s.Shard.Index, s.Shard.Count)
	}
	for _, m := range s.Models {
		fmt.Fprintf(w, "Model\t%s, as %s\n", fault.Name(m.Source), fault.Name(m.Key))
	}
	fmt.Fprintf(w, "Back end\t%s (%s)\n", fault.Name(s.Backend), s.Device)
	if s.OnCPU != nil {
		fmt.Fprintf(w, "On the CPU\t%s\n", strings.Join(s.OnCPU, ", "))
	}
	fmt.Fprintf(w, "Speed\t%d frames in %.2f s, %.1f frames/s\n\n", frames, s.Elapsed.Seconds(), float64(frames)/s.Elapsed.Seconds())
}

// table aligns what rows writes.
func table(rows func(w io.Writer)) []byte {
	var text bytes.Buffer
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	rows(w)
	_ = w.Flush() // a Buffer cannot fail
	return text.Bytes()
}

// withScores ends a summary with FFmpeg's line for each run that has a score.
func withScores(text []byte, summaries ...*vmafpipe.Summary) []byte {
	for i, s := range summaries {
		if score, ok := s.Score(); ok {
			if i == 0 && len(text) > 0 {
				text = append(text, '\n')
			}
			text = fmt.Appendf(text, "VMAF score: %.6f\n", score)
		}
	}
	return text
}

func describe(s *vmafpipe.Summary, quiet bool) []byte {
	if quiet {
		return withScores(nil, s)
	}
	return withScores(table(func(w io.Writer) {
		counts := [2]vmafpipe.FrameCounts{s.ReferenceFrames, s.DistortedFrames}
		if s.Shard.Count > 0 {
			clear(counts[:]) // they include what came before the part
		}
		fmt.Fprintf(w, "Reference\t%s\n", describeInput(s.Reference, counts[0]))
		fmt.Fprintf(w, "Distorted\t%s\n", describeInput(s.Distorted, counts[1]))
		if describeRun(w, s, s.Frames); s.Frames == 0 {
			return
		}
		fmt.Fprintln(w, "Metric\tMean\tMin\tMax\tHarmonic mean")
		for _, key := range s.Headline {
			p := s.Pooled[key]
			fmt.Fprintf(w, "%s\t%.6f\t%.6f\t%.6f\t%.6f\n", fault.Name(key), p.Mean, p.Min, p.Max, p.HarmonicMean)
		}
		for _, key := range slices.Sorted(maps.Keys(s.Aggregates)) {
			label := key
			if _, pooled := s.Pooled[key]; pooled {
				label += " (aggregate)"
			}
			fmt.Fprintf(w, "%s\t%.6f\n", label, s.Aggregates[key])
		}
		if len(s.Pools)+len(s.Gates) > 0 {
			fmt.Fprintln(w)
		}
		for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
			if fmt.Fprintf(w, "%s\t%.6f", fault.Name(name), s.Pools[name].Value); s.Pools[name].Where != nil {
				fmt.Fprint(w, " at ", s.Pools[name].Where)
			}
			fmt.Fprintln(w)
		}
		for _, g := range s.Gates {
			fmt.Fprintf(w, "Gate\t%s\n", g.Text)
		}
		describeFindings(w, s)
	}), s)
}

// describeFindings tells how far an estimate may be off, what a playlist's segments show, and where the video is bad.
func describeFindings(w io.Writer, s *vmafpipe.Summary) {
	if s.Margins != nil {
		for _, key := range s.Headline {
			fmt.Fprintf(w, "Estimate\tthe whole video's mean %s is %.2f ± %.2f, at 95%% confidence\n", fault.Name(key), s.Pooled[key].Mean, s.Margins[key])
		}
	}
	if p := s.Package; p != nil {
		fmt.Fprintf(w, "Worst segment\t%s, with a mean of %.3f\n", fault.Name(p.WorstSegment), p.WorstMean)
	}
	for _, flaw := range s.Flaws {
		fmt.Fprintf(w, "Bad stretch\t%v\n", flaw)
	}
}

// describeLadder compares the renditions. It ends with their scores, in order, only if all have one.
func describeLadder(results []vmafpipe.Result, whole, quiet bool) (text []byte) {
	var scored []*vmafpipe.Summary
	frames := 0
	for _, r := range results {
		if r.Summary != nil && r.Summary.Complete {
			scored, frames = append(scored, r.Summary), frames+r.Summary.Frames
		}
	}
	if len(scored) > 0 && !quiet {
		text = table(func(w io.Writer) {
			fmt.Fprintf(w, "Reference\t%s\n", describeInput(scored[0].Reference, vmafpipe.FrameCounts{}))
			describeRun(w, scored[len(scored)-1], frames)
		})
		text = append(text, vmafpipe.NewTable(results).String()...)
		for _, s := range scored {
			text = appendFindings(text, s, !whole)
		}
	}
	if !whole {
		return text
	}
	return withScores(text, scored...)
}

// appendFindings adds what a table does not show of a rendition. The failed gates are left to the error, unless that is another.
func appendFindings(text []byte, s *vmafpipe.Summary, withGates bool) []byte {
	name := fault.Name(s.Distorted.Path)
	if key := s.Headline[0]; s.Margins != nil {
		text = fmt.Appendf(text, "%s: an estimate; the whole video's mean %s is within %.2f of it, at 95%% confidence\n", name, fault.Name(key), s.Margins[key])
	}
	for _, g := range s.Gates {
		if !g.Passed && withGates {
			text = fmt.Appendf(text, "%s: gate %s\n", name, g.Text)
		}
	}
	for _, flaw := range s.Flaws {
		if flaw.Rule != "" {
			text = fmt.Appendf(text, "%s: bad stretch: %v\n", name, flaw)
		}
	}
	return text
}
