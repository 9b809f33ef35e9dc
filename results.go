package vmafpipe

import (
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Errors that errors.Is finds in those of Score.
var (
	// ErrUsage marks options that are wrong whatever the inputs.
	ErrUsage = fault.ErrUsage
	// ErrInput marks an input that is missing, damaged, past a limit, or unlike the other.
	ErrInput = fault.ErrInput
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
	// ExpectedFrames is an estimate of the number of pairs; 0 if unknown.
	ExpectedFrames int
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
	// Aggregates holds values of the whole run, such as apsnr_y.
	Aggregates map[string]float64

	ReferenceFrames, DistortedFrames FrameCounts
	// Offset is the one given or found. Dropped and Repeated count what AutoOffset found the distorted video to have done.
	Offset, Dropped, Repeated int

	Notices []Notice
	Elapsed time.Duration
}

// Score is the mean score of the first model. ok is false if the run had none.
func (s *Summary) Score() (score float64, ok bool) {
	if len(s.Models) == 0 {
		return 0, false
	}
	return s.Pooled[s.Models[0].Key].Mean, true
}

// Pooled is one metric over all frames.
type Pooled struct {
	Min, Max, Mean, HarmonicMean float64
}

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
