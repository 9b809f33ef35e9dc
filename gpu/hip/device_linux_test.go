package hip_test

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/emulator"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/hip"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func standIn(warp int) *hip.Driver { return must(hip.Load(must(emulator.Build(warp)))) }

func open(t *testing.T, warp int) *hip.Device {
	device := must(standIn(warp).Open(0, compiled.HIP()))
	t.Cleanup(func() {
		if err := device.Close(); err != nil { // the stand-in reports leaks here
			t.Error(err)
		}
	})
	return device
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Setenv("VMAF_EMULATED_MEMORY", "1")
	device := open(t, 64)
	if free := must(device.FreeMemory()); free != 1<<20 || device.Info().Name != "host emulation" || device.Info().Memory != free {
		t.Errorf("%d bytes free on %+v", free, device.Info())
	}
	if _, err := device.Alloc(2 << 20); !errors.Is(err, gpu.ErrOutOfMemory) {
		t.Errorf("allocating too much: %v", err)
	}
	q := must(device.NewQueue())
	q.Clear(must(device.Alloc(16)), 17)
	_, noKernel := device.Kernel("absent")
	_, noDevice := standIn(64).Open(1, compiled.HIP())
	_, noLibrary := hip.Load(filepath.Join(t.TempDir(), "absent.so"))
	for want, err := range map[string]error{
		"hipMemsetD8Async: refused by the emulation (HIP error 1)": q.Wait(),
		"kernel absent":            noKernel,
		"there is no HIP device 1": noDevice,
		"no HIP runtime":           noLibrary,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestACardWithNoCodeObjectIsRefused(t *testing.T) {
	refused := func(what string, objects ...[]byte) {
		if _, err := standIn(64).Open(0, objects); !errors.Is(err, hip.ErrNoCodeObject) {
			t.Errorf("%s: %v", what, err)
		}
	}
	refused("no objects")
	refused("objects of other kinds", nil, compiled.CUDA)
	refused("an object for 32 lanes", compiled.HIP()[0])
	t.Setenv("VMAF_EMULATED_UNKNOWN_CARD", "1")
	refused("an unknown card", compiled.HIP()...)
}

func TestIdentityTellsCardsOfOneNameApart(t *testing.T) {
	narrow, wide := open(t, 32).Identity(), open(t, 64).Identity()
	if narrow == wide || wide != open(t, 64).Identity() {
		t.Errorf("the identities are %s and %s", narrow, wide)
	}
	if !regexp.MustCompile(`^hip-host_emulation-8192M-[0-9a-f]{8}-1-2$`).MatchString(wide) {
		t.Errorf("the identity %q lacks the name or the versions", wide)
	}
}
