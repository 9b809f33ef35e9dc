package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
	"github.com/vmaf-pipe/vmaf-pipe/report/worst"
)

// ReportOf describes a run by its results, of which at least one has a summary.
func ReportOf(results []report.Result, rules pool.Rules, version string, renditions []Rendition) Report {
	s := results[slices.IndexFunc(results, func(r report.Result) bool { return r.Summary != nil })].Summary
	r := Report{Reference: s.Reference.Path, Renditions: renditions, Table: table.New(table.RowsOf(results)), Limits: rules.Limits()}
	fact := func(name, value string) { r.Facts = append(r.Facts, Fact{name, value}) }
	fact("Reference", s.Reference.String())
	fact("Scored as", s.Format.String())
	if s.Shard.Count > 0 {
		fact("Shard", fmt.Sprintf("%d/%d; the values are of this part alone", s.Shard.Index, s.Shard.Count))
	}
	for _, m := range s.Models {
		fact("Model", m.Source+", as "+m.Key)
	}
	fact("Back end", s.Backend+" ("+s.Device+")")
	fact("Version", version)
	return r
}

// RenditionOf describes the result of a record that is Paged. Its moments lack pictures.
func RenditionOf(record *report.Record, result report.Result, choice worst.Choice) Rendition {
	r, s := Rendition{Name: result.Name, Notices: record.Notices()}, result.Summary
	if r.Complete = s != nil && s.Complete; !r.Complete {
		r.Error = result.Err.Error()
	}
	if s == nil || s.Frames == 0 {
		return r
	}
	tally, keys := record.Tally(), report.Headline(s.Info)
	r.Description, r.BitRate, r.Gates = s.Distorted.String(), float64(s.BitRate), gatesOf(s, tally)
	for i := range tally.Len() {
		place := tally.Place(i)
		r.Frames, r.Times = append(r.Frames, place.Number), append(r.Times, place.Time)
	}
	for _, g := range s.Gates {
		if !slices.Contains(keys, g.Metric) {
			keys = append(keys, g.Metric)
		}
	}
	for _, key := range keys {
		pooled := s.Pooled[key]
		m := Metric{key, tally.Values(key), []Pooled{{"mean", pooled.Mean}, {"harmonic_mean", pooled.HarmonicMean}, {"min", pooled.Min}, {"max", pooled.Max}}}
		for _, name := range slices.Sorted(maps.Keys(s.Pools)) {
			method, ours := strings.CutPrefix(name, key+".")
			if ours && !slices.ContainsFunc(m.Pooled, func(p Pooled) bool { return p.Name == method }) {
				m.Pooled = append(m.Pooled, Pooled{method, s.Pools[name].Value})
			}
		}
		r.Metrics = append(r.Metrics, m)
	}
	for _, f := range choice.Frames(tally, s) {
		i := f.Place
		r.Moments = append(r.Moments, Moment{
			Frame: r.Frames[i], RefFrame: record.RefIndex(i), Pair: tally.Place(i).Index, Time: r.Times[i],
			Key: f.Key, Value: tally.Values(f.Key)[i], Rules: f.Rules,
		})
	}
	return r
}

func gatesOf(s *report.Summary, tally *pool.Tally) (gates []Gate) {
	limits := tally.Limits()
	for i, judged := range s.Gates {
		g := Gate{Gate: judged}
		if misses := limits[i].Misses; !g.Passed && misses != nil {
			// A gate that is given twice has each of its stretches twice.
			g.Flaws = slices.Compact(slices.DeleteFunc(slices.Clone(s.Flaws), func(f pool.Flaw) bool { return f.Rule != g.Rule }))
			for _, value := range tally.Values(g.Metric) {
				if misses(value) {
					g.Missed++
				}
			}
		}
		gates = append(gates, g)
	}
	return gates
}
