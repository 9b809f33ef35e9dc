package report

import (
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// FormatVersion is the version of what logs hold beyond libvmaf's keys. New keys leave it alone.
const FormatVersion = 1

// Run is what logs hold beyond libvmaf's keys.
type Run struct {
	FormatVersion int            `json:"format_version" xml:"format_version,attr"`
	Complete      bool           `json:"complete" xml:"complete,attr"`
	Error         string         `json:"error,omitempty" xml:"error,attr,omitempty"`
	Part          string         `json:"part,omitempty" xml:"part,attr,omitempty"` // "K/N", of a shard
	Backend       string         `json:"backend" xml:"backend,attr"`
	Offset        int            `json:"offset" xml:"offset,attr"`
	Dropped       int            `json:"frames_dropped" xml:"frames_dropped,attr"`
	Repeated      int            `json:"frames_repeated" xml:"frames_repeated,attr"`
	Missing       int            `json:"frames_missing" xml:"frames_missing,attr"`
	Models        []Model        `json:"models,omitempty" xml:"model"`
	Reference     Input          `json:"reference" xml:"reference"`
	Distorted     Input          `json:"distorted" xml:"distorted"`
	Package       *Package       `json:"package,omitempty" xml:"package"`
	Margins       []loggedMargin `json:"estimate,omitempty" xml:"estimate"`
	Pools         []loggedPool   `json:"pools,omitempty" xml:"pool"`
	Gates         []loggedGate   `json:"gates,omitempty" xml:"gate"`
	Flaws         []loggedFlaw   `json:"bad_stretches,omitempty" xml:"bad_stretch"`
	Notices       []Notice       `json:"notices" xml:"notice"`
	// Shard is what merging needs.
	Shard any `json:"shard,omitempty" xml:"-"`
}

// Input is what became of one input.
type Input struct {
	Path   string `json:"path" xml:"path,attr"`
	Codec  string `json:"codec" xml:"codec,attr"`
	Width  int    `json:"width" xml:"width,attr"`
	Height int    `json:"height" xml:"height,attr"`
	FrameCounts
	BitRate int64 `json:"bit_rate,omitempty" xml:"bit_rate,attr,omitempty"`
}

type loggedMargin struct {
	Metric string      `json:"metric" xml:"metric,attr"`
	Margin pool.Number `json:"margin" xml:"margin,attr"`
}

type loggedPool struct {
	Name  string         `json:"name" xml:"name,attr"`
	Value pool.Number    `json:"value" xml:"value,attr"`
	Where *loggedStretch `json:"where,omitempty" xml:"where"`
}

type loggedGate struct {
	Rule   string         `json:"rule" xml:"rule,attr"`
	Passed bool           `json:"passed" xml:"passed,attr"`
	Value  pool.Number    `json:"value" xml:"value,attr"`
	Margin pool.Number    `json:"margin" xml:"margin,attr"`
	Where  *loggedStretch `json:"where" xml:"where"`
}

type loggedFlaw struct {
	Metric string         `json:"metric" xml:"metric,attr"`
	Rule   string         `json:"rule,omitempty" xml:"rule,attr,omitempty"`
	Cause  string         `json:"cause,omitempty" xml:"cause,attr,omitempty"`
	Where  *loggedStretch `json:"where" xml:"where"`
}

// loggedStretch has its times in seconds.
type loggedStretch struct {
	First int         `json:"first_frame" xml:"first_frame,attr"`
	Last  int         `json:"last_frame" xml:"last_frame,attr"`
	Start float64     `json:"start" xml:"start,attr"`
	End   float64     `json:"end" xml:"end,attr"`
	Mean  pool.Number `json:"mean" xml:"mean,attr"`
}

// Logged returns a summary as logs hold it.
func Logged(s *Summary) Run {
	input := func(in InputInfo, counts FrameCounts) Input {
		return Input{Path: in.Path, Codec: in.Codec, Width: in.Format.Width, Height: in.Format.Height, FrameCounts: counts}
	}
	r := Run{
		FormatVersion: FormatVersion, Complete: s.Complete, Backend: s.Backend, Models: s.Models, Package: s.Package,
		Offset: s.Offset, Dropped: s.Dropped, Repeated: s.Repeated, Missing: s.Missing,
		Reference: input(s.Reference, s.ReferenceFrames), Distorted: input(s.Distorted, s.DistortedFrames),
		Notices: append([]Notice{}, s.Notices...), // an empty list, not null
	}
	r.Distorted.BitRate = s.BitRate
	for _, key := range slices.Sorted(maps.Keys(s.Margins)) {
		r.Margins = append(r.Margins, loggedMargin{key, pool.Number(s.Margins[key])})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
		r.Pools = append(r.Pools, loggedPool{name, pool.Number(s.Pools[name].Value), logStretch(s.Pools[name].Where)})
	}
	for _, g := range s.Gates {
		r.Gates = append(r.Gates, loggedGate{g.Rule, g.Passed, pool.Number(g.Value), pool.Number(g.Margin), logStretch(&g.Where)})
	}
	for _, f := range s.Flaws {
		r.Flaws = append(r.Flaws, loggedFlaw{f.Metric, f.Rule, f.Cause, logStretch(&f.Where)})
	}
	return r
}

func logStretch(s *pool.Stretch) *loggedStretch {
	if s == nil {
		return nil
	}
	return &loggedStretch{s.First, s.Last, s.Start.Seconds(), s.End.Seconds(), pool.Number(s.Mean)}
}
