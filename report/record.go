package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// Record receives the scores of one pair of videos, as they are made or merged. It logs them, and sums them up.
type Record struct {
	Board
	// OnFrames, if not nil, is given each batch after the logs.
	OnFrames func([]Frame) error
	// Paged says that a page will show the frames.
	Paged bool

	logs       []*Log
	header     Header
	tally      *pool.Tally // nil until Begin
	refIndices []int       // of each frame, for a page
}

// CreateLogs starts the logs. The record must then be closed or discarded.
func (r *Record) CreateLogs(ctx context.Context, targets []Target) error {
	for _, target := range targets {
		log, err := Create(ctx, target)
		if err != nil {
			return err
		}
		r.logs = append(r.logs, log)
	}
	return nil
}

// Discard leaves the files of the logs that were not closed as they were.
func (r *Record) Discard() {
	for _, log := range r.logs {
		log.Discard()
	}
}

// KeepStreams discards all logs but those that their reader has been reading.
func (r *Record) KeepStreams() {
	r.logs = slices.DeleteFunc(r.logs, func(log *Log) bool {
		if !log.target.Streams() {
			log.Discard()
		}
		return !log.target.Streams()
	})
}

// Begin writes the logs' headers.
func (r *Record) Begin(h Header, rules pool.Rules) (err error) {
	headline := Headline(h.Info)
	if r.tally, err = pool.NewTally(rules, h.Keys, scoreKeys(h.Info), cmp.Or(headline...)); err != nil {
		return err
	}
	if r.Paged {
		for _, key := range headline {
			r.tally.Keep(key)
		}
	}
	r.header = h
	for _, log := range r.logs {
		log.Begin(h)
	}
	return nil
}

// Info describes the run, once it has begun.
func (r *Record) Info() Info { return r.header.Info }

// Tally holds the frames so far. It is nil before Begin.
func (r *Record) Tally() *pool.Tally { return r.tally }

// Frames is the number of frames so far.
func (r *Record) Frames() int {
	if r.tally == nil {
		return 0
	}
	return r.tally.Len()
}

// RefIndex is the reference frame of the i-th frame of a record that is Paged.
func (r *Record) RefIndex(i int) int { return r.refIndices[i] }

// Add takes over the next frames.
func (r *Record) Add(frames []Frame) (err error) {
	for _, f := range frames {
		if r.tally.Add(pool.Place{Index: f.Index, Number: f.DisIndex, Time: f.Time}, f.Values); r.Paged {
			r.refIndices = append(r.refIndices, f.RefIndex)
		}
	}
	for _, log := range r.logs {
		err = cmp.Or(err, log.Write(frames)) // the others still get the frames that their pools hold
	}
	if err != nil || r.OnFrames == nil || len(frames) == 0 {
		return err
	}
	return r.OnFrames(frames)
}

// Ending is what is known of a run only when it is over.
type Ending struct {
	// Err is why the run is incomplete, or nil.
	Err    error
	Counts [2]FrameCounts
	// Pairs counts those of the run, sampled or not.
	Pairs                              int
	BitRates                           [2]int64
	Offset, Dropped, Repeated, Missing int
	Package                            *Package
	Aggregates                         []extractors.Aggregate
	// Frozen reports whether a pair's distorted picture stood still while its reference moved. It may be nil.
	Frozen func(index int) bool
	// Share is the part of the video that samples covered; 0 unless the run is an estimate.
	Share   float64
	Elapsed time.Duration
	// Part, if not nil, returns what a shard's log of some precision holds for merging.
	Part func(precision int) any
}

// Summarise sums the frames up, and judges the gates. The error is the ending's, or else that of the gates that failed.
func (r *Record) Summarise(e Ending) (*Summary, error) {
	s := &Summary{
		Info: r.header.Info, Complete: e.Err == nil, Frames: r.Frames(), Notices: r.Notices(), Elapsed: e.Elapsed,
		Pooled: map[string]pool.Pooled{}, Pools: map[string]pool.Pool{}, Aggregates: map[string]float64{},
		ReferenceFrames: e.Counts[0], DistortedFrames: e.Counts[1], BitRate: e.BitRates[1], Package: e.Package,
		Offset: e.Offset, Dropped: e.Dropped, Repeated: e.Repeated, Missing: e.Missing,
	}
	if s.Frames == 0 {
		return s, e.Err
	}
	for _, key := range s.Keys {
		s.Pooled[key] = r.tally.Pooled(key)
	}
	for _, a := range e.Aggregates {
		s.Aggregates[a.Key] = a.Value
	}
	if s.Pools = r.tally.Pools(); e.Err != nil {
		return s, e.Err
	}
	if e.Share > 0 {
		s.Margins = r.tally.Margins(e.Share)
	}
	s.Gates = r.tally.Gates()
	s.Flaws = r.tally.Flaws(s.Gates, e.Frozen)
	var failed []error
	for _, g := range s.Gates {
		if !g.Passed {
			failed = append(failed, fault.Gate(fmt.Errorf("gate %s", g.Text)))
		}
	}
	return s, errors.Join(failed...)
}

// Close ends the logs with a summary, and puts their files in place.
func (r *Record) Close(s *Summary, e Ending) (err error) {
	f := Footer{FPS: float64(e.Pairs) / max(e.Elapsed.Seconds(), 1e-9), Run: Logged(s)}
	if f.Run.Reference.BitRate = e.BitRates[0]; e.Err != nil {
		f.Run.Error = e.Err.Error()
	}
	if s.Frames > 0 {
		f.Aggregates = e.Aggregates
		for _, key := range s.Keys {
			f.Pooled = append(f.Pooled, s.Pooled[key])
		}
	}
	for _, log := range r.logs {
		if e.Part != nil {
			f.Run.Part, f.Run.Shard = fmt.Sprintf("%d/%d", s.Shard.Index, s.Shard.Count), e.Part(log.out.precision)
		}
		// A log that failed during the run has said so already.
		if closeErr := log.Close(f); closeErr != nil && closeErr.Error() != f.Run.Error {
			err = errors.Join(err, closeErr)
		}
	}
	return err
}
