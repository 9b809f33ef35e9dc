package gpu

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// The most bytes that a Cache keeps. Device memory is also held to an eighth of the card's.
const (
	maxCachedMemory = 4 << 30
	maxCachedPinned = 256 << 20
)

// Cache is a device that keeps freed memory for later allocations of the same size.
// Drivers take half a millisecond to pin a megabyte, and stall every queue to free memory.
type Cache struct {
	Device
	memory blocks[Ptr]
	pinned blocks[[]byte]

	mu    sync.Mutex
	sizes map[Ptr]int // of what Alloc has handed out
}

// NewCache takes over a device: closing the cache closes it.
func NewCache(d Device) *Cache {
	return &Cache{
		Device: d, sizes: map[Ptr]int{},
		memory: blocks[Ptr]{alloc: d.Alloc, free: d.Free, limit: min(d.Info().Memory/8, maxCachedMemory)},
		pinned: blocks[[]byte]{alloc: d.AllocPinned, free: d.FreePinned, limit: maxCachedPinned},
	}
}

// Alloc implements Device.
func (c *Cache) Alloc(size int) (Ptr, error) {
	memory, err := c.memory.get(size)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.sizes[memory] = size
	}
	return memory, err
}

// Free implements Device.
func (c *Cache) Free(memory Ptr) error {
	c.mu.Lock()
	size, held := c.sizes[memory]
	delete(c.sizes, memory)
	c.mu.Unlock()
	if !held {
		return fmt.Errorf("the device does not hold %#x", memory)
	}
	return c.memory.put(memory, size)
}

// AllocPinned implements Device.
func (c *Cache) AllocPinned(size int) ([]byte, error) { return c.pinned.get(size) }

// FreePinned implements Device.
func (c *Cache) FreePinned(memory []byte) error { return c.pinned.put(memory, cap(memory)) }

// blocks is the kept memory of one kind.
type blocks[T any] struct {
	alloc func(size int) (T, error)
	free  func(T) error
	limit int64

	mu    sync.Mutex
	kept  []block[T] // oldest first
	total int64
}

type block[T any] struct {
	memory T
	size   int
}

func (b *blocks[T]) get(size int) (T, error) {
	b.mu.Lock()
	for i, kept := range slices.Backward(b.kept) {
		if kept.size == size {
			b.kept, b.total = slices.Delete(b.kept, i, i+1), b.total-int64(size)
			b.mu.Unlock()
			return kept.memory, nil
		}
	}
	b.mu.Unlock()
	memory, err := b.alloc(size)
	if errors.Is(err, ErrOutOfMemory) && b.trim(0) == nil {
		return b.alloc(size)
	}
	return memory, err
}

func (b *blocks[T]) put(memory T, size int) error {
	b.mu.Lock()
	b.kept, b.total = append(b.kept, block[T]{memory, size}), b.total+int64(size)
	b.mu.Unlock()
	return b.trim(b.limit)
}

// trim frees the oldest blocks until at most limit bytes are kept.
func (b *blocks[T]) trim(limit int64) (err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for ; b.total > limit; b.kept = b.kept[1:] {
		err, b.total = errors.Join(err, b.free(b.kept[0].memory)), b.total-int64(b.kept[0].size)
	}
	return err
}
