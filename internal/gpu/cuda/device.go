package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu/dynlib"
)

// Device is a card's primary context with one module loaded.
type Device struct {
	driver          *Driver
	info            gpu.Info
	handle          uintptr
	context, module uintptr

	mu      sync.Mutex
	streams []uintptr
	memory  []gpu.Ptr
	pinned  []*byte
}

// Open opens a card and loads the kernels of a fat binary.
func (d *Driver) Open(index int, fatbin []byte) (*Device, error) {
	infos, err := d.Devices()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(infos) {
		return nil, fmt.Errorf("there is no CUDA device %d: the driver reports %d", index, len(infos))
	}
	dev := &Device{driver: d, info: infos[index]}
	if dev.handle, err = d.handle(index); err != nil {
		return nil, err
	}
	// Waits sleep rather than spin, which leaves the cores to the decoders.
	// A host program that has fixed the flags already keeps its own.
	_ = d.call(d.ctxSetFlags, dev.handle, schedBlockingSync)
	if err := d.call(d.ctxRetain, uintptr(unsafe.Pointer(&dev.context)), dev.handle); err != nil {
		return nil, err
	}
	if err := dev.call(d.moduleLoad, uintptr(unsafe.Pointer(&dev.module)), uintptr(unsafe.Pointer(&fatbin[0]))); err != nil {
		_ = d.call(d.ctxRelease, dev.handle)
		return nil, fmt.Errorf("%s cannot load the kernels: %w", dev.info.Name, err)
	}
	return dev, nil
}

// call runs a driver function in the device's context. The context belongs to
// an OS thread, so it is set for each call; that costs far less than handing
// every upload to one thread would.
//
//go:uintptrescapes
func (d *Device) call(f dynlib.Func, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.driver.call(d.driver.ctxCurrent, d.context); err != nil {
		return err
	}
	return d.driver.call(f, args...)
}

// Context is the CUcontext, for sharing with a decoder.
func (d *Device) Context() uintptr { return d.context }

// Info implements gpu.Device.
func (d *Device) Info() gpu.Info { return d.info }

// FreeMemory implements gpu.Device.
func (d *Device) FreeMemory() (int64, error) {
	var free, total int64
	err := d.call(d.driver.memGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

// Alloc implements gpu.Device.
func (d *Device) Alloc(size int) (gpu.Ptr, error) {
	var ptr gpu.Ptr
	if err := d.call(d.driver.memAlloc, uintptr(unsafe.Pointer(&ptr)), uintptr(max(size, 1))); err != nil {
		return 0, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.memory = append(d.memory, ptr)
	return ptr, nil
}

// AllocPinned implements gpu.Device.
func (d *Device) AllocPinned(size int) ([]byte, error) {
	var ptr *byte
	if err := d.call(d.driver.hostAlloc, uintptr(unsafe.Pointer(&ptr)), uintptr(max(size, 1)), 0); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.pinned = append(d.pinned, ptr)
	return unsafe.Slice(ptr, size), nil
}

// Kernel implements gpu.Device.
func (d *Device) Kernel(name string) (gpu.Kernel, error) {
	var kernel gpu.Kernel
	symbol := append([]byte(name), 0)
	err := d.call(d.driver.moduleGetFunction, uintptr(unsafe.Pointer(&kernel)), d.module, uintptr(unsafe.Pointer(&symbol[0])))
	if err != nil {
		return 0, fmt.Errorf("kernel %s: %w", name, err)
	}
	return kernel, nil
}

// NewQueue implements gpu.Device.
func (d *Device) NewQueue() (gpu.Queue, error) {
	q := &Queue{device: d}
	if err := d.call(d.driver.streamCreate, uintptr(unsafe.Pointer(&q.stream)), streamNonBlocking); err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.streams = append(d.streams, q.stream)
	return q, nil
}

// Close implements gpu.Device.
func (d *Device) Close() error {
	var err error
	for _, stream := range d.streams {
		err = errors.Join(err, d.call(d.driver.streamSynchronize, stream), d.call(d.driver.streamDestroy, stream))
	}
	for _, ptr := range d.memory {
		err = errors.Join(err, d.call(d.driver.memFree, uintptr(ptr)))
	}
	for _, ptr := range d.pinned {
		err = errors.Join(err, d.call(d.driver.hostFree, uintptr(unsafe.Pointer(ptr))))
	}
	d.streams, d.memory, d.pinned = nil, nil, nil
	return errors.Join(err, d.call(d.driver.moduleUnload, d.module), d.driver.call(d.driver.ctxRelease, d.handle))
}

// VideoEngines is the number of the card's video decoders, or 0 if it has none that can be used.
func (d *Device) VideoEngines() int {
	var getCaps dynlib.Func
	if dynlib.Load("libnvcuvid.so.1", map[string]*dynlib.Func{"cuvidGetDecoderCaps": &getCaps}) != nil {
		return 0
	}
	const h264, chroma420 = 4, 1
	caps := struct { // CUVIDDECODECAPS
		codec, chroma, extraBits uint32
		_                        [3]uint32
		supported, engines       uint8
		_                        [62]byte
	}{codec: h264, chroma: chroma420}
	if d.call(getCaps, uintptr(unsafe.Pointer(&caps))) != nil || caps.supported == 0 {
		return 0
	}
	return max(int(caps.engines), 1) // old drivers leave it 0
}
