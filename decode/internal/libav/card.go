//go:build libav

package libav

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/cuda"
)

// opening has a place for each NVDEC session that is opening, which its first packet makes it do. Left to itself,
// the driver takes turns among all that open, and none can start until all can. A pair needs two to start.
var opening = make(chan struct{}, 2)

// sessionFrames is about how many frames of device memory a session holds.
const sessionFrames = 23

// session is FFmpeg's decoder on the card.
type session struct {
	codec   *astiav.CodecContext
	queue   gpu.Queue // orders its frames
	context uintptr
	// proven is set by its first frame: only that shows whether the card can decode such a video.
	proven bool
	// inherited is set until a session that served another video has had this one's parameter sets.
	inherited bool
	fed       bool
	// surfaces are those of the frames that have not been received yet.
	surfaces []C.ShimSurface
	// pool is nil before the first frame. Another session may take a frame that this one drops, so whatever
	// may have made one waits for the queue.
	pool *framePool
	// warm, if not nil, is yet to say whether Source.Warm has opened it.
	warm chan bool
}

// sessionKind is the same for videos that one session can decode one after the other.
func sessionKind(t *track, device *cuda.Device) string {
	return fmt.Sprintf("%p %s %v %v %v %v %x", device, t.codecName(), t.stored, t.timeBase, t.matrix, t.request.NoFilmGrain, t.parameters.ExtraData())
}

// openSession returns a parked session, or else a new one.
func openSession(t *track, settings source.Settings) (*session, error) {
	if s, ok := source.Unpark(settings.Sessions, sessionKind(t, settings.CUDA)).(*session); ok {
		if s.inherited = s.awaitWarming(); s.inherited {
			return s, nil
		}
		s.Close()
	}
	return newSession(t, settings)
}

// awaitWarming reports whether the session can be used.
func (s *session) awaitWarming() bool {
	warm := s.warm
	s.warm = nil
	return warm == nil || <-warm
}

func newSession(t *track, settings source.Settings) (_ *session, err error) {
	s := &session{context: settings.CUDA.Context()}
	if s.queue, err = settings.CUDA.NewQueue(); err != nil {
		return nil, err
	}
	// FFmpeg's own decoders, which bear the codec's name, are those that can drive a card.
	s.codec, err = openCodec(t, astiav.FindDecoderByName(t.codecName()), 1, func(c *astiav.CodecContext) error {
		return useCUDA(c, s.context, s.queue.(*cuda.Queue).Stream())
	})
	if err != nil {
		return nil, errors.Join(err, s.queue.Close())
	}
	return s, nil
}

// Close implements source.Session.
func (s *session) Close() {
	s.awaitWarming()
	capture(s.codec.Free)
	s.pool.leave()
	_ = s.queue.Close() // a card that has failed says so elsewhere
}

func (s *session) send(t *track, packet *astiav.Packet) error {
	if !s.fed {
		s.fed = true
		opening <- struct{}{}
		defer func() { <-opening }()
	}
	if s.inherited && packet != nil {
		s.inherited = false
		if err := addExtradata(packet, t.parameters.ExtraData()); err != nil {
			return err
		}
	}
	return explained(func() error {
		err := cmp.Or(s.codec.SendPacket(packet), s.queue.Wait())
		if err != nil || t.codecName() != "h264" && t.codecName() != "hevc" { // NVDEC has a status only for these
			return err
		}
		if surface := C.shim_newest_surface(); surface.frame != 0 {
			// A frame that was never shown has given its place to this one, and a new decoder ends the old.
			s.surfaces = append(slices.DeleteFunc(s.surfaces, func(old C.ShimSurface) bool {
				return old.index == surface.index || old.decoder != surface.decoder
			}), surface)
		}
		return nil
	})
}

// received waits for a frame that the codec has given.
func (s *session) received(f *astiav.Frame) error {
	if onDevice(f) {
		if s.pool == nil {
			s.pool = joinPool(s.context, f)
		}
		s.pool.supply(f)
	}
	return s.queue.Wait()
}

// check fails unless a frame is the one that software would give.
func (s *session) check(t *track, f *astiav.Frame) error {
	v, err := view(f)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(s.surfaces, func(s C.ShimSurface) bool { return uintptr(s.frame) == frameNumber(f) })
	switch {
	case v.Format != t.stored: // NVDEC also loses its references where VP9 changes its size
		return fmt.Errorf("it gives %v for %v", v.Format, t.stored)
	case hasGrain(s.codec) && !t.request.NoFilmGrain:
		return errors.New(grainReason)
	case i >= 0 && C.shim_concealed(s.surfaces[i], C.uintptr_t(s.context)) != 0:
		return errors.New("NVDEC has concealed an error")
	}
	s.proven = true
	return nil
}
