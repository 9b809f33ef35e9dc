package vmafpipe

import (
	"cmp"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
	"github.com/vmaf-pipe/vmaf-pipe/report/table"
)

// Errors that errors.Is finds in those of Score. After any other error, another try may succeed.
var (
	// ErrUsage marks options that are wrong whatever the inputs.
	ErrUsage = fault.ErrUsage
	// ErrInput marks an input that is missing, damaged, past a limit, or unlike the other.
	ErrInput = fault.ErrInput
	// ErrGate marks a run that is complete, but has failed a gate.
	ErrGate = fault.ErrGate
)

// The fields and methods of these aliases are part of this package's API, and stay as it does.
type (
	// Package is what a playlist states of a rendition, and what its segments show.
	Package = report.Package
	// Table compares renditions.
	Table = table.Table
	// Row is one rendition in a Table.
	Row = table.Row
	// Comparison is the BD-rate of one group of renditions against another.
	Comparison = table.Comparison
)

// Info describes a run that has started.
type Info struct {
	Reference, Distorted InputInfo
	// Format is the format in which the pictures are scored.
	Format Format
	Models []Model
	// Keys names the values of each frame, as in libvmaf's logs.
	Keys            []string
	Backend, Device string
	// OnCPU names the features that run on the CPU because a GPU back end has no kernel for them.
	OnCPU []string
	// ExpectedFrames is an estimate of the number of pairs; 0 if unknown.
	ExpectedFrames int
	// Shard is the part that is scored, or zero.
	Shard Shard
	// Headline has the keys that a short summary shows, the one that matters most first.
	Headline []string
}

// Index returns the place of a key in Frame.Values, or -1.
func (i *Info) Index(key string) int { return slices.Index(i.Keys, key) }

// InputInfo describes an input.
type InputInfo struct {
	// Path is its name. A URL's password and query are left out.
	Path      string
	Format    Format
	FrameRate float64 // 0 if unknown
	Codec     string
	// Decoder is "native", "libav" or "ffmpeg".
	Decoder string
}

func (in InputInfo) String() string {
	return report.InputInfo{Format: frame.Format(in.Format), FrameRate: in.FrameRate, Codec: in.Codec}.String()
}

// Model is a model of a run.
type Model struct {
	// Key is that of its score, and Source its version or path.
	Key, Source string
}

// Frame is the scores of one pair.
type Frame struct {
	// Index counts the pairs from the videos' start. RefIndex and DisIndex count each input's frames.
	Index, RefIndex, DisIndex int
	// Time is the distorted frame's, from the start of its video.
	Time time.Duration
	// Values has a value for each of Info.Keys.
	Values []float64
}

// Notice is something that the user should know of a run. Its Kind is "note" or "warning".
type Notice struct{ Kind, Text string }

// FrameCounts is what became of one input's frames. LeftOver counts those after the other input's end, up to 250.
type FrameCounts struct{ Read, Paired, LeftOver int }

// Pooled is one metric over all frames.
type Pooled struct{ Min, Max, Mean, HarmonicMean float64 }

// Summary is the result of a run.
type Summary struct {
	Info
	// Complete is false if the run ended early, and so covers only part of the inputs.
	Complete bool
	// Frames is the number of pairs that were scored.
	Frames int
	// Pooled has each key's values over those frames.
	Pooled map[string]Pooled
	// Pools has those of Options.Pools by name and, for each model's key, KEY.median, KEY.p5, KEY.stddev and KEY.worst1s.
	Pools map[string]Pool
	// Gates tells how those of Options.Gates went, if the run is complete.
	Gates []Gate
	// Flaws lists every stretch that misses a failed gate, or else the few worst, if the run is complete.
	Flaws []Flaw
	// Aggregates holds values of the whole run, such as apsnr_y.
	Aggregates map[string]float64
	// Margins is nil unless Options.Samples made the run an estimate. It then says for each key
	// how far the whole video's mean may lie from the one in Pooled, at 95% confidence.
	Margins map[string]float64

	ReferenceFrames, DistortedFrames FrameCounts
	// BitRate is the distorted video's, in bits a second; 0 if unknown.
	BitRate int64
	// Package is nil unless the distorted video is an HLS or DASH rendition.
	Package *Package
	// Offset is the one given or found. Dropped and Repeated count what AutoOffset found the distorted video to have done.
	Offset, Dropped, Repeated int
	// Missing counts the pairs for which the distorted video has no frame, so that the one before was scored again.
	Missing int

	Notices []Notice
	Elapsed time.Duration

	own *report.Summary
}

// Score is the mean score of the first model. ok is false if the run had none, or is a shard without frames.
func (s *Summary) Score() (score float64, ok bool) {
	if len(s.Models) == 0 || s.Frames == 0 {
		return 0, false
	}
	return s.Pooled[s.Models[0].Key].Mean, true
}

// Result is how the scoring of one distorted video went.
type Result struct {
	// Summary is nil if the run failed before it had scored a frame.
	Summary *Summary
	Err     error
	// Name is that of the video, and Group the one that it was given.
	Name, Group string
}

// Pool is one metric, pooled in one way.
type Pool struct {
	Value float64
	// Where is the place of a minimum, a maximum or a worst stretch, and else nil.
	Where *Stretch
}

// Gate is how a gate went.
type Gate struct {
	// Rule is the gate as it was written, and Metric the key in it.
	Rule, Metric string
	Passed       bool
	Value, Limit float64
	// Margin is the value's distance from the limit, negative on the wrong side.
	Margin float64
	// Where is the place of the value, if it has one, and else the worst second.
	Where Stretch
	// Text says all that in a sentence.
	Text string
}

// Stretch is some consecutive frames of the distorted video.
type Stretch struct {
	// First and Last are as Frame.DisIndex, and Start and End as Frame.Time.
	First, Last int
	Start, End  time.Duration
	// Mean is that of the metric over the stretch.
	Mean float64
}

func (s Stretch) String() string { return pool.Stretch(s).String() }

// Flaw is a stretch that misses a gate or, where none is missed, one of the worst.
type Flaw struct {
	// Metric is the key of which Where has the mean. Rule is the gate that it misses, or "".
	Metric, Rule string
	// Cause is what fell most: "detail", "banding", "chroma" or "freeze". It is "" if the run's features do not tell.
	Cause string
	Where Stretch
}

func (f Flaw) String() string {
	return pool.Flaw{Metric: f.Metric, Rule: f.Rule, Cause: f.Cause, Where: pool.Stretch(f.Where)}.String()
}

// NewTable compares the results of some calls, as Options.Table does in a file.
func NewTable(results []Result) Table {
	return table.New(each(results, func(r Result) Row {
		return table.RowOf(report.Result{Summary: cmp.Or(r.Summary, &Summary{}).own, Err: r.Err, Name: r.Name, Group: r.Group})
	}))
}
