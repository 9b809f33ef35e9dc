package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// task describes a job's next attempt. An attempt that cannot go on leads to a new task.
type task struct {
	*job
	way
	// anchor is where pairing.ByPicture takes up again, or nil.
	anchor *pairing.Anchor
}

// way is what the tasks of one attempt have in common.
type way struct {
	reference reading
	excerpt   int
	// serial rules decoding in pieces out, and unsought seeking. yields allows pieces again after a slip.
	serial, unsought, yields bool
}

// leadIn is how many pairs an attempt scores again, since motion looks back at them.
const leadIn = 2 * extractors.Reach

// needed is the first pair that an attempt would have to feed, if it began now.
func (j *job) needed() (from int) {
	if j.ledger.shard != nil {
		from, _ = j.ledger.shard.Needs()
	}
	if j.call.request.FileOption() != "" {
		return from // its files are written anew
	}
	return max(from, j.ledger.wanted(j.call.Subsample)-leadIn)
}

// score makes attempts until each job is done, or has an error in its ledger.
func score(ctx context.Context, jobs []*job) {
	var pending []task
	for _, j := range jobs {
		pending = append(pending, j.begin(0))
	}
	for len(pending) > 0 {
		first := pending[0]
		others := func(t task) bool { return t.way != first.way }
		group := slices.DeleteFunc(slices.Clone(pending), others)
		pending = slices.DeleteFunc(pending, func(t task) bool { return !others(t) })
		var next []task
		for i, result := range attempt(ctx, group) {
			if t, more := group[i].after(result); more {
				next = append(next, t)
			} else if !t.call.Alone {
				t.sources[dis].release()
			}
		}
		pending = append(next, pending...)
		if first.sources[ref].tape == nil {
			continue
		}
		pending = slices.DeleteFunc(pending, func(t task) bool {
			if t.reference != first.reference {
				t.ledger.err = fault.Input("%s and %s need the reference converted differently, and %s can be read only once; score them in two runs",
					fault.Name(first.facts.names[dis]), fault.Name(t.facts.names[dis]), fault.Name(t.facts.names[ref]))
			}
			return t.ledger.err != nil
		})
	}
}

// begin returns the first task of one of a job's excerpts.
func (j *job) begin(excerpt int) task {
	j.ledger.beginExcerpt()
	j.record.Tally().StartExcerpt()
	return task{job: j, way: way{reference: j.terms.readings[ref], excerpt: excerpt}}
}

// result is how an attempt ended for one task.
type result struct {
	outcome pairing.Outcome
	// anchor is the one from which the pairs were taken to run one for one, or nil.
	anchor *pairing.Anchor
	err    error
}

// after enters a result in the ledger, and returns the task that follows from it, if one does.
func (t task) after(r result) (next task, more bool) {
	next, t.ledger.current().outcome = t, r.outcome
	// The frames that were emitted are right, so the next attempt starts just before the first that was not.
	if r.anchor != nil {
		if next.anchor = new(r.anchor.At(max(t.needed(), r.anchor.Pair))); next.anchor.Pair == 0 {
			next.anchor = nil
		}
	}
	switch {
	case errors.Is(r.err, pairing.ErrSeek) && !t.unsought:
		next.unsought = true
	case errors.Is(r.err, errScaledTwice):
		if next.job, t.ledger.err = t.scaledOnce(); t.ledger.err != nil {
			return t, false
		}
		next.reference = next.terms.readings[ref]
	case errors.Is(r.err, errSlipped):
		next.serial, next.yields = true, true
	case errors.Is(r.err, pairing.ErrSteady):
		next.serial, next.yields, next.anchor = false, false, new(r.outcome.Anchor.At(t.needed()))
	case errors.Is(r.err, decode.ErrSerial) && !t.serial:
		if next.serial = true; t.call.Decoders > 1 || t.record.Frames() > 0 || t.call.isShard() {
			t.record.Post(report.Note("decoding again, serially: %v", r.err))
		}
	case errors.Is(r.err, gpu.ErrOutOfMemory):
		t.ledger.err = fmt.Errorf("%w; a smaller --batch, --hwaccel none or --backend cpu needs less", r.err)
		return t, false
	case r.err != nil || r.outcome.Damage != nil || r.outcome.Ended || t.excerpt == len(t.terms.excerpts)-1:
		t.ledger.err = r.err
		return t, false
	default:
		next = t.begin(t.excerpt + 1)
	}
	return next, true
}

// scalesTwice reports whether a decoder now brings frames to its video's first size, from which the pipeline would scale them again.
func (j *job) scalesTwice(side int) bool {
	r := j.terms.readings[side]
	if !r.inPipeline || !j.sources[side].changed.Load() {
		return false
	}
	shown := r.conversion.Of(j.facts.infos[side].Format)
	return shown.Width != r.conversion.Format.Width || shown.Height != r.conversion.Format.Height
}

// scaledOnce returns a job in which such a video's decoder does all the converting.
func (j *job) scaledOnce() (*job, error) {
	next := *j
	for side, r := range j.terms.readings {
		if !j.scalesTwice(side) {
			continue
		} else if j.sources[ref].tape != nil || j.sources[dis].tape != nil {
			return nil, fault.Input("the size of %s changes midway, and a pipe cannot be read again; --%s-filter scale=%d:%d:flags=%s gives all frames one size",
				fault.Name(j.facts.names[side]), [2]string{"ref", "dis"}[side], j.terms.format.Width, j.terms.format.Height, decode.ExactScaling)
		}
		next.terms.readings[side] = decoderReading(r.conversion)
		next.terms.readings[side].filter = r.filter
	}
	return &next, nil
}
