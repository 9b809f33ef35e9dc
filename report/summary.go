package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

// Info describes a run that has started.
type Info struct {
	Reference, Distorted InputInfo
	// Format is the format in which the pictures are scored.
	Format frame.Format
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
	// Path is its name. A URL's password and query are left out.
	Path      string
	Format    frame.Format
	FrameRate float64 // 0 if unknown
	Codec     string
	// Decoder is "native", "libav" or "ffmpeg".
	Decoder string
}

func (in InputInfo) String() string {
	text := fmt.Sprintf("%s, %v", in.Codec, in.Format)
	if in.FrameRate > 0 {
		text += fmt.Sprintf(", %.5g fps", in.FrameRate)
	}
	return text
}

// Model is a model of a run.
type Model struct {
	// Key is that of its score, and Source its version or path.
	Key    string `json:"key" xml:"key,attr"`
	Source string `json:"source" xml:"source,attr"`
}

// Shard is part Index of Count, from 1. The zero value is the whole run.
type Shard struct{ Index, Count int }

// Frame is the scores of one pair.
type Frame struct {
	// Index counts the pairs from the videos' start. RefIndex and DisIndex count each input's frames.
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
	Pooled map[string]pool.Pooled
	// Pools has those of Options.Pools by name and, for each model's key, KEY.median, KEY.p5, KEY.stddev and KEY.worst1s.
	Pools map[string]pool.Pool
	// Gates tells how those of Options.Gates went, if the run is complete.
	Gates []pool.Gate
	// Flaws lists every stretch that misses a failed gate, or else the few worst, if the run is complete.
	Flaws []pool.Flaw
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

// Package is what a playlist or a manifest says of a rendition, and what its segments show. Rates are in bits a second.
type Package struct {
	// StatedBandwidth is 0 unless a master playlist or a manifest states it.
	StatedBandwidth int64 `json:"stated_bandwidth,omitempty" xml:"stated_bandwidth,attr,omitempty"`
	// PeakBandwidth is the highest rate of any segment, which is what the stated one should cover.
	PeakBandwidth int64 `json:"peak_bandwidth" xml:"peak_bandwidth,attr"`
	// WorstSegment names the segment with the worst mean of the first metric, which is WorstMean.
	WorstSegment string      `json:"worst_segment" xml:"worst_segment,attr"`
	WorstMean    pool.Number `json:"worst_mean" xml:"worst_mean,attr"`
}

// FrameCounts is what became of one input's frames.
type FrameCounts struct {
	Read   int `json:"frames_read" xml:"frames_read,attr"`
	Paired int `json:"frames_paired" xml:"frames_paired,attr"`
	// LeftOver counts those after the other input's end, up to 250.
	LeftOver int `json:"frames_left_over" xml:"frames_left_over,attr"`
}
