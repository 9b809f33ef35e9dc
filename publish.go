package vmafpipe

import (
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// A released type that has a method, or holds one that has, must stay declared in this package: apidiff counts an alias
// of another package's named type as a break. These functions fill such types from those of the layers below.

func each[From, To any](all []From, convert func(From) To) (converted []To) {
	for _, one := range all {
		converted = append(converted, convert(one))
	}
	return converted
}

func infoOf(i report.Info) Info {
	input := func(in report.InputInfo) InputInfo {
		return InputInfo{in.Path, Format(in.Format), in.FrameRate, in.Codec, in.Decoder}
	}
	return Info{
		Reference: input(i.Reference), Distorted: input(i.Distorted), Format: Format(i.Format), Models: i.Models, Keys: i.Keys,
		Backend: i.Backend, Device: i.Device, OnCPU: i.OnCPU, ExpectedFrames: i.ExpectedFrames, Shard: i.Shard, Headline: report.Headline(i),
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
	return &Summary{
		Info: infoOf(s.Info), Complete: s.Complete, Frames: s.Frames, Pooled: s.Pooled, Pools: pools, Gates: each(s.Gates, gateOf),
		Flaws:      each(s.Flaws, func(f pool.Flaw) Flaw { return Flaw{f.Metric, f.Rule, f.Cause, Stretch(f.Where)} }),
		Aggregates: s.Aggregates, Margins: s.Margins, ReferenceFrames: s.ReferenceFrames, DistortedFrames: s.DistortedFrames,
		BitRate: s.BitRate, Package: s.Package, Offset: s.Offset, Dropped: s.Dropped, Repeated: s.Repeated, Missing: s.Missing,
		Notices: s.Notices, Elapsed: s.Elapsed, own: s,
	}
}

func resultsOf(results []report.Result) []Result {
	return each(results, func(r report.Result) Result { return Result{summaryOf(r.Summary), r.Err, r.Name, r.Group} })
}
