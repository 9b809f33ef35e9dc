//go:build libav

package libav

/*
#cgo pkg-config: libavcodec libavformat libavutil
#cgo linux LDFLAGS: -ldl
#include "shim.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/internal/fault"
)

// Version is FFmpeg's version.
func Version() string { return C.GoString(C.av_version_info()) }

var setUp = sync.OnceFunc(func() { C.shim_install_log() })

// capture runs calls to FFmpeg, and returns the first error that they log.
func capture(calls func()) string { return captureFrom(0, calls) }

// captureDemuxer is capture for calls that also try decoders, whose errors it leaves out.
func captureDemuxer(calls func()) string { return captureFrom(1, calls) }

func captureFrom(onlyDemuxer C.int, calls func()) string {
	setUp()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.shim_capture_begin(onlyDemuxer)
	calls()
	return strings.TrimSpace(C.GoString(C.shim_capture_end()))
}

// explained runs calls to FFmpeg, and adds what they log to their error.
func explained(calls func() error) (err error) {
	if message := capture(func() { err = calls() }); err != nil && message != "" {
		return fmt.Errorf("%w (FFmpeg says %q)", sorted(err), message)
	}
	return sorted(err)
}

// sorted marks FFmpeg's errors that are the machine's fault. EIO is not among them, since demuxers return it for damage.
func sorted(err error) error {
	if code, ok := errors.AsType[astiav.Error](err); ok {
		switch syscall.Errno(-code) {
		case syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ECONNRESET, syscall.ECONNREFUSED:
			return fault.Environment(err)
		}
	}
	return err
}

func rawCodec(c *astiav.CodecContext) *C.AVCodecContext {
	return (*C.AVCodecContext)(c.UnsafePointer())
}

func rawFrame(f *astiav.Frame) *C.AVFrame { return (*C.AVFrame)(f.UnsafePointer()) }

// rawPacket relies on the address being a Packet's only field. Its Data method copies.
func rawPacket(p *astiav.Packet) *C.AVPacket { return *(**C.AVPacket)(unsafe.Pointer(p)) }

func packetBytes(p *astiav.Packet) []byte {
	return unsafe.Slice((*byte)(rawPacket(p).data), rawPacket(p).size)
}

// prepareCodec sets what must be set before a decoder opens.
func prepareCodec(c *astiav.CodecContext, t *track, threads int) {
	raw := rawCodec(c)
	raw.pkt_timebase = C.AVRational{C.int(t.timeBase.Num()), C.int(t.timeBase.Den())}
	if t.request.NoFilmGrain {
		raw.export_side_data |= C.AV_CODEC_EXPORT_DATA_FILM_GRAIN // instead of applying it
	}
	raw.max_pixels = (frame.MaxSide + 64) * frame.MaxSide
	// Crop exactly, even where that leaves rows unaligned, and avoid shortcuts that differ between CPUs.
	raw.flags |= C.AV_CODEC_FLAG_UNALIGNED | C.AV_CODEC_FLAG_BITEXACT
	// Without this, decoders conceal damage and report nothing. H.264's marks
	// such frames, and with it would also fail on harmless faults in metadata.
	if raw.codec_id != C.AV_CODEC_ID_H264 {
		raw.err_recognition |= C.AV_EF_EXPLODE
	}
	C.shim_watch_log(raw)
	if raw.thread_count = C.int(threads); threads > 1 {
		raw.log_level_offset = C.AV_LOG_TRACE // its threads' logs cannot be captured
	}
}

func useCUDA(c *astiav.CodecContext, context, stream uintptr) error {
	if code := C.shim_use_cuda(rawCodec(c), C.uintptr_t(context), C.uintptr_t(stream)); code < 0 {
		return astiav.Error(code)
	}
	return nil
}

func flushCodec(c *astiav.CodecContext) { C.avcodec_flush_buffers(rawCodec(c)) }

func bestEffortTime(f *astiav.Frame) int64 { return int64(rawFrame(f).best_effort_timestamp) }

func isDamaged(c *astiav.CodecContext, f *astiav.Frame) bool {
	raw := rawFrame(f)
	return raw.decode_error_flags != 0 || raw.flags&C.AV_FRAME_FLAG_CORRUPT != 0 || C.shim_logged_damage(raw) != 0 || C.shim_unfinished(rawCodec(c), raw) != 0
}

func frameNumber(f *astiav.Frame) uintptr { return *(*uintptr)(unsafe.Pointer(&rawFrame(f).opaque)) }

func hasGrain(c *astiav.CodecContext) bool { return C.shim_has_grain(rawCodec(c)) != 0 }

// addExtradata makes a decoder take its parameter sets anew before a packet.
func addExtradata(p *astiav.Packet, extradata []byte) error {
	if len(extradata) == 0 || C.av_packet_get_side_data(rawPacket(p), C.AV_PKT_DATA_NEW_EXTRADATA, nil) != nil {
		return nil
	}
	data := C.av_packet_new_side_data(rawPacket(p), C.AV_PKT_DATA_NEW_EXTRADATA, C.size_t(len(extradata)))
	if data == nil {
		return syscall.ENOMEM
	}
	copy(unsafe.Slice((*byte)(data), len(extradata)), extradata)
	return nil
}

func onDevice(f *astiav.Frame) bool { return rawFrame(f).hw_frames_ctx != nil }

// download replaces a frame on the device by a copy in host memory.
func download(f *astiav.Frame) error {
	host := astiav.AllocFrame()
	defer host.Free()
	if err := f.TransferHardwareData(host); err != nil {
		return err
	}
	if C.av_frame_copy_props(rawFrame(host), rawFrame(f)) < 0 || C.av_frame_apply_cropping(rawFrame(host), C.AV_FRAME_CROP_UNALIGNED) < 0 {
		return errors.New("a frame cannot be copied from the card")
	}
	f.Unref()
	f.MoveRef(host)
	return nil
}
