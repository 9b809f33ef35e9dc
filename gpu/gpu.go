// Package gpu is the interface between the pipeline and a compute device. It
// knows memory, queues and kernels by name, and no metric. The packages cuda,
// hip and vulkan implement it.
//
// Only the API of the module's root package is promised to stay. This one may change in any release.
package gpu

import "errors"

// BlockSize is the number of threads in every block of every kernel.
const BlockSize = 256

// ErrOutOfMemory is wrapped by errors that a smaller job might avoid.
var ErrOutOfMemory = errors.New("out of device memory")

// ErrNoCard is wrapped by a driver's errors that say only that it, or any card for it, is absent or hidden.
var ErrNoCard = errors.New("no card")

// Ptr is an address in device memory.
type Ptr uint64

// Kernel is a device's handle of a compiled kernel.
type Kernel uintptr

// Info describes a device.
type Info struct {
	Index  int
	Name   string
	Memory int64 // bytes
	// Lacks names the kernels that an open device cannot run, since it has no float64.
	Lacks []string
}

// Device is an open device. Any goroutine may call it.
type Device interface {
	Info() Info
	// FreeMemory is how many bytes could be allocated now.
	FreeMemory() (int64, error)
	// Alloc returns device memory with undefined contents.
	Alloc(size int) (Ptr, error)
	// AllocPinned returns host memory that queues can copy from and to.
	AllocPinned(size int) ([]byte, error)
	// Free and FreePinned take back what Alloc and AllocPinned returned. No queue may still be using it.
	Free(memory Ptr) error
	FreePinned(memory []byte) error
	// Kernel returns a kernel, which is compiled or loaded once for the life of the device.
	Kernel(name string) (Kernel, error)
	NewQueue() (Queue, error)
	// Close waits for all queues, and frees them and all memory.
	Close() error
}

// Queue runs commands in order, apart from the caller and from other queues.
// One goroutine uses it at a time. After a command fails the rest are dropped,
// and Wait reports the failure.
type Queue interface {
	// Upload copies from pinned memory, which must stay unchanged until Wait returns.
	Upload(dst Ptr, src []byte)
	// Download copies to pinned memory, which is valid once Wait returns.
	Download(dst []byte, src Ptr)
	Clear(dst Ptr, size int)
	// Launch runs a grid of blocks. It copies args, the kernel's one argument.
	Launch(kernel Kernel, grid [3]int, args []byte)
	Wait() error
	// Close waits for the commands, and gives the queue back to its device.
	Close() error
}
