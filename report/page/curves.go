package page

import (
	"fmt"
	"slices"

	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// curves is the rate-quality chart and the BD-rates. curves.js has the same types.
type curves struct {
	// Measures are what the chart can set against the bit rate: the gates' values, those that failed first, and then the metrics' means.
	Measures   []measure `json:"measures"`
	Points     []point   `json:"points"`
	References []string  `json:"references"`
	Groups     []string  `json:"groups"`
	// Hull is the metric by which the hull was found.
	Hull string `json:"hull"`

	Metrics     []string     `json:"-"`
	Comparisons []comparison `json:"-"`
}

type measure struct {
	Name  string   `json:"name"`
	Axis  string   `json:"axis"`
	Limit *float64 `json:"limit"`
}

type point struct {
	Label     string `json:"label"`
	Reference int    `json:"reference"`
	Group     int    `json:"group"`
	Colour    int    `json:"colour"`
	Rate      int64  `json:"rate"`
	Failed    bool   `json:"failed"`
	OnHull    bool   `json:"onHull"`
	// Values has one for each measure.
	Values []*float64 `json:"values"`
}

// comparison is a line of BD-rates.
type comparison struct {
	// Reference is "" for the mean of all.
	Reference, Group, Anchor string
	Cells                    []struct{ Percent, Note string } // for each metric
}

// placeIn returns the place of an item in a list, to which it is added if need be.
func placeIn(list *[]string, item string) int {
	*list = appendNew(*list, item)
	return slices.Index(*list, item)
}

// newCurves returns nil unless some reference has two rows. The points have the colours of their groups, or with
// ownColours and no groups those of their rows.
func newCurves(t table.Table, labels []string, limits []pool.Limit, ownColours bool) *curves {
	c := &curves{}
	if c.Metrics, _ = t.Columns(); len(c.Metrics) == 0 {
		return nil
	}
	limits = c.addMeasures(t, limits)
	rows := map[string]int{}
	for _, row := range t.Rows {
		rows[row.Reference]++
	}
	for i, row := range t.Rows {
		if rows[row.Reference] < 2 || row.Result == table.Failed {
			continue
		}
		p := point{
			Label: labels[i], Reference: placeIn(&c.References, row.Reference), Group: placeIn(&c.Groups, row.Group),
			Rate: row.BitRate, Failed: row.Result == table.FailedGate, OnHull: row.OnHull,
		}
		if p.Colour = p.Group % colours; ownColours && row.Group == "" {
			p.Colour = i % colours
		}
		p.Values = append(each(limits, func(l pool.Limit) *float64 { return valueOf(row.GateValues, l.Rule) }),
			each(c.Metrics, func(key string) *float64 { return valueOf(row.Values, key) })...)
		c.Points = append(c.Points, p)
	}
	if len(c.Points) == 0 {
		return nil
	}
	references := labelsOf(c.References)
	c.addComparisons(t.Comparisons, references)
	c.References, c.Hull = references, c.Metrics[0]
	return c
}

func valueOf(values map[string]pool.Number, name string) *float64 {
	if value, ok := values[name]; ok {
		return finite(float64(value))
	}
	return nil
}

// addMeasures returns the limits in the measures' order.
func (c *curves) addMeasures(t table.Table, limits []pool.Limit) []pool.Limit {
	byFailed := map[bool][]pool.Limit{}
	for _, l := range limits {
		failed := slices.ContainsFunc(t.Rows, func(r table.Row) bool { return hasFailed(r, l.Rule) })
		byFailed[failed] = append(byFailed[failed], l)
	}
	limits = append(byFailed[true], byFailed[false]...)
	c.Measures = append(each(limits, func(l pool.Limit) measure { return measure{l.Rule, l.Pool, finite(l.Value)} }),
		each(c.Metrics, func(key string) measure { return measure{key + ".mean", key + ".mean", nil} })...)
	return limits
}

// addComparisons puts the means first. labels are those of the references.
func (c *curves) addComparisons(all []table.Comparison, labels []string) {
	places := map[[2]string]int{}
	for _, means := range []bool{true, false} {
		for _, given := range all {
			reference := slices.Index(c.References, given.Reference)
			if means != (given.Reference == "") || !means && reference < 0 {
				continue
			}
			key := [2]string{given.Reference, given.Group}
			if _, known := places[key]; !known {
				line := comparison{Group: given.Group, Anchor: given.Anchor, Cells: make([]struct{ Percent, Note string }, len(c.Metrics))}
				if !means {
					line.Reference = labels[reference]
				}
				places[key], c.Comparisons = len(c.Comparisons), append(c.Comparisons, line)
			}
			cell := &c.Comparisons[places[key]].Cells[slices.Index(c.Metrics, given.Metric)]
			if cell.Note = given.Note; given.Percent != nil {
				cell.Percent = fmt.Sprintf("%+.2f%%", *given.Percent)
			}
		}
	}
}
