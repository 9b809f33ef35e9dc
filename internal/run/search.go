package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/encode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/search"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// A search's samples, unless the call has others.
const searchSamples, searchSampleLength = 6, 4 * time.Second

// Probe is one value that a search has tried.
type Probe struct {
	// Setting is the option and its value, as in "crf=27".
	Setting string
	// Whole is false if only samples were encoded.
	Whole bool
	// Row has the bit rate, the scores, and whether each gate has passed.
	Row table.Row
	// Gates says in a few words how each one went.
	Gates []string
}

// Found is the end of a search.
type Found struct {
	Setting, Path string
	Summary       *report.Summary
	Probes        []Probe
}

// searcher makes a search's encodes.
type searcher struct {
	session *Session
	call    Call // with no outputs
	job     encode.Job
	values  search.Range
	samples []pairing.Excerpt
	onProbe func(Probe)
	probes  []Probe

	mu sync.Mutex
	// best is the whole encode that the search would end with now. The others are gone.
	best        *draft
	bestOutcome search.Outcome
	bestIndex   int
}

// Search makes the smallest encode that passes the call's gates, and delivers it as Encode does. The call's table lists the probes.
func (s *Session) Search(ctx context.Context, call Call, job encode.Job, values search.Range, onProbe func(Probe)) (found Found, _ error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	shared := call
	shared.Renditions = slices.Clone(call.Renditions)
	shared.Renditions[0].Logs = slices.DeleteFunc(slices.Clone(shared.Renditions[0].Logs), report.Target.Streams)
	p, err := s.prepare(ctx, shared, job.Output) // so that a bad path costs no encode
	if err != nil {
		return found, err
	}
	defer p.discard()
	r := &searcher{session: s, call: call, job: job, values: values, onProbe: onProbe}
	if r.samples, err = samplesOf(ctx, &call); err != nil {
		return found, err
	} else if call.Samples > 0 {
		r.call.Samples, r.call.Excerpt = 0, pairing.Excerpt{}
	}
	wanted := call.Renditions[0]
	r.job.Log, r.call.HTML, r.call.Table, r.call.OnNotice, r.call.Single = nil, "", "", nil, true
	r.call.Renditions = []Rendition{{Input: wanted.Input}}
	defer func() {
		if r.best != nil {
			r.best.discard()
		}
	}()
	err = search.Find(len(values.Values), len(r.samples) > 0, func(indexes []int, whole bool) ([]search.Outcome, error) {
		return r.probe(ctx, indexes, whole)
	})
	if found.Probes = r.probes; errors.Is(err, search.ErrNoEffect) {
		return found, fault.Usage("%s and %s give encodes of one size; does this encoder have that option?", r.setting(0), r.setting(len(values.Values)-1))
	} else if err != nil {
		return found, err
	}

	d := r.best
	if err := s.redirect(ctx, d, &call); err != nil {
		path, keepErr := d.encode.Keep()
		return Found{Path: path, Probes: r.probes}, explainKept(path, keepErr, err)
	}
	results, path, err := d.deliver(ctx, d.judged, d.encode, job.Output)
	found.Setting, found.Path, found.Summary = r.setting(r.bestIndex), path, results[0].Summary
	if errors.Is(err, fault.ErrGate) {
		err = fmt.Errorf("no value passes the gates; %s comes nearest\n%w", found.Setting, err)
	}
	var rows []table.Row
	for _, probe := range r.probes {
		rows = append(rows, probe.Row)
	}
	return found, cmp.Or(p.writeRows(rows), err)
}

// redirect gives a probe's draft the outputs of a call. If there are any, the file is scored once more.
func (s *Session) redirect(ctx context.Context, d *draft, to *Call) error {
	wanted, r := to.Renditions[0], &d.call.Renditions[0]
	if len(wanted.Logs) == 0 && wanted.OnStart == nil && wanted.OnFrames == nil && to.HTML == "" {
		(&report.Board{Tell: to.OnNotice}).Post(d.notices.Notices()...)
		return nil
	}
	r.Logs, r.OnStart, r.OnFrames, d.call.HTML, d.call.OnNotice = wanted.Logs, wanted.OnStart, wanted.OnFrames, to.HTML, to.OnNotice
	p, err := s.prepare(ctx, d.call, "")
	if err == nil {
		d.prepared.discard()
		d.prepared, d.judged = p, s.measure(ctx, p, &pipes{})
	}
	return err
}

