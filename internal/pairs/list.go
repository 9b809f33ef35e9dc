// Package pairs finds the pairs of a batch: in a CSV or NDJSON list, or in two folders.
package pairs

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/internal/input"
	"github.com/vmaf-pipe/vmaf-pipe/internal/osfile"
)

// Pair is a distorted video and its reference, each a path or a URL.
type Pair struct {
	Reference string `json:"reference"`
	Distorted string `json:"distorted"`
	// Group may be empty. It is as in a Rendition.
	Group string `json:"group"`
}

const (
	// The headings may follow a title or notes of so many lines.
	mostLinesAbove = 20
	longestLine    = 64 << 10
)

var errNoHeadings = errors.New("it is neither NDJSON nor CSV that has the headings reference and distorted")

// Read returns a list's pairs as they come. A line that is no pair gives an error, and the others follow.
// name is the list's, and folder where it lies.
func Read(r io.Reader, name, folder string) iter.Seq2[Pair, error] {
	return func(yield func(Pair, error) bool) {
		text := bufio.NewReaderSize(&lineFeeds{Reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}, longestLine)
		l := &list{name: name, folder: folder, text: text}
		var line string
		var err error
		for l.line < mostLinesAbove && err == nil {
			if line, err = l.nextLine(); strings.HasPrefix(line, "{") {
				l.readJSON(line, err, yield)
				return
			}
			for _, comma := range ",;\t|" {
				if columns := columnsOf(line, comma); columns[0] >= 0 && columns[1] >= 0 {
					l.readCSV(comma, columns, yield)
					return
				}
			}
		}
		if err == nil || errors.Is(err, io.EOF) || errors.Is(err, bufio.ErrBufferFull) {
			err = errNoHeadings
		}
		yield(Pair{}, fault.InFile(name, err))
	}
}

// Gather reads all pairs now, and returns them with their number. If the only one is an error, it returns that.
func Gather(pairs iter.Seq2[Pair, error], err error) (_ iter.Seq2[Pair, error], count int, _ error) {
	if err != nil {
		return nil, 0, err
	}
	var all []Pair
	var errs []error
	for pair, err := range pairs {
		all, errs = append(all, pair), append(errs, err)
	}
	if len(all) == 1 && errs[0] != nil {
		return nil, 0, errs[0]
	}
	return func(yield func(Pair, error) bool) {
		for i := 0; i < len(all) && yield(all[i], errs[i]); {
			i++
		}
	}, len(all), nil
}

// lineFeeds ends every line with LF. Excel's "CSV (Macintosh)" ends them with CR, which encoding/csv does not know.
type lineFeeds struct {
	io.Reader
	last byte
}

func (l *lineFeeds) Read(p []byte) (kept int, err error) {
	n, err := l.Reader.Read(p)
	for _, b := range p[:n] {
		if b == '\r' {
			p[kept], kept = '\n', kept+1
		} else if b != '\n' || l.last != '\r' {
			p[kept], kept = b, kept+1
		}
		l.last = b
	}
	return kept, err
}

type list struct {
	name, folder string
	text         *bufio.Reader
	line         int
}

func (l *list) nextLine() (string, error) {
	line, err := l.text.ReadSlice('\n')
	l.line++
	return strings.Trim(string(line), " \n"), err
}

func (l *list) blame(line int, err error) error {
	return fault.Input("%s, line %d: %w", fault.Name(l.name), line, err)
}

func newCSV(r io.Reader, comma rune) *csv.Reader {
	rows := csv.NewReader(r)
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = comma, -1, comma != '\t'
	return rows
}

// columnsOf returns the places of the reference, the distorted video and the group, or -1 for each, and the number of headings.
func columnsOf(line string, comma rune) (columns [4]int) {
	headings, _ := newCSV(strings.NewReader(line), comma).Read()
	for i, name := range []string{"reference", "distorted", "group"} {
		columns[i] = slices.IndexFunc(headings, func(heading string) bool { return strings.EqualFold(strings.TrimSpace(heading), name) })
	}
	columns[3] = len(headings)
	return columns
}

func (l *list) readCSV(comma rune, columns [4]int, yield func(Pair, error) bool) {
	rows := newCSV(l.text, comma)
	for more := true; more; {
		cells, err := rows.Read()
		cell := func(column int) string {
			if column < 0 || column >= len(cells) {
				return ""
			}
			return strings.TrimSpace(cells[column])
		}
		pair := Pair{cell(columns[0]), cell(columns[1]), cell(columns[2])}
		switch syntax, isSyntax := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return
		case isSyntax:
			more = yield(Pair{}, l.blame(l.line+syntax.StartLine, syntax.Err))
		case err != nil:
			yield(Pair{}, fault.InFile(l.name, err))
			return
		case pair == Pair{} || strings.EqualFold(pair.Reference+","+pair.Distorted, "reference,distorted"): // lists that were joined
		default:
			line, _ := rows.FieldPos(0)
			if strings.TrimSpace(strings.Join(cells[min(columns[3], len(cells)):], "")) != "" {
				err = fmt.Errorf("it has more cells than there are headings; a name that has %q needs quotes", comma)
			}
			more = yield(l.settle(pair, l.line+line, err))
		}
	}
}

func (l *list) readJSON(line string, err error, yield func(Pair, error) bool) {
	for ; err == nil || errors.Is(err, io.EOF); line, err = l.nextLine() {
		if line != "" {
			var pair Pair
			syntax := json.Unmarshal([]byte(line), &pair)
			if !yield(l.settle(pair, l.line, syntax)) {
				return
			}
		}
		if err != nil {
			return
		}
	}
	yield(Pair{}, l.blame(l.line, err))
}

// settle checks a line's pair, unless it has an error already, and finds its files.
func (l *list) settle(p Pair, line int, err error) (Pair, error) {
	switch {
	case err != nil:
	case !utf8.ValidString(p.Reference + p.Distorted + p.Group):
		err = errors.New("it is not UTF-8; save the list as CSV UTF-8")
	case p.Reference == "" || p.Distorted == "":
		err = errors.New("it lacks a reference or a distorted video")
	}
	for _, path := range []*string{&p.Reference, &p.Distorted} {
		if err == nil {
			*path, err = l.find(*path)
		}
	}
	if err != nil {
		return p, l.blame(line, err)
	}
	return p, nil
}

// find looks for a relative path from the list's folder and from the working one.
func (l *list) find(path string) (string, error) {
	if input.IsURL(path) || filepath.IsAbs(path) {
		return path, nil
	}
	beside := filepath.Join(l.folder, path)
	there, errThere := osfile.Stat(beside)
	here, errHere := osfile.Stat(path)
	if errHere != nil {
		return beside, nil
	} else if errThere == nil && !os.SameFile(here, there) {
		return path, fmt.Errorf("%s is both beside the list and in the working folder; give its whole path", fault.Name(path))
	}
	return path, nil
}
