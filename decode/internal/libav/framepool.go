//go:build libav

package libav

// #include <libavutil/hwcontext.h>
// #include "shim.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/asticode/go-astiav"
)

// A slab holds so many bytes, or frames if those are fewer.
const slabBytes, slabFrames = 96 << 20, 32

// framePool holds the frames of one size for all sessions on a card. Left to itself, each session allocates them one by one,
// which stalls all work on the card while another session opens, and keeps as many as it has ever had out at once.
type framePool struct {
	key      poolKey
	buffers  *C.AVBufferPool
	sessions int
}

type poolKey struct {
	context uintptr
	size    C.size_t
}

var (
	framePools     = map[poolKey]*framePool{}
	framePoolsLock sync.Mutex
)

// joinPool returns the pool for frames like one that is on a card, or nil. It must be left.
func joinPool(context uintptr, f *astiav.Frame) *framePool {
	framePoolsLock.Lock()
	defer framePoolsLock.Unlock()
	key := poolKey{context, rawFrame(f).buf[0].size}
	p := framePools[key]
	if p == nil {
		p = &framePool{key: key}
		if capture(func() {
			p.buffers = C.shim_new_slab_pool(rawFrame(f), C.int(min(max(slabBytes/key.size, 1), slabFrames)))
		}); p.buffers == nil {
			return nil
		}
		framePools[key] = p
	}
	p.sessions++
	return p
}

// supply makes the decoder that gave a frame take its next ones from the pool. It accepts nil.
func (p *framePool) supply(f *astiav.Frame) {
	if raw := rawFrame(f); p != nil && raw.buf[0].size == p.key.size {
		(*C.AVHWFramesContext)(unsafe.Pointer(raw.hw_frames_ctx.data)).pool = p.buffers
	}
}

// leave comes after the session's decoder is freed. The memory goes with the last session and the last frame. It accepts nil.
func (p *framePool) leave() {
	if p == nil {
		return
	}
	framePoolsLock.Lock()
	defer framePoolsLock.Unlock()
	if p.sessions--; p.sessions == 0 {
		delete(framePools, p.key)
		buffers := p.buffers
		C.av_buffer_pool_uninit(&buffers)
	}
}
