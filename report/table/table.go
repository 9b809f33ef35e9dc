// Package table compares renditions: those of a ladder, the pairs of a batch, or the probes of a search.
package table

import (
	"errors"
	"maps"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// The values of Row.Result.
const (
	Scored     = "scored"
	Passed     = "passed"
	FailedGate = "failed a gate"
	Failed     = "failed"
)

// Row is one rendition. One that has Failed has only its names and its Error.
type Row struct {
	Name      string `json:"name"`
	Reference string `json:"reference,omitempty"`
	Group     string `json:"group,omitempty"`
	Codec     string `json:"codec,omitempty"`
	Width     int    `json:"width,omitempty"`
	Height    int    `json:"height,omitempty"`
	Frames    int    `json:"frames,omitempty"`
	// BitRate is in bits a second; 0 if unknown.
	BitRate int64           `json:"bit_rate,omitempty"`
	Package *report.Package `json:"package,omitempty"`
	// Metrics are the keys whose means Values has, the one that matters most first. Values has the pools too, by their names.
	Metrics []string               `json:"metrics,omitempty"`
	Values  map[string]pool.Number `json:"values,omitempty"`
	// Gates says whether each one passed, by its rule, and GateValues what was set against its limit.
	Gates      map[string]bool        `json:"gates,omitempty"`
	GateValues map[string]pool.Number `json:"gate_values,omitempty"`
	Result     string                 `json:"result"`
	Error      string                 `json:"error,omitempty"`
	// OnHull marks a rendition on the convex hull of its reference's, by bit rate and the first metric.
	OnHull bool `json:"on_hull"`
}

// RowOf describes a result.
func RowOf(r report.Result) Row {
	row, s := Row{Name: r.Name, Group: r.Group, Result: Scored}, r.Summary
	if s != nil {
		row.Reference = s.Reference.Path
	}
	if r.Err != nil {
		row.Error = r.Err.Error()
	}
	if s == nil || r.Err != nil && !errors.Is(r.Err, fault.ErrGate) {
		row.Result = Failed
		return row
	}
	in := s.Distorted
	row.Codec, row.Width, row.Height, row.Frames, row.BitRate, row.Package = in.Codec, in.Format.Width, in.Format.Height, s.Frames, s.BitRate, s.Package
	row.Values, row.Gates, row.GateValues = map[string]pool.Number{}, map[string]bool{}, map[string]pool.Number{}
	if s.Frames > 0 {
		row.Metrics = report.Headline(s.Info)
	}
	for _, key := range row.Metrics {
		row.Values[key] = pool.Number(s.Pooled[key].Mean)
	}
	for name, p := range s.Pools {
		row.Values[name] = pool.Number(p.Value)
	}
	for _, g := range s.Gates {
		row.Gates[g.Rule], row.GateValues[g.Rule], row.Result = g.Passed, pool.Number(g.Value), Passed
	}
	if r.Err != nil {
		row.Result = FailedGate
	}
	return row
}

// RowsOf describes each result.
func RowsOf(results []report.Result) (rows []Row) {
	for _, r := range results {
		rows = append(rows, RowOf(r))
	}
	return rows
}

// Table is renditions, with what comparing them shows.
type Table struct {
	Rows []Row `json:"renditions"`
	// Comparisons has, for each reference and metric, each group against the first that was named.
	Comparisons []Comparison `json:"bd_rates"`
}

// Comparison is the Bjøntegaard delta rate of one group of renditions against another.
type Comparison struct {
	// Reference is "" for the mean over all references that have a number.
	Reference string `json:"reference,omitempty"`
	Anchor    string `json:"anchor"`
	Group     string `json:"group"`
	Metric    string `json:"metric"`
	// Percent is how many more bits Group takes for the same score. It is nil if there is none, and Note says why.
	Percent *float64 `json:"percent,omitempty"`
	Note    string   `json:"note,omitempty"`
}

// New compares rows.
func New(rows []Row) Table {
	t := Table{Rows: append([]Row{}, rows...), Comparisons: []Comparison{}}
	var references, groups []string
	byReference := map[string][]*Row{}
	for i, row := range t.Rows {
		if row.Group != "" && !slices.Contains(groups, row.Group) {
			groups = append(groups, row.Group)
		}
		if row.Result == Failed || row.BitRate == 0 || len(row.Metrics) == 0 {
			continue
		}
		if byReference[row.Reference] = append(byReference[row.Reference], &t.Rows[i]); len(byReference[row.Reference]) == 1 {
			references = append(references, row.Reference)
		}
	}
	for _, reference := range references {
		markHull(byReference[reference])
		t.Comparisons = append(t.Comparisons, compare(byReference[reference], groups)...)
	}
	if len(references) > 1 {
		t.Comparisons = append(t.Comparisons, means(t.Comparisons)...)
	}
	return t
}

// Columns returns the metrics that any row has, and then the pools.
func (t Table) Columns() (metrics, pools []string) {
	names := map[string]bool{}
	for _, row := range t.Rows {
		for _, key := range row.Metrics {
			if !slices.Contains(metrics, key) {
				metrics = append(metrics, key)
			}
		}
		for name := range row.Values {
			names[name] = true
		}
	}
	return metrics, slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return slices.Contains(metrics, name) })
}
