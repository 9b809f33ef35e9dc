package standin

import (
	"cmp"
	"io"
	"runtime"
	"strconv"
	"strings"
	"time"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/standin/cmdline"
)

// scoring is a job that is being run.
type scoring struct {
	*Job
	session *vmafpipe.Session
	base    vmafpipe.Options
	console *console
	// stdin still has what has been looked at of standard input.
	stdin io.Reader
}

// options returns those of a meter's run, for two videos in the order of its pads.
// The pictures are compared as they are, since the graph says what is to be done to them.
func (s *scoring) options(m *meter, videos [2]vmafpipe.Input) vmafpipe.Options {
	o := s.base
	o.Reference, o.Distorted = videos[m.referencePad()], videos[1-m.referencePad()]
	o.AsStored, o.NoEncodeFormat = true, true
	o.Models, o.Features, o.NoPrediction, o.Subsample = m.models, m.features, len(m.models) == 0, m.subsample
	o.Threads = cmp.Or(o.Threads, min(m.threads, runtime.GOMAXPROCS(0)))
	if m.log.Path != "" {
		o.Logs = []vmafpipe.Log{m.log}
	}
	o.OnFrames = m.collect
	inFFmpegsTerms := strings.NewReplacer(
		"the reference comes first", "the reference is the filter's "+[2]string{"first", "second"}[m.referencePad()]+" input",
		"--subsample", "n_subsample", "-m 4k and -m v1-4k are", "model=version=vmaf_4k_v0.6.1 is")
	o.OnNotice = func(n vmafpipe.Notice) {
		level := map[string]int{"note": cmdline.Info, "warning": cmdline.Warning}[n.Kind]
		s.console.print(level, "%s %s: %s\n", m.tag(), n.Kind, inFFmpegsTerms.Replace(n.Text))
	}
	return o
}

// limits are what the output's options leave of the pairs; 0 is all.
type limits struct {
	frames int
	// length counts from the first pair, and end is a timestamp.
	length, end time.Duration
}

// limitsOf reads -frames, -t and -to. An output's -ss only moves the end of -t: FFmpeg scores the frames that it then discards.
func limitsOf(outputs []cmdline.File) (l limits, _ error) {
	for _, output := range outputs {
		var start time.Duration
		for _, o := range output.Options {
			ok := true
			switch o.Name {
			case "frames", "vframes":
				if !strings.HasPrefix(o.Streams, "a") {
					l.frames, _ = strconv.Atoi(o.Value)
					ok = l.frames > 0
				}
			case "ss":
				start, ok = cmdline.Duration(o.Value)
			case "t", "to":
				limit := map[string]*time.Duration{"t": &l.length, "to": &l.end}[o.Name]
				*limit, _ = cmdline.Duration(o.Value)
				ok = *limit > 0
			}
			if !ok {
				return l, fault.Usage("the output's -%s is %q, but must be a positive number", o.Name, o.Value)
			}
		}
		if l.length > 0 {
			if l.end = 0; start > 0 {
				l.length, l.end = 0, start+l.length
			}
		}
	}
	if len(outputs) > 1 && l != (limits{}) {
		return l, fault.Usage("-frames, -t and -to can be honoured only with a single output")
	}
	return l, nil
}
