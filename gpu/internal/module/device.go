package module

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

// Device is a card with one module loaded.
type Device struct {
	api             *API
	info            gpu.Info
	current, module uintptr
	image           []byte // HIP goes on reading it after the load

	mu      sync.Mutex
	streams handles
	memory  handles
	pinned  handles
}

// handles are what Close has yet to free.
type handles map[uintptr]bool

// NewDevice returns a device that needs Load before use. current is its argument for SetCurrent.
func NewDevice(api *API, info gpu.Info, current uintptr) *Device {
	return &Device{api: api, info: info, current: current, streams: handles{}, memory: handles{}, pinned: handles{}}
}

// Load loads the compiled kernels. After a failure it may be tried with others.
func (d *Device) Load(image []byte) error {
	if len(image) == 0 {
		return errors.New("the module is empty")
	}
	d.image = image
	return d.Call(d.api.ModuleLoad, uintptr(unsafe.Pointer(&d.module)), uintptr(unsafe.Pointer(&image[0])))
}

// Call runs a driver function with the device current. That is a setting of
// an OS thread, so it is made for each call; that costs far less than handing
// every upload to one thread would.
//
//go:uintptrescapes
func (d *Device) Call(f dynlib.Func, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.api.Call(d.api.SetCurrent, d.current); err != nil {
		return err
	}
	return d.api.Call(f, args...)
}

// Info implements gpu.Device.
func (d *Device) Info() gpu.Info { return d.info }

// FreeMemory implements gpu.Device.
func (d *Device) FreeMemory() (int64, error) {
	var free, total int64
	err := d.Call(d.api.MemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// Alloc implements gpu.Device.
func (d *Device) Alloc(size int) (gpu.Ptr, error) {
	var ptr gpu.Ptr
	if err := d.Call(d.api.MemAlloc, uintptr(unsafe.Pointer(&ptr)), uintptr(max(size, 1))); err != nil {
		return 0, err
	}
	d.keep(d.memory, uintptr(ptr))
	return ptr, nil
}

// AllocPinned implements gpu.Device.
func (d *Device) AllocPinned(size int) ([]byte, error) {
	var ptr *byte
	if err := d.Call(d.api.HostAlloc, uintptr(unsafe.Pointer(&ptr)), uintptr(max(size, 1)), 0); err != nil {
		return nil, err
	}
	d.keep(d.pinned, uintptr(unsafe.Pointer(ptr)))
	return unsafe.Slice(ptr, size), nil
}

// Free implements gpu.Device.
func (d *Device) Free(memory gpu.Ptr) error {
	return d.destroy(d.memory, d.api.MemFree, uintptr(memory))
}

// FreePinned implements gpu.Device.
func (d *Device) FreePinned(memory []byte) error {
	return d.destroy(d.pinned, d.api.HostFree, uintptr(unsafe.Pointer(unsafe.SliceData(memory))))
}

func (d *Device) keep(set handles, handle uintptr) {
	d.mu.Lock()
	defer d.mu.Unlock()
	set[handle] = true
}

func (d *Device) destroy(set handles, destroy dynlib.Func, handle uintptr) error {
	d.mu.Lock()
	held := set[handle]
	delete(set, handle)
	d.mu.Unlock()
	if !held {
		return fmt.Errorf("%s: the device does not hold %#x", destroy.Name, handle)
	}
	return d.Call(destroy, handle)
}

// Kernel implements gpu.Device.
func (d *Device) Kernel(name string) (gpu.Kernel, error) {
	var kernel gpu.Kernel
	symbol := append([]byte(name), 0)
	err := d.Call(d.api.ModuleGetFunction, uintptr(unsafe.Pointer(&kernel)), d.module, uintptr(unsafe.Pointer(&symbol[0])))
	if err != nil {
		return 0, fmt.Errorf("kernel %s: %w", name, err)
	}
	return kernel, nil
}

// NewQueue implements gpu.Device.
func (d *Device) NewQueue() (gpu.Queue, error) {
	q := &Queue{device: d}
	if err := d.Call(d.api.StreamCreate, uintptr(unsafe.Pointer(&q.stream)), StreamNonBlocking); err != nil {
		return nil, err
	}
	d.keep(d.streams, q.stream)
	return q, nil
}

// Close implements gpu.Device.
func (d *Device) Close() error {
	var err error
	for stream := range d.streams {
		err = errors.Join(err, d.Call(d.api.StreamSynchronize, stream), d.destroy(d.streams, d.api.StreamDestroy, stream))
	}
	for memory := range d.memory {
		err = errors.Join(err, d.destroy(d.memory, d.api.MemFree, memory))
	}
	for memory := range d.pinned {
		err = errors.Join(err, d.destroy(d.pinned, d.api.HostFree, memory))
	}
	return errors.Join(err, d.Call(d.api.ModuleUnload, d.module))
}
