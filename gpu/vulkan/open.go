package vulkan

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"unsafe"
)

// The most VkQueues to use: one for each batch in flight, and one for each copy engine.
const (
	computeQueues  = 4
	transferQueues = 2
)

// Open opens a device. Kernel reads NAME.spv from shaders.
func (d *Driver) Open(index int, shaders fs.FS) (*Device, error) {
	handles, err := d.handles()
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= len(handles) {
		return nil, fmt.Errorf("there is no Vulkan device %d: the driver reports %d", index, len(handles))
	}
	p := describe(d.vk, handles[index])
	if err := p.check(); err != nil {
		return nil, err
	}
	priorities := slices.Repeat([]float32{0.5}, max(computeQueues, transferQueues))
	request := func(family int, most uint32) queueInfo {
		return queueInfo{
			head: head{kind: typeDeviceQueue}, family: uint32(family),
			count: min(most, p.families[family].count), priorities: &priorities[0],
		}
	}
	queues := []queueInfo{request(p.computeFamily(), computeQueues)}
	if family := p.transferFamily(); family >= 0 {
		queues = append(queues, request(family, transferQueues))
	}
	enabled := newFeatureSet()
	for _, feature := range enabled.required() {
		*feature = 1
	}
	enabled.core.shaderFloat64 = p.features.core.shaderFloat64
	dev := &Device{vk: d.vk, physical: p, index: index, shaders: shaders, owned: true, file: newCacheFile(p)}
	dev.handles = Handles{Instance: d.instance, PhysicalDevice: handles[index], QueueFamily: p.computeFamily()}
	info := deviceInfo{head: head{typeDevice, unsafe.Pointer(&enabled.core)}, queueCount: uint32(len(queues)), queues: &queues[0]}
	if err := call(d.vk.createDevice, handles[index], uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&dev.handles.Device))); err != nil {
		return nil, err
	}
	for _, each := range queues {
		dev.addFamily(each.family, 0, int(each.count))
	}
	return dev.start()
}

// Handles name a device and one of its compute queues.
type Handles struct {
	Instance, PhysicalDevice, Device uintptr
	QueueFamily, QueueIndex          int
}

// Adopt works on the caller's own device, which Close leaves alive. The caller
// has enabled Vulkan 1.2, the required features and any float64, and leaves the queue alone
// while work is being submitted. The pipeline cache is neither read nor written.
func Adopt(library string, h Handles, shaders fs.FS) (*Device, error) {
	if h.Instance == 0 || h.PhysicalDevice == 0 || h.Device == 0 {
		return nil, errors.New("a Vulkan instance, physical device and device are all needed")
	}
	vk, err := loadAPI(library)
	if err != nil {
		return nil, err
	}
	p := describe(vk, h.PhysicalDevice)
	if err := p.check(); err != nil {
		return nil, err
	}
	if h.QueueFamily < 0 || h.QueueFamily >= len(p.families) || p.families[h.QueueFamily].flags&queueCompute == 0 ||
		h.QueueIndex < 0 || h.QueueIndex >= int(p.families[h.QueueFamily].count) {
		return nil, fmt.Errorf("%s has no compute queue %d in family %d", p.info(0).Name, h.QueueIndex, h.QueueFamily)
	}
	dev := &Device{vk: vk, physical: p, shaders: shaders, handles: h}
	dev.addFamily(uint32(h.QueueFamily), h.QueueIndex, 1)
	return dev.start()
}

func (d *Device) addFamily(index uint32, first, count int) {
	f := &family{index: index, engines: make([]engine, count)}
	for i := range f.engines {
		d.vk.getDeviceQueue.Call(d.handles.Device, uintptr(index), uintptr(first+i), uintptr(unsafe.Pointer(&f.engines[i].handle)))
	}
	d.families = append(d.families, f)
}

func (d *Device) start() (*Device, error) {
	d.kernels = map[string]func() (uintptr, error){}
	if err := errors.Join(d.findLacking(), d.createLayout(), d.createCache()); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}
