package pipeline_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

// stalled is a device that makes no queue until resume is closed.
type stalled struct {
	gpu.Device
	resume chan struct{}
}

func (s stalled) NewQueue() (gpu.Queue, error) {
	<-s.resume
	return s.Device.NewQueue()
}

func TestAStalledDeviceTakesFewPairsOfAStretch(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		opened := testkit.Open(t, backend)
		synctest.Test(t, func(t *testing.T) {
			const frames, unloaded = 100, 4
			var v video
			device, done := stalled{opened, make(chan struct{})}, make(chan error)
			c := config(t, device, func([]pipeline.Scored) error { return nil })
			// Passes that look back would have uploaders wait for each other's locks, which synctest cannot see.
			c.Threads, c.Plan = 16, bind(t, tiny, "psnr")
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
			if synctest.Wait(); v.made.Load() != unloaded+1 {
				t.Errorf("%d pairs were read", v.made.Load())
			}
			close(device.resume)
			testkit.Must(t, <-done)
			v.mustBeReleased(t)
		})
	})
}
