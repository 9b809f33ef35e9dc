package testkit

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/emulator"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/hip"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
)

// Emulate makes the CUDA and HIP back ends the host emulation, for the rest of the test.
func Emulate(t *testing.T, warp int) {
	t.Helper()
	if _, err := exec.LookPath("c++"); runtime.GOOS != "linux" || err != nil && os.Getenv("CI") == "" {
		t.Skip("the emulation needs Linux and a C++ compiler")
	}
	library, err := emulator.Build(warp)
	Must(t, err)
	t.Setenv("VMAF_CUDA_LIBRARY", library)
	t.Setenv("VMAF_HIP_LIBRARY", library)
}

// HasCard reports whether a back end's first device is a real one, usable or not.
func HasCard(name string) bool {
	if name == backend.Vulkan {
		driver, err := vulkan.Load(os.Getenv("VMAF_VULKAN_LIBRARY"))
		if err != nil {
			return false
		}
		found, _ := driver.Devices()
		return slices.ContainsFunc(found, func(c vulkan.Candidate) bool { return c.Kind != vulkan.Software })
	}
	var err error
	if name == backend.CUDA {
		_, err = cuda.Load(os.Getenv("VMAF_CUDA_LIBRARY"))
	} else {
		_, err = hip.Load(os.Getenv("VMAF_HIP_LIBRARY"))
	}
	return err == nil
}

// NeedGPU skips the test unless there is a real NVIDIA card.
func NeedGPU(t *testing.T) {
	t.Helper()
	needCard(t, backend.CUDA)
}

func needCard(t *testing.T, name string) {
	t.Helper()
	if !HasCard(name) {
		t.Skipf("needs a GPU that %s drives", name)
	}
	// Holding the context saves each run of the test from creating one.
	Open(t, name)
}

// NeedSoftwareVulkan skips the test unless the Vulkan back end is a software device. CI must have one.
func NeedSoftwareVulkan(t *testing.T) {
	t.Helper()
	if HasCard(backend.Vulkan) {
		t.Skip("the Vulkan back end has a real card here")
	}
	driver, err := vulkan.Load("")
	if err == nil {
		var found []vulkan.Candidate
		if found, err = driver.Devices(); len(found) > 0 {
			return
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("there is no Vulkan device: ", err)
	}
	t.Skip("needs a software Vulkan device (Debian's mesa-vulkan-drivers)")
}

// Open opens a back end's first device, for the rest of the test.
func Open(t *testing.T, name string) gpu.Device {
	t.Helper()
	b, err := backend.Open(name, 0)
	Must(t, err)
	t.Cleanup(func() { Must(t, b.Close()) })
	return b.Device
}

// EachDevice runs a test on every GPU back end: on its stand-in, and on a real card.
// The two emulations run the same kernels, at the two warp widths.
func EachDevice(t *testing.T, test func(t *testing.T, backend string)) {
	run := func(title, name string, prepare func(t *testing.T)) {
		t.Run(title, func(t *testing.T) {
			prepare(t)
			test(t, name)
		})
	}
	run("emulated-cuda", backend.CUDA, func(t *testing.T) { Emulate(t, 32) })
	run("emulated-hip", backend.HIP, func(t *testing.T) { Emulate(t, 64) })
	run("software-vulkan", backend.Vulkan, NeedSoftwareVulkan)
	for _, name := range []string{backend.CUDA, backend.HIP, backend.Vulkan} {
		run("card-"+name, name, func(t *testing.T) { needCard(t, name) })
	}
}

// OnCard reports whether a test of EachDevice has a real card, and so time for more.
func OnCard(t *testing.T) bool { return strings.Contains(t.Name(), "/card-") }
