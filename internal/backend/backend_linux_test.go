package backend

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/emulator"
	"github.com/vmaf-pipe/vmaf-pipe/kernels/compiled"
)

func emulate(t *testing.T, variable string) {
	library, err := emulator.Build(64)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("VMAF_CUDA_LIBRARY", "/no/such/library.so")
	t.Setenv(variable, library)
}

// withVulkan returns the drivers with a made-up Vulkan card.
func withVulkan(software bool) []driver {
	made := slices.Clone(drivers)
	made[2].files, made[2].cards = nil, func() ([]card, error) {
		return []card{{software: software, open: func() (*Backend, error) { return &Backend{Name: Vulkan}, nil }}}, nil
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
		if _, ok := right.asked.Load(strings.TrimSuffix(shader, ".spv")); !ok {
			t.Errorf("the check does not run %s", shader)
		}
	}

	trusted.Clear() // as in a new process
	if _, err := checked(HIP, wrong, identity); err != nil {
		t.Errorf("a device that has passed is checked again: %v", err)
	}
}
