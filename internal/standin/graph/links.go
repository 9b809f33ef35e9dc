package graph

import (
	"slices"
	"strconv"
	"strings"
)

// Source is what feeds an input pad: an output of a filter, or else a stream of a file.
type Source struct {
	// Filter is a place in Graph.Filters, or -1.
	Filter, Output int
	// Stream is the label that names a file's stream, such as "0:v".
	Stream string
}

// Sources returns what feeds a filter: first its labels, and then the filter before it in its chain.
// FFmpeg gives any further pad the first stream that nothing uses yet.
func (g Graph) Sources(filter int) (sources []Source) {
	for _, label := range g.Filters[filter].Inputs {
		source := Source{Filter: -1, Stream: label}
		for i, f := range g.Filters {
			if output := slices.Index(f.Outputs, label); output >= 0 && source.Filter < 0 {
				source = Source{Filter: i, Output: output}
			}
		}
		sources = append(sources, source)
	}
	if filter > 0 && g.Filters[filter-1].Chained {
		before := g.Filters[filter-1]
		for output := len(before.Outputs); output < before.OutputCount(); output++ {
			sources = append(sources, Source{Filter: filter - 1, Output: output})
		}
	}
	return sources
}

// OutputCount knows the video filters that usually have several outputs, and takes the others to have one.
func (f Filter) OutputCount() int {
	const most = 1024
	value := ""
	if options, _ := f.Options("first"); len(options) > 0 {
		value = options[0].Value
	}
	switch f.Kind() {
	case "split":
		if n, err := strconv.Atoi(value); err == nil {
			return min(n, most)
		}
		return 2
	case "scale2ref":
		return 2
	case "extractplanes":
		return strings.Count(value, "+") + 1
	}
	return 1
}
