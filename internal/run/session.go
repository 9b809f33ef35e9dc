package run

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/vmaf-pipe/vmaf-pipe/decode"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
	"github.com/vmaf-pipe/vmaf-pipe/pipeline/plan"
)

// Session keeps what runs can share: devices with their programs, memory and decoders, and parsed models.
// Its zero value is ready, and any goroutine may use it.
type Session struct {
	mu      sync.Mutex
	library *plan.Library
	devices map[Device]func() (*machine, error)
}

// Device chooses a device.
type Device struct {
	Backend string
	Index   int
	// Vulkan, if not zero, is the caller's own.
	Vulkan vulkan.Handles
}

// machine is an open device.
type machine struct {
	*backend.Backend
	decoders *decode.Sessions
	// engines counts the video decoders of NVIDIA's card.
	engines func() int
	// attempts counts those that may have used them.
	attempts atomic.Int64
}

func (d Device) open() (m *machine, err error) {
	m = &machine{decoders: decode.NewSessions()}
	m.engines = sync.OnceValue(func() int { return m.CUDA.VideoEngines() })
	if d.Vulkan != (vulkan.Handles{}) {
		m.Backend, err = backend.AdoptVulkan(d.Vulkan)
	} else {
		m.Backend, err = backend.Open(d.Backend, d.Index)
	}
	return m, err
}

func (s *Session) models() *plan.Library {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.library == nil {
		s.library = plan.DefaultLibrary()
	}
	return s.library
}

// Open opens a device before a call needs it.
func (s *Session) Open(d Device) error {
	_, err := s.machine(d)
	return err
}

// machine opens a device, or waits for the call that is opening it. A failure is not remembered.
func (s *Session) machine(d Device) (*machine, error) {
	s.mu.Lock()
	if s.devices == nil {
		s.devices = map[Device]func() (*machine, error){}
	}
	open := s.devices[d]
	if open == nil {
		open = sync.OnceValues(func() (*machine, error) {
			m, err := d.open()
			if err != nil {
				s.mu.Lock()
				defer s.mu.Unlock()
				delete(s.devices, d)
			}
			return m, err
		})
		s.devices[d] = open
	}
	s.mu.Unlock()
	return open()
}

// Close frees the devices. No call may be running.
func (s *Session) Close() (err error) {
	for _, open := range s.devices {
		m, _ := open()
		m.decoders.Close()
		err = errors.Join(err, m.Close())
	}
	s.devices, s.library = nil, nil
	return err
}
