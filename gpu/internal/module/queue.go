package module

import (
	"errors"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

// Queue is a stream.
type Queue struct {
	device *Device
	stream uintptr
	err    error

	// The driver reads a launch's argument through a list of addresses, which
	// stay valid because a Queue is on the heap.
	args     []byte
	argsSize uintptr
	argsList [5]uintptr
}

//go:uintptrescapes
func (q *Queue) call(f dynlib.Func, args ...uintptr) {
	if q.err == nil {
		q.err = q.device.Call(f, args...)
	}
}

// Stream is the driver's handle, for sharing with a decoder.
func (q *Queue) Stream() uintptr { return q.stream }

// Upload implements gpu.Queue.
func (q *Queue) Upload(dst gpu.Ptr, src []byte) {
	q.call(q.device.api.Upload, uintptr(dst), uintptr(unsafe.Pointer(&src[0])), uintptr(len(src)), q.stream)
}

// Download implements gpu.Queue.
func (q *Queue) Download(dst []byte, src gpu.Ptr) {
	q.call(q.device.api.Download, uintptr(unsafe.Pointer(&dst[0])), uintptr(src), uintptr(len(dst)), q.stream)
}

// Clear implements gpu.Queue.
func (q *Queue) Clear(dst gpu.Ptr, size int) {
	q.call(q.device.api.Memset, uintptr(dst), 0, uintptr(size), q.stream)
}

// Launch implements gpu.Queue.
func (q *Queue) Launch(kernel gpu.Kernel, grid [3]int, args []byte) {
	q.args, q.argsSize = append(q.args[:0], args...), uintptr(len(args))
	q.argsList = [5]uintptr{
		LaunchParamBuffer, uintptr(unsafe.Pointer(&q.args[0])),
		LaunchParamSize, uintptr(unsafe.Pointer(&q.argsSize)),
		q.device.api.LaunchParamEnd,
	}
	q.call(q.device.api.Launch, uintptr(kernel), uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]),
		gpu.BlockSize, 1, 1, 0, q.stream, 0, uintptr(unsafe.Pointer(&q.argsList)))
}

// Wait implements gpu.Queue.
func (q *Queue) Wait() error {
	// Even after a failure, earlier commands may still be using their buffers.
	if err := q.device.Call(q.device.api.StreamSynchronize, q.stream); q.err == nil {
		q.err = err
	}
	return q.err
}

// Close implements gpu.Queue.
func (q *Queue) Close() error {
	return errors.Join(q.Wait(), q.device.destroy(q.device.streams, q.device.api.StreamDestroy, q.stream))
}
