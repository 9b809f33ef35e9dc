package pipeline_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// stalling is a device whose queues wait before one kind of command.
type stalling struct {
	gpu.Device
	before string
	resume chan struct{}
}

type stallingQueue struct {
	gpu.Queue
	*stalling
}

func (s *stalling) NewQueue() (gpu.Queue, error) {
	q, err := s.Device.NewQueue()
	return stallingQueue{q, s}, err
}

func (s *stalling) wait(command string) {
	if command == s.before {
		<-s.resume
	}
}

func (q stallingQueue) Upload(to gpu.Ptr, from []byte) {
	q.wait("upload")
	q.Queue.Upload(to, from)
}

func (q stallingQueue) Launch(kernel gpu.Kernel, grid [3]int, args []byte) {
	q.wait("launch")
	q.Queue.Launch(kernel, grid, args)
}

func TestAStalledDeviceTakesFewPairsOfAStretch(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		device := testkit.Open(t, backend)
		for command, allowed := range map[string]int64{"upload": 4, "launch": 16} {
			synctest.Test(t, func(t *testing.T) {
				const frames = 100
				var v video
				stalled, done := &stalling{device, command, make(chan struct{})}, make(chan error)
				c := config(t, stalled, func([]pipeline.Scored) error { return nil })
				c.Threads = 16
				go func() {
					done <- pipeline.Run(t.Context(), c, func(ctx context.Context, intake *pipeline.Intake) error {
						stretch, err := intake.Reserve(ctx, frames)
						for i := 0; i < frames && err == nil; i++ {
							err = stretch.Add(v.pair(i))
						}
						stretch.Close()
						return err
					})
				}()
				// The first pairs come through the seam, and one more waits to be added.
				if synctest.Wait(); v.made.Load() > allowed+pipeline.MinStretch+1 {
					t.Errorf("%d pairs were read before the first %s", v.made.Load(), command)
				}
				close(stalled.resume)
				testkit.Must(t, <-done)
				v.mustBeReleased(t)
			})
		}
	})
}
