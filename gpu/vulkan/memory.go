package vulkan

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// purpose is how a buffer is used, and the sets of memory properties that suit it, best first.
type purpose struct {
	usage      uint32
	properties []uint32
}

const mappable = memoryHostVisible | memoryHostCoherent

var (
	deviceMemory = purpose{usageTransferSrc | usageTransferDst | usageStorage | usageAddress, []uint32{
		memoryDeviceLocal, memoryDeviceLocal | mappable, memoryDeviceLocal | mappable | memoryHostCached,
		memoryDeviceLocal | memoryHostVisible | memoryHostCached,
	}}
	pinnedMemory = purpose{usageTransferSrc | usageTransferDst, []uint32{
		mappable | memoryHostCached, mappable | memoryHostCached | memoryDeviceLocal, mappable, mappable | memoryDeviceLocal,
	}}
	argumentMemory = purpose{usageUniform, []uint32{
		mappable | memoryDeviceLocal, mappable | memoryDeviceLocal | memoryHostCached, mappable, mappable | memoryHostCached,
	}}
)

// memoryTypes lists those of the allowed types that suit a purpose, best first.
func (p *physical) memoryTypes(use purpose, allowed uint32) (types []uint32) {
	for _, flags := range use.properties {
		for i := range p.memory.typeCount {
			if allowed>>i&1 != 0 && p.memory.types[i].flags == flags {
				types = append(types, i)
			}
		}
	}
	return types
}

// buffer is a VkBuffer with memory of its own.
type buffer struct {
	handle, memory uintptr
	inHeap         int64 // bytes of the device's heap
}

func (d *Device) destroyBuffer(b buffer) {
	d.destroy(d.vk.destroyBuffer, b.handle)
	d.destroy(d.vk.freeMemory, b.memory)
	d.used.Add(-b.inHeap)
}

func (d *Device) newBuffer(size int, use purpose) (b buffer, err error) {
	if uint64(size) > d.physical.more.maxAllocation {
		return b, fmt.Errorf("%d bytes are more than one allocation can hold: %w", size, gpu.ErrOutOfMemory)
	}
	info := bufferInfo{head: head{kind: typeBuffer}, size: uint64(size), usage: use.usage}
	if len(d.families) > 1 && use.usage&usageTransferDst != 0 {
		families := [2]uint32{d.families[0].index, d.families[1].index}
		info.sharing, info.familyCount, info.families = sharingConcurrent, 2, &families[0]
	}
	if b.handle, err = create(d, d.vk.createBuffer, d.vk.destroyBuffer, &info); err != nil {
		return b, err
	}
	var needs memoryRequirements
	d.vk.getBufferMemoryRequirements.Call(d.handles.Device, b.handle, uintptr(unsafe.Pointer(&needs)))
	if err = d.allocate(&b, needs, use); err == nil {
		err = call(d.vk.bindBufferMemory, d.handles.Device, b.handle, b.memory, 0)
	}
	if err != nil {
		d.destroyBuffer(b)
	}
	return b, err
}

func (d *Device) allocate(b *buffer, needs memoryRequirements, use purpose) (err error) {
	info := allocateInfo{head: head{kind: typeMemoryAllocate}, size: needs.size}
	if use.usage&usageAddress != 0 {
		info.next = unsafe.Pointer(&allocateFlagsInfo{head: head{kind: typeMemoryAllocateFlags}, flags: allocateAddress})
	}
	err = errors.New("the device has no suitable type of memory")
	for _, info.memoryType = range d.physical.memoryTypes(use, needs.types) {
		heap := d.physical.memory.types[info.memoryType].heap
		if needs.size > uint64(d.physical.memory.heaps[heap].size) {
			err = gpu.ErrOutOfMemory
			continue
		}
		if b.memory, err = create(d, d.vk.allocateMemory, d.vk.freeMemory, &info); err == nil {
			if heap == d.physical.deviceHeap() {
				b.inHeap = int64(needs.size)
				d.used.Add(b.inHeap)
			}
			break
		}
	}
	return err
}

func (d *Device) newMappedBuffer(size int, use purpose) (buffer, []byte, error) {
	b, err := d.newBuffer(size, use)
	if err != nil {
		return b, nil, err
	}
	var data *byte
	if err := call(d.vk.mapMemory, d.handles.Device, b.memory, 0, uintptr(size), 0, uintptr(unsafe.Pointer(&data))); err != nil {
		return b, nil, err
	}
	return b, unsafe.Slice(data, size), nil
}
