package report

import (
	"encoding/base64"
	"encoding/json"
	"math"
)

// jsonLog is libvmaf's JSON. The speed comes after the frames, which are written as the run goes.
type jsonLog struct {
	*output
	keys   []string // quoted
	frames int
	// members are the quoted keys of a frame's object.
	members   []string
	rendition string
	packed    []byte
	// oneLine leaves out line breaks and indentation.
	oneLine bool
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}

const indentation = "\n          "

func (l *jsonLog) line(depth int) {
	if !l.oneLine {
		l.text(indentation[:1+2*depth])
	}
}

// member starts the i-th member of an object.
func (l *jsonLog) member(depth, i int, quoted string) {
	if i > 0 {
		l.text(",")
	}
	l.line(depth)
	l.text(quoted, ": ")
}

// object writes an object of n members, whose closing brace is at depth.
func (l *jsonLog) object(depth, n int, key func(i int) string, value func(i int)) {
	l.text("{")
	for i := range n {
		l.member(depth+1, i, key(i))
		value(i)
	}
	l.line(depth)
	l.text("}")
}

func (l *jsonLog) value(value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		l.text("null")
	} else {
		l.number(value)
	}
}

func (l *jsonLog) values(depth int, values []namedValue) {
	l.object(depth, len(values), func(i int) string { return quote(values[i].name) }, func(i int) { l.value(values[i].value) })
}

func (l *jsonLog) key(i int) string { return l.keys[i] }

func (l *jsonLog) setKeys(h Header) {
	for _, key := range h.Keys {
		l.keys = append(l.keys, quote(key))
	}
	if l.members = []string{`"frameNum"`, `"metrics"`, `"refFrame"`, `"disFrame"`, `"time"`}; h.Shard.Count > 0 {
		l.members = append(l.members, `"exact"`)
	}
}

func (l *jsonLog) begin(h Header) {
	l.setKeys(h)
	l.text("{\n  \"version\": ", quote(h.Version), ",\n  \"frames\": [")
}

func (l *jsonLog) frame(f Frame) {
	if l.frames++; l.frames > 1 {
		l.text(",")
	}
	l.line(2)
	l.frameObject(f)
}

func (l *jsonLog) frameObject(f Frame) {
	l.object(2, len(l.members), func(i int) string { return l.members[i] }, func(i int) {
		switch l.members[i] {
		case `"metrics"`:
			l.object(3, len(l.keys), l.key, func(i int) { l.value(f.Values[i]) })
		case `"time"`:
			l.decimals(f.Time.Seconds(), 6)
		case `"exact"`:
			l.packed = Pack(l.packed[:0], f.Values)
			l.text(`"`, base64.StdEncoding.EncodeToString(l.packed), `"`)
		case `"distorted"`:
			l.text(l.rendition)
		default:
			l.integer([...]int{0: f.Index, 2: f.RefIndex, 3: f.DisIndex}[i])
		}
	})
}

func (l *jsonLog) end(f Footer) {
	l.text("\n  ]")
	l.summary(f)
}

// summary writes the last members of an object that has some already, and closes it.
func (l *jsonLog) summary(f Footer) {
	l.member(1, 1, `"fps"`)
	l.decimals(f.FPS, 2)
	l.member(1, 1, `"pooled_metrics"`)
	l.object(1, len(f.Pooled), l.key, func(i int) { l.values(2, named(f.Pooled[i])) })
	l.member(1, 1, `"aggregate_metrics"`)
	l.values(1, f.aggregates())
	l.member(1, 1, `"vmaf_pipe"`)
	run, _ := json.MarshalIndent(f.Run, "  ", "  ") // strings and numbers cannot fail
	if l.oneLine {
		run, _ = json.Marshal(f.Run)
	}
	l.text(string(run))
	l.line(0)
	l.text("}\n")
}

func (f Footer) aggregates() (values []namedValue) {
	for _, a := range f.Aggregates {
		values = append(values, namedValue{a.Key, a.Value})
	}
	return values
}

// ndjsonLog is a line for each frame, as in jsonLog, and then a line with all else.
type ndjsonLog struct {
	jsonLog
	version string
}

func (l *ndjsonLog) begin(h Header) {
	l.setKeys(h)
	if l.oneLine, l.version = true, h.Version; h.InLadder {
		l.members, l.rendition = append(l.members, `"distorted"`), quote(h.Distorted.Path)
	}
}

func (l *ndjsonLog) frame(f Frame) {
	l.frameObject(f)
	l.text("\n")
}

func (l *ndjsonLog) end(f Footer) {
	l.text(`{"version": `, quote(l.version))
	l.summary(f)
}
