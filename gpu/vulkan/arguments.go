package vulkan

import "unsafe"

const (
	// argumentSize is the most that a kernel takes. It is more than push
	// constants are sure to hold, and a multiple of any offset alignment.
	argumentSize = 512
	// argumentSlots is how many launches a queue holds before it has to wait for them.
	argumentSlots = 256
)

// arguments is the uniform buffer through which a queue's launches get their argument.
type arguments struct {
	set    uintptr
	data   []byte
	used   int    // slots
	offset uint32 // of the latest slot
}

func (a *arguments) allocate(d *Device) error {
	b, data, err := d.newMappedBuffer(argumentSlots*argumentSize, argumentMemory)
	if err != nil {
		return err
	}
	pool, err := create(d, d.vk.createDescriptorPool, d.vk.destroyDescriptorPool, &descriptorPoolInfo{
		head: head{kind: typeDescriptorPool}, sets: 1, count: 1, sizes: &poolSize{uniformDynamic, 1},
	})
	if err != nil {
		return err
	}
	info := setAllocateInfo{head{kind: typeSetAllocate}, pool, 1, &d.setLayout}
	if err := call(d.vk.allocateDescriptorSets, d.handles.Device, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&a.set))); err != nil {
		return err
	}
	write := writeSet{
		head: head{kind: typeWriteSet}, set: a.set, count: 1, descriptor: uniformDynamic,
		buffers: &bufferRange{buffer: b.handle, size: argumentSize},
	}
	d.vk.updateDescriptorSets.Call(d.handles.Device, 1, uintptr(unsafe.Pointer(&write)), 0, 0)
	a.data = data
	return nil
}

// bind copies args to a free slot, for the next dispatch.
func (a *arguments) bind(d *Device, commands uintptr, args []byte) {
	a.offset = uint32(a.used * argumentSize)
	a.used++
	copy(a.data[a.offset:], args)
	d.vk.cmdBindDescriptorSets.Call(commands, bindCompute, d.layout, 0,
		1, uintptr(unsafe.Pointer(&a.set)), 1, uintptr(unsafe.Pointer(&a.offset)))
}
