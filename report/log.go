// Package report sums scores up, and writes logs and tables. The root package gives its results their names.
package report

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/extractors"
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

// Target describes a log.
type Target struct {
	// Path is its file, unless Writer is set.
	Path      string
	Writer    io.Writer
	Format    string
	Precision int
}

// Streams reports whether the log can be read while it is written.
func (t Target) Streams() bool { return t.Writer != nil || decode.IsPipe(t.Path) }

// Header is what a log knows before the first frame.
type Header struct {
	Info
	Version string
	// Precision, if not nil, is that of the logs that ask for libvmaf's.
	Precision *int
	// InLadder puts the distorted video's name on each frame's line of NDJSON, since a ladder's logs may share a stream.
	InLadder bool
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
	target Target
	*Destination
	out     *output
	encoder encoder
}

// Create starts a log, whose format is one of Formats. The log must be closed or discarded.
func Create(ctx context.Context, t Target) (_ *Log, err error) {
	l := &Log{target: t, out: &output{precision: t.Precision}}
	l.encoder = map[string]encoder{
		"xml": &xmlLog{output: l.out}, "json": &jsonLog{output: l.out}, "ndjson": &ndjsonLog{jsonLog: jsonLog{output: l.out}},
		"csv": &csvLog{output: l.out}, "sub": &subLog{output: l.out},
	}[t.Format]
	if l.Destination, err = NewDestination(ctx, t.Path, t.Writer); err != nil {
		return nil, l.blame(err)
	}
	l.out.Writer = bufio.NewWriterSize(l.Destination, 1<<16)
	return l, nil
}

func (l *Log) blame(err error) error {
	switch {
	case err == nil:
		return nil
	case l.target.Writer != nil:
		return fmt.Errorf("%w: %w", ErrWrite, err)
	}
	return fmt.Errorf("%w %w", ErrWrite, fault.Named(l.target.Path, err))
}

// Begin writes the header.
func (l *Log) Begin(h Header) {
	if h.Precision != nil && l.out.precision == LibvmafPrecision {
		l.out.precision = *h.Precision
	}
	l.encoder.begin(h)
}

// Write writes a batch of frames through to the file.
func (l *Log) Write(frames []Frame) error {
	for _, f := range frames {
		l.encoder.frame(f)
	}
	return l.blame(l.out.Flush())
}

// Close ends the log and puts its file in place.
func (l *Log) Close(f Footer) error {
	defer l.Discard()
	l.encoder.end(f)
	if err := l.out.Flush(); err != nil {
		return l.blame(err)
	}
	return l.blame(l.Commit())
}
