// Package extractors is the contract of a metric: its options, the features
// that it yields, the passes that it needs and the host residual that turns
// their results into values. Each folder holds one metric.
//
// Only the API of the module's root package is promised to stay. This one may change in any release.
package extractors

import (
	"cmp"
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
)

// Definition is a metric, under libvmaf's name for it.
type Definition struct {
	Name    string
	Options []Option
	// Provides maps the names by which models ask for features to their names in logs.
	Provides map[string]string
	// RGB says that RGB pictures must reach the metric as they are, in the planes G, B and R.
	RGB bool
	// Check, if not nil, rejects combinations of options.
	Check func(Options) error
	// Features lists a frame's values for pictures with so many planes. They are known before the pictures' size is.
	Features func(o Options, planes int) []Feature
	// New sets the metric up for a run. It fails with an *UnfitError if the pictures do not suit it.
	New func(Options, Setting) (*Extractor, error)
}

// Setting is what an extractor may know of a run.
type Setting struct {
	Format frame.Format
	// Encode is the distorted video's own format, if it is converted for scoring.
	Encode frame.Format
	// Color is what the scored pictures mean.
	Color frame.Color
	// Inputs are the reference and the distorted video before they are converted, for passes that derive pictures of their own.
	// One that is zero stands for frames that have Format and Color.
	Inputs [2]Input
	// Rate is the pairs in a second, or 0 if that is unknown.
	Rate float64
	// CPU is the instruction sets that may be used.
	CPU cpu.Set
	// PoolOnHost asks a metric that can pool its map either way to do so in the host residual.
	PoolOnHost bool
}

// Input describes the frames that a decoder delivers.
type Input struct {
	Format frame.Format
	// View is the part of them that is scored.
	View  frame.View
	Color frame.Color
}

// Input returns Inputs[side], or what its zero stands for.
func (s Setting) Input(side int) Input {
	return cmp.Or(s.Inputs[side], Input{Format: s.Format, Color: s.Color})
}

// Feature is one value of each frame.
type Feature struct {
	// Key is the name in logs. A feature without one is for the extractor's own use.
	Key string
	// Temporal features come after the others in logs.
	Temporal bool
}

// Residual fills a frame's values from the results of the extractor's passes.
// Frames come in any order.
type Residual func(index int, results [][]byte, values []float64) error

// Neighbours returns the extractor's values of a frame, or nil past either end of the run.
type Neighbours func(index int) []float64

// Reach is how many frames to either side Temporal may look.
const Reach = 2

// Aggregate is a value of a whole run.
type Aggregate struct {
	Key   string
	Value float64
}

// Extractor is a metric set up for one run. The functions after NewResidual may be nil.
type Extractor struct {
	// Features are those of its Definition, if it has one. A plan fills them in.
	Features []Feature
	Passes   []kernels.Pass
	// NewResidual allocates what one goroutine needs for the host residual.
	NewResidual func() Residual
	// Ahead is how many later frames Temporal needs, at most Reach.
	Ahead int
	// Temporal completes a frame's values. It sees every frame, in order.
	Temporal   func(index int, at Neighbours)
	Aggregates func() []Aggregate
	Close      func() error
}

// Always is the Features of a metric whose options add none.
func Always(names ...string) func(Options, int) []Feature {
	return func(o Options, _ int) []Feature { return o.Features(names...) }
}

// Stateless is the NewResidual of a residual that needs no working memory and cannot fail.
func Stateless(residual func(results [][]byte, values []float64)) func() Residual {
	return func() Residual {
		return func(_ int, results [][]byte, values []float64) error {
			residual(results, values)
			return nil
		}
	}
}

// UnfitError says that a metric is not defined for the pictures.
type UnfitError struct{ Reason string }

func (e *UnfitError) Error() string { return e.Reason }

// Unfit returns an *UnfitError.
func Unfit(format string, args ...any) error { return &UnfitError{fmt.Sprintf(format, args...)} }

// NeedSides fails unless both sides of the pictures are at least side.
func NeedSides(f frame.Format, side int) error {
	if f.Width < side || f.Height < side {
		return Unfit("%dx%d is too small: both sides must be at least %d", f.Width, f.Height, side)
	}
	return nil
}

// NeedChroma fails unless the pictures have chroma planes with both sides at least side.
func NeedChroma(f frame.Format, side int) error {
	if f.Chroma == frame.Gray {
		return Unfit("it needs colour, and the pictures are grey")
	}
	if width, height := f.ScoredSize(1); width < side || height < side {
		return Unfit("%v is too small: both sides of the chroma must be at least %d", f, side)
	}
	return nil
}
