package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// isPath reports whether an option says where an extractor writes files.
func isPath(option, _ string) bool { return strings.HasSuffix(option, "_path") }

// FileOption returns an option by which an extractor is to write files of its own, or "".
func (r *Request) FileOption() string {
	for _, w := range r.wanted {
		for name, value := range w.options.Given() {
			if isPath(name, value) {
				return name
			}
		}
	}
	return ""
}

// LikelyKeys returns the keys that the request gives for pictures with chroma,
// before any are known. ok is false if its options need pictures of another size.
func (r *Request) LikelyKeys() (keys []string, ok bool) {
	dry := Request{Models: r.Models}
	for _, w := range r.wanted {
		given := w.options.Given()
		maps.DeleteFunc(given, isPath)
		options, err := w.definition.Parse(given)
		if err != nil {
			return nil, false
		}
		dry.wanted = append(dry.wanted, wanted{w.definition, options})
	}
	p, err := dry.Bind(extractors.Setting{Format: frame.Format{Width: 1920, Height: 1080, BitDepth: 8, Chroma: frame.YUV420}})
	if err != nil {
		return nil, false
	}
	return p.Keys, p.Close() == nil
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
