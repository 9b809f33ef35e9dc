package vmafpipe

import (
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// Errors that errors.Is finds in those of Score.
var (
	// ErrUsage marks options that are wrong whatever the inputs.
	ErrUsage = fault.ErrUsage
	// ErrInput marks an input that is missing, damaged, past a limit, or unlike the other.
	ErrInput = fault.ErrInput
	// ErrGate marks a run that is complete, but has failed a gate.
	ErrGate = fault.ErrGate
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
}

// Index returns the place of a key in Frame.Values, or -1.
func (i *Info) Index(key string) int { return slices.Index(i.Keys, key) }

// InputInfo describes an input.
type InputInfo struct {
	Path      string
	Format    Format
	FrameRate float64 // 0 if unknown
	Codec     string
	// Decoder is "native", "libav" or "ffmpeg".
	Decoder string
}

// Model is a model of a run.
type Model struct {
	Key    string // of its score
	Source string // its version or path
}

// Frame is the scores of one pair.
type Frame struct {
	// Index counts the pairs from 0. RefIndex and DisIndex count each input's frames.
	Index, RefIndex, DisIndex int
	// Time is the distorted frame's, from the start of its video.
	Time time.Duration
	// Values has a value for each of Info.Keys.
	Values []float64
}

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
	// Aggregates holds values of the whole run, such as apsnr_y.
	Aggregates map[string]float64

	ReferenceFrames, DistortedFrames FrameCounts
	// BitRate is the distorted video's, in bits a second; 0 if unknown.
	BitRate int64
	// Offset is the one given or found. Dropped and Repeated count what AutoOffset found the distorted video to have done.
	Offset, Dropped, Repeated int

	Notices []Notice
	Elapsed time.Duration
}

// Score is the mean score of the first model. ok is false if the run had none, or is a shard without frames.
func (s *Summary) Score() (score float64, ok bool) {
	if len(s.Models) == 0 || s.Frames == 0 {
		return 0, false
	}
	return s.Pooled[s.Models[0].Key].Mean, true
}

// Pooled is one metric over all frames.
type Pooled struct {
	Min, Max, Mean, HarmonicMean float64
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

// FrameCounts is what became of one input's frames.
type FrameCounts struct {
	Read, Paired int
	// LeftOver counts those after the other input's end, up to 250.
	LeftOver int
}

// Notice is something that the user should know of a run.
type Notice struct {
	// Kind is "note" or "warning".
	Kind string
	Text string
}

func (i *Info) scoreKeys() (keys []string) {
	for _, m := range i.Models {
		keys = append(keys, m.Key)
	}
	return keys
}
