// Package report writes logs.
package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/atomicfile"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// ErrWrite is wrapped by the errors of a log's file or writer.
var ErrWrite = errors.New("cannot write the log")

// The precisions that are not a number of decimals.
const (
	LibvmafPrecision = -1 // six decimals, or sixteen where that would hide a value
	MaxPrecision     = -2 // the fewest digits that read back as the same float64
)

// Header is what a log knows before the first frame.
type Header struct {
	Version       string
	Width, Height int
	Keys          []string
	// Exact adds each frame's values to JSON and NDJSON as Pack gives them.
	Exact bool
	// Rendition, if not empty, is on each frame's line of NDJSON, since those of a ladder may share a stream.
	Rendition string
}

// Frame is one pair's scores.
type Frame struct {
	Index, RefIndex, DisIndex int
	Time                      time.Duration
	Values                    []float64 // one for each key
}

// Footer is what a log knows after the last frame.
type Footer struct {
	FPS        float64
	Pooled     []pool.Pooled // one for each key; none if there was no frame
	Aggregates []extractors.Aggregate
	Run        Run
}

type namedValue struct {
	name  string
	value float64
}

func named(p pool.Pooled) []namedValue {
	return []namedValue{{"min", p.Min}, {"max", p.Max}, {"mean", p.Mean}, {"harmonic_mean", p.HarmonicMean}}
}

// encoder is a log format.
type encoder interface {
	begin(Header)
	frame(Frame)
	end(Footer)
}

// Formats lists the formats' names.
var Formats = []string{"xml", "json", "csv", "sub", "ndjson"}

// Log is a log being written.
type Log struct {
	name    string
	file    *atomicfile.File // nil for a writer
	out     *output
	encoder encoder
}

// Create starts a log in a file or, if w is not nil, on w. The log must be closed or discarded.
func Create(path string, w io.Writer, format string, precision int) (_ *Log, err error) {
	l := &Log{name: path, out: &output{precision: precision}}
	l.encoder = map[string]encoder{
		"xml": &xmlLog{output: l.out}, "json": &jsonLog{output: l.out}, "ndjson": &ndjsonLog{jsonLog: jsonLog{output: l.out}},
		"csv": &csvLog{output: l.out}, "sub": &subLog{output: l.out},
	}[format]
	if l.encoder == nil {
		return nil, fault.Usage("there is no log format %q; there are %v", format, Formats)
	}
	if w == nil {
		if l.file, err = atomicfile.Create(path); err != nil {
			return nil, l.blame(err)
		}
		w = l.file
	}
	l.out.Writer = bufio.NewWriterSize(w, 1<<16)
	return l, nil
}

func (l *Log) blame(err error) error {
	switch {
	case err == nil:
		return nil
	case l.name == "":
		return fmt.Errorf("%w: %w", ErrWrite, err)
	}
	return fmt.Errorf("%w %w", ErrWrite, fault.Named(l.name, err))
}

// Begin writes the header.
func (l *Log) Begin(h Header) { l.encoder.begin(h) }

// Write writes a batch of frames through to the file.
func (l *Log) Write(frames []Frame) error {
	for _, f := range frames {
		l.encoder.frame(f)
	}
	return l.blame(l.out.Flush())
}

// Precision is the one that the log was created with.
func (l *Log) Precision() int { return l.out.precision }

// SetPrecision changes it, before Begin.
func (l *Log) SetPrecision(precision int) { l.out.precision = precision }

// Close ends the log and puts its file in place.
func (l *Log) Close(f Footer) error {
	defer l.Discard()
	f.Run.FormatVersion = FormatVersion
	l.encoder.end(f)
	err := l.out.Flush()
	if err == nil && l.file != nil {
		err = l.file.Commit()
	}
	return l.blame(err)
}

// Discard leaves the log's file as it was before, unless the log has been closed.
func (l *Log) Discard() {
	if l.file != nil {
		l.file.Discard()
	}
}
