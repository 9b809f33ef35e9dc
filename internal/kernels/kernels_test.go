package kernels_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/internal/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/adm"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/cambi"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/moment"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/motion"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/psnr"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/sample"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/speed"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/ssim"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels/vif"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pass"
	"github.com/vmaf-pipe/vmaf-pipe/internal/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/internal/plan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/synth"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func TestFatBinaryIsCurrent(t *testing.T) {
	recorded, err := os.ReadFile("kernels.sum")
	testkit.Must(t, err)
	var current strings.Builder
	for _, pattern := range []string{"kernels.cu", "*.cuh", "*/*.cuh"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			text, err := os.ReadFile(name)
			testkit.Must(t, err)
			fmt.Fprintf(&current, "%x  %s\n", sha256.Sum256(text), filepath.ToSlash(name))
		}
	}
	if current.String() != string(recorded) {
		t.Error("kernels.fatbin is older than its source: run `make kernels`")
	}
}

func pick[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

// picture returns a natural picture, noise, the two extremes, or steps that band.
func picture(r *rand.Rand, kind int, f frame.Format, index int, distorted bool) *frame.Frame {
	data := synth.Picture(f, index, distorted)
	top := 1<<f.Depth - 1
	for i := 0; i < len(data)/f.SampleSize() && kind > 0; i++ {
		x, y := i%f.Width, i/f.Width
		value := [...]int{1: r.IntN(top + 1), 2: r.IntN(2) * top, 3: (x/9 + y/7 + index + r.IntN(40)/39) << max(f.Depth-10, 0) & top}[kind]
		if f.Depth == 8 {
			data[i] = uint8(value)
		} else {
			frame.As[uint16](data)[i] = uint16(value)
		}
	}
	return &frame.Frame{Format: f, Planes: frame.Packed(f, data)}
}

func randomCAMBI(r *rand.Rand, f frame.Format) cambi.Config {
	c := cambi.Config{
		Pyramid: cambi.Pyramid{
			Format: f, Reference: r.IntN(2) == 0, Width: f.Width, Height: f.Height, AntiDither: r.IntN(2) == 0, Halve: r.IntN(3) == 0,
		},
		Window: pick(r, 1, 3, 9, 17, 33, 65), TopK: pick(r, 0.0001, 0.02, 0.6, 1),
	}
	if r.IntN(3) == 0 {
		c.Width, c.Height = f.Width*2/3, f.Height*3/4
	}
	for i := range pick(r, 1, 4, 4, 32) {
		c.Contrasts = append(c.Contrasts, cambi.Contrast{Lowest: int32(r.IntN(40) - 20), Highest: int32(200 + r.IntN(824)), Weight: int32(1 + i%9)})
	}
	return c
}

func randomPasses(r *rand.Rand, f frame.Format) []pass.Pass {
	a := adm.Config{Format: f, GainLimit: pick(r, 1, 1.2, 100), SkipScale0: r.IntN(5) == 0, SkipAIM: r.IntN(5) == 0}
	for scale := range a.Weights {
		for band := range 3 {
			a.Weights[scale][band] = r.Uint32() >> pick(r, 0, 4, 4)
			if scale == 0 {
				a.Weights[scale][band] &= 0xffff
			}
		}
	}
	c := randomCAMBI(r, f)
	passes := []pass.Pass{
		ssim.NewPass(ssim.Config{Format: f, Scale: 1 + r.IntN(min(f.Width, f.Height, 110)/ssim.Window)}), // first: see the test
		vif.NewPass(vif.Config{Format: f, GainLimit: pick(r, 1, 1.2, 100), SkipScale0: r.IntN(5) == 0}),
		adm.NewPass(a), cambi.NewPass(c), cambi.NewPyramidPass(c.Pyramid), moment.NewPass(f), thumbnail.NewPass(f, true),
		motion.NewPass(motion.Config{Format: f, Lag: 1}), motion.NewPass(motion.Config{Format: f, Lag: 2}),
		psnr.NewPass(psnr.Config{Format: f, Planes: frame.AllPlanes, Rounded: r.IntN(2) == 0}),
	}
	s := speed.Config{
		Format: f, KernelScale: pick[float32](r, 0.5, 1, 2), Prescale: pick(r, 1, 1, 0.6, 2.5),
		Scaler: pick(r, speed.Nearest, speed.Bilinear, speed.Bicubic, speed.Lanczos4),
	}
	if width, height := s.Size(); f.Chroma != frame.Gray && min(width, height) >= s.MinSide() {
		passes = append(passes, speed.NewPass(s))
	}
	if f.Depth > 8 {
		passes = append(passes, sample.NewUsedBitsPass(f, frame.AllPlanes, frame.Luma))
	}
	return passes
}

// results returns the bytes of each pass for each pair.
func results(t *testing.T, device gpu.Device, f frame.Format, passes []pass.Pass, pairs [][2]*frame.Frame) [][][]byte {
	t.Helper()
	all := make([][][]byte, len(pairs))
	p := &plan.Plan{Format: f}
	p.Add(&extractors.Extractor{Passes: passes, NewResidual: func() extractors.Residual {
		return func(index int, results [][]byte, _ []float64) error {
			for _, result := range results {
				all[index] = append(all[index], slices.Clone(result))
			}
			return nil
		}
	}})
	c := pipeline.Config{Plan: p, Device: device, Batch: 2, Threads: 2, Subsample: 1, Emit: func([]pipeline.Scored) error { return nil }}
	testkit.Must(t, pipeline.Run(t.Context(), c, func(_ context.Context, intake *pipeline.Intake) error {
		stretch := intake.All()
		defer stretch.Close()
		for _, pair := range pairs {
			if err := stretch.Add(pipeline.Pair{Ref: pair[0].Share(), Dis: pair[1].Share()}); err != nil {
				return err
			}
		}
		return nil
	}))
	return all
}

func ssimTotal(result []byte) (total float64) {
	for _, value := range frame.As[float64](result) {
		total += value
	}
	return total
}

func TestDevicesGiveTheBytesOfTheGoKernels(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T) {
		b, err := backend.Open(backend.CUDA, 0)
		testkit.Must(t, err)
		defer func() { testkit.Must(t, b.Close()) }()
		rounds, largest := 24, 300
		if testkit.OnCard(t) {
			rounds, largest = 48, 700
		}
		for seed := range rounds {
			r := rand.New(rand.NewPCG(uint64(seed), uint64(len(t.Name()))))
			side := func() int { return pick(r, adm.MinSide+r.IntN(30), adm.MinSide+r.IntN(largest), 238+r.IntN(20)) }
			f := frame.Format{Width: side(), Height: side(), Depth: pick(r, 8, 8, 9, 10, 12, 16), Chroma: frame.Chroma(r.IntN(4))}
			stored := f
			stored.Depth = pick(r, f.Depth, f.Depth, f.Depth, 8, min(f.Depth, 10))
			var pairs [][2]*frame.Frame
			for i := range 3 {
				pairs = append(pairs, [2]*frame.Frame{picture(r, seed%4, f, i, false), picture(r, seed%4, stored, i, true)})
			}
			passes := randomPasses(r, f)
			want, got := results(t, nil, f, passes, pairs), results(t, b.Device, f, passes, pairs)
			for i := range pairs {
				// Back ends add up SSIM's terms in different orders.
				if w, g := ssimTotal(want[i][0]), ssimTotal(got[i][0]); !(math.Abs(w-g) <= 1e-12*math.Abs(w)) {
					t.Errorf("seed %d, frame %d, %s: sum %v, want %v", seed, i, passes[0].Key, g, w)
				}
				for j := 1; j < len(passes); j++ {
					if !bytes.Equal(got[i][j], want[i][j]) {
						t.Errorf("seed %d, frame %d, %s:\n got %.96x\nwant %.96x", seed, i, passes[j].Key, got[i][j], want[i][j])
					}
				}
			}
		}
	})
}
