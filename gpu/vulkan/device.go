package vulkan

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

// Device is a logical device.
type Device struct {
	vk       *api
	physical *physical
	index    int
	handles  Handles
	owned    bool
	families []*family // for kernels first, for uploads last; they may be one

	shaders                  fs.FS
	lacks                    []string
	setLayout, layout, cache uintptr
	file                     cacheFile
	compiled                 atomic.Bool

	memory, pinned slabs
	used           atomic.Int64 // bytes of the device's heap

	mu      sync.Mutex
	objects []object
	queues  []*Queue
	idle    []*Queue // closed, and kept for NewQueue with their command buffers
	kernels map[string]func() (uintptr, error)
}

// object is something for Close to destroy.
type object struct {
	destroy dynlib.Func
	handle  uintptr
}

// create makes an object that lasts until Close.
func create[T any](d *Device, construct, destroy dynlib.Func, info *T) (uintptr, error) {
	var handle uintptr
	if err := call(construct, d.handles.Device, uintptr(unsafe.Pointer(info)), 0, uintptr(unsafe.Pointer(&handle))); err != nil {
		return 0, err
	}
	d.keep(destroy, handle)
	return handle, nil
}

func (d *Device) keep(destroy dynlib.Func, handle uintptr) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.objects = append(d.objects, object{destroy, handle})
}

// destroy ends an object before Close.
func (d *Device) destroy(destroy dynlib.Func, handle uintptr) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.Index(d.objects, object{destroy, handle}); i >= 0 {
		d.objects = slices.Delete(d.objects, i, i+1)
		destroy.Call(d.handles.Device, handle, 0)
	}
}

// Info implements gpu.Device.
func (d *Device) Info() gpu.Info {
	info := d.physical.info(d.index)
	info.Lacks = d.lacks
	return info
}

// Identity tells apart devices, versions of their driver, and the two forms of the kernels. It suits a file name.
func (d *Device) Identity() string {
	return fmt.Sprintf("%x-%08x-%d", d.physical.more.uuid, d.physical.driver, d.physical.features.core.shaderFloat64)
}

// Handles names the device and its first compute queue.
func (d *Device) Handles() Handles { return d.handles }

// NewQueue implements gpu.Device.
func (d *Device) NewQueue() (gpu.Queue, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if last := len(d.idle) - 1; last >= 0 {
		q := d.idle[last]
		d.idle = d.idle[:last]
		return q, nil
	}
	q := &Queue{device: d, compute: &lane{family: d.families[0]}}
	q.transfer = q.compute
	if len(d.families) > 1 {
		q.transfer = &lane{family: d.families[1]}
	}
	d.queues = append(d.queues, q)
	return q, nil
}

// Close implements gpu.Device.
func (d *Device) Close() error {
	if d.handles.Device == 0 {
		return nil
	}
	var err error
	for _, q := range d.queues {
		q.submit()
		err = errors.Join(err, q.drain())
	}
	if err == nil {
		d.SaveCache()
	}
	for _, each := range slices.Backward(d.objects) {
		each.destroy.Call(d.handles.Device, each.handle, 0)
	}
	if d.owned {
		d.vk.destroyDevice.Call(d.handles.Device, 0)
	}
	d.queues, d.objects, d.handles.Device = nil, nil, 0
	return err
}
