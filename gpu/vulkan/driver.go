// Package vulkan is the gpu.Device of any card with Vulkan 1.2. It loads the
// Vulkan loader at run time, so that one binary runs with or without one.
//
// A kernel is a SPIR-V compute shader with gpu.BlockSize invocations. It finds
// its argument in the uniform block at set 0, binding 0, and reaches all other
// memory through buffer device addresses.
package vulkan

import (
	"sync"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// Driver is a loader and an instance, which last as long as the process.
type Driver struct {
	vk       *api
	instance uintptr
}

var (
	driversMu sync.Mutex
	drivers   = map[string]*Driver{}
)

// Load loads the Vulkan loader of that name or path; "" means the system's.
func Load(library string) (*Driver, error) {
	driversMu.Lock()
	defer driversMu.Unlock()
	if d := drivers[library]; d != nil {
		return d, nil
	}
	vk, err := loadAPI(library)
	if err != nil {
		return nil, err
	}
	d := &Driver{vk: vk}
	info := instanceInfo{head: head{kind: typeInstance}, application: &applicationInfo{
		head: head{kind: typeApplication}, name: cString("vmaf-pipe"), api: version12,
	}}
	if err := call(vk.createInstance, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&d.instance))); err != nil {
		return nil, err
	}
	drivers[library] = d
	return d, nil
}

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

// Kind is a kind of device. The faster kinds come first.
type Kind int

// The kinds.
const (
	Discrete Kind = iota
	Integrated
	Software
)

// Candidate is a device that the driver reports.
type Candidate struct {
	gpu.Info
	Kind Kind
	// Vendor is the PCI vendor ID.
	Vendor uint32
}

// Devices lists the devices, usable or not.
func (d *Driver) Devices() ([]Candidate, error) {
	handles, err := d.handles()
	if err != nil {
		return nil, err
	}
	candidates := make([]Candidate, len(handles))
	for i, handle := range handles {
		p := describe(d.vk, handle)
		candidates[i] = Candidate{p.info(i), Integrated, p.vendor}
		switch p.class {
		case deviceDiscrete:
			candidates[i].Kind = Discrete
		case deviceCPU:
			candidates[i].Kind = Software
		}
	}
	return candidates, nil
}

func (d *Driver) handles() ([]uintptr, error) {
	var count uint32
	err := call(d.vk.enumeratePhysicalDevices, d.instance, uintptr(unsafe.Pointer(&count)), 0)
	if err != nil || count == 0 {
		return nil, err
	}
	handles := make([]uintptr, count)
	err = call(d.vk.enumeratePhysicalDevices, d.instance, uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(&handles[0])))
	return handles[:count], err
}
