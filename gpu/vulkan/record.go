package vulkan

import (
	"errors"
	"unsafe"
)

// maxRunning bounds the command buffers of a queue that seldom waits.
const maxRunning = 16

// next readies q.recording for a command that follows all earlier ones. It
// reports whether the command is to be recorded.
func (q *Queue) next(l *lane) bool {
	if q.err != nil {
		return false
	}
	if q.recording == nil {
		return q.begin(l)
	}
	q.barrier(q.stages(), accessMemoryRead|accessMemoryWrite)
	return true
}

func (q *Queue) begin(l *lane) bool {
	// Barriers do not reach from one VkQueue to another. Queues change lanes
	// too seldom for a semaphore to pay.
	if len(q.running) > 0 && q.running[0].lane != l || len(q.running) == maxRunning {
		q.fail(q.drain())
	}
	b, err := l.begin(q.device)
	if q.fail(err); q.err != nil {
		return false
	}
	held := q.held
	q.recording, q.held = b, held[:0]
	if len(q.running) > 0 {
		q.barrier(q.stages(), accessMemoryRead|accessMemoryWrite)
	}
	for _, t := range held {
		q.recordCopy(t)
		q.barrier(q.stages(), accessMemoryRead|accessMemoryWrite)
	}
	return true
}

func (q *Queue) stages() uintptr {
	if q.recording.lane == q.compute {
		return stageTransfer | stageCompute
	}
	return stageTransfer
}

// barrier makes all earlier commands finish, and shows what they wrote to those stages.
func (q *Queue) barrier(stages uintptr, access uint32) {
	barrier := memoryBarrier{head{kind: typeMemoryBarrier}, accessMemoryWrite, access}
	q.device.vk.cmdPipelineBarrier.Call(q.recording.commands, q.stages(), stages, 0, 1, uintptr(unsafe.Pointer(&barrier)), 0, 0, 0, 0)
}

func (q *Queue) copy(l *lane, t transfer) bool {
	if !q.next(l) {
		return false
	}
	q.recordCopy(t)
	return true
}

func (q *Queue) recordCopy(t transfer) {
	span := bufferCopy{t.from.offset, t.to.offset, uintptr(t.size)}
	q.device.vk.cmdCopyBuffer.Call(q.recording.commands, t.from.buffer, t.to.buffer, 1, uintptr(unsafe.Pointer(&span)))
}

// submit starts all that is held or recorded.
func (q *Queue) submit() {
	if last := len(q.held) - 1; last >= 0 {
		// The last one is recorded apart, so that no barrier follows it.
		t := q.held[last]
		q.held = q.held[:last]
		q.copy(q.transfer, t)
	}
	if b := q.recording; b != nil {
		q.recording = nil
		if err := b.submit(q.device); err != nil {
			q.fail(err)
			return
		}
		q.running = append(q.running, b)
	}
}

// drain waits for all that was submitted.
func (q *Queue) drain() (err error) {
	for _, b := range q.running {
		err = errors.Join(err, b.finish(q.device))
	}
	q.running = q.running[:0]
	return err
}
