package table

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
)

// FormatOf returns "json" for a path with that extension, and else "csv".
func FormatOf(path string) string {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return "json"
	}
	return "csv"
}

// Write writes the table as "json", and else as CSV.
func (t Table) Write(w io.Writer, format string) error {
	if format != "json" {
		return t.writeCSV(w)
	}
	e := json.NewEncoder(w)
	e.SetIndent("", "  ")
	e.SetEscapeHTML(false)
	return e.Encode(t)
}

// column is a heading, and what a row has under it.
type column struct {
	heading string
	cell    func(Row) string
}

func whole[T int | int64](n T) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(int64(n), 10)
}

func valueColumn(heading, name string, decimals int) column {
	return column{heading, func(r Row) string {
		if value, ok := r.Values[name]; ok {
			return strconv.FormatFloat(float64(value), 'f', decimals, 64)
		}
		return ""
	}}
}

// packaged is a cell of a row that has a package.
func packaged(cell func(*report.Package) string) func(Row) string {
	return func(r Row) string {
		if r.Package == nil {
			return ""
		}
		return cell(r.Package)
	}
}

func (t Table) anyRow(has func(Row) bool) bool { return slices.ContainsFunc(t.Rows, has) }

// writeCSV gives each row its group's BD-rates, so that the file stays one table.
func (t Table) writeCSV(w io.Writer) error {
	text := report.AsText
	columns := []column{
		{"name", func(r Row) string { return text(r.Name) }}, {"reference", func(r Row) string { return text(r.Reference) }},
		{"group", func(r Row) string { return text(r.Group) }}, {"codec", func(r Row) string { return text(r.Codec) }},
		{"width", func(r Row) string { return whole(r.Width) }}, {"height", func(r Row) string { return whole(r.Height) }},
		{"frames", func(r Row) string { return whole(r.Frames) }}, {"bit_rate", func(r Row) string { return whole(r.BitRate) }},
	}
	if t.anyRow(func(r Row) bool { return r.Package != nil }) {
		columns = append(columns,
			column{"stated_bandwidth", packaged(func(p *report.Package) string { return whole(p.StatedBandwidth) })},
			column{"peak_bandwidth", packaged(func(p *report.Package) string { return whole(p.PeakBandwidth) })},
			column{"worst_segment", packaged(func(p *report.Package) string { return text(p.WorstSegment) })},
			column{"worst_segment_mean", packaged(func(p *report.Package) string { return fmt.Sprintf("%.6f", p.WorstMean) })})
	}
	metrics, pools := t.Columns()
	for _, name := range slices.Concat(metrics, pools) {
		columns = append(columns, valueColumn(text(name), name, 6))
	}
	rules := map[string]bool{}
	for _, r := range t.Rows {
		maps.Copy(rules, r.Gates)
	}
	for _, rule := range slices.Sorted(maps.Keys(rules)) {
		columns = append(columns, column{text(rule), func(r Row) string {
			if passed, ok := r.Gates[rule]; ok {
				return map[bool]string{true: Passed, false: Failed}[passed]
			}
			return ""
		}})
	}
	columns = append(columns, column{"on_hull", func(r Row) string { return strconv.FormatBool(r.OnHull) }})
	rates := map[[3]string]Comparison{}
	for _, c := range t.Comparisons {
		rates[[3]string{c.Reference, c.Group, c.Metric}] = c
	}
	for _, key := range metrics[:min(len(metrics), len(metrics)*len(rates))] {
		columns = append(columns, column{"bd_rate." + key, func(r Row) string {
			c := rates[[3]string{r.Reference, r.Group, key}]
			if c.Percent != nil {
				return fmt.Sprintf("%.4f", *c.Percent)
			}
			return text(c.Note)
		}})
	}
	columns = append(columns, column{"result", func(r Row) string { return r.Result }}, column{"error", func(r Row) string { return text(r.Error) }})
	return csv.NewWriter(w).WriteAll(t.cells(columns))
}

func (t Table) cells(columns []column) [][]string {
	lines := make([][]string, 1+len(t.Rows))
	for _, c := range columns {
		lines[0] = append(lines[0], c.heading)
		for i, row := range t.Rows {
			lines[1+i] = append(lines[1+i], c.cell(row))
		}
	}
	return lines
}

func kilobits(rate int64) string {
	if rate == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f", float64(rate)/1000)
}

// shown is fault.Name for a name that may be empty.
func shown(name string) string {
	if name == "" {
		return ""
	}
	return fault.Name(name)
}

func (t Table) textColumns() (columns []column) {
	add := func(wanted bool, heading string, cell func(Row) string) {
		if wanted {
			columns = append(columns, column{heading, cell})
		}
	}
	grouped, hasPackages := t.anyRow(func(r Row) bool { return r.Group != "" }), t.anyRow(func(r Row) bool { return r.Package != nil })
	add(true, "Rendition", func(r Row) string { return shown(r.Name) })
	add(grouped, "Group", func(r Row) string { return shown(r.Group) })
	add(true, "Codec", func(r Row) string { return shown(r.Codec) })
	add(true, "Size", func(r Row) string { return strings.TrimPrefix(whole(r.Width)+"x"+whole(r.Height), "x") })
	add(true, "Frames", func(r Row) string { return whole(r.Frames) })
	add(true, "kb/s", func(r Row) string { return kilobits(r.BitRate) })
	add(hasPackages, "Peak", packaged(func(p *report.Package) string { return kilobits(p.PeakBandwidth) }))
	add(hasPackages, "Stated", packaged(func(p *report.Package) string { return kilobits(p.StatedBandwidth) }))
	metrics, pools := t.Columns()
	for _, key := range metrics {
		columns = append(columns, valueColumn(shown(key), key, 6))
	}
	for _, name := range pools {
		columns = append(columns, valueColumn(shown(name), name, 3))
	}
	add(hasPackages, "Worst segment", packaged(func(p *report.Package) string { return fmt.Sprintf("%s (%.3f)", shown(p.WorstSegment), p.WorstMean) }))
	add(grouped, "Hull", func(r Row) string { return map[bool]string{true: "yes"}[r.OnHull] })
	add(true, "Result", func(r Row) string { return r.Result })
	return columns
}

// String returns the table for a terminal.
func (t Table) String() string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, line := range t.cells(t.textColumns()) {
		for i, cell := range line {
			line[i] = cmp.Or(cell, "-")
		}
		fmt.Fprintln(w, strings.Join(line, "\t"))
	}
	for i, c := range t.Comparisons {
		if i == 0 {
			fmt.Fprintf(w, "\nBD-rate against %s\tReference\tMetric\n", shown(c.Anchor))
		}
		result := c.Note
		if c.Percent != nil {
			result = strings.TrimSuffix(fmt.Sprintf("%+.2f%%; %s", *c.Percent, c.Note), "; ")
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", shown(c.Group), cmp.Or(shown(c.Reference), "(mean)"), shown(c.Metric), shown(result))
	}
	_ = w.Flush() // a Builder cannot fail
	return text.String()
}
