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
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

func describeInput(in vmafpipe.InputInfo, counts vmafpipe.FrameCounts) string {
	text := fmt.Sprintf("%s (%s, %v", fault.Name(in.Path), fault.Name(in.Codec), in.Format)
	if in.FrameRate > 0 {
		text += fmt.Sprintf(", %.5g fps", in.FrameRate)
	}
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
		for _, key := range report.Headline(s.Keys, scoreKeys(s)) {
			p := s.Pooled[key]
			fmt.Fprintf(w, "%s\t%.6f\t%.6f\t%.6f\t%.6f\n", fault.Name(key), p.Mean, p.Min, p.Max, p.HarmonicMean)
		}
		for _, key := range slices.Sorted(maps.Keys(s.Aggregates)) {
			fmt.Fprintf(w, "%s\t%.6f\n", key, s.Aggregates[key])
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
	}), s)
}

// describeLadder compares the renditions. It ends with their scores, in order, only if all have one.
func describeLadder(renditions []vmafpipe.Rendition, results []vmafpipe.Result, whole, quiet bool) (text []byte) {
	var scored []*vmafpipe.Summary
	frames := 0
	for _, r := range results {
		if r.Summary != nil && r.Summary.Complete {
			scored, frames = append(scored, r.Summary), frames+r.Summary.Frames
		}
	}
	if len(scored) > 0 && !quiet {
		text = table(func(w io.Writer) {
			first := scored[0]
			fmt.Fprintf(w, "Reference\t%s\n", describeInput(first.Reference, vmafpipe.FrameCounts{}))
			describeRun(w, scored[len(scored)-1], frames)
			columns := slices.Concat(report.Headline(first.Keys, scoreKeys(first)), slices.Sorted(maps.Keys(first.Pools)))
			fmt.Fprint(w, "Rendition\tSize\tFrames\tkb/s")
			for _, column := range columns {
				fmt.Fprint(w, "\t", fault.Name(column))
			}
			fmt.Fprintln(w, "\tResult")
			for i, r := range results {
				fmt.Fprintln(w, strings.Join(ladderRow(renditions[i].Distorted.Path, r, columns), "\t"))
			}
		})
		for _, s := range scored {
			for _, g := range s.Gates {
				if !g.Passed && !whole { // else the error tells of it
					text = fmt.Appendf(text, "%s: gate %s\n", fault.Name(s.Distorted.Path), g.Text)
				}
			}
		}
	}
	if !whole {
		return text
	}
	return withScores(text, scored...)
}

// ladderRow has the mean of each column that is a key, and the value of each that is a pool.
func ladderRow(path string, r vmafpipe.Result, columns []string) []string {
	s, row := r.Summary, slices.Repeat([]string{"-"}, 4+len(columns))
	if row[0] = fault.Name(path); s == nil || !s.Complete {
		return append(row, "failed")
	}
	row[1], row[2] = fmt.Sprintf("%dx%d", s.Distorted.Format.Width, s.Distorted.Format.Height), fmt.Sprint(s.Frames)
	if s.BitRate > 0 {
		row[3] = fmt.Sprintf("%.1f", float64(s.BitRate)/1000)
	}
	for i, column := range columns {
		if pooled, ok := s.Pooled[column]; ok {
			row[4+i] = fmt.Sprintf("%.6f", pooled.Mean)
		} else if pool, ok := s.Pools[column]; ok {
			row[4+i] = fmt.Sprintf("%.3f", pool.Value)
		}
	}
	switch {
	case slices.ContainsFunc(s.Gates, func(g vmafpipe.Gate) bool { return !g.Passed }):
		return append(row, "failed a gate")
	case r.Err != nil:
		return append(row, "failed")
	case len(s.Gates) > 0:
		return append(row, "passed")
	}
	return append(row, "scored")
}

func scoreKeys(s *vmafpipe.Summary) (keys []string) {
	for _, m := range s.Models {
		keys = append(keys, m.Key)
	}
	return keys
}
