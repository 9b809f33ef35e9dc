// Package pipeline carries pairs of frames through the stages of a run:
//
//	feed ─ upload ─ convert ─ dispatch ─ read back ─ host residual ─ predict ─ emit
//
// On the CPU one pool of workers stands for the stages from upload to host
// residual. Stages are joined by bounded channels, so a slow one blocks those
// before it. Pairs may overtake each other until the predict stage orders them.
//
// A stage that has failed or been cancelled still empties its input, so that
// every frame is released and no sender blocks.
//
// Only the API of the module's root package is promised to stay. This one may change in any release.
package pipeline

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// patience is how long a partial batch waits for a slow input.
const patience = 100 * time.Millisecond

// Config describes a run.
type Config struct {
	Plan *plan.Plan
	// Device runs the passes; nil means the CPU.
	Device gpu.Device
	// Convert is what becomes of the reference's and the distorted input's frames on their way to the plan's format,
	// which stands in for each Format. Each must be convert.Supported.
	Convert [2]frame.Conversion
	// CPU is the instruction sets that conversions may use.
	CPU     cpu.Set
	Batch   int
	Threads int
	// Subsample keeps every so many frames, from the first.
	Subsample int
	// Sampled, if not nil, chooses the frames to keep instead.
	Sampled func(index int) bool
	// Emit receives the scores in order, a batch at a time, and may keep them.
	Emit func([]Scored) error
	// Hold says whether the reference's frames, and the distorted input's, are kept until their scores are known. Review is
	// then shown each pair that will be emitted, in order. That costs a copy of each frame, and the feed must use Intake.All.
	Hold   [2]bool
	Review func(Scored, Fetch) error
}

// Origin says where in the inputs a pair comes from.
type Origin struct {
	RefIndex, DisIndex int
	Time               time.Duration
}

// Pair is two frames to compare. All of one input's frames have the same format.
type Pair struct {
	Ref, Dis *frame.Frame
	// Shared is nil, or what Share returned with Ref, for all pairs of a run.
	Shared *Shared
	Origin
}

// Scored is a pair's result.
type Scored struct {
	Index int
	Origin
	Row []float64 // as plan.Plan describes
}

// Feed hands a run its pairs. The run ends when it returns, and fails at once if it fails.
type Feed func(ctx context.Context, intake *Intake) error

// run is what the stages share.
type run struct {
	Config
	ctx    context.Context
	cancel context.CancelCauseFunc
	group  errgroup.Group
	scope  *gpu.Scope // of Device
	// loaders make each side's versions, of which the first is the scored picture. readings has those that each pass reads.
	loaders  [2][]*loader
	readings []reading
	// spent holds the items that have left the pipeline.
	spent frame.Pool[*item]
	held  *holding // nil unless Hold asks for it
}

// Run scores all that feed gives it. When it returns, its goroutines have ended,
// all frames are released, and the device has its memory back.
func Run(ctx context.Context, c Config, feed Feed) (err error) {
	r := &run{Config: c}
	if c.Device != nil {
		r.scope = gpu.NewScope(c.Device)
		defer func() { err = cmp.Or(err, r.scope.Close()) }()
	}
	if c.Sampled == nil {
		r.Sampled = func(index int) bool { return index%c.Subsample == 0 }
	}
	if err := r.addLoaders(); err != nil {
		return err
	}
	if c.Hold != [2]bool{} {
		r.held = &holding{run: r, pairs: map[int]*[2]*frame.Frame{}}
		defer r.held.close()
	}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	defer r.cancel(nil)

	intake := newIntake(r)
	measured := make(chan *item, c.Batch)
	if c.Device == nil {
		r.startCPU(intake.items, measured)
	} else if err := r.startGPU(intake.items, measured); err != nil {
		return err
	}
	r.stage(1, func() { r.try(func() error { return feed(r.ctx, intake) }) }, intake.close)

	scored := make(chan Scored, c.Batch)
	r.stage(1, func() { r.predict(measured, scored, intake) }, func() { close(scored) })
	gather(scored, c.Batch, func(batch []Scored) { r.try(func() error { return r.Emit(batch) }) })

	_ = r.group.Wait() // the first failure is the context's cause
	return context.Cause(r.ctx)
}

// stage runs work on n goroutines, and then done.
func (r *run) stage(n int, work, done func()) {
	var running atomic.Int32
	running.Store(int32(n))
	for range n {
		r.group.Go(func() error {
			if work(); running.Add(-1) == 0 {
				done()
			}
			return nil
		})
	}
}

// try does a piece of work unless the run has stopped, and stops the run if it fails.
func (r *run) try(work func() error) bool {
	if r.ctx.Err() != nil {
		return false
	}
	err := work()
	if err != nil {
		r.cancel(err)
	}
	return err == nil
}

// gather groups what arrives into batches. It flushes a partial batch at the
// end, and when its first member has waited too long.
func gather[T any](in <-chan T, size int, flush func([]T)) {
	var batch []T
	idle := time.NewTimer(patience)
	defer idle.Stop()
	for open := true; open; {
		due := false
		select {
		case value, ok := <-in:
			if open = ok; ok {
				if batch = append(batch, value); len(batch) == 1 {
					idle.Reset(patience)
				}
			}
		case <-idle.C:
			due = true
		}
		if len(batch) == size || len(batch) > 0 && (due || !open) {
			flush(batch)
			batch = make([]T, 0, size)
		}
	}
}
