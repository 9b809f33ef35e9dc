package page

import (
	"fmt"
	"html/template"
	"path/filepath"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// view is a report as the template needs it.
type view struct {
	Report
	Rows []row
	// Keys has every rendition's, and Pools the names of the headline's pooled values.
	Keys, Pools []string
	Headline    string
	// Gates counts those of all renditions. Incomplete counts renditions.
	Gates, Failed, Incomplete, Warnings int
	AllNotices                          []labelledNotice
	// Lossy is set if the pictures are too many to be exact.
	HasMoments, Lossy bool

	Policy string
	Script template.JS
	Style  template.CSS
}

type row struct {
	Rendition
	Index  int
	Label  string
	Failed int
	// Pools has the names of all its metrics' pooled values.
	Pools    []string
	Pictures [][2]picture // for each moment
}

type labelledNotice struct {
	report.Notice
	Labels []string // none if it concerns all
}

func newView(r Report) (*view, error) {
	v := &view{Report: r}
	v.chooseHeadline()
	labels := labelsOf(r.Renditions)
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
		for _, g := range row.Gates {
			if v.Gates++; !g.Passed {
				v.Failed, row.Failed = v.Failed+1, row.Failed+1
			}
		}
		if !row.Complete {
			v.Incomplete++
		}
		v.Rows, v.HasMoments = append(v.Rows, row), v.HasMoments || len(row.Moments) > 0
	}
	v.gatherNotices()
	return v, v.encodePictures()
}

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

// labelsOf leaves the folders out, unless they tell the renditions apart.
func labelsOf(renditions []Rendition) []string {
	var short, long []string
	for _, r := range renditions {
		short, long = appendNew(short, shortName(r.Name)), append(long, fault.Name(r.Name))
	}
	if len(short) == len(long) {
		return short
	}
	return long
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
