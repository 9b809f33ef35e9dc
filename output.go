package vmafpipe

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/shard"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// output receives the scores of one pair of videos, as they are made or merged.
type output struct {
	onFrames func([]Frame) error
	notices  noticeBoard
	logs     []*report.Log
	paged    bool // a page will show the frames

	info        Info
	tally       *pool.Tally // nil until the run has begun
	scored      int
	first, next int   // the first index, and the one after the last
	refIndices  []int // of each frame, for a page
}

func (o *output) createLogs(logs []Log) error {
	for _, l := range logs {
		if l.Precision < NoDecimals || l.Precision > 17 {
			return fault.Usage("--precision is %d, but must be from 0 to 17, or max", l.Precision)
		}
		if l.Writer != nil {
			l.Path = ""
		} else if l.Path == "" {
			return fault.Usage("a log needs a path or a writer")
		}
		log, err := report.Create(l.Path, l.Writer, cmp.Or(l.Format, "xml"), l.Precision.digits())
		if err != nil {
			return err
		}
		o.logs = append(o.logs, log)
	}
	return nil
}

// discardLogs leaves the files of the logs that were not closed as they were.
func (o *output) discardLogs() {
	for _, log := range o.logs {
		log.Discard()
	}
}

// begin completes the header from the info.
func (o *output) begin(info Info, h report.Header, rules pool.Rules) (err error) {
	if o.tally, err = pool.NewTally(rules, info.Keys, info.scoreKeys()); err != nil {
		return err
	}
	for _, key := range report.Headline(info.Keys, info.scoreKeys()) {
		if o.paged {
			o.tally.Keep(key)
		}
	}
	o.info = info
	h.Version, h.Width, h.Height, h.Keys = "vmaf-pipe "+Version(), info.Format.Width, info.Format.Height, info.Keys
	for _, log := range o.logs {
		log.Begin(h)
	}
	return nil
}

// write takes over the frames' values.
func (o *output) write(frames []report.Frame) error {
	for _, f := range frames {
		if o.tally.Add(f.DisIndex, f.Time, f.Values); o.scored == 0 {
			o.first = f.Index
		}
		if o.next, o.scored = f.Index+1, o.scored+1; o.paged {
			o.refIndices = append(o.refIndices, f.RefIndex)
		}
	}
	var err error
	for _, log := range o.logs {
		err = cmp.Or(err, log.Write(frames)) // the others still get the frames that their pools hold
	}
	if err != nil || o.onFrames == nil || len(frames) == 0 {
		return err
	}
	public := make([]Frame, len(frames))
	for i, f := range frames {
		public[i] = Frame(f)
	}
	return o.onFrames(public)
}

// ending is what is known of a run only when it is over.
type ending struct {
	report.Run // its inputs, offset and slips
	aggregates []extractors.Aggregate
	elapsed    time.Duration
	part       *shard.Part
}

// end closes the logs of a run that ended with err. A failed run that scored nothing has no summary.
func (o *output) end(e ending, err error) (*Summary, error) {
	if o.tally == nil {
		_ = o.begin(Info{}, report.Header{}, pool.Rules{}) // only rules can fail
	}
	s := o.summarise(e, err == nil)
	footer := s.footer(e)
	if footer.FPS = float64(o.next-o.first) / max(e.elapsed.Seconds(), 1e-9); err != nil {
		footer.Run.Error = err.Error()
	}
	for _, log := range o.logs {
		if e.part != nil {
			e.part.Precision = log.Precision()
			footer.Run.Part, footer.Run.Shard = e.part.String(), e.part
		}
		// A log that failed during the run has said so already.
		if closeErr := log.Close(footer); closeErr != nil && (err == nil || closeErr.Error() != err.Error()) {
			err = errors.Join(err, closeErr)
		}
	}
	if err != nil && o.scored == 0 {
		return nil, err
	} else if err != nil {
		return s, err
	}
	for _, g := range s.Gates {
		if !g.Passed {
			err = errors.Join(err, fault.Gate(fmt.Errorf("gate %s", g.Text)))
		}
	}
	return s, err
}
