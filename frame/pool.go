package frame

import (
	"sync"

	"github.com/vmaf-pipe/vmaf-pipe/internal/cpu"
)

// Pool recycles buffers. It makes one only when none is free and never drops
// any, so its size is the most that were in use at once, which the pipeline's
// bounded queues fix. The zero value is ready.
type Pool[T any] struct {
	mu   sync.Mutex
	free []T
}

// Get returns a free buffer, or else the one that create makes.
func (p *Pool[T]) Get(create func() (T, error)) (T, error) {
	p.mu.Lock()
	if n := len(p.free); n > 0 {
		buffer := p.free[n-1]
		p.free = p.free[:n-1]
		p.mu.Unlock()
		return buffer, nil
	}
	p.mu.Unlock()
	return create()
}

// Put frees a buffer for the next Get.
func (p *Pool[T]) Put(buffer T) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, buffer)
}

// MemoryPool recycles frames of one format in host memory.
type MemoryPool struct {
	format Format
	planes PlaneSet
	pool   Pool[*Frame]
}

// NewMemoryPool returns a pool of frames that have only the given planes.
func NewMemoryPool(format Format, planes PlaneSet) *MemoryPool {
	return &MemoryPool{format: format, planes: planes}
}

// Get returns a frame with stale samples. Releasing it returns it to the pool.
func (m *MemoryPool) Get() *Frame {
	f, _ := m.pool.Get(func() (*Frame, error) {
		f := &Frame{Format: m.format}
		for p := range m.format.Planes() {
			if m.planes.Has(p) {
				f.Planes[p] = Plane{cpu.Make[byte](m.format.PlaneBytes(p)), m.format.RowBytes(p)}
			}
		}
		f.OnRelease = func() { m.pool.Put(f) }
		return f, nil
	})
	return f
}
