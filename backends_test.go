package vmafpipe_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	vmafpipe "github.com/vmaf-pipe/vmaf-pipe"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/internal/testkit"
)

func withEverything(t *testing.T, o vmafpipe.Options) vmafpipe.Options {
	// lavapipe takes seconds to compile VIF in every run. The tests of values have it do so.
	if !strings.Contains(t.Name(), "software-vulkan") {
		o.Models, o.NoPrediction = []string{smallModel}, false
	}
	o.Features = []string{"motion=motion_five_frame_window=true:motion_moving_average=true", "psnr", "float_moment", "cambi=full_ref=true"}
	return o
}

func TestDevicesEqualTheCPUForAnyBatchAndLength(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		f, lengths := format(216, 40, 8, frame.YUV420), []int{1, 7, 8, 9, 17}
		if testkit.OnCard(t) {
			f = format(1281, 721, 10, frame.YUV420)
		} else if backend != "cuda" { // stand-ins are slow, and all are batched by the same code
			lengths = []int{1, 9}
		}
		o := withEverything(t, generated(t, f, 17))
		for _, o.FrameCount = range lengths {
			o.Backend, o.Batch = "cpu", 0
			want := score(t, o)
			for i, batch := range []int{1, 3, 8, 32} {
				o.Backend, o.Batch, o.CAMBIResidual = backend, batch, []string{"device", "host"}[i%2]
				score(t, o).mustEqual(t, want, "frames", o.FrameCount, "batch", batch)
			}
		}
	})
}

func TestDevicesRepeatThemselves(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		f, runs := format(216, 40, 10, frame.YUV420), 3
		if testkit.OnCard(t) {
			f, runs = format(1920, 1080, 8, frame.YUV420), 20
		}
		o := withEverything(t, generated(t, f, 9))
		o.Batch = 2
		want := score(t, o)
		o.Backend = backend
		for run := range runs {
			score(t, o).mustEqual(t, want, "run", run)
		}
	})
}

func TestConcurrentJobsShareADevice(t *testing.T) {
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		o := withEverything(t, generated(t, format(216, 40, 8, frame.YUV420), 9))
		o.Subsample = 2
		want := score(t, o)
		o.Backend = backend
		var results [4]result
		var wg sync.WaitGroup
		for i := range results {
			wg.Go(func() { results[i] = try(t, o) })
		}
		wg.Wait()
		for i, r := range results {
			testkit.Must(t, r.err)
			r.mustEqual(t, want, "job", i)
		}
	})
}

func TestScoreDepthEqualsShiftedInput(t *testing.T) {
	o := withEverything(t, generated(t, format(216, 40, 8, frame.YUV420), 3))
	deep := o
	deep.Reference.Path = testkit.FFmpeg(t, o.Reference.Path, "-pix_fmt yuv420p10le -strict -1", "ref.y4m")
	deep.Distorted.Path = testkit.FFmpeg(t, o.Distorted.Path, "-pix_fmt yuv420p10le -strict -1", "dis.y4m")
	// CAMBI must still know that the encode had 8 bits.
	deep.Features = []string{"psnr", "cambi=enc_bitdepth=8"}
	o.Features, o.BitDepth = []string{"psnr", "cambi"}, 10
	want := score(t, deep)
	score(t, o).mustEqual(t, want)
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		o.Backend = backend
		score(t, o).mustEqual(t, want)
	})
}

func TestLackOfDeviceMemoryIsAClearError(t *testing.T) {
	testkit.Emulate(t, 32)
	t.Setenv("VMAF_EMULATED_MEMORY", "1")
	o := generated(t, format(640, 360, 8, frame.YUV420), 20, "vif")
	o.Backend = "cuda"
	if r := try(t, o); !errors.Is(r.err, gpu.ErrOutOfMemory) || !strings.Contains(r.err.Error(), "--batch") {
		t.Errorf("got %v", r.err)
	}
}

func TestANamedBackendWorksOrFails(t *testing.T) {
	o := generated(t, small, 1, "psnr")
	for name, want := range map[string]string{"cuda": "no NVIDIA driver", "hip": "no HIP runtime", "vulkan": "no Vulkan loader"} {
		t.Setenv("VMAF_"+strings.ToUpper(name)+"_LIBRARY", "/no/such/library.so")
		o.Backend = name
		if r := try(t, o); r.err == nil || !strings.Contains(r.err.Error(), want) {
			t.Errorf("%s: got %v", name, r.err)
		}
	}
	if o.Backend = "auto"; score(t, o).Backend != "cpu" {
		t.Error("auto did not end with the CPU")
	}
	d := vmafpipe.Devices()
	if len(d) != 4 || d[0].Err != nil || d[1].Err == nil || !strings.Contains(d[2].Note, "not run on AMD hardware") {
		t.Errorf("the devices are %v", d)
	}
}

func TestACallersOwnVulkanDevice(t *testing.T) {
	if !testkit.HasCard(backend.Vulkan) {
		testkit.NeedSoftwareVulkan(t)
	}
	handles := testkit.Open(t, backend.Vulkan).(*gpu.Cache).Device.(*vulkan.Device).Handles()
	o := generated(t, small, 9, "psnr", "motion")
	want := score(t, o)
	o.Backend, o.Vulkan = "", (*vmafpipe.VulkanDevice)(&handles)
	for range 2 {
		got := score(t, o)
		if got.mustEqual(t, want); got.Backend != "vulkan" {
			t.Errorf("it ran on %s", got.Backend)
		}
	}
	o.Backend = "cuda"
	try(t, o).mustFail(t, vmafpipe.ErrUsage, "Vulkan device")
}

func TestFeaturesWithoutAKernelRunOnTheCPUBesideADevice(t *testing.T) {
	o := generated(t, format(320, 320, 8, frame.YUV420), 11, "speed_temporal", "psnr", "float_motion=motion_add_uv=true", "motion")
	o.BitDepth, o.Subsample = 10, 2
	want := score(t, o)
	testkit.EachDevice(t, func(t *testing.T, backend string) {
		o.Backend, o.Batch = backend, 3
		got := score(t, o)
		if got.mustEqual(t, want); !slices.Equal(got.OnCPU, []string{"float_motion"}) || want.OnCPU != nil {
			t.Errorf("on the CPU: %v, and without a device %v", got.OnCPU, want.OnCPU)
		}
	})
}

func TestWithoutFloat64TheFeaturesThatNeedItRunOnTheCPU(t *testing.T) {
	if !testkit.HasCard("vulkan") {
		testkit.NeedSoftwareVulkan(t)
	}
	o := generated(t, format(96, 64, 8, frame.YUV420), 3, "vif", "ciede")
	want := score(t, o)
	t.Setenv("VMAF_VULKAN_NO_FLOAT64", "1")
	o.Backend = "vulkan"
	got := score(t, o)
	if got.mustEqual(t, want); !slices.Equal(got.OnCPU, []string{"ciede"}) {
		t.Errorf("on the CPU: %v", got.OnCPU)
	}
}
