// Package graph reads and writes FFmpeg's filter graphs, as "Filtergraph syntax" in its manual describes them.
//
// FFmpeg's own parser cannot serve: go-astiav offers it only together with creating the filters,
// which fails for a libvmaf that is not there, and some builds have no FFmpeg libraries at all.
package graph

import (
	"fmt"
	"strings"
)

// Graph is a filter graph.
type Graph struct {
	// ScalerFlags is a leading "sws_flags=...;" as it was written, or "".
	ScalerFlags string
	Filters     []Filter
}

// Filter is one filter of a graph.
type Filter struct {
	// Name may end with @ and the name of the instance.
	Name string
	// Args has lost the graph's level of escaping, and keeps that of the options.
	Args string
	// Inputs and Outputs are the labels of the first pads.
	Inputs, Outputs []string
	// Chained says that a comma follows, so that the other outputs feed the next filter.
	Chained bool
}

// Kind is the filter's name without that of the instance.
func (f Filter) Kind() string {
	kind, _, _ := strings.Cut(f.Name, "@")
	return kind
}

// Parse reads a graph. It knows no filter, so FFmpeg may still refuse one that it accepts.
func Parse(text string) (g Graph, err error) {
	s := scanner(text)
	if s.skipSpace(); strings.HasPrefix(string(s), "sws_flags=") {
		flags, rest, found := strings.Cut(string(s), ";")
		if !found {
			return g, fmt.Errorf("no semicolon follows %q", flags)
		}
		g.ScalerFlags, s = flags+";", scanner(rest)
	}
	for s.skipSpace(); s != ""; s.skipSpace() {
		f, err := s.filter()
		if err != nil {
			return g, err
		}
		if f.Chained = s.take(','); !f.Chained && !s.take(';') && s != "" {
			return g, fmt.Errorf("%q follows the filter %q", s, f.Name)
		}
		g.Filters = append(g.Filters, f)
	}
	if len(g.Filters) == 0 {
		return g, fmt.Errorf("%q has no filter", text)
	}
	g.Filters[len(g.Filters)-1].Chained = false
	return g, nil
}

func (s *scanner) filter() (f Filter, err error) {
	if f.Inputs, err = s.labels(); err != nil {
		return f, err
	}
	if f.Name = s.token("=,;["); f.Name == "" || f.Name == "sws_flags" {
		return f, fmt.Errorf("a filter's name is missing before %q", *s)
	}
	if s.take('=') {
		f.Args = s.token("[],;")
	}
	f.Outputs, err = s.labels()
	return f, err
}

func (s *scanner) labels() (labels []string, _ error) {
	for s.take('[') {
		label := s.token("]")
		if label == "" || !s.take(']') {
			return nil, fmt.Errorf("the label %q is empty or lacks its ]", label)
		}
		labels = append(labels, label)
		s.skipSpace()
	}
	return labels, nil
}

// String writes the graph so that FFmpeg and Parse read it back.
func (g Graph) String() string {
	var text strings.Builder
	text.WriteString(g.ScalerFlags)
	labels := func(labels []string) {
		for _, label := range labels {
			text.WriteString("[" + escape(label, "]") + "]")
		}
	}
	for i, f := range g.Filters {
		labels(f.Inputs)
		if text.WriteString(escape(f.Name, "=,;[")); f.Args != "" {
			text.WriteString("=" + escape(f.Args, "[],;"))
		}
		if labels(f.Outputs); i < len(g.Filters)-1 {
			text.WriteString(map[bool]string{true: ",", false: ";"}[f.Chained])
		}
	}
	return text.String()
}
