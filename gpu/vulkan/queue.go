package vulkan

import (
	"errors"
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// eagerUpload is the size from which an upload is worth a submission of its own.
const eagerUpload = 64 << 10

// Queue records commands and submits them in batches: at a large upload, at a
// download and at Wait. Batches of nothing but uploads go to a copy engine, so
// that they do not wait behind the kernels of other queues.
type Queue struct {
	device            *Device
	compute, transfer *lane
	arguments         arguments
	err               error

	held      []transfer // uploads that begin a batch whose lane is still open to choice
	recording *batch
	running   []*batch // all of one lane
}

type transfer struct {
	from, to place
	size     int
}

// fail keeps the first error.
func (q *Queue) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

// locate reports whether there is anything to copy, and where.
func (q *Queue) locate(host []byte, device gpu.Ptr) (inHost, inDevice place, ok bool) {
	if len(host) == 0 {
		return inHost, inDevice, false
	}
	if inHost, ok = q.device.pinned.find(addressOf(host), len(host)); !ok {
		q.fail(errors.New("the host side of a copy is not pinned memory"))
	}
	inDevice = q.locateInDevice(device, len(host))
	return inHost, inDevice, q.err == nil
}

func (q *Queue) locateInDevice(address gpu.Ptr, size int) place {
	at, ok := q.device.memory.find(uint64(address), size)
	if !ok {
		q.fail(fmt.Errorf("%d bytes at %#x are not within an allocation", size, address))
	}
	return at
}

// Upload implements gpu.Queue.
func (q *Queue) Upload(dst gpu.Ptr, src []byte) {
	from, to, ok := q.locate(src, dst)
	switch {
	case !ok:
	case q.recording != nil:
		q.copy(q.compute, transfer{from, to, len(src)})
	default:
		if q.held = append(q.held, transfer{from, to, len(src)}); len(src) >= eagerUpload {
			q.submit()
		}
	}
}

// Download implements gpu.Queue.
func (q *Queue) Download(dst []byte, src gpu.Ptr) {
	if to, from, ok := q.locate(dst, src); ok && q.copy(q.compute, transfer{from, to, len(dst)}) {
		q.barrier(stageHost, accessHostRead)
		q.submit()
	}
}

// Clear implements gpu.Queue. The address and the size are multiples of 4.
func (q *Queue) Clear(dst gpu.Ptr, size int) {
	if size == 0 {
		return
	}
	if dst%4 != 0 || size%4 != 0 {
		q.fail(fmt.Errorf("cannot clear %d bytes at %#x: both must be multiples of 4", size, dst))
	}
	if at := q.locateInDevice(dst, size); q.next(q.compute) {
		q.device.vk.cmdFillBuffer.Call(q.recording.commands, at.buffer, at.offset, uintptr(size), 0)
	}
}

// Launch implements gpu.Queue.
func (q *Queue) Launch(kernel gpu.Kernel, grid [3]int, args []byte) {
	d := q.device
	if len(args) > argumentSize {
		q.fail(fmt.Errorf("a kernel's argument has %d bytes, and the most is %d", len(args), argumentSize))
	}
	for axis, blocks := range grid {
		if uint64(blocks) > uint64(d.physical.groupCount[axis]) {
			q.fail(fmt.Errorf("a grid of %v blocks exceeds the device's %v", grid, d.physical.groupCount))
		}
	}
	if q.err == nil && q.arguments.data == nil {
		q.fail(q.arguments.allocate(d))
	}
	if q.arguments.used == argumentSlots {
		q.fail(q.Wait())
	}
	if q.next(q.compute) {
		d.vk.cmdBindPipeline.Call(q.recording.commands, bindCompute, uintptr(kernel))
		q.arguments.bind(d, q.recording.commands, args)
		d.vk.cmdDispatch.Call(q.recording.commands, uintptr(grid[0]), uintptr(grid[1]), uintptr(grid[2]))
	}
}

// Wait implements gpu.Queue.
func (q *Queue) Wait() error {
	q.submit()
	// Even after a failure, earlier commands may still be using their buffers.
	q.fail(q.drain())
	q.arguments.used = 0
	return q.err
}

// Close implements gpu.Queue. A queue that has failed is not used again.
func (q *Queue) Close() error {
	if err := q.Wait(); err != nil {
		return err
	}
	q.device.mu.Lock()
	defer q.device.mu.Unlock()
	q.device.idle = append(q.device.idle, q)
	return nil
}
