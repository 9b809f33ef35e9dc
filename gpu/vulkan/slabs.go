package vulkan

import (
	"fmt"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

const (
	// alignment is that of CUDA's allocations, which kernels rely on for wide loads.
	alignment = 256
	// maxSlab bounds what is allocated ahead of need.
	maxSlab = 32 << 20
)

// slabs cuts allocations from buffers that grow with the demand, since a
// driver's own are slow, and it may allow only 4096. A slab is destroyed with its last allocation.
type slabs struct {
	mu     sync.RWMutex
	sorted []*slab
	newest *slab
	total  int
}

type slab struct {
	buffer
	start, next, end uint64 // addresses; next is that of the part not yet cut
	live             int    // allocations
}

// place is a position in a buffer.
type place struct{ buffer, offset uintptr }

func (s *slabs) after(address uint64) int {
	return sort.Search(len(s.sorted), func(i int) bool { return s.sorted[i].start > address })
}

// find returns the buffer that holds size bytes at an address, since Vulkan copies between buffers only.
func (s *slabs) find(address uint64, size int) (place, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	i := s.after(address) - 1
	if i < 0 || address > s.sorted[i].end || uint64(size) > s.sorted[i].end-address {
		return place{}, false
	}
	return place{s.sorted[i].handle, uintptr(address - s.sorted[i].start)}, true
}

// cut returns an address. newSlab returns the buffer and the address of a new slab.
func (s *slabs) cut(size int, newSlab func(size int) (buffer, uint64, error)) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	size = (max(size, 1) + alignment - 1) &^ (alignment - 1)
	if s.newest == nil || uint64(size) > s.newest.end-s.newest.next {
		length := max(size, min(s.total, maxSlab)/size*size)
		b, start, err := newSlab(length + alignment)
		if err != nil {
			return 0, err
		}
		next := (start + alignment - 1) &^ (alignment - 1)
		s.newest = &slab{buffer: b, start: start, next: next, end: next + uint64(length)}
		s.sorted, s.total = slices.Insert(s.sorted, s.after(start), s.newest), s.total+length
	}
	s.newest.next += uint64(size)
	s.newest.live++
	return s.newest.next - uint64(size), nil
}

func (s *slabs) free(d *Device, address uint64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.after(address) - 1
	if i < 0 || address >= s.sorted[i].next {
		return fmt.Errorf("the device does not hold %#x", address)
	}
	from := s.sorted[i]
	if from.live--; from.live > 0 {
		return nil
	}
	s.sorted, s.total = slices.Delete(s.sorted, i, i+1), s.total-int(from.end-from.start)&^(alignment-1)
	if s.newest == from {
		s.newest = nil
	}
	d.destroyBuffer(from.buffer)
	return nil
}

// FreeMemory implements gpu.Device. It does not know what other programs hold.
func (d *Device) FreeMemory() (int64, error) { return max(d.Info().Memory-d.used.Load(), 0), nil }

// Alloc implements gpu.Device.
func (d *Device) Alloc(size int) (gpu.Ptr, error) {
	address, err := d.memory.cut(size, func(size int) (buffer, uint64, error) {
		b, err := d.newBuffer(size, deviceMemory)
		if err != nil {
			return b, 0, err
		}
		info := addressInfo{head{kind: typeBufferAddress}, b.handle}
		return b, d.vk.getBufferDeviceAddress.Call64(d.handles.Device, uintptr(unsafe.Pointer(&info))), nil
	})
	return gpu.Ptr(address), err
}

// AllocPinned implements gpu.Device.
func (d *Device) AllocPinned(size int) ([]byte, error) {
	address, err := d.pinned.cut(size, func(size int) (buffer, uint64, error) {
		b, data, err := d.newMappedBuffer(size, pinnedMemory)
		return b, addressOf(data), err
	})
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(dynlib.Pointer(address), size), nil
}

// Free implements gpu.Device.
func (d *Device) Free(memory gpu.Ptr) error { return d.memory.free(d, uint64(memory)) }

// FreePinned implements gpu.Device.
func (d *Device) FreePinned(memory []byte) error { return d.pinned.free(d, addressOf(memory)) }

func addressOf(data []byte) uint64 { return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }
