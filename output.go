package vmafpipe

import (
	"cmp"
	"errors"
	"os"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/internal/plan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/report"
)

// output is the part of a job that receives scores.
type output struct {
	info   Info
	plan   *plan.Plan
	logs   []*report.Log
	pools  []report.Pool
	scored int
	next   int // the first index that has not been emitted
}

// createLogs comes before any work, so that a log that cannot be written costs none.
func (j *job) createLogs() error {
	for _, l := range j.Logs {
		if l.Precision < NoDecimals || l.Precision > 17 {
			return fault.Usage("--precision is %d, but must be from 0 to 17, or max", l.Precision)
		}
		if l.Writer != nil {
			l.Path = ""
		} else if l.Path == "" {
			return fault.Usage("a log needs a path or a writer")
		}
		for _, in := range j.inputs() {
			if sameFile(l.Path, in.Path) {
				return fault.Usage("the log %s would overwrite an input", fault.Name(l.Path))
			}
		}
		log, err := report.Create(l.Path, l.Writer, cmp.Or(l.Format, "xml"), l.Precision.digits())
		if err != nil {
			return err
		}
		j.logs = append(j.logs, log)
	}
	return nil
}

func sameFile(log, input string) bool {
	a, errA := os.Stat(log)
	b, errB := os.Stat(input)
	if input == "-" {
		b, errB = os.Stdin.Stat()
	}
	return errA == nil && errB == nil && a.Mode().IsRegular() && os.SameFile(a, b)
}

// begin announces the run. A second attempt at it only brings a new plan.
func (j *job) begin(p *plan.Plan) {
	again := j.plan != nil
	if j.plan = p; again {
		return
	}
	j.info = Info{
		Format: publicFormat(p.Format), Keys: p.Keys, ExpectedFrames: j.expectedFrames(),
		Backend: j.backend.Name, Device: j.backend.DeviceName,
	}
	for side, to := range []*InputInfo{&j.info.Reference, &j.info.Distorted} {
		info := j.videos[side].Original
		*to = InputInfo{j.videos[side].Name, publicFormat(info.Format), info.Rate, info.Codec, info.Decoder}
	}
	for _, m := range j.request.Models {
		j.info.Models = append(j.info.Models, Model{m.Name, m.Source})
	}
	j.pools = make([]report.Pool, len(p.Keys))
	for _, log := range j.logs {
		log.Begin(report.Header{Version: "vmaf-pipe " + Version(), Width: p.Format.Width, Height: p.Format.Height, Keys: p.Keys})
	}
	if j.OnStart != nil {
		j.OnStart(j.info)
	}
}

func (j *job) emit(batch []pipeline.Scored) error {
	width := len(j.plan.Columns)
	logged, values := make([]report.Frame, 0, len(batch)), make([]float64, 0, len(batch)*width)
	for _, s := range batch {
		if s.Index < j.next {
			continue
		}
		for i, column := range j.plan.Columns {
			values = append(values, s.Row[column])
			j.pools[i].Add(s.Row[column])
		}
		logged = append(logged, report.Frame{
			Index: s.Index, RefIndex: s.RefIndex, DisIndex: s.DisIndex, Time: s.Time, Values: values[len(values)-width : len(values) : len(values)],
		})
		j.next, j.scored = s.Index+1, j.scored+1
	}
	for _, log := range j.logs {
		if err := log.Write(logged); err != nil {
			return err
		}
	}
	if j.OnFrames == nil || len(logged) == 0 {
		return nil
	}
	frames := make([]Frame, len(logged))
	for i, f := range logged {
		frames[i] = Frame(f)
	}
	return j.OnFrames(frames)
}

// finish closes the logs of a run that ended with err, if it scored anything.
func (j *job) finish(err error) (*Summary, error) {
	if j.scored == 0 {
		return nil, err
	}
	s := &Summary{
		Info: j.info, Complete: err == nil, Frames: j.scored, Notices: j.notices, Elapsed: time.Since(j.started),
		Pooled: map[string]Pooled{}, Aggregates: map[string]float64{},
	}
	footer := report.Footer{
		FPS: float64(j.next) / s.Elapsed.Seconds(), Aggregates: j.plan.Aggregates(),
		Run: report.Run{Complete: s.Complete, Backend: s.Backend},
	}
	if err != nil {
		footer.Run.Error = err.Error()
	}
	for i, key := range s.Keys {
		footer.Pooled = append(footer.Pooled, j.pools[i].Pooled())
		s.Pooled[key] = Pooled(footer.Pooled[i])
	}
	for _, a := range footer.Aggregates {
		s.Aggregates[a.Key] = a.Value
	}
	for _, n := range j.notices {
		footer.Run.Notices = append(footer.Run.Notices, report.Notice(n))
	}
	counts := func(side int) (FrameCounts, report.Input) {
		c := j.outcome.Counts[side]
		return FrameCounts{c.Read, c.Paired, c.LeftOver}, report.Input{Path: j.inputs()[side].Path, Read: c.Read, Paired: c.Paired, LeftOver: c.LeftOver}
	}
	s.Offset, s.Dropped, s.Repeated = j.offset()+j.outcome.Offset, j.outcome.Dropped, j.outcome.Repeated
	footer.Run.Offset, footer.Run.Dropped, footer.Run.Repeated = s.Offset, s.Dropped, s.Repeated
	s.ReferenceFrames, footer.Run.Reference = counts(pairing.Ref)
	s.DistortedFrames, footer.Run.Distorted = counts(pairing.Dis)
	for _, log := range j.logs {
		// A log that failed during the run has said so already.
		if closeErr := log.Close(footer); closeErr != nil && (err == nil || closeErr.Error() != err.Error()) {
			err = errors.Join(err, closeErr)
		}
	}
	return s, err
}
