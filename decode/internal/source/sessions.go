package source

import (
	"slices"
	"sync"
)

// maxParkedBytes is the most device memory that idle decoders may keep.
const maxParkedBytes = 2 << 30

// Sessions keeps NVDEC decoders that are no longer used, for later videos of the same kind:
// opening one costs as much as decoding a short clip. A nil Sessions keeps none. Any goroutine may use it.
type Sessions struct {
	mu     sync.Mutex
	parked []parked // the oldest first
	bytes  int64
	closed bool

	closing sync.WaitGroup
}

// Session is an idle decoder.
type Session interface{ Close() }

type parked struct {
	Session
	kind  string
	bytes int64
}

// Park takes over a decoder that holds so much device memory.
func Park(s *Sessions, kind string, session Session, bytes int64) {
	s.mu.Lock()
	s.parked, s.bytes = append(s.parked, parked{session, kind, bytes}), s.bytes+bytes
	s.mu.Unlock()
	s.trim()
}

// Retire takes over a decoder and closes it, while the caller goes on.
func Retire(s *Sessions, session Session) { s.closing.Go(session.Close) }

// Unpark returns an idle decoder of a kind, or nil.
func Unpark(s *Sessions, kind string) Session {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.parked, func(p parked) bool { return p.kind == kind })
	if i < 0 {
		return nil
	}
	found := s.parked[i]
	s.parked, s.bytes = slices.Delete(s.parked, i, i+1), s.bytes-found.bytes
	return found.Session
}

func (s *Sessions) trim() {
	var dropped []parked
	s.mu.Lock()
	for len(s.parked) > 0 && (s.closed || s.bytes > maxParkedBytes) {
		dropped, s.bytes, s.parked = append(dropped, s.parked[0]), s.bytes-s.parked[0].bytes, s.parked[1:]
	}
	s.mu.Unlock()
	for _, p := range dropped {
		p.Close()
	}
}

// Close closes the idle decoders, and any that come later. It comes before the device's Close.
func (s *Sessions) Close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	s.trim()
	s.closing.Wait()
}
