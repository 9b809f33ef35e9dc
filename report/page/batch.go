package page

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// Batch is all that the page of a batch shows.
type Batch struct {
	Facts  []Fact
	Table  table.Table
	Limits []pool.Limit
}

// batchView is a batch as the template needs it.
type batchView struct {
	Batch
	shell
	// Lines has the failures first.
	Lines []line
	// Metrics and Pools are the columns of numbers.
	Metrics, Pools []string
	// Results and Failures count the lines that have each result, and that have failed each gate.
	Results, Failures []counted
	Grouped           bool
	Curves            *curves // nil if there are none
}

type line struct {
	table.Row
	Label, ReferenceLabel string
	// Rank is the result's place in results.
	Rank int
}

type counted struct {
	Name string
	N    int
}

// results are those of a row, the worst first.
var results = []string{table.Failed, table.FailedGate, table.Passed, table.Scored}

// WriteBatch writes the page of a batch.
func WriteBatch(w io.Writer, b Batch) error {
	v, rows := &batchView{Batch: b}, b.Table.Rows
	labels := labelsOf(each(rows, func(r table.Row) string { return r.Name }))
	references := labelsOf(each(rows, func(r table.Row) string { return r.Reference }))
	for i, row := range rows {
		v.Lines = append(v.Lines, line{row, labels[i], references[i], slices.Index(results, row.Result)})
		v.Grouped = v.Grouped || row.Group != ""
	}
	slices.SortStableFunc(v.Lines, func(a, b line) int { return cmp.Compare(a.Rank, b.Rank) })
	for _, result := range results {
		v.Results = appendCount(v.Results, result, rows, func(r table.Row) bool { return r.Result == result })
	}
	for _, l := range b.Limits {
		v.Failures = appendCount(v.Failures, l.Rule, rows, func(r table.Row) bool { return hasFailed(r, l.Rule) })
	}
	v.Metrics, v.Pools = b.Table.Columns()
	v.Curves = newCurves(b.Table, labels, b.Limits, false)
	return write(w, "batch.html", v, &v.shell, "batch.js")
}

func hasFailed(r table.Row, rule string) bool {
	passed, judged := r.Gates[rule]
	return judged && !passed
}

// appendCount adds the number of the rows that match, unless none does.
func appendCount(list []counted, name string, rows []table.Row, match func(table.Row) bool) []counted {
	if n := len(rows) - len(slices.DeleteFunc(slices.Clone(rows), match)); n > 0 {
		return append(list, counted{name, n})
	}
	return list
}

// Tone is the class of a result's badge.
func (*batchView) Tone(result string) string {
	return map[string]string{table.Failed: "bad", table.FailedGate: "bad", table.Passed: "good"}[result]
}

// Word is a result in a few letters, as a narrow table needs it.
func (*batchView) Word(result string) string {
	return cmp.Or(map[string]string{table.Failed: "error", table.FailedGate: "failed"}[result], result)
}

// Value is nil if the line has no such metric or pool.
func (l line) Value(name string) *float64 {
	if value, ok := l.Values[name]; ok {
		return new(float64(value))
	}
	return nil
}

// Reasons has each line of the error, which names each failed gate and its place.
func (l line) Reasons() []string {
	return strings.FieldsFunc(l.Error, func(r rune) bool { return r == '\n' })
}

// Rate is in bits a second.
func (l line) Rate() float64 { return float64(l.BitRate) }
