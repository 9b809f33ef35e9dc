//go:build libav

package libav

/*
#cgo pkg-config: libavcodec libavformat libavutil
#include <libavutil/pixdesc.h>
#include "shim.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
)

// Version is FFmpeg's version.
func Version() string { return C.GoString(C.av_version_info()) }

var setUp = sync.OnceFunc(func() { C.shim_install_log() })

// LimitArenas is explained in shim.h.
func LimitArenas() { C.shim_limit_arenas() }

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
		return fmt.Errorf("%w (FFmpeg says %q)", err, message)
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

func isDamaged(f *astiav.Frame) bool {
	raw := rawFrame(f)
	return raw.decode_error_flags != 0 || raw.flags&C.AV_FRAME_FLAG_CORRUPT != 0 || C.shim_logged_damage(raw) != 0
}

func colorOf(pixels C.int, colorRange C.enum_AVColorRange, space C.enum_AVColorSpace, transfer C.enum_AVColorTransferCharacteristic) frame.Color {
	return source.ColorOf(astiav.PixelFormat(pixels).String(), C.GoString(C.av_color_range_name(colorRange)),
		C.GoString(C.av_color_space_name(space)), C.GoString(C.av_color_transfer_name(transfer)))
}

// describeStream fills in how a stream says that its pictures look.
func describeStream(info *source.Info, p *astiav.CodecParameters) {
	raw := *(**C.AVCodecParameters)(unsafe.Pointer(p)) // as in rawPacket
	info.Color = colorOf(raw.format, raw.color_range, raw.color_space, raw.color_trc)
	info.Interlaced = raw.field_order > C.AV_FIELD_PROGRESSIVE
}

// describeFrame is describeStream for one frame.
func describeFrame(info *source.Info, f *astiav.Frame) {
	raw := rawFrame(f)
	info.Color = colorOf(raw.format, raw.color_range, raw.colorspace, raw.color_trc)
	info.Interlaced, info.PixelAspect = raw.flags&C.AV_FRAME_FLAG_INTERLACED != 0, f.SampleAspectRatio().Float64()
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

// displayMatrix returns a stream's matrix, in the layout of libavutil/display.h.
func displayMatrix(p *astiav.CodecParameters) ([9]uint32, bool) {
	if m, ok := p.SideData().DisplayMatrix().Get(); ok {
		return *m, true
	}
	return [9]uint32{}, false
}
