package pipeline_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// work counts the reads of reference frames, and the frames that motion's passes run on.
type work struct{ reads, motion atomic.Int64 }

type countedFile struct {
	data []byte
	*work
}

func (f countedFile) ReadAt(data []byte, offset int64) (int, error) {
	f.reads.Add(1)
	if copy(data, f.data[offset:]) < len(data) {
		return 0, io.EOF
	}
	return len(data), nil
}

type countedDevice struct {
	gpu.Device
	*work
	motionKernel gpu.Kernel
}

type countedQueue struct {
	gpu.Queue
	*countedDevice
}

func (d *countedDevice) NewQueue() (gpu.Queue, error) {
	q, err := d.Device.NewQueue()
	return countedQueue{q, d}, err
}

func (q countedQueue) Launch(kernel gpu.Kernel, grid [3]int, args []byte) {
	if kernel == q.motionKernel {
		q.motion.Add(int64(grid[2]))
	}
	q.Queue.Launch(kernel, grid, args)
}

func (w *work) count(t *testing.T, c *pipeline.Config) {
	for i, p := range c.Plan.Passes {
		if !strings.HasPrefix(p.Key, "motion") {
			continue
		}
		c.Plan.Passes[i].NewCPU = func() kernels.CPUFunc {
			run := p.NewCPU()
			return func(in *kernels.Input, result []byte) { w.motion.Add(1); run(in, result) }
		}
		if _, counted := c.Device.(*countedDevice); c.Device != nil && !counted {
			kernel, err := c.Device.Kernel(p.GPU().Launches[0].Kernel)
			testkit.Must(t, err)
			c.Device = &countedDevice{c.Device, w, kernel}
		}
	}
}

// shared feeds each run the same references, which it must read from a file.
func (v *video) shared(frames int, w *work) pipeline.JointFeed {
	return func(_ context.Context, intakes []*pipeline.Intake) error {
		var stretches []*pipeline.Stretch
		for _, intake := range intakes {
			stretches = append(stretches, intake.All())
			defer stretches[len(stretches)-1].Close()
		}
		for i := range frames {
			pair := v.pair(i)
			file := &frame.Frame{Format: tiny, Place: frame.InFile, File: countedFile{pair.Ref.Planes[0].Data, w}, OnRelease: pair.Ref.Release}
			ref, shared := pipeline.Share(file, i)
			for _, stretch := range stretches {
				_ = stretch.Add(pipeline.Pair{Ref: ref.Share(), Dis: pair.Dis.Share(), Shared: shared})
			}
			ref.Release()
			pair.Dis.Release()
		}
		return nil
	}
}

func TestConcurrentRunsShareTheReferencesWork(t *testing.T) {
	failure := errors.New("failure")
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		for seed := range uint64(6) {
			r := rand.New(rand.NewPCG(seed, 3))
			var v video
			var w work
			frames, scored := 3+r.IntN(20), make([][]pipeline.Scored, 4)
			configs := make([]pipeline.Config, len(scored))
			for i := range configs {
				configs[i] = config(t, device, func(batch []pipeline.Scored) error {
					if scored[i] = append(scored[i], batch...); i == 1 && seed%2 == 0 {
						return failure
					}
					return nil
				})
				configs[i].Batch = 1 + r.IntN(5)
			}
			testkit.Must(t, pipeline.Run(t.Context(), configs[0], v.serial(frames)))
			for i := range configs {
				w.count(t, &configs[i])
			}
			errs := pipeline.RunTogether(t.Context(), configs[1:], v.shared(frames, &w))
			v.mustBeReleased(t)
			for i, got := range scored[1:] {
				same := func(a, b pipeline.Scored) bool { return slices.Equal(a.Row, b.Row) }
				if fails := i == 0 && seed%2 == 0; errors.Is(errs[i], failure) != fails || !fails && !slices.EqualFunc(got, scored[0], same) {
					t.Errorf("seed %d, run %d: %v\n got %v\nwant %v", seed, i, errs[i], got, scored[0])
				}
			}
			// The two passes look back by one frame and by two.
			if w.reads.Load() != int64(frames) || w.motion.Load() != int64(2*frames-3) {
				t.Errorf("seed %d: %d frames were read %d times, and had motion computed %d times", seed, frames, w.reads.Load(), w.motion.Load())
			}
		}
	})
}
