package vmafpipe

import (
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// The released types are declared in this package, so that the layers below can change. These functions fill them.

func each[From, To any](all []From, convert func(From) To) []To {
	converted := slices.Grow([]To(nil), len(all))
	for _, one := range all {
		converted = append(converted, convert(one))
	}
	return converted
}

func noticeOf(n report.Notice) Notice { return Notice(n) }

// onNotice, onStart and onFrames adapt callbacks, which may be nil.
func onNotice(tell func(Notice)) func(report.Notice) {
	if tell == nil {
		return nil
	}
	return func(n report.Notice) { tell(Notice(n)) }
}

func onStart(tell func(Info)) func(report.Info) {
	if tell == nil {
		return nil
	}
	return func(i report.Info) { tell(infoOf(i)) }
}

func onFrames(tell func([]Frame) error) func([]report.Frame) error {
	if tell == nil {
		return nil
	}
	return func(frames []report.Frame) error {
		return tell(each(frames, func(f report.Frame) Frame { return Frame(f) }))
	}
}

func infoOf(i report.Info) Info {
	input := func(in report.InputInfo) InputInfo {
		return InputInfo{in.Path, Format(in.Format), in.FrameRate, in.Codec, in.Decoder}
	}
	return Info{
		Reference: input(i.Reference), Distorted: input(i.Distorted), Format: Format(i.Format), Keys: i.Keys,
		Models:  each(i.Models, func(m report.Model) Model { return Model(m) }),
		Backend: i.Backend, Device: i.Device, OnCPU: i.OnCPU, ExpectedFrames: i.ExpectedFrames, Shard: Shard(i.Shard), Headline: report.Headline(i),
	}
}

func gateOf(g pool.Gate) Gate {
	return Gate{g.Rule, g.Metric, g.Passed, g.Value, g.Limit, g.Margin, Stretch(g.Where), g.Text}
}

func summaryOf(s *report.Summary) *Summary {
	if s == nil {
		return nil
	}
	pools := map[string]Pool{}
	for name, p := range s.Pools {
		pools[name] = Pool{p.Value, (*Stretch)(p.Where)}
	}
	pooled := map[string]Pooled{}
	for key, p := range s.Pooled {
		pooled[key] = Pooled(p)
	}
	return &Summary{
		Info: infoOf(s.Info), Complete: s.Complete, Frames: s.Frames, Pooled: pooled, Pools: pools, Gates: each(s.Gates, gateOf),
		Flaws:      each(s.Flaws, func(f pool.Flaw) Flaw { return Flaw{f.Metric, f.Rule, f.Cause, Stretch(f.Where)} }),
		Aggregates: s.Aggregates, Margins: s.Margins, ReferenceFrames: FrameCounts(s.ReferenceFrames), DistortedFrames: FrameCounts(s.DistortedFrames),
		BitRate: s.BitRate, Package: s.Package, Offset: s.Offset, Dropped: s.Dropped, Repeated: s.Repeated, Missing: s.Missing,
		Notices: each(s.Notices, noticeOf), Elapsed: s.Elapsed, own: s,
	}
}

func resultsOf(results []report.Result) []Result {
	return each(results, func(r report.Result) Result { return Result{summaryOf(r.Summary), r.Err, r.Name, r.Group} })
}