// samplesOf spreads excerpts over what a call encodes. There are none if they would save less than half.
func samplesOf(ctx context.Context, c *Call) (samples []pairing.Excerpt, _ error) {
	video, err := decode.Open(ctx, c.Reference.Spec)
	if err != nil {
		return nil, err
	}
	defer video.Close()
	info := video.Info()
	interval := (&pairing.Rule{Rates: [2]float64{info.Rate}}).Interval(ref)
	timeOf := func(p pairing.Position) time.Duration { return p.Time + time.Duration(p.Frames)*interval }
	n, each, start := searchSamples, searchSampleLength, timeOf(c.Excerpt.Start)
	length := timeOf(pairing.Position{Frames: info.Frames}) - start
	if c.Samples > 0 {
		n, each = c.Samples, timeOf(c.Excerpt.Length)
	} else if c.Excerpt.Length != (pairing.Position{}) {
		length = min(length, timeOf(c.Excerpt.Length))
	}
	for i := 0; i < n && 2*time.Duration(n)*each <= length; i++ {
		middle := start + length/time.Duration(2*n)*time.Duration(2*i+1)
		samples = append(samples, pairing.Excerpt{Start: pairing.Position{Time: middle - each/2}, Length: pairing.Position{Time: each}})
	}
	return samples, nil
}

func (r *searcher) setting(index int) string { return r.values.Option + "=" + r.values.Values[index] }

// piece is a scored encode: a probe, or one of its samples.
type piece struct {
	*report.Summary
	frames []report.Frame // of a sample
}

// probe is a search.Encoder.
func (r *searcher) probe(parent context.Context, indexes []int, whole bool) (outcomes []search.Outcome, _ error) {
	excerpts := r.samples
	if whole {
		excerpts = []pairing.Excerpt{r.call.Excerpt}
	}
	group, ctx := errgroup.WithContext(parent)
	group.SetLimit(max(r.call.Threads/4, 2)) // an encoder has threads of its own
	pieces := make([][]piece, len(indexes))
	for i, index := range indexes {
		pieces[i] = make([]piece, len(excerpts))
		for k, excerpt := range excerpts {
			group.Go(func() (err error) {
				if pieces[i][k], err = r.encode(ctx, parent, index, excerpt, whole); err != nil {
					return fmt.Errorf("with %s: %w", r.setting(index), err)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i, index := range indexes {
		summary, name := pieces[i][0].Summary, r.setting(index)
		if !whole {
			summary, name = r.pooled(pieces[i]), name+" (samples)"
		}
		outcome, result := outcomeOf(summary), report.Result{Summary: summary, Name: name}
		probe := Probe{Setting: r.setting(index), Whole: whole, Row: table.RowOf(result)}
		for _, g := range summary.Gates {
			verdict := map[bool]string{true: "passes", false: "fails"}[g.Passed]
			probe.Gates = append(probe.Gates, fmt.Sprintf("%s %s with %.6g", fault.Name(g.Rule), verdict, g.Value))
		}
		if !outcome.Passed {
			probe.Row.Result = table.FailedGate
		}
		if outcomes, r.probes = append(outcomes, outcome), append(r.probes, probe); r.onProbe != nil {
			r.onProbe(probe)
		}
	}
	return outcomes, nil
}

func outcomeOf(s *report.Summary) search.Outcome {
	o := search.Outcome{BitRate: float64(s.BitRate), Passed: true}
	for _, g := range s.Gates {
		o.Margins, o.Passed = append(o.Margins, g.Margin), o.Passed && g.Passed
	}
	return o
}

// encode makes and scores one piece. The end of round stops it, but a whole encode that is finished lasts as long as ctx.
func (r *searcher) encode(round, ctx context.Context, index int, excerpt pairing.Excerpt, whole bool) (made piece, _ error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer context.AfterFunc(round, func() { stop(context.Cause(round)) })()
	call, job := r.call, r.job
	call.Excerpt, call.Renditions, job.Args = excerpt, slices.Clone(call.Renditions), r.values.Apply(job.Args, index)
	if !whole {
		call.Renditions[0].OnStart = func(report.Info) { made.frames = nil }
		call.Renditions[0].OnFrames = func(frames []report.Frame) error {
			made.frames = append(made.frames, frames...)
			return nil
		}
	}
	d, err := r.session.draft(ctx, call, job)
	if err != nil {
		return made, err
	}
	loser := d
	defer func() {
		if loser != nil {
			loser.discard()
		}
	}()
	if err := r.session.rescore(ctx, d); err != nil {
		return made, err
	}
	result := d.summarise(ctx, d.judged)[0]
	if made.Summary = result.Summary; result.Err != nil && !errors.Is(result.Err, fault.ErrGate) {
		return made, result.Err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if outcome := outcomeOf(made.Summary); whole && (r.best == nil || search.Compare(outcome, r.bestOutcome) < 0) {
		loser, r.best, r.bestOutcome, r.bestIndex = r.best, d, outcome, index
	}
	return made, nil
}

// pooled judges samples as one video.
func (r *searcher) pooled(samples []piece) *report.Summary {
	var record report.Record
	_ = record.Begin(report.Header{Info: samples[0].Info}, r.call.Rules) // each sample has begun so
	var bits float64
	for _, sample := range samples {
		record.Tally().StartExcerpt()
		_ = record.Add(sample.frames) // it has no logs
		bits += float64(sample.BitRate) * float64(sample.Frames)
	}
	summary, _ := record.Summarise(report.Ending{}) // the gates are in it
	summary.BitRate = int64(bits / float64(summary.Frames))
	return summary
}
