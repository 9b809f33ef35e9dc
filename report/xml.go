package report

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// xmlLog is libvmaf's XML. The speed comes after the frames, which are written as the run goes.
type xmlLog struct {
	*output
	keys, attributes []string
}

func escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a Builder cannot fail
	return escaped.String()
}

var notInName = regexp.MustCompile(`^[^A-Za-z_]|[^A-Za-z0-9_.-]`)

// attributeName makes a key, which a user may have chosen, a name that is legal and not yet taken.
func attributeName(key string, taken []string) string {
	name := notInName.ReplaceAllStringFunc(key, func(c string) string { return fmt.Sprintf("_x%04X_", []rune(c)[0]) })
	for name == "frameNum" || name == "xmlns" || slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

func (l *xmlLog) attribute(name string, value float64) {
	l.text(name, `="`)
	l.number(value)
	l.text(`" `)
}

func (l *xmlLog) begin(h Header) {
	l.keys = h.Keys
	for _, key := range h.Keys {
		l.attributes = append(l.attributes, attributeName(key, l.attributes))
	}
	l.text(`<VMAF version="`, escape(h.Version), "\">\n",
		fmt.Sprintf("  <params qualityWidth=\"%d\" qualityHeight=\"%d\" />\n", h.Format.Width, h.Format.Height), "  <frames>\n")
}

func (l *xmlLog) frame(f Frame) {
	l.text(`    <frame frameNum="`)
	l.integer(f.Index)
	l.text(`" `)
	for i, value := range f.Values {
		l.attribute(l.attributes[i], value)
	}
	// Readers take every attribute of a frame for a metric, so its origin is an element.
	l.text(`><source refFrame="`)
	l.integer(f.RefIndex)
	l.text(`" disFrame="`)
	l.integer(f.DisIndex)
	l.text(`" time="`)
	l.decimals(f.Time.Seconds(), 6)
	l.text("\" /></frame>\n")
}

func (l *xmlLog) end(f Footer) {
	l.text("  </frames>\n  <fyi fps=\"")
	l.decimals(f.FPS, 2)
	l.text("\" />\n  <pooled_metrics>\n")
	for i, pooled := range f.Pooled {
		l.text(`    <metric name="`, escape(l.keys[i]), `" `)
		for _, v := range named(pooled) {
			l.attribute(v.name, v.value)
		}
		l.text("/>\n")
	}
	l.text("  </pooled_metrics>\n  <aggregate_metrics ")
	for _, v := range f.aggregates() {
		l.attribute(v.name, v.value)
	}
	l.text("/>\n")
	encoder := xml.NewEncoder(l.Writer)
	encoder.Indent("  ", "  ")
	_ = encoder.EncodeElement(f.Run, xml.StartElement{Name: xml.Name{Local: "vmaf_pipe"}}) // a failure shows at Flush
	l.text("\n</VMAF>\n")
}
