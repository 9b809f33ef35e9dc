package run

import (
	"errors"
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// errSlipped ends a leg that has guessed its pairs, at the first that following the pictures would pair otherwise.
var (
	errSlipped     = errors.New("the pictures have slipped")
	errScaledTwice = errors.New("a format has changed midway")
)

// leg is one task in one attempt. It carries what the pipeline scores into the ledger and the record.
//
// With --offset auto a leg may guess that the pairs run one for one, so that the videos can be decoded
// in pieces. It then holds each pair back until the verifier has vouched for it.
type leg struct {
	task
	*result
	videos [2]*feeding

	verifier *pairing.Verifier // nil unless it guesses
	slipped  atomic.Bool
	sighted  []sighting     // the predict stage's
	scored   []report.Frame // the emit stage's
}

// mayGuess reports whether the pairs of --offset auto can be guessed.
func (l *leg) mayGuess() bool {
	r := l.terms.rule
	return r.Found != nil && r.Ratio == 1 && !l.call.isShard() && l.terms.excerpts[0] == pairing.Excerpt{} && l.call.request.FileOption() == ""
}

// pipeline describes the leg's run, as one of so many. Its plan must be closed.
func (l *leg) pipeline(feed pairing.Config, runs int) (pipeline.Config, error) {
	p, err := l.bind()
	if err != nil {
		return pipeline.Config{}, err
	}
	if l.checksRange() {
		p.CheckRange(l.facts.names)
	}
	var s sighting
	_, places := p.Aggregating()
	p.Add(pairing.Thumbnails(p.Format, l.call.CPU, func(pair *[2]thumbnail.Thumbnail) { s.thumbnails = *pair }))
	p.Watch = func(index int, row []float64) {
		s.pair, s.summands = l.outcome.First+index, s.summands[:0]
		for _, place := range places {
			s.summands = append(s.summands, row[place])
		}
		l.see(&s)
	}
	c, from := l.config(p, runs), int(l.ledger.emitted.Load())
	c.Sampled = func(index int) bool {
		pair := feed.Outcome.First + index
		return pair >= from && pair%l.call.Subsample == 0 && l.ledger.owns(pair)
	}
	c.Emit = func(batch []pipeline.Scored) error { return l.emit(batch, p.Columns) }
	c.Review = func(s pipeline.Scored, fetch pipeline.Fetch) error { return l.review(s, p.Columns, fetch) }
	return c, nil
}

func (l *leg) see(s *sighting) {
	if l.scalesTwice(ref) || l.scalesTwice(dis) {
		return
	} else if l.verifier == nil {
		l.ledger.enter(s)
		return
	}
	l.sighted, s.summands = append(l.sighted, *s), nil
	l.verifier.Add(s.thumbnails)
	l.enterVouched()
}

func (l *leg) enterVouched() {
	for ; len(l.sighted) > 0 && l.sighted[0].pair < l.verifier.Vouched; l.sighted = l.sighted[1:] {
		l.ledger.enter(&l.sighted[0])
	}
	l.slipped.Store(l.verifier.Slipped)
}

func (l *leg) emit(batch []pipeline.Scored, columns []int) error {
	if l.scalesTwice(ref) || l.scalesTwice(dis) {
		return errScaledTwice
	}
	values := make([]float64, 0, len(batch)*len(columns))
	for _, s := range batch {
		first := len(values)
		for _, column := range columns {
			values = append(values, s.Row[column])
		}
		l.scored = append(l.scored, report.Frame{
			Index: l.outcome.First + s.Index, RefIndex: s.RefIndex, DisIndex: s.DisIndex, Time: s.Time, Values: values[first:len(values):len(values)],
		})
	}
	if err := l.logEntered(); err != nil || !l.slipped.Load() {
		return err
	}
	return errSlipped
}

// logEntered passes on the frames that the ledger has.
func (l *leg) logEntered() error {
	n, sure := 0, int(l.ledger.seen.Load())
	if l.verifier != nil {
		sure -= extractors.Reach // a pair's motion depends on the pairs that follow it
	}
	for n < len(l.scored) && l.scored[n].Index < sure {
		n++
	}
	if n == 0 {
		return nil
	}
	frames := l.scored[:n:n]
	l.scored = append(make([]report.Frame, 0, len(l.scored)), l.scored[n:]...)
	if l.ledger.emitted.Store(int64(frames[n-1].Index + 1)); l.ledger.shard != nil {
		l.ledger.shard.Logged(frames)
	}
	l.call.emitting.Lock()
	defer l.call.emitting.Unlock()
	return l.record.Add(frames)
}

// conclude ends a leg whose pipeline ended with err. The last guessed pairs stand only if both videos end with them.
func (l *leg) conclude(err error) error {
	if err != nil || l.verifier == nil {
		return err
	}
	if o := l.outcome; !o.Ended || o.Counts[ref].LeftOver+o.Counts[dis].LeftOver > 0 {
		return errSlipped
	}
	l.verifier.End()
	if l.enterVouched(); !l.verifier.Slipped {
		l.verifier = nil // nothing is a guess any more
	}
	return l.emit(nil, nil)
}
