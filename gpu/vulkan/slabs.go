package vulkan

import (
	"sync"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

const (
	// alignment is that of CUDA's allocations, which kernels rely on for wide loads.
	alignment = 256
	// maxSlab bounds what is allocated ahead of need.
	maxSlab = 32 << 20
)

// slabs cuts allocations from buffers that grow with the demand, since a
// driver's own are slow, and it may allow only 4096.
type slabs struct {
	regions
	cutting     sync.Mutex
	next        uint64 // the address of what is left of the last slab
	left, total int
}

// cut returns an address. newSlab returns the buffer and the address of a new slab.
func (s *slabs) cut(size int, newSlab func(size int) (uintptr, uint64, error)) (uint64, error) {
	s.cutting.Lock()
	defer s.cutting.Unlock()
	if size = (max(size, 1) + alignment - 1) &^ (alignment - 1); size > s.left {
		slab := max(size, min(s.total, maxSlab)/size*size)
		buffer, start, err := newSlab(slab + alignment)
		if err != nil {
			return 0, err
		}
		s.next, s.left, s.total = (start+alignment-1)&^(alignment-1), slab, s.total+slab
		s.add(region{start, s.next + uint64(slab), buffer})
	}
	s.next, s.left = s.next+uint64(size), s.left-size
	return s.next - uint64(size), nil
}

// FreeMemory implements gpu.Device. It does not know what other programs hold.
func (d *Device) FreeMemory() (int64, error) { return max(d.Info().Memory-d.used.Load(), 0), nil }

// Alloc implements gpu.Device.
func (d *Device) Alloc(size int) (gpu.Ptr, error) {
	address, err := d.memory.cut(size, func(size int) (uintptr, uint64, error) {
		buffer, _, err := d.newBuffer(size, deviceMemory)
		if err != nil {
			return 0, 0, err
		}
		info := addressInfo{head{kind: typeBufferAddress}, buffer}
		return buffer, d.vk.getBufferDeviceAddress.Call64(d.handles.Device, uintptr(unsafe.Pointer(&info))), nil
	})
	return gpu.Ptr(address), err
}

// AllocPinned implements gpu.Device.
func (d *Device) AllocPinned(size int) ([]byte, error) {
	address, err := d.pinned.cut(size, func(size int) (uintptr, uint64, error) {
		buffer, data, err := d.newMappedBuffer(size, pinnedMemory)
		return buffer, addressOf(data), err
	})
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(dynlib.Pointer(address), size), nil
}

func addressOf(data []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }
