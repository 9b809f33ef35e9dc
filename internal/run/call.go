// Package run takes a call through the steps of a run. Each step returns a value that later ones do not change:
//
//	Prepare   loads the models and starts the outputs
//	Open      opens the inputs, and meanwhile the device
//	Survey    looks at a few pictures
//	Negotiate decides each input's format, conversion and decoder, without I/O
//	Score     makes attempts, until every pair is scored or one fails for good
//	Judge     looks at the pairing and the lengths
//	Report    judges the gates, and closes the logs and the page
//
// The root package has validated the call, and filled in its defaults.
package run

import (
	"image"
	"io"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/pairing"
	"github.com/vmaf-pipe/vmaf-pipe/report"
	"github.com/vmaf-pipe/vmaf-pipe/report/pool"
)

const ref, dis = pairing.Ref, pairing.Dis

// Call is a reference and its renditions, with all that they share. Fields mean what the root package's Options say.
type Call struct {
	Reference  Input
	Renditions []Rendition
	// Alone says that there is only the reference, which is then its one rendition too.
	Alone bool
	// Single says that the caller can take only one result.
	Single bool

	Models, Features []string
	// DefaultModel says that Models is the default, which HDR video replaces.
	DefaultModel bool
	NoPrediction bool
	Rules        pool.Rules
	Strict       bool

	Frames
	Scale                    image.Point
	BitDepth                 int
	AsStored, NoEncodeFormat bool
	// Color fills in what the videos leave unstated.
	Color frame.Color

	Hardware
	Spool    int64
	HTML     string
	Table    string
	Version  string // of the program
	OnNotice func(report.Notice)

	// These are set if it is one of a batch: the memory that all share, and the path of their list, if they have one.
	memory *budget
	list   string
}

// Frames says which frames are paired and scored.
type Frames struct {
	Pair string
	Rate float64
	// Offset is nil unless one is given.
	Offset           *pairing.Position
	AutoOffset       bool
	Shortest         bool
	Limit, Subsample int
	Excerpt          pairing.Excerpt
	// Samples excerpts of Excerpt.Length are spread over the videos, unless it is 0.
	Samples int
	Shard   report.Shard
}

// Hardware says what does the work. No score depends on it.
type Hardware struct {
	Device                   Device
	HWAccel                  string
	Decoders, Batch, Threads int
	PoolOnHost               bool
	CPU                      cpu.Set
}

// Input is a video. Its Spec's Title is the name that outputs give it.
type Input struct {
	decode.Spec
	Reader      io.Reader
	Passthrough io.Writer
	Skip        int
	Crop        image.Rectangle
	// Bandwidth is what a manifest states of it, in bits a second, or 0.
	Bandwidth int64

	// excerpted marks a reference of which an excerpt was encoded, after start frames. Unlike Skip, those are no choice of the pairing.
	start     int
	excerpted bool
	// saved marks the stream of an encode, whose file can be read afterwards.
	saved bool
}

func (in *Input) isPipe() bool { return in.Reader != nil || decode.IsPipe(in.Name) }

// Rereadable reports whether it can be opened more than once.
func (in *Input) Rereadable() bool { return in.Pictures == nil && !in.isPipe() }

// Rendition is a distorted video, with where its scores go.
type Rendition struct {
	Input
	Group    string
	Logs     []report.Target
	OnStart  func(report.Info)
	OnFrames func([]report.Frame) error
}

func (c *Call) inputs() []*Input {
	inputs := []*Input{&c.Reference}
	for i := range c.Renditions {
		if !c.Alone {
			inputs = append(inputs, &c.Renditions[i].Input)
		}
	}
	return inputs
}

func (f *Frames) isShard() bool { return f.Shard != report.Shard{} }

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
