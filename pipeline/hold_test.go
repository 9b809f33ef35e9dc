package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
)

func TestHeldFramesAreReviewedWhereverTheyWere(t *testing.T) {
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		const pairs = 60
		format, random := frame.Format{Width: 66, Height: 35, BitDepth: 10, Chroma: frame.YUV420}, rand.New(rand.NewPCG(1, 1))
		var pictures, placed []*frame.Frame
		for range 3 {
			f := testkit.Noise(random, format)
			for _, in := range everywhere(t, device, f) {
				pictures, placed = append(pictures, f), append(placed, in)
			}
		}
		enough := errors.New("enough")
		for stopAt, want := range map[int]error{pairs: nil, 20: enough} {
			p, err := testkit.Bind(t, "motion", extractors.Setting{Format: format})
			testkit.Must(t, err)
			var lent, fed atomic.Int32
			next := 0
			config := pipeline.Config{Plan: p, Device: device, Batch: 2, Threads: 2, Subsample: 2, Hold: [2]bool{false, true}, Emit: func([]pipeline.Scored) error { return nil }}
			config.Review = func(s pipeline.Scored, fetch pipeline.Fetch) error {
				got, err := fetch(1)
				same := slices.EqualFunc(got.Planes[:], pictures[s.Index/2%len(pictures)].Planes[:], func(a, b frame.Plane) bool { return bytes.Equal(a.Data, b.Data) })
				if !same || s.Index != next || int(fed.Load()) > s.Index+12 {
					t.Errorf("pair %d is reviewed for pair %d with %d fed; its frame is right: %t", s.Index, next, fed.Load(), same)
				}
				if next += 2; s.Index == stopAt {
					return enough
				}
				return err
			}
			err = pipeline.Run(t.Context(), config, func(_ context.Context, intake *pipeline.Intake) (err error) {
				stretch := intake.All()
				defer stretch.Close()
				for i := 0; i < pairs && err == nil; i++ {
					f := placed[i/2%len(placed)]
					lent.Add(1)
					fed.Add(1)
					err = stretch.Add(pipeline.Pair{Ref: pictures[0].Share(), Dis: &frame.Frame{
						Format: format, Place: f.Place, Planes: f.Planes, File: f.File, Device: f.Device, OnRelease: func() { lent.Add(-1) },
					}})
				}
				return err
			})
			if !errors.Is(err, want) || lent.Load() != 0 || next != min(stopAt+2, pairs) {
				t.Errorf("the run gives %v before pair %d, and keeps %d frames", err, next, lent.Load())
			}
		}
	})
}
