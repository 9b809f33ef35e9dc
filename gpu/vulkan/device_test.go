package vulkan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

var testShaders = os.DirFS("testdata")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// usable returns the first device that can be used.
func usable(t *testing.T) (*Driver, int) {
	t.Helper()
	driver, err := Load("")
	if err == nil {
		for _, candidate := range must(driver.Devices()) {
			if err = describe(driver.vk, must(driver.handles())[candidate.Index]).check(); err == nil {
				return driver, candidate.Index
			}
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("no Vulkan device: %v", err)
	}
	t.Skipf("no Vulkan device: %v", err)
	return nil, 0
}

func open(t *testing.T) *Device {
	t.Helper()
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	return reopen(t)
}

// reopen opens a device with the cache folder that the test has set.
func reopen(t *testing.T) *Device {
	t.Helper()
	driver, index := usable(t)
	d := must(driver.Open(index, testShaders))
	t.Cleanup(func() { closeDevice(t, d) })
	return d
}

func closeDevice(t *testing.T, d *Device) {
	t.Helper()
	if err := d.Close(); err != nil {
		t.Error(err)
	}
}

// compute uploads words, changes them with a chain of launches, and checks the result.
func compute(t *testing.T, d *Device, words, launches int) {
	t.Helper()
	q, kernel := must(d.NewQueue()), must(d.Kernel("add"))
	memory, in, out := must(d.Alloc(4*words)), must(d.AllocPinned(4*words)), must(d.AllocPinned(4*words))
	le := binary.LittleEndian
	want := make([]byte, len(in))
	for round := range 2 {
		for i := range words {
			word := uint32(i + round)
			le.PutUint32(in[4*i:], word)
			if i == 1 {
				word = 0
			}
			for n := range uint32(launches) {
				word = word*3 + n
			}
			le.PutUint32(want[4*i:], word)
		}
		q.Upload(memory, in[:7])
		q.Upload(memory+7, in[7:])
		q.Clear(memory+4, 4)
		for n := range uint32(launches) {
			args := le.AppendUint32(le.AppendUint32(le.AppendUint64(nil, uint64(memory)), uint32(words)), n)
			q.Launch(kernel, [3]int{(words + gpu.BlockSize - 1) / gpu.BlockSize, 1, 1}, args)
		}
		q.Download(out[:5], memory)
		q.Download(out[5:], memory+5)
		if err := q.Wait(); err != nil || !bytes.Equal(out, want) {
			t.Errorf("%d words, %d launches, round %d: wrong result, error %v", words, launches, round, err)
		}
	}
}

func TestCommandsRunInOrder(t *testing.T) {
	d := open(t)
	compute(t, d, 300, 3)
	compute(t, d, eagerUpload, 2)
	compute(t, d, 10, 2*argumentSlots+1)
}

func TestADeviceThatLacksSomethingIsRefusedWithTheReason(t *testing.T) {
	driver, index := usable(t)
	for want, spoil := range map[string]func(p *physical){
		"lacks Vulkan 1.2: it has 1.1": func(p *physical) { p.api = 1<<22 | 1<<12 },
		"lacks shaderInt64, subgroup ballots": func(p *physical) {
			p.features.core.shaderInt64, p.more.subgroupOperations = 0, subgroupBasic|subgroupArithmetic
		},
		"lacks workgroups of 256 invocations": func(p *physical) { p.invocations = 128 },
		"lacks 32768 bytes of shared memory":  func(p *physical) { p.sharedMemory = 16384 },
		"lacks a compute queue":               func(p *physical) { p.families = nil },
	} {
		p := describe(driver.vk, must(driver.handles())[index])
		spoil(p)
		if err := p.check(); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTooMuchMemoryIsAnError(t *testing.T) {
	if _, err := open(t).Alloc(1 << 45); !errors.Is(err, gpu.ErrOutOfMemory) {
		t.Errorf("got %v", err)
	}
}
