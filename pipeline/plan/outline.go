package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
)

// FileOption returns an option by which an extractor is to write files of its own, or "".
func (r *Request) FileOption() string {
	for _, w := range r.wanted {
		if name := w.options.FileOption(); name != "" {
			return name
		}
	}
	return ""
}

// LikelyKeys returns the keys that the request gives for pictures with chroma,
// before any are known. ok is false if two are the same, which Bind refuses.
func (r *Request) LikelyKeys() (keys []string, ok bool) {
	p := &Plan{}
	for _, w := range r.wanted {
		p.Add(&extractors.Extractor{Features: w.definition.Features(w.options, 3)})
		p.steps[len(p.steps)-1].display = w.display
	}
	err := p.addKeys(r.Models)
	return p.Keys, err == nil
}

// ReadsRGB names a metric that reads RGB pictures as they are, or is "". only says that the request has no other kind.
func (r *Request) ReadsRGB() (metric string, only bool) {
	only = true
	for _, w := range r.wanted {
		if only = only && w.definition.RGB; w.definition.RGB {
			metric = w.definition.Name
		}
	}
	return metric, only
}

// ReadsScored reports whether a metric reads other pictures than those of an HDR model.
func (r *Request) ReadsScored() bool {
	return slices.ContainsFunc(r.wanted, func(w wanted) bool { return w.display == 0 })
}

// feature writes an extractor as --feature takes it.
func (w wanted) feature() string {
	given, text, separator := w.options.Given(), w.definition.Name, "="
	for _, name := range slices.Sorted(maps.Keys(given)) {
		text += fmt.Sprintf("%s%s=%s", separator, name, strings.ReplaceAll(given[name], ":", `\:`))
		separator = ":"
	}
	return text
}

// Features lists all that is extracted, for models too, as --feature takes it.
func (r *Request) Features() (features []string) {
	for _, w := range r.wanted {
		features = append(features, w.feature())
	}
	return features
}
