// Package backend finds and opens the device that scores a run.
package backend

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
)

// The names of the back ends.
const (
	Auto   = "auto"
	CPU    = "cpu"
	CUDA   = "cuda"
	HIP    = "hip"
	Vulkan = "vulkan"
)

// Names lists what Open accepts.
var Names = []string{Auto, CPU, CUDA, HIP, Vulkan}

// Backend is an open back end.
type Backend struct {
	Name, DeviceName string
	// Device is nil for the CPU. It keeps some of the memory that runs give back, for later runs.
	Device gpu.Device
	// CUDA is the card under Device, if it is NVIDIA's.
	CUDA   *cuda.Device
	vulkan *vulkan.Device
	// Passed, if not nil, is why Auto passed over a card that is there.
	Passed error
}

func newBackend(name string, device gpu.Device) *Backend {
	b := &Backend{Name: name, DeviceName: device.Info().Name, Device: gpu.NewCache(device)}
	b.CUDA, _ = device.(*cuda.Device)
	b.vulkan, _ = device.(*vulkan.Device)
	return b
}

// Open opens a back end. One that is named works or fails; Auto ends with the CPU.
func Open(name string, index int) (*Backend, error) { return choose(drivers, name, index) }

func choose(drivers []driver, name string, index int) (*Backend, error) {
	var passed error
	for _, d := range drivers {
		if name != d.name && (name != Auto || !d.promising()) {
			continue
		}
		cards, err := d.cards()
		switch {
		case name == Auto && (d.absent(err) || err == nil && (index >= len(cards) || cards[index].software || cards[index].hidden)):
			continue
		case err != nil:
			err = fmt.Errorf("%w; %s", err, d.advice)
		case index >= len(cards):
			err = fmt.Errorf("the driver reports %d", len(cards))
		default:
			var b *Backend
			if b, err = cards[index].open(); err == nil {
				b.Passed = passed
				return b, nil
			}
		}
		passed = errors.Join(passed, fmt.Errorf("%s device %d cannot be used: %w", d.title, index, err))
	}
	switch {
	case name == CPU || name == Auto && index == 0:
		return &Backend{Name: CPU, DeviceName: runtime.GOARCH, Passed: passed}, nil
	case passed == nil:
		passed = fmt.Errorf("the back end %s has no device %d", name, index)
	}
	return nil, fmt.Errorf("%w; `vmaf-pipe devices` lists them, and --backend cpu needs no GPU", passed)
}

// Close closes the device.
func (b *Backend) Close() error {
	if b.Device == nil {
		return nil
	}
	return b.Device.Close()
}

// SaveCache stores what the driver has compiled, for a process that may exit without Close.
func (b *Backend) SaveCache() {
	if b.vulkan != nil {
		b.vulkan.SaveCache()
	}
}

// Status says whether a device can be used.
type Status struct {
	Backend string
	Index   int
	Name    string
	Err     error
	Note    string
}

// List tries every device.
func List() []Status {
	list := []Status{{Backend: CPU, Name: fmt.Sprintf("%s, %d threads", runtime.GOARCH, runtime.GOMAXPROCS(0))}}
	for _, d := range drivers {
		cards, err := d.cards()
		if err != nil {
			list = append(list, Status{Backend: d.name, Err: err, Note: d.note})
		}
		for index, c := range cards {
			status := Status{Backend: d.name, Index: index, Name: fmt.Sprintf("%s, %d GiB", c.Name, (c.Memory+1<<29)>>30), Note: d.note}
			if c.software {
				status.Note = "runs on the CPU, so auto leaves it out"
			}
			var b *Backend
			if b, status.Err = c.open(); status.Err == nil {
				if b.CUDA != nil {
					status.Name += fmt.Sprintf(", %d video decoders", b.CUDA.VideoEngines())
				}
				if b.Device.Info().Lacks != nil {
					status.Name += ", no float64"
				}
				status.Err = b.Close()
			}
			list = append(list, status)
		}
	}
	return list
}
