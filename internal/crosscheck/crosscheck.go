// Package crosscheck compares a device's kernels with the Go kernels, which define what is right.
package crosscheck

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// KnownAnswers runs every kernel on small pictures, and fails if a result is wrong.
func KnownAnswers(device gpu.Device) error {
	var group errgroup.Group
	for _, known := range []struct {
		seed                                     uint64
		height, disHeight, depth, disDepth, kind int
	}{{1, 177, 120, 8, 8, 0}, {2, 83, 83, 10, 8, 3}, {3, 83, 83, 16, 10, 1}} {
		group.Go(func() error {
			f := frame.Format{Width: known.height + 48, Height: known.height, BitDepth: known.depth, Chroma: frame.YUV444}
			stored := frame.Format{Width: known.disHeight + 48, Height: known.disHeight, BitDepth: known.disDepth, Chroma: f.Chroma}
			return NewCase(rand.New(rand.NewPCG(known.seed, 0)), f, stored, known.kind).Check(device)
		})
	}
	return group.Wait()
}

// Check names each pass whose results on the device are not those of the Go kernels.
func (c Case) Check(device gpu.Device) error {
	c.passes = slices.DeleteFunc(slices.Clone(c.passes), func(p kernels.Pass) bool { return !p.RunsWithout(device.Info().Lacks) })
	want, err := c.results(nil)
	if err != nil {
		return err
	}
	got, err := c.results(device)
	if err != nil {
		return err
	}
	for j, p := range c.passes {
		for i := range c.pairs {
			if !agree(p, got[i][j], want[i][j]) {
				err = errors.Join(err, fmt.Errorf("%s is wrong on frame %d: %s", p.Key, i, difference(got[i][j], want[i][j])))
				break
			}
		}
	}
	return err
}

func agree(p kernels.Pass, got, want []byte) bool {
	if !p.Unordered {
		return bytes.Equal(got, want)
	}
	total := func(result []byte) (sum float64) {
		for _, value := range frame.As[float64](result) {
			sum += value
		}
		return sum
	}
	return math.Abs(total(got)-total(want)) <= 1e-12*math.Abs(total(want))
}

func difference(got, want []byte) string {
	at := 0
	for got[at] == want[at] && at < len(got)-1 {
		at++
	}
	at &^= 7
	return fmt.Sprintf("from byte %d it has %.16x, not %.16x", at, got[at:], want[at:])
}

// results returns the bytes of each pass for each pair.
func (c Case) results(device gpu.Device) ([][][]byte, error) {
	all := make([][][]byte, len(c.pairs))
	p := &plan.Plan{Format: c.format}
	p.Add(&extractors.Extractor{Passes: c.passes, NewResidual: func() extractors.Residual {
		return func(index int, results [][]byte, _ []float64) error {
			for _, result := range results {
				all[index] = append(all[index], slices.Clone(result))
			}
			return nil
		}
	}})
	config := pipeline.Config{Plan: p, Device: device, Batch: 2, Threads: 2, Subsample: 1, Emit: func([]pipeline.Scored) error { return nil }}
	return all, pipeline.Run(context.Background(), config, func(_ context.Context, intake *pipeline.Intake) error {
		stretch := intake.All()
		defer stretch.Close()
		for _, pair := range c.pairs {
			if err := stretch.Add(pipeline.Pair{Ref: pair[0].Share(), Dis: pair[1].Share()}); err != nil {
				return err
			}
		}
		return nil
	})
}
