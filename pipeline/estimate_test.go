package pipeline_test

import (
	"context"
	"runtime"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

func allocated(t *testing.T, work func()) float64 {
	t.Helper()
	defer func(usual func(int) []byte) { cpu.Allocate = usual }(cpu.Allocate)
	cpu.Allocate = func(size int) []byte { return make([]byte, size) }
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc)
}

func bind(t *testing.T, f frame.Format, features ...string) *plan.Plan {
	request, err := plan.DefaultLibrary().Resolve(t.Context(), nil, features)
	testkit.Must(t, err)
	p, err := request.Bind(extractors.Setting{Format: f, CPU: cpu.Usable(0)})
	testkit.Must(t, err)
	return p
}

var uhd = frame.Format{Width: 3840, Height: 2160, BitDepth: 8, Chroma: frame.YUV420}

func TestPassesStateTheirMemory(t *testing.T) {
	for _, d := range plan.Definitions {
		for _, p := range bind(t, uhd, d.Name).Passes {
			off := (allocated(t, func() { p.NewCPU() }) - float64(p.Memory)) / float64(uhd.PlaneBytes(0))
			if off < -0.75 || off > 0.25 {
				t.Errorf("%s allocates %.2f bytes a pixel more than it states", d.Name, off)
			}
		}
	}
}

func TestEstimateIsNearWhatARunTakes(t *testing.T) {
	c := pipeline.Config{
		Plan: bind(t, uhd, "vif", "motion"), CPU: cpu.Usable(0), Batch: 2, Threads: 2, Subsample: 1, Emit: func([]pipeline.Scored) error { return nil },
	}
	small := frame.Format{Width: 64, Height: 36, BitDepth: 8, Chroma: frame.YUV420}
	f := frame.NewMemoryPool(small, frame.AllPlanes).Get()
	taken := allocated(t, func() {
		testkit.Must(t, pipeline.Run(t.Context(), c, func(_ context.Context, intake *pipeline.Intake) (err error) {
			stretch := intake.All()
			defer stretch.Close()
			for i := 0; i < 6 && err == nil; i++ {
				err = stretch.Add(pipeline.Pair{Ref: f.Share(), Dis: f.Share()})
			}
			return err
		}))
	})
	if ratio := float64(pipeline.Estimate(c, [2]frame.Format{small, small})) / taken; ratio < 0.9 || ratio > 2.5 {
		t.Errorf("the estimate is %.2f times the %.0f bytes taken", ratio, taken)
	}
}
