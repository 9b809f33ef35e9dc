package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// ReportOf describes a run by the summary of one of its renditions.
func ReportOf(s *report.Summary, version string, renditions []Rendition) Report {
	r := Report{Reference: s.Reference.Path, Renditions: renditions}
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

// RenditionOf describes the result of a record that is Paged, with so many moments. Those lack pictures.
func RenditionOf(record *report.Record, result report.Result, moments int) Rendition {
	r, s := Rendition{Name: result.Name, Notices: record.Notices()}, result.Summary
	if r.Complete = s != nil && s.Complete; !r.Complete {
		r.Error = result.Err.Error()
	}
	if s == nil || s.Frames == 0 {
		return r
	}
	tally, keys := record.Tally(), report.Headline(s.Info)
	r.Description, r.BitRate, r.Gates = s.Distorted.String(), float64(s.BitRate), s.Gates
	for _, place := range tally.Places() {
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
	for _, i := range tally.WorstFrames(keys[0], moments) {
		r.Moments = append(r.Moments, Moment{Frame: r.Frames[i], RefFrame: record.RefIndex(i), Time: r.Times[i], Key: keys[0], Value: r.Metrics[0].Values[i]})
	}
	return r
}
