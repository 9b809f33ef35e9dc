// Package backend finds and opens the device that scores a run.
package backend

import (
	"fmt"
	"os"
	"runtime"

	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu/cuda"
	"github.com/vmaf-pipe/vmaf-pipe/internal/kernels"
)

// The names of the back ends.
const (
	Auto = "auto"
	CPU  = "cpu"
	CUDA = "cuda"
)

// Names lists what Open accepts.
var Names = []string{Auto, CPU, CUDA}

// Backend is an open back end.
type Backend struct {
	Name, DeviceName string
	Device           gpu.Device   // nil for the CPU
	CUDA             *cuda.Device // the same, if it is one
	// Passed, if not nil, is why Auto passed over a card that is there.
	Passed error
}

func loadCUDA() (*cuda.Driver, error) { return cuda.Load(os.Getenv("VMAF_CUDA_LIBRARY")) }

func cpuName() string { return fmt.Sprintf("%s, %d threads", runtime.GOARCH, runtime.GOMAXPROCS(0)) }

// Open opens a back end. One that is named works or fails; Auto ends with the CPU.
func Open(name string, index int) (*Backend, error) {
	cpu := &Backend{Name: CPU, DeviceName: runtime.GOARCH}
	if name == CPU {
		return cpu, nil
	}
	driver, err := loadCUDA()
	if err != nil && name == Auto && index == 0 {
		return cpu, nil
	}
	if err == nil {
		var device *cuda.Device
		if device, err = driver.Open(index, kernels.CUDA); err == nil {
			return &Backend{Name: CUDA, DeviceName: device.Info().Name, Device: device, CUDA: device}, nil
		}
	}
	if cpu.Passed = err; name == Auto && index == 0 {
		return cpu, nil
	}
	return nil, fmt.Errorf("CUDA device %d cannot be used: %w; --backend cpu needs no GPU", index, err)
}

// Close closes the device.
func (b *Backend) Close() error {
	if b.Device == nil {
		return nil
	}
	return b.Device.Close()
}

// Status says whether a device can be used.
type Status struct {
	Backend string
	Index   int
	Name    string
	Err     error
}

// List tries every device.
func List() []Status {
	list := []Status{{Backend: CPU, Name: cpuName()}}
	driver, err := loadCUDA()
	var infos []gpu.Info
	if err == nil {
		infos, err = driver.Devices()
	}
	if err != nil {
		return append(list, Status{Backend: CUDA, Err: err})
	}
	for _, info := range infos {
		status := Status{Backend: CUDA, Index: info.Index, Name: fmt.Sprintf("%s, %d GiB", info.Name, (info.Memory+1<<29)>>30)}
		var device *cuda.Device
		if device, status.Err = driver.Open(info.Index, kernels.CUDA); status.Err == nil {
			status.Name += fmt.Sprintf(", %d video decoders", device.VideoEngines())
			status.Err = device.Close()
		}
		list = append(list, status)
	}
	return list
}
