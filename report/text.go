package report

import "strings"

// csvLog is libvmaf's CSV, in which every line ends with a comma.
type csvLog struct {
	*output
	columns int
}

// AsText keeps a spreadsheet from taking text that a user may have chosen for a formula.
func AsText(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

// cell also keeps it from being taken for a separator.
func cell(text string) string {
	if text = AsText(text); strings.ContainsAny(text, ",\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func (l *csvLog) begin(h Header) {
	l.columns = 1 + len(h.Keys)
	l.text("Frame,")
	for _, key := range h.Keys {
		l.text(cell(key), ",")
	}
	l.text("\n")
}

func (l *csvLog) frame(f Frame) {
	l.integer(f.Index)
	l.text(",")
	for _, value := range f.Values {
		l.number(value)
		l.text(",")
	}
	l.text("\n")
}

func (l *csvLog) end(f Footer) {
	if !f.Run.Complete {
		l.text("# incomplete", strings.Repeat(",", l.columns), "\n")
	}
}

// subLog is libvmaf's MicroDVD subtitles.
type subLog struct {
	*output
	keys []string
	next int
}

var subtitleSyntax = strings.NewReplacer("|", "/", "{", "(", "}", ")", "\n", " ", "\r", " ")

func (l *subLog) begin(h Header) {
	for _, key := range h.Keys {
		l.keys = append(l.keys, subtitleSyntax.Replace(key))
	}
}

func (l *subLog) cue(index int) {
	l.text("{")
	l.integer(index)
	l.text("}{")
	l.integer(index + 1)
	l.text("}")
}

func (l *subLog) frame(f Frame) {
	l.cue(f.Index)
	l.text("frame: ")
	l.integer(f.Index)
	l.text("|")
	for i, value := range f.Values {
		l.text(l.keys[i], ": ")
		l.number(value)
		l.text("|")
	}
	l.text("\n")
	l.next = f.Index + 1
}

func (l *subLog) end(f Footer) {
	if !f.Run.Complete {
		l.cue(l.next)
		l.text("incomplete\n")
	}
}
