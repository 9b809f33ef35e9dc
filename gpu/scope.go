package gpu

import (
	"errors"
	"sync"
)

// Scope takes memory and queues of a device for one piece of work, and gives
// them all back at its end. Any goroutine may call it.
type Scope struct {
	device Device

	mu      sync.Mutex
	holders int
	queues  []Queue
	memory  []Ptr
	pinned  [][]byte
}

// NewScope returns a scope that must be closed.
func NewScope(d Device) *Scope { return &Scope{device: d, holders: 1} }

// Kernel is the device's.
func (s *Scope) Kernel(name string) (Kernel, error) { return s.device.Kernel(name) }

// Alloc is the device's, for the life of the scope.
func (s *Scope) Alloc(size int) (Ptr, error) {
	memory, err := s.device.Alloc(size)
	return keep(s, &s.memory, memory, err)
}

// AllocPinned is the device's, for the life of the scope.
func (s *Scope) AllocPinned(size int) ([]byte, error) {
	memory, err := s.device.AllocPinned(size)
	return keep(s, &s.pinned, memory, err)
}

// NewQueue is the device's. The scope closes the queue.
func (s *Scope) NewQueue() (Queue, error) {
	queue, err := s.device.NewQueue()
	return keep(s, &s.queues, queue, err)
}

func keep[T any](s *Scope, list *[]T, taken T, err error) (T, error) {
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		*list = append(*list, taken)
	}
	return taken, err
}

// Retain adds a holder, who must call Close too.
func (s *Scope) Retain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders++
}

// Close ends one holder's use. The last waits for the queues and gives everything back.
func (s *Scope) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.holders--; s.holders > 0 {
		return nil
	}
	for _, queue := range s.queues {
		err = errors.Join(err, queue.Close())
	}
	for _, memory := range s.memory {
		err = errors.Join(err, s.device.Free(memory))
	}
	for _, memory := range s.pinned {
		err = errors.Join(err, s.device.FreePinned(memory))
	}
	s.queues, s.memory, s.pinned = nil, nil, nil
	return err
}
