package vmafpipe

import (
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

func (o *output) summarise(e ending, complete bool) *Summary {
	counts := func(in report.Input) FrameCounts { return FrameCounts{in.Read, in.Paired, in.LeftOver} }
	s := &Summary{
		Info: o.info, Complete: complete, Frames: o.scored, Notices: o.notices.all(), Elapsed: e.elapsed,
		Pooled: map[string]Pooled{}, Pools: map[string]Pool{}, Aggregates: map[string]float64{},
		ReferenceFrames: counts(e.Reference), DistortedFrames: counts(e.Distorted), BitRate: e.Distorted.BitRate,
		Offset: e.Offset, Dropped: e.Dropped, Repeated: e.Repeated,
	}
	if o.scored == 0 {
		return s
	}
	for _, key := range s.Keys {
		s.Pooled[key] = Pooled(o.tally.Pooled(key))
	}
	for _, a := range e.aggregates {
		s.Aggregates[a.Key] = a.Value
	}
	for _, p := range o.tally.Pools() {
		s.Pools[p.Name] = Pool{p.Value, (*Stretch)(p.Where)}
	}
	if complete {
		for _, v := range o.tally.Verdicts() {
			s.Gates = append(s.Gates, Gate{v.Rule, v.Metric, v.Passed, v.Value, v.Limit, v.Margin, Stretch(v.Where), v.Text})
		}
	}
	return s
}

func (s Stretch) logged() report.Stretch {
	return report.Stretch{First: s.First, Last: s.Last, Start: s.Start.Seconds(), End: s.End.Seconds(), Mean: report.Number(s.Mean)}
}

// footer is the summary as logs have it.
func (s *Summary) footer(e ending) report.Footer {
	f := report.Footer{Run: report.Run{
		Complete: s.Complete, Backend: s.Backend, Offset: s.Offset, Dropped: s.Dropped, Repeated: s.Repeated,
		Reference: e.Reference, Distorted: e.Distorted,
	}}
	if s.Frames > 0 {
		f.Aggregates = e.aggregates
		for _, key := range s.Keys {
			f.Pooled = append(f.Pooled, pool.Pooled(s.Pooled[key]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
		p := report.Pool{Name: name, Value: report.Number(s.Pools[name].Value)}
		if where := s.Pools[name].Where; where != nil {
			p.Where = new(where.logged())
		}
		f.Run.Pools = append(f.Run.Pools, p)
	}
	for _, g := range s.Gates {
		f.Run.Gates = append(f.Run.Gates, report.Gate{
			Rule: g.Rule, Passed: g.Passed, Value: report.Number(g.Value), Margin: report.Number(g.Margin), Where: g.Where.logged(),
		})
	}
	for _, n := range s.Notices {
		f.Run.Notices = append(f.Run.Notices, report.Notice(n))
	}
	return f
}
