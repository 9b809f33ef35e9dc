package page

import (
	"cmp"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// view is a report as the template needs it.
type view struct {
	Report
	shell
	Rows []row
	// Keys has every rendition's, and Pools the names of the headline's pooled values.
	Keys, Pools []string
	Headline    string
	// Gates counts those of all renditions. Incomplete counts renditions.
	Gates, Failed, Incomplete, Warnings int
	Failures                            []failure
	AllNotices                          []labelledNotice
	HasMoments                          bool
	// HDR names the transfer function of pictures that were tone-mapped, or is "".
	HDR string

	Data   []scriptRendition
	Series template.HTML
	Curves *curves // nil if there are none
}

type row struct {
	Rendition
	Index  int
	Label  string
	Failed int
	// Pools has the names of all its metrics' pooled values.
	Pools   []string
	Figures []figure // for each moment
}

// failure is a gate, with the renditions that have failed it. Its figures are those of the first.
type failure struct {
	Gate
	Labels []string
}

type labelledNotice struct {
	report.Notice
	Labels []string // none if it concerns all
}

func newView(r Report) (*view, error) {
	v := &view{Report: r}
	v.chooseHeadline()
	labels := labelsOf(each(r.Renditions, func(r Rendition) string { return r.Name }))
	for i, rendition := range r.Renditions {
		if err := rendition.check(); err != nil {
			return nil, fault.Named(rendition.Name, err)
		}
		row := row{Rendition: rendition, Index: i, Label: labels[i]}
		for _, m := range row.Metrics {
			for _, p := range m.Pooled {
				if row.Pools = appendNew(row.Pools, p.Name); m.Key == v.Headline {
					v.Pools = appendNew(v.Pools, p.Name)
				}
			}
		}
		v.countGates(&row)
		if !row.Complete {
			v.Incomplete++
		}
		v.Rows, v.HasMoments = append(v.Rows, row), v.HasMoments || len(row.Moments) > 0
		v.HDR = cmp.Or(v.HDR, map[string]string{frame.PQ: "PQ", frame.HLG: "HLG"}[row.Transfer])
	}
	v.gatherNotices()
	v.Curves = newCurves(r.Table, labels, r.Limits, true)
	v.packSeries()
	return v, v.encodePictures()
}

func (v *view) countGates(r *row) {
	for _, g := range r.Gates {
		if v.Gates++; g.Passed {
			continue
		}
		v.Failed, r.Failed = v.Failed+1, r.Failed+1
		i := slices.IndexFunc(v.Failures, func(f failure) bool { return f.Rule == g.Rule })
		if i < 0 {
			i, v.Failures = len(v.Failures), append(v.Failures, failure{Gate: g})
		}
		v.Failures[i].Labels = append(v.Failures[i].Labels, r.Label)
	}
}

// Opened is the rendition whose worst frames show from the start: the first that has failed a gate, or else the first that has any.
func (v *view) Opened() int {
	if i := slices.IndexFunc(v.Rows, func(r row) bool { return r.Failed > 0 }); i >= 0 {
		return i
	}
	return slices.IndexFunc(v.Rows, func(r row) bool { return len(r.Moments) > 0 })
}

// gateRow is a line of the table of gates.
type gateRow struct {
	Gate
	Row *row
	// Place is the gate's among its rendition's.
	Place int
}

// GateRows has the failures first.
func (v *view) GateRows() []gateRow {
	byPassed := map[bool][]gateRow{}
	for i := range v.Rows {
		for place, g := range v.Rows[i].Gates {
			byPassed[g.Passed] = append(byPassed[g.Passed], gateRow{g, &v.Rows[i], place})
		}
	}
	return append(byPassed[false], byPassed[true]...)
}

// Listed are the stretches that the page lists from the start. A script adds the others when it is asked to.
func (g gateRow) Listed() []pool.Flaw { return g.Flaws[:min(len(g.Flaws), 6)] }

func (v *view) chooseHeadline() {
	for _, r := range v.Renditions {
		for _, m := range r.Metrics {
			v.Keys = appendNew(v.Keys, m.Key)
		}
	}
	if len(v.Keys) > 0 {
		v.Headline = v.Keys[0]
	}
}

func (r *Rendition) check() error {
	if len(r.Frames) != len(r.Times) {
		return fmt.Errorf("the report has %d frames but %d times", len(r.Frames), len(r.Times))
	}
	for _, m := range r.Metrics {
		if len(m.Values) != len(r.Times) {
			return fmt.Errorf("the report has %d frames but %d values of %q", len(r.Times), len(m.Values), m.Key)
		}
	}
	return nil
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, item := range list {
		converted[i] = convert(item)
	}
	return converted
}

// labelsOf leaves the folders out, unless they tell the names apart.
func labelsOf(names []string) []string {
	long := map[string]string{}
	for _, name := range names {
		if other, taken := long[shortName(name)]; taken && other != name {
			return each(names, fault.Name)
		}
		long[shortName(name)] = name
	}
	return each(names, shortName)
}

func shortName(name string) string { return fault.Name(filepath.Base(name)) }

// gatherNotices lists each notice once, and the warnings first.
func (v *view) gatherNotices() {
	for _, row := range v.Rows {
		for _, n := range row.Notices {
			i := slices.IndexFunc(v.AllNotices, func(known labelledNotice) bool { return known.Notice == n })
			if i < 0 {
				i, v.AllNotices = len(v.AllNotices), append(v.AllNotices, labelledNotice{Notice: n})
			}
			known := &v.AllNotices[i]
			if known.Labels = append(known.Labels, row.Label); len(known.Labels) == len(v.Rows) {
				known.Labels = nil
			}
		}
	}
	var warnings, notes []labelledNotice
	for _, n := range v.AllNotices {
		if n.Kind == "warning" {
			warnings = append(warnings, n)
		} else {
			notes = append(notes, n)
		}
	}
	v.Warnings, v.AllNotices = len(warnings), append(warnings, notes...)
}

// Pooled is a pooled value as text, or "" if the rendition has no such.
func (r row) Pooled(key, pool string) string {
	for _, m := range r.Metrics {
		if i := slices.IndexFunc(m.Pooled, func(p Pooled) bool { return p.Name == pool }); m.Key == key && i >= 0 {
			return numberBeside(m.Pooled[i].Value, m.Pooled[0].Value)
		}
	}
	return ""
}
