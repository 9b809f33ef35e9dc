package pipeline_test

import (
	"bytes"
	"context"
	"image"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/extractors"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
	"github.com/vmaf-pipe/vmaf-pipe/kernels"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/convert"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/psnr"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/thumbnail"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// asNVDEC puts a frame on a device with padded rows, interleaved chroma and its values in the high bits.
func asNVDEC(t *testing.T, device gpu.Device, f *frame.Frame) *frame.Frame {
	scope, format := gpu.NewScope(device), f.Format
	t.Cleanup(func() { testkit.Must(t, scope.Close()) })
	size, pitch := format.SampleSize(), 2*format.RowBytes(0)+6
	data, err := scope.AllocPinned(2 * pitch * format.Height)
	testkit.Must(t, err)
	memory, err := scope.Alloc(len(data))
	testkit.Must(t, err)
	out := &frame.Frame{Format: format, Place: frame.OnDevice}
	for plane := range format.Planes() {
		start, step, shift := min(plane, 1)*pitch*format.Height+plane/2*size, 1+min(plane, 1), 8*size-format.BitDepth
		out.Device[plane] = frame.DevicePlane{Data: memory + gpu.Ptr(start), Pitch: int32(pitch), Step: uint16(step), Shift: uint16(shift)}
		width, height := format.StoredSize(plane)
		for i := range width * height {
			if to := data[start+i/width*pitch+i%width*step*size:]; size == 1 {
				to[0] = f.Planes[plane].Data[i]
			} else {
				frame.As[uint16](to)[0] = frame.As[uint16](f.Planes[plane].Data)[i] << shift
			}
		}
	}
	queue, err := scope.NewQueue()
	testkit.Must(t, err)
	queue.Upload(memory, data)
	testkit.Must(t, queue.Wait())
	return out
}

// everywhere returns a frame in each place that it can be in.
func everywhere(t *testing.T, device gpu.Device, f *frame.Frame) []*frame.Frame {
	data := slices.Concat(f.Planes[0].Data, f.Planes[1].Data, f.Planes[2].Data)
	all := []*frame.Frame{f, {Format: f.Format, Place: frame.InFile, File: bytes.NewReader(data)}}
	if device != nil {
		all = append(all, asNVDEC(t, device, f))
	}
	return all
}

// The distorted picture is the reference as the plain conversion gives it, so every squared error must be 0.
func TestFramesAreConvertedAlikeWhereverTheyAre(t *testing.T) {
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		for seed := range uint64(60) {
			r := rand.New(rand.NewPCG(seed, uint64(len(t.Name()))))
			from, c := testkit.RandomConversion(r)
			if seed == 0 || testkit.OnCard(t) && seed < 20 { // many chunks and tiles
				from = frame.Format{Width: 1500 + r.IntN(500), Height: 900, BitDepth: 10, Chroma: frame.YUV420}
				c = frame.Conversion{Format: frame.Format{Width: 90 + 200*int(seed), Height: 40 + 100*int(seed), BitDepth: 10, Chroma: frame.YUV422}}
			}
			ref := testkit.Noise(r, from)
			want, err := convert.Frame(ref, c)
			testkit.Must(t, err)

			pass := psnr.NewPass(psnr.Config{Format: c.Format, Planes: testkit.Pick(r, frame.Luma, frame.AllPlanes, frame.AllPlanes)})
			hostOnly := pass
			hostOnly.Key, hostOnly.GPU = "on the host", nil
			p, refs, checked := &plan.Plan{Format: c.Format}, everywhere(t, device, ref), make([]bool, 3)
			p.Add(&extractors.Extractor{
				Passes: testkit.Pick(r, []kernels.Pass{pass}, []kernels.Pass{pass}, []kernels.Pass{hostOnly}, []kernels.Pass{pass, hostOnly}),
				NewResidual: func() extractors.Residual {
					return func(index int, results [][]byte, _ []float64) error {
						checked[index] = len(bytes.Trim(slices.Concat(results...), "\x00")) == 0
						return nil
					}
				},
			})
			config := pipeline.Config{
				Plan: p, Device: device, Convert: [2]frame.Conversion{c}, Batch: 2, Threads: 2, Subsample: 1,
				Emit: func([]pipeline.Scored) error { return nil },
			}
			testkit.Must(t, pipeline.Run(t.Context(), config, func(_ context.Context, intake *pipeline.Intake) (err error) {
				stretch := intake.All()
				defer stretch.Close()
				for i := 0; i < len(refs) && err == nil; i++ {
					err = stretch.Add(pipeline.Pair{Ref: refs[i].Share(), Dis: want.Share()})
				}
				return err
			}))
			if place := slices.Index(checked[:len(refs)], false); place >= 0 {
				t.Errorf("seed %d: %v as %+v is wrong from the place %d", seed, from, c, refs[place].Place)
			}
		}
	})
}

func TestProbeSeesTheView(t *testing.T) {
	onEachBackend(t, func(t *testing.T, device gpu.Device) {
		f := testkit.Noise(rand.New(rand.NewPCG(0, 0)), frame.Format{Width: 120, Height: 90, BitDepth: 10, Chroma: frame.YUV422})
		view := frame.View{Crop: image.Rect(10, 4, 110, 80), Transpose: true, FlipX: true}
		shown := view.Of(f.Format)
		turned := frame.Packed(shown, make([]byte, shown.Bytes()))
		for i := range shown.Width * shown.Height {
			frame.As[uint16](turned[0].Data)[i] = frame.Row[uint16](f.Planes[0], 79-i%shown.Width, 120)[10+i/shown.Width]
		}
		pass := thumbnail.NewPass(shown, false, 0)
		want := make([]byte, pass.ResultSize)
		pass.NewCPU()(&kernels.Input{Ref: turned}, want)

		probe := pipeline.NewProbe(pass, device)
		probe.View = view
		for _, placed := range everywhere(t, device, f) {
			if got, err := probe.Run(placed); err != nil || !bytes.Equal(got, want) {
				t.Errorf("the result is wrong in the place %d: %v", placed.Place, err)
			}
		}
		testkit.Must(t, probe.Close())
	})
}
