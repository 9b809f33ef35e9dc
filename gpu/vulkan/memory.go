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

// newBuffer makes a buffer with memory of its own.
func (d *Device) newBuffer(size int, use purpose) (buffer, memory uintptr, err error) {
	if uint64(size) > d.physical.more.maxAllocation {
		return 0, 0, fmt.Errorf("%d bytes are more than one allocation can hold: %w", size, gpu.ErrOutOfMemory)
	}
	info := bufferInfo{head: head{kind: typeBuffer}, size: uint64(size), usage: use.usage}
	if len(d.families) > 1 && use.usage&usageTransferDst != 0 {
		families := [2]uint32{d.families[0].index, d.families[1].index}
		info.sharing, info.familyCount, info.families = sharingConcurrent, 2, &families[0]
	}
	if buffer, err = create(d, d.vk.createBuffer, d.vk.destroyBuffer, &info); err != nil {
		return 0, 0, err
	}
	var needs memoryRequirements
	d.vk.getBufferMemoryRequirements.Call(d.handles.Device, buffer, uintptr(unsafe.Pointer(&needs)))
	if memory, err = d.allocate(needs, use); err != nil {
		return 0, 0, err
	}
	return buffer, memory, call(d.vk.bindBufferMemory, d.handles.Device, buffer, memory, 0)
}

func (d *Device) allocate(needs memoryRequirements, use purpose) (memory uintptr, err error) {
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
		if memory, err = create(d, d.vk.allocateMemory, d.vk.freeMemory, &info); err == nil {
			if heap == d.physical.deviceHeap() {
				d.used.Add(int64(needs.size))
			}
			break
		}
	}
	return memory, err
}

func (d *Device) newMappedBuffer(size int, use purpose) (uintptr, []byte, error) {
	buffer, memory, err := d.newBuffer(size, use)
	if err != nil {
		return 0, nil, err
	}
	var data *byte
	if err := call(d.vk.mapMemory, d.handles.Device, memory, 0, uintptr(size), 0, uintptr(unsafe.Pointer(&data))); err != nil {
		return 0, nil, err
	}
	return buffer, unsafe.Slice(data, size), nil
}
