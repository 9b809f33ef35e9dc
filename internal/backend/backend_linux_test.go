package backend

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/emulator"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

func emulate(t *testing.T, variable string) {
	library, err := emulator.Build(64)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(variable, library)
}

// withVulkan returns the drivers with a made-up Vulkan card.
func withVulkan(software bool) []driver {
	made := slices.Clone(drivers)
	if library(CUDA) == "" {
		made[0].cards = func() ([]card, error) { return nil, gpu.ErrNoCard }
	}
	made[2].files, made[2].cards = nil, func() ([]card, error) {
		return []card{{software: software, hidden: hidden(0x10de), open: func() (*Backend, error) { return &Backend{Name: Vulkan}, nil }}}, nil
	}
	return made
}

func TestWhichBackendIsChosen(t *testing.T) {
	emulate(t, "VMAF_HIP_LIBRARY")
	for _, c := range []struct {
		name              string
		index             int
		unknown, software bool
		want              string
	}{
		{Auto, 0, false, false, "hip, <nil>"},
		{Auto, 0, true, false, "vulkan, HIP device 0 cannot be used: host emulation: no code object"},
		{Auto, 0, true, true, "cpu, HIP device 0"},
		{Vulkan, 0, false, true, "vulkan, <nil>"},
		{CPU, 0, false, false, "cpu, <nil>"},
		{HIP, 0, true, false, "HIP device 0 cannot be used: host emulation: no code object"},
		{HIP, 1, false, false, "HIP device 1 cannot be used: the driver reports 1"},
		{Auto, 1, false, false, "the back end auto has no device 1"},
	} {
		t.Setenv("VMAF_EMULATED_UNKNOWN_CARD", map[bool]string{true: "1"}[c.unknown])
		b, err := choose(withVulkan(c.software), c.name, c.index)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s, %v, %v", b.Name, b.Passed, b.Close())
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAutoSaysWhyItPassesOverADriver(t *testing.T) {
	emulate(t, "VMAF_CUDA_LIBRARY")
	t.Setenv("VMAF_EMULATED_VERSION", "11080")
	b, err := choose(withVulkan(true), Auto, 0)
	if err != nil || b.Name != CPU || !strings.Contains(fmt.Sprint(b.Passed), "CUDA 11.8, and the kernels need CUDA 12; install") {
		t.Errorf("an old driver gives %+v, %v", b, err)
	}
	t.Setenv("VMAF_CUDA_LIBRARY", "/no/such/library.so")
	if b, err = choose(withVulkan(true), Auto, 0); err != nil || !strings.Contains(fmt.Sprint(b.Passed), "/no/such/library.so") {
		t.Errorf("a missing library that was named gives %+v, %v", b, err)
	}
}

func TestAutoLeavesHiddenCardsAlone(t *testing.T) {
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	for name, want := range map[string]string{Auto: CPU, Vulkan: Vulkan} {
		if b, err := choose(withVulkan(false), name, 0); err != nil || b.Name != want || b.Passed != nil {
			t.Errorf("%s gives %+v, %v", name, b, err)
		}
	}
}

func TestAHostProgramKeepsItsContextFlags(t *testing.T) {
	emulate(t, "VMAF_CUDA_LIBRARY")
	var set, get dynlib.Func
	err := dynlib.Load(library(CUDA), map[string]*dynlib.Func{"cuDevicePrimaryCtxSetFlags_v2": &set, "cuDevicePrimaryCtxGetState": &get})
	if err != nil {
		t.Fatal(err)
	}
	const spin, blocking, mapHost = 1, 4, 8
	for own, want := range map[uintptr]uint32{0: blocking, spin: spin, mapHost: mapHost | blocking} {
		set.Call(0, own)
		b, err := Open(CUDA, 0)
		if err != nil {
			t.Fatal(err)
		}
		var flags, active uint32
		if get.Call(0, uintptr(unsafe.Pointer(&flags)), uintptr(unsafe.Pointer(&active))); b.Close() != nil || flags != want {
			t.Errorf("the flags %d became %d", own, flags)
		}
	}
}

func TestHIPIsFoundInROCmsFolder(t *testing.T) {
	emulate(t, "VMAF_HIP_LIBRARY")
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(root+"/lib", 0o700), os.Symlink(library(HIP), root+"/lib/libamdhip64.so.6")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("VMAF_HIP_LIBRARY", "")
	t.Setenv("ROCM_PATH", root)
	if cards, err := hipCards(); len(cards) == 0 {
		t.Error(err)
	}
}

// watched notes which kernels are asked for, and hands out the wrong one for swap.
type watched struct {
	gpu.Device
	asked  sync.Map
	swap   [2]string
	closed bool
}

func (w *watched) Kernel(name string) (gpu.Kernel, error) {
	if w.asked.Store(name, true); name == w.swap[0] {
		name = w.swap[1]
	}
	return w.Device.Kernel(name)
}

func (w *watched) Close() error {
	w.closed = true
	return nil
}

func TestKnownAnswersGuardTheFirstUse(t *testing.T) {
	emulate(t, "VMAF_CUDA_LIBRARY")
	cache := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	b, err := Open(CUDA, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	stamps := func() int {
		names, _ := filepath.Glob(cache + "/vmaf/checked/*")
		return len(names)
	}

	wrong := &watched{Device: b.Device, swap: [2]string{"motion_sad_16", "motion_sad_8"}}
	if _, err := checked(HIP, wrong, t.TempDir()); err == nil || !strings.Contains(err.Error(), "known-answer check: motion") || !wrong.closed || stamps() != 0 {
		t.Errorf("a wrong kernel gives %v and %d stamps", err, stamps())
	}

	right, identity := &watched{Device: b.Device}, t.TempDir()
	if _, err := checked(HIP, right, identity); err != nil || stamps() != 1 {
		t.Errorf("right kernels give %v and %d stamps", err, stamps())
	}
	shaders, _ := fs.Glob(compiled.Vulkan(), "*.spv")
	for _, shader := range shaders {
		kernel, _, _ := strings.Cut(shader, ".") // a variant has its kernel's name
		if _, ok := right.asked.Load(kernel); !ok {
			t.Errorf("the check does not run %s", shader)
		}
	}

	trusted.Clear() // as in a new process
	if _, err := checked(HIP, wrong, identity); err != nil {
		t.Errorf("a device that has passed is checked again: %v", err)
	}
}
