package pipeline_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var tiny = frame.Format{Width: 16, Height: 8, BitDepth: 8, Chroma: frame.Gray}

// video counts its frames in and out.
type video struct {
	made, held atomic.Int64
	pause      time.Duration // before each pair
}

func (v *video) pair(index int) pipeline.Pair {
	picture := func(distorted bool) *frame.Frame {
		v.held.Add(1)
		data := synth.Picture(tiny, index, distorted)
		// A frame that is read after its release gives another score.
		return &frame.Frame{Format: tiny, Planes: frame.Packed(tiny, data), OnRelease: func() { clear(data); v.held.Add(-1) }}
	}
	time.Sleep(v.pause)
	v.made.Add(1)
	return pipeline.Pair{Ref: picture(false), Dis: picture(true)}
}

func (v *video) serial(frames int) pipeline.Feed {
	return func(_ context.Context, intake *pipeline.Intake) error {
		stretch := intake.All()
		defer stretch.Close()
		for i := range frames {
			if err := stretch.Add(v.pair(i)); err != nil {
				return err
			}
		}
		return nil
	}
}

// stretches feeds stretches of random lengths, all at once.
func (v *video) stretches(frames int, r *rand.Rand) pipeline.Feed {
	return func(ctx context.Context, intake *pipeline.Intake) error {
		var wg sync.WaitGroup
		defer wg.Wait()
		for next := 0; next < frames; {
			first, count := next, min(pipeline.MinStretch+r.IntN(5), frames-next)
			stretch, err := intake.Reserve(ctx, count)
			if err != nil {
				return err
			}
			wg.Go(func() {
				defer stretch.Close()
				for i := 0; i < count && stretch.Add(v.pair(first+i)) == nil; i++ {
					continue
				}
			})
			next += count
		}
		return nil
	}
}

func (v *video) mustBeReleased(t *testing.T) {
	t.Helper()
	if held := v.held.Load(); held != 0 {
		t.Errorf("%d frames are not released", held)
	}
}

func config(t *testing.T, device gpu.Device, emit func([]pipeline.Scored) error) pipeline.Config {
	features := []string{"psnr", "motion=motion_moving_average=true", "motion=motion_five_frame_window=true:motion_moving_average=true"}
	request, err := plan.Resolve(t.Context(), model.Store{}, nil, features)
	testkit.Must(t, err)
	p, err := request.Bind(extractors.Setting{Format: tiny})
	testkit.Must(t, err)
	return pipeline.Config{Plan: p, Device: device, Batch: 8, Threads: 3, Subsample: 1, Emit: emit}
}

func onEachBackend(t *testing.T, test func(t *testing.T, device gpu.Device)) {
	t.Run("cpu", func(t *testing.T) { test(t, nil) })
	testkit.EachDevice(t, func(t *testing.T, backend string) { test(t, testkit.Open(t, backend)) })
}

func TestConcurrentStretchesEqualOne(t *testing.T) {
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		for seed := range uint64(20) {
			r := rand.New(rand.NewPCG(seed, 1))
			var v video
			frames, subsample := 1+r.IntN(40), 1+r.IntN(3)
			run := func(device gpu.Device, batch int, feed pipeline.Feed) (all []pipeline.Scored) {
				c := config(t, device, func(scored []pipeline.Scored) error { all = append(all, scored...); return nil })
				c.Batch, c.Subsample = batch, subsample
				testkit.Must(t, pipeline.Run(t.Context(), c, feed))
				v.mustBeReleased(t)
				return all
			}
			want, got := run(nil, 1, v.serial(frames)), run(device, 1+r.IntN(9), v.stretches(frames, r))
			same := func(a, b pipeline.Scored) bool { return a.Index == b.Index && slices.Equal(a.Row, b.Row) }
			if len(want) != (frames+subsample-1)/subsample || !slices.EqualFunc(got, want, same) {
				t.Errorf("seed %d:\n got %v\nwant %v", seed, got, want)
			}
		}
	})
}

func TestConcurrentFailuresReleaseEveryFrame(t *testing.T) {
	failure := errors.New("failure")
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		for seed := range uint64(30) {
			r := rand.New(rand.NewPCG(seed, 2))
			var v video
			at, feed := r.IntN(60), v.serial(200)
			if seed%2 == 0 {
				feed = v.stretches(200, r)
			}
			ctx, cancel := context.WithCancelCause(t.Context())
			c := config(t, device, func(batch []pipeline.Scored) error {
				if batch[len(batch)-1].Index < at || seed%3 == 2 {
					return nil
				} else if seed%3 == 1 {
					cancel(failure)
					return nil
				}
				return failure
			})
			c.Plan.Add(&extractors.Extractor{NewResidual: func() extractors.Residual {
				return func(index int, _ [][]byte, _ []float64) error {
					if seed%3 == 2 && index == at {
						return failure
					}
					return nil
				}
			}})
			if err := pipeline.Run(ctx, c, feed); !errors.Is(err, failure) {
				t.Errorf("seed %d: got %v", seed, err)
			}
			cancel(nil)
			v.mustBeReleased(t)
		}
	})
}

// Under synctest, time passes only when every goroutine is blocked. So no
// batch is flushed for being slow, and with a pause no pair overtakes another.
func TestConcurrentBlockedConsumerBlocksTheFeed(t *testing.T) {
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		synctest.Test(t, func(t *testing.T) {
			const frames, bound = 1003, 100
			v := video{pause: time.Nanosecond}
			var sizes []int
			proceed, done := make(chan struct{}), make(chan error)
			c := config(t, device, func(batch []pipeline.Scored) error {
				sizes = append(sizes, len(batch))
				<-proceed
				return nil
			})
			go func() { done <- pipeline.Run(t.Context(), c, v.serial(frames)) }()
			for emitted := 0; emitted < frames; emitted += c.Batch {
				if time.Sleep(time.Millisecond); v.made.Load() > int64(emitted+bound) {
					t.Errorf("%d pairs were read for %d emitted", v.made.Load(), emitted)
				}
				proceed <- struct{}{}
			}
			testkit.Must(t, <-done)
			if want := append(slices.Repeat([]int{8}, frames/8), frames%8); !slices.Equal(sizes, want) {
				t.Errorf("the batches have the sizes %v", sizes)
			}
			v.mustBeReleased(t)
		})
	})
}
