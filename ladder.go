package vmafpipe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/process"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// ladder is one call of the API: a reference, and a job for each of its renditions. Score has one.
type ladder struct {
	Options
	jobs    []*job
	started time.Time
	encodes bool // the distorted video is an output, which is yet to be made

	request   *plan.Request
	rules     pool.Rules
	backend   *backend.Backend
	pipes     *decode.Pipes
	page      *pageFile
	reference *decode.Video
	cancels   []context.CancelCauseFunc // of the videos' contexts

	notices  noticeBoard
	emitting sync.Mutex // held for a job's callbacks and logs, which may share a writer
}

func newLadder(options Options, renditions []Rendition) *ladder {
	l := &ladder{Options: options, started: time.Now(), notices: noticeBoard{tell: options.OnNotice}}
	l.Reference.name("the reference")
	for _, r := range renditions {
		j := &job{ladder: l, Rendition: r}
		j.Distorted.name("the distorted video")
		j.output = output{onFrames: r.OnFrames, paged: l.HTML != "", notices: noticeBoard{tell: l.notices.post}}
		l.jobs = append(l.jobs, j)
	}
	return l
}

func (l *ladder) score(ctx context.Context) (results []Result, err error) {
	if err = l.checkPipes(); err != nil {
		return nil, err
	}
	if err = l.prepare(ctx); err == nil {
		l.measure(ctx)
		results, err = l.finish(ctx)
	} else if l.passesThrough() {
		l.startPipes(ctx, func(error) {})
	}
	l.close()
	err = joinResults(results, err)
	for _, copyErr := range l.closePipes(ctx, err) {
		if err == nil || errors.Is(err, ErrGate) {
			err = copyErr
		} else if !errors.Is(err, copyErr) && ctx.Err() == nil {
			err = errors.Join(err, copyErr)
		}
	}
	return results, err
}

// prepare does all that can fail without the inputs, so that such a failure costs no work.
func (l *ladder) prepare(ctx context.Context) (err error) {
	if err := cmp.Or(l.complete(), l.checkInputs()); err != nil {
		return err
	}
	if l.rules, err = pool.Parse(l.Pools, l.Gates); err != nil {
		return err
	}
	if l.request, err = plan.Resolve(ctx, model.DefaultStore(), l.Models, l.Features); err != nil {
		return err
	}
	inputs, outputs := l.files(), []string{l.HTML}
	if l.encodes {
		inputs, outputs = inputs[:1], append(outputs, l.Distorted.Path)
	}
	for _, m := range l.request.Models {
		inputs = append(inputs, m.Source)
	}
	if l.NoPrediction {
		l.request.Models = nil
	}
	if option := l.request.FileOption(); option != "" && (len(l.jobs) > 1 || l.Shard != Shard{}) {
		return fault.Usage("the option %s needs a run of one whole pair, not a ladder or a shard", option)
	}
	if !l.rules.Empty() {
		if keys, ok := l.request.LikelyKeys(); ok {
			if err := l.rules.Check(keys); err != nil {
				return err
			}
		}
	}
	var logs []Log
	for _, j := range l.jobs {
		logs = append(logs, j.Logs...)
	}
	if err := checkOutputs(logs, inputs, outputs...); err != nil {
		return err
	}
	for _, j := range l.jobs {
		if err := j.createLogs(j.Logs); err != nil {
			return err
		}
	}
	l.page, err = createPage(l.HTML)
	return err
}

// measure scores each job, or leaves it the reason why not.
func (l *ladder) measure(parent context.Context) {
	ctx, cancel := context.WithCancelCause(parent)
	defer cancel(nil)
	l.startPipes(parent, cancel)
	l.open(ctx)
	for _, j := range alive(l.jobs) {
		j.err = j.survey(ctx)
	}
	for pending := alive(l.jobs); len(pending) > 0; {
		// Renditions share a reference only if they need it converted alike.
		var group, rest []*job
		for _, j := range pending {
			if j.sameReference(pending[0]) {
				group = append(group, j)
			} else {
				rest = append(rest, j)
			}
		}
		l.run(ctx, group, true, len(rest) > 0)
		l.runAgain(ctx, group, len(rest) > 0)
		for _, j := range rest {
			if !l.Reference.rereadable() {
				j.err = fault.Input("%s and %s need the reference converted differently, and %s can be read only once; score them in two runs",
					fault.Name(group[0].Distorted.Path), fault.Name(j.Distorted.Path), fault.Name(l.Reference.Path))
			}
		}
		if rest = alive(rest); len(rest) > 0 {
			l.openVideos(ctx, rest)
		}
		pending = alive(rest)
	}
}

// runAgain serves the jobs that could not be decoded in pieces.
// The frames that they emitted are right. Those are scored again, but not emitted again.
func (l *ladder) runAgain(ctx context.Context, group []*job, moreToCome bool) {
	again := slices.DeleteFunc(slices.Clone(group), func(j *job) bool { return !errors.Is(j.err, decode.ErrSerial) })
	for _, j := range again {
		if l.Decoders > 1 || j.scored > 0 || j.shard != nil {
			j.notify("note", "decoding again, serially: %v", j.err)
		}
		j.err, j.fellBack = nil, true
		j.closeVideo()
	}
	if len(again) > 0 {
		l.openVideos(ctx, again)
		l.run(ctx, alive(again), false, moreToCome)
	}
}

// alive returns the jobs that have not failed.
func alive(jobs []*job) []*job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool { return j.err != nil })
}

// failAll gives an error, if it is one, to the jobs that have none.
func failAll(jobs []*job, err error) {
	for _, j := range alive(jobs) {
		j.err = err
	}
}

// finish closes the logs, and writes the page, whose error it returns.
func (l *ladder) finish(ctx context.Context) (results []Result, err error) {
	for _, j := range l.jobs {
		summary, err := j.finish(ctx)
		results = append(results, Result{summary, err})
	}
	return results, l.writePage(ctx, results)
}

// close may be called again.
func (l *ladder) close() {
	l.page.discard()
	for _, cancel := range l.cancels {
		cancel(nil)
	}
	for _, j := range l.jobs {
		j.discardLogs()
		j.closeVideo()
	}
	// Decoders use the device, so they go first.
	if l.closeReference(); l.backend != nil && process.Owned {
		l.backend.Abandon()
	} else if l.backend != nil {
		_ = l.backend.Close() // every result has been read and checked
	}
	l.backend = nil
}
