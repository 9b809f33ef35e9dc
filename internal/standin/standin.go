// Package standin answers to the ffmpeg program's command line. It scores the commands that measure
// VMAF or XPSNR, and hands every other to the real FFmpeg.
//
// A command is scored in one of two ways. If its graph does only what [vmafpipe.Options] can say, the
// files are scored directly. Otherwise FFmpeg runs the graph, and the pairs of frames arrive by pipe.
package standin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/cmdline"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/graph"
)

// Exit is the error of a real FFmpeg that has failed, and has said why. Its value is the exit code.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("FFmpeg has failed with exit code %d", int(e)) }

// Job is a command that vmaf-pipe scores.
type Job struct {
	line   cmdline.Line
	graphs []*filterGraph
	meters []*meter
	limits limits
}

// filterGraph is a graph, and the option that gave it.
type filterGraph struct {
	graph.Graph
	option cmdline.Option
}

// Take returns the job of a command that is to be scored. It hands any other to the real FFmpeg, and
// then returns nil, or does not return where the system can replace a process. It must come
// before the process changes its environment or its handling of signals.
func Take(args []string) (*Job, error) {
	line, err := cmdline.Parse(args)
	if err != nil {
		return nil, handOn(args)
	} else if isProbe(line) {
		return nil, answerProbe(line)
	}
	j := &Job{line: line, graphs: measuringGraphs(line)}
	if j.graphs == nil {
		return nil, handOn(args)
	}
	if err = j.read(); err == nil {
		return j, nil
	} else if !realHas(j.filterKinds()) {
		return nil, err
	}
	newConsole(line).print(cmdline.Warning, "vmaf-pipe: leaving this command to FFmpeg: %v\n", err)
	return nil, handOn(args)
}

// measuringGraphs returns the graphs that have a filter of ours, if all outputs go to the null muxer.
func measuringGraphs(line cmdline.Line) (graphs []*filterGraph) {
	options := slices.Clone(line.Global)
	for _, output := range line.Outputs {
		if format, _ := output.Options.Last("f"); format != "null" {
			return nil
		}
		options = append(options, output.Options...)
	}
	for _, o := range options {
		g, err := graph.Parse(graphText(o, line))
		if err != nil || len(line.Outputs) == 0 || !slices.ContainsFunc(g.Filters, isMeter) {
			continue
		}
		if o.Name == "vf" || o.Name == "filter" {
			asComplex(&g)
		}
		graphs = append(graphs, &filterGraph{g, o})
	}
	return graphs
}

// graphText returns the graph that an option gives, or "".
func graphText(o cmdline.Option, line cmdline.Line) string {
	switch o.Name {
	case "filter_complex", "lavfi":
		return o.Value
	case "vf", "filter":
		if len(line.Inputs) == 1 && len(line.Outputs) == 1 {
			return o.Value
		}
	case "filter_complex_script", "/filter_complex", "/lavfi":
		if !input.IsPipe(o.Value) { // FFmpeg may yet have to read it
			text, _ := os.ReadFile(o.Value) // FFmpeg reports a failure
			return string(text)
		}
	}
	return ""
}

// asComplex gives the graph of -vf, which reads its second video with the filter movie, the labels of -filter_complex.
func asComplex(g *graph.Graph) {
	var inner []string
	for _, f := range g.Filters {
		inner = append(inner, f.Inputs...)
	}
	for i := range g.Filters {
		f := &g.Filters[i]
		for pad, source := range g.Sources(i) {
			if source.Filter < 0 {
				f.Inputs[pad] = "0:v"
			}
		}
		if n := len(f.Outputs); n > 0 && !f.Chained && !slices.Contains(inner, f.Outputs[n-1]) {
			f.Outputs = f.Outputs[:n-1]
		}
	}
}

func (j *Job) filterKinds() (kinds []string) {
	for _, g := range j.graphs {
		for _, f := range g.Filters {
			if isMeter(f) {
				kinds = append(kinds, f.Kind())
			}
		}
	}
	return kinds
}

// read fails for whatever cannot be honoured, while the command can still go to FFmpeg untouched.
func (j *Job) read() (err error) {
	for _, g := range j.graphs {
		for place, f := range g.Filters {
			if !isMeter(f) {
				continue
			}
			m, err := newMeter(g, place)
			if err != nil {
				return fmt.Errorf("%s: %w", f.Kind(), err)
			}
			j.meters = append(j.meters, m)
		}
	}
	j.limits, err = limitsOf(j.line.Outputs)
	return err
}

// Run scores the job, on the process's standard streams. base holds what no command line of FFmpeg's can say.
func (j *Job) Run(ctx context.Context, session *vmafpipe.Session, base vmafpipe.Options) error {
	c := newConsole(j.line)
	if !j.line.Global.Has("hide_banner") {
		c.print(cmdline.Info, "vmaf-pipe %s stands in for FFmpeg's %s\n", vmafpipe.Version(), strings.Join(slices.Compact(j.filterKinds()), " and "))
	}
	for _, m := range j.meters {
		for _, text := range m.ignored {
			c.print(cmdline.Warning, "%s %s\n", m.tag(), text)
		}
	}
	// The device opens while the inputs are described. Scoring meets any error again.
	var opening sync.WaitGroup
	opening.Go(func() { _ = session.Open(base) })
	defer opening.Wait()
	s := &scoring{Job: j, session: session, base: base, console: c, stdin: os.Stdin}
	summaries, err := s.directly(ctx)
	if why := (indirect("")); errors.As(err, &why) {
		c.print(cmdline.Info, "vmaf-pipe: FFmpeg decodes and filters, because of %s\n", why)
		summaries, err = s.byPipe(ctx)
	}
	if errors.Is(err, fault.ErrInput) && strings.Contains(err.Error(), " --") {
		return fmt.Errorf("%w\nunder the name ffmpeg, --offset and --shortest are read from the variable %s", err, FlagsVariable)
	} else if err != nil {
		return err
	}
	for i, m := range j.meters {
		if err := m.conclude(c, summaries[i]); err != nil {
			return err
		}
	}
	return nil
}

// FlagsVariable names the variable that holds flags of vmaf-pipe's own for the stand-in.
const FlagsVariable = "VMAF_SHIM_FLAGS"
