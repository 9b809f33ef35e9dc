package run

import (
	"cmp"
	"errors"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// judged is how a rendition's run ended.
type judged struct {
	report.Ending
	job *job // nil if it was never scored
}

// judge looks at what the attempts have shown of the pairing and the lengths.
func (j *job) judge() judged {
	l := j.ledger
	e := report.Ending{Err: l.err, Pairs: l.pairs, BitRates: l.bitRates, Aggregates: l.replay.Aggregates(), Package: j.packaging()}
	var frozen []int
	identical := true
	for _, x := range l.excerpts {
		o := &x.outcome
		for side, c := range o.Counts {
			sum := &e.Counts[side]
			sum.Read, sum.Paired, sum.LeftOver = sum.Read+c.Read, sum.Paired+c.Paired, c.LeftOver
		}
		e.Offset, e.Dropped, e.Repeated, e.Missing = j.facts.offset+o.Offset, o.Dropped, o.Repeated, e.Missing+o.Missing
		if l.err != nil {
			continue
		}
		v := j.verdict(x)
		// A shift explains unequal lengths, and damage explains both.
		mismatch := checkPictures(j.record, v, j.pairingTerms(), j.facts.names)
		if v.Shift == nil && mismatch != nil {
			mismatch = errors.Join(mismatch, o.Lengths)
		}
		e.Err = cmp.Or(e.Err, o.Damage, mismatch, o.Lengths)
		frozen, identical = append(frozen, v.Frozen...), identical && v.Identical
	}
	if e.Frozen = among(frozen); len(l.excerpts) > 1 {
		e.Share = j.terms.share
	}
	if l.shard != nil {
		e.Part = l.shard.Finish(l.current().check.Record)
	}
	if l.err == nil && (l.shard == nil || l.shard.End < 0) {
		noteFindings(j.record, e, j.call.AutoOffset, j.facts.names[dis])
	}
	if identical && l.err == nil {
		warnIfIdentical(j.record)
	}
	if e.Err == nil && j.record.Frames() == 0 && l.shard == nil {
		e.Err = fault.Input("--subsample %d leaves no frame of the excerpt", j.call.Subsample)
	}
	e.Err = cmp.Or(e.Err, strictness(j.call.Strict, j.record))
	return judged{e, j}
}

// verdict ends an excerpt's check. Of a shard it keeps only what fails the whole run for certain; merging judges the rest.
func (j *job) verdict(x *excerpt) (v pairing.Verdict) {
	x.check.End(x.outcome.Tail)
	first := x.first
	if part := j.ledger.shard; part == nil {
		v = x.check.Verdict(surplus(j.terms.rule.Ratio, x.outcome.Counts[ref].LeftOver, x.outcome.Counts[dis].LeftOver))
	} else if first = part.First; !j.pairingTerms().Chosen {
		v.Shift = x.check.Certain()
	}
	if v.Shift != nil {
		v.Shift = &pairing.Shift{Pair: first + v.Shift.Pair, Pairs: v.Shift.Pairs, Early: v.Shift.Early && first == 0}
	}
	for i := range v.Frozen {
		v.Frozen[i] += first
	}
	return v
}

// surplus is what pairing.Evidence.Verdict takes.
func surplus(ratio float64, refLeftOver, disLeftOver int) int {
	if difference := refLeftOver - disLeftOver; ratio == 1 && max(difference, -difference) <= pairing.ToleratedLeftOver {
		return difference
	}
	return 0
}

func among(sorted []int) func(int) bool {
	return func(n int) bool {
		_, found := slices.BinarySearch(sorted, n)
		return found
	}
}

// checkPictures fails if the pictures do not belong together. That is only a warning if the pairing is the user's own.
func checkPictures(record *report.Record, v pairing.Verdict, terms pairing.Terms, names [2]string) error {
	switch text := terms.Explain(v, names); {
	case text == "":
	case terms.Chosen:
		record.Post(report.Warning("%s", text))
	default:
		return fault.Input("%s", text)
	}
	return nil
}

func noteFindings(record *report.Record, e report.Ending, autoOffset bool, name string) {
	if autoOffset {
		record.Post(report.Note("--offset auto found the offset %d, %d dropped frames and %d repeated ones", e.Offset, e.Dropped, e.Repeated))
	}
	if e.Missing > 0 {
		record.Post(report.Note("%s lacks %d frames; the picture that stays on screen is scored in their place", fault.Name(name), e.Missing))
	}
}

func warnIfIdentical(record *report.Record) {
	if models := record.Info().Models; len(models) > 0 && record.Frames() > 0 {
		if score := record.Tally().Pooled(models[0].Key).Mean; score < 99.995 {
			record.Post(report.Warning("the inputs look identical, yet score %.2f: the model gives less than 100 where there is little motion", score))
		}
	}
}

// strictness makes a record's first warning an error, if the call is strict.
func strictness(strict bool, record *report.Record) error {
	for _, n := range record.Notices() {
		if strict && n.Kind == "warning" {
			return fault.Input("--strict: %s", n.Text)
		}
	}
	return nil
}

// packaging compares what a playlist states of a rendition with its segments. It is nil for any other input.
func (j *job) packaging() *report.Package {
	if len(j.ledger.segments) == 0 || j.record.Frames() == 0 {
		return nil
	}
	p, key := &report.Package{StatedBandwidth: j.sources[dis].Bandwidth}, report.Headline(j.record.Info())[0]
	for _, s := range j.ledger.segments {
		if s.Duration > 0 {
			p.PeakBandwidth = max(p.PeakBandwidth, int64(8*float64(s.Bytes)/s.Duration.Seconds()))
		}
		mean, ok := j.record.Tally().MeanBetween(key, s.Start, s.Start+s.Duration)
		if ok && (p.WorstSegment == "" || mean != float64(p.WorstMean) && mean > float64(p.WorstMean) == pool.HigherIsWorse(key)) {
			p.WorstSegment, p.WorstMean = s.Name, pool.Number(mean)
		}
	}
	return p
}
