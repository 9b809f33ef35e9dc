package run

import (
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// ledger is what a job's attempts have achieved. They overlap a little, and each pair is entered once.
type ledger struct {
	shard  *shard.Recorder // nil for a whole run
	replay *plan.Replay
	scenes *worst.Scenes // nil unless there is a page
	// shortlist is nil unless the page needs frames that cannot be read again.
	shortlist *worst.Shortlist[[2]*frame.Frame]
	// excerpts has one entry for each that has been begun.
	excerpts []*excerpt
	// seen and emitted are the pairs after the last that was entered, and the last that was logged.
	seen, emitted atomic.Int64
	pairs         int // of the job's own, sampled or not

	bitRates [2]int64
	segments []decode.Segment
	err      error // why the job has ended early
}

// excerpt is what one stretch of consecutive pairs has shown.
type excerpt struct {
	check pairing.Check
	// first is the first pair that the check was given; -1 before that.
	first   int
	outcome pairing.Outcome // of the last attempt
}

// sighting is what is kept of a pair beside its scores.
type sighting struct {
	pair       int
	thumbnails [2]thumbnail.Thumbnail
	summands   []float64
}

func newLedger(j *job, p *plan.Plan) (l *ledger, err error) {
	l = &ledger{}
	aggregating, _ := p.Aggregating()
	if c := j.call; c.isShard() {
		l.shard = shard.NewRecorder(c.Shard, j.facts.pairs, c.Subsample, aggregating)
	}
	if j.record.Paged {
		l.scenes = &worst.Scenes{}
	}
	l.replay, err = plan.NewReplay(aggregating, p.Format)
	return l, err
}

func (l *ledger) current() *excerpt { return l.excerpts[len(l.excerpts)-1] }

func (l *ledger) beginExcerpt() {
	e := &excerpt{first: -1}
	if l.excerpts = append(l.excerpts, e); l.shard != nil {
		e.check.Judges = func(index int) bool { return l.shard.Owns(e.first + index) }
	}
}

func (l *ledger) owns(pair int) bool { return l.shard == nil || l.shard.Owns(pair) }

// enter takes the next pair, unless an earlier attempt has brought it.
func (l *ledger) enter(s *sighting) {
	if s.pair < int(l.seen.Load()) {
		return
	}
	e := l.current()
	if e.check.Add(&s.thumbnails); e.first < 0 {
		e.first = s.pair
	}
	if l.shard != nil {
		l.shard.Enter(s.pair, &s.thumbnails, s.summands)
	}
	if l.scenes != nil {
		l.scenes.Add(s.pair, &s.thumbnails[ref])
	}
	if l.owns(s.pair) {
		l.pairs++
		l.replay.Add(s.summands)
	}
	l.seen.Store(int64(s.pair + 1))
}

// wanted returns the first pair that is yet to be entered or logged, of which every so many are. Any goroutine may call it.
func (l *ledger) wanted(subsample int) int {
	seen, next := int(l.seen.Load()), int(l.emitted.Load())
	if l.shard != nil {
		next = max(next, l.shard.First)
	}
	if next = divideUp(next, subsample) * subsample; !l.owns(next) {
		return seen
	}
	return min(seen, next)
}
