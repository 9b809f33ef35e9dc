package vulkan

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// engine is a VkQueue, which takes one submission at a time.
type engine struct {
	mu     sync.Mutex
	handle uintptr
}

// family is the VkQueues of one kind. Lanes take them in turn.
type family struct {
	index   uint32
	engines []engine
	turn    atomic.Uint32
}

// lane is what one Queue has in one family. It is set up on first use, since
// most Queues only upload, or never do so in bulk.
type lane struct {
	family *family
	engine *engine
	pool   uintptr
	idle   []*batch
}

// batch is a command buffer and the fence that says when it has run.
type batch struct {
	lane            *lane
	commands, fence uintptr
}

// begin returns a batch that is ready to record.
func (l *lane) begin(d *Device) (b *batch, err error) {
	if last := len(l.idle) - 1; last >= 0 {
		b, l.idle = l.idle[last], l.idle[:last]
	} else if b, err = l.newBatch(d); err != nil {
		return nil, err
	}
	info := beginInfo{head: head{kind: typeCommandBegin}, flags: oneTimeSubmit}
	return b, call(d.vk.beginCommandBuffer, b.commands, uintptr(unsafe.Pointer(&info)))
}

func (l *lane) newBatch(d *Device) (b *batch, err error) {
	if l.pool == 0 {
		l.engine = &l.family.engines[int(l.family.turn.Add(1))%len(l.family.engines)]
		l.pool, err = create(d, d.vk.createCommandPool, d.vk.destroyCommandPool,
			&commandPoolInfo{head{kind: typeCommandPool}, poolResetBuffers, l.family.index})
		if err != nil {
			return nil, err
		}
	}
	b = &batch{lane: l}
	if b.fence, err = create(d, d.vk.createFence, d.vk.destroyFence, &fenceInfo{head: head{kind: typeFence}}); err != nil {
		return nil, err
	}
	info := commandAllocateInfo{head: head{kind: typeCommandAllocate}, pool: l.pool, count: 1}
	return b, call(d.vk.allocateCommandBuffers, d.handles.Device, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&b.commands)))
}

func (b *batch) submit(d *Device) error {
	if err := call(d.vk.endCommandBuffer, b.commands); err != nil {
		return err
	}
	info := submitInfo{head: head{kind: typeSubmit}, count: 1, commands: &b.commands}
	b.lane.engine.mu.Lock()
	defer b.lane.engine.mu.Unlock()
	return call(d.vk.queueSubmit, b.lane.engine.handle, 1, uintptr(unsafe.Pointer(&info)), b.fence)
}

// finish waits for a submitted batch, and gives it back to its lane.
func (b *batch) finish(d *Device) error {
	// Many threads wait at once, and short waits bound the cost of a wake-up that the driver misses.
	const patience = 2 * time.Millisecond
	err := errTimeout
	for errors.Is(err, errTimeout) {
		err = call(d.vk.waitForFences, d.handles.Device, 1, uintptr(unsafe.Pointer(&b.fence)), 1, uintptr(patience))
	}
	if err != nil {
		return err
	}
	b.lane.idle = append(b.lane.idle, b)
	return call(d.vk.resetFences, d.handles.Device, 1, uintptr(unsafe.Pointer(&b.fence)))
}
