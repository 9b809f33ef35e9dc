// Package bench measures the pipeline on generated frames, without decoding or start-up.
package bench

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/model"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// Config describes a measurement.
type Config struct {
	Format           frame.Format
	Models, Features []string
	PoolOnHost       bool
	Batch            int
	Duration         time.Duration
}

// length is the number of different pairs. At 2160p they are several times the size of any cache.
const length = 8

// Clip is some pairs, in each place from which a back end can take them.
type Clip struct {
	device gpu.Device
	places []place
}

type place struct {
	name   string
	frames [2 * length]*frame.Frame
}

// NewClip makes the frames. device is nil for the CPU.
func NewClip(f frame.Format, device gpu.Device) (*Clip, error) {
	host := place{name: "host memory"}
	var pictures [2 * length][]byte
	var wg sync.WaitGroup
	for i := range pictures {
		wg.Go(func() {
			pictures[i] = synth.Picture(f, i/2, i%2 == 1)
			host.frames[i] = &frame.Frame{Format: f, Planes: frame.Packed(f, pictures[i])}
		})
	}
	wg.Wait()
	if device == nil {
		return &Clip{places: []place{host}}, nil
	}

	queue, err := device.NewQueue()
	if err != nil {
		return nil, err
	}
	pinned, resident := place{name: "pinned memory"}, place{name: "device memory"}
	for i, picture := range pictures {
		data, errPinned := device.AllocPinned(len(picture))
		memory, errDevice := device.Alloc(len(picture))
		if err := errors.Join(errPinned, errDevice); err != nil {
			return nil, err
		}
		copy(data, picture)
		queue.Upload(memory, data)
		pinned.frames[i] = &frame.Frame{Format: f, Place: frame.InPinnedMemory, Planes: frame.Packed(f, data)}
		resident.frames[i] = &frame.Frame{Format: f, Place: frame.OnDevice}
		for p := range f.Planes() {
			resident.frames[i].Device[p] = frame.DevicePlane{Data: memory + gpu.Ptr(f.Offset(p)), Pitch: int32(f.RowBytes(p)), Step: 1}
		}
	}
	return &Clip{device, []place{resident, pinned, host}}, queue.Wait()
}

// Rate is the speed with the frames in one place.
type Rate struct {
	Place          string
	PairsPerSecond float64
}

// Measure runs the whole pipeline from each place. It fails unless all give the same scores, every time round.
func (clip *Clip) Measure(ctx context.Context, c Config) (rates []Rate, err error) {
	request, err := plan.Resolve(ctx, model.DefaultStore(), c.Models, c.Features)
	if err != nil {
		return nil, err
	}
	var expected [length][]float64
	for _, place := range clip.places {
		// Only the HDR models heed the transfer function.
		p, err := request.Bind(extractors.Setting{Format: c.Format, Color: frame.Color{Transfer: frame.PQ}, CPU: cpu.Usable(0), PoolOnHost: c.PoolOnHost})
		if err != nil {
			return nil, err
		}
		if clip.device != nil {
			p.Fit(clip.device.Info().Lacks)
		}
		rate, err := clip.run(ctx, c, p, &place, &expected)
		if err = errors.Join(err, p.Close()); err != nil {
			return nil, err
		}
		rates = append(rates, Rate{place.name, rate})
	}
	return rates, nil
}

var errDone = errors.New("the measurement is over")

func (clip *Clip) run(ctx context.Context, c Config, p *plan.Plan, from *place, expected *[length][]float64) (rate float64, err error) {
	// The first frames pay for allocation, and are not timed.
	warmUp := length
	if clip.device != nil {
		warmUp = max(8*c.Batch, 64)
	}
	var start time.Time
	var first int
	emit := func(batch []pipeline.Scored) error {
		for _, s := range batch {
			switch known := &expected[s.Index%length]; {
			case s.Index < length: // motion has yet to settle
			case *known == nil:
				*known = s.Row
			case !slices.Equal(*known, s.Row):
				return fmt.Errorf("from %s, frame %d scores %v, but the same pair scored %v", from.name, s.Index, s.Row, *known)
			}
		}
		switch last := batch[len(batch)-1].Index; {
		case start.IsZero() && last >= warmUp:
			start, first = time.Now(), last
		case !start.IsZero() && time.Since(start) >= c.Duration && last-first >= warmUp:
			rate = float64(last-first) / time.Since(start).Seconds()
			return errDone
		}
		return nil
	}
	feed := func(_ context.Context, intake *pipeline.Intake) error {
		stretch := intake.All()
		defer stretch.Close()
		for i := 0; ; i = (i + 2) % len(from.frames) {
			if err := stretch.Add(pipeline.Pair{Ref: from.frames[i].Share(), Dis: from.frames[i+1].Share()}); err != nil {
				return err
			}
		}
	}
	config := pipeline.Config{Plan: p, Device: clip.device, Batch: c.Batch, Threads: runtime.GOMAXPROCS(0), Subsample: 1, Emit: emit}
	if err = pipeline.Run(ctx, config, feed); errors.Is(err, errDone) {
		return rate, nil
	}
	return 0, err
}
