//go:build libav

package libav

// #include <libavutil/pixdesc.h>
// #include "shim.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/asticode/go-astiav"

	"github.com/vmaf-pipe/vmaf-pipe/decode/internal/source"
	"github.com/vmaf-pipe/vmaf-pipe/frame"
	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// view describes a decoded frame's samples where they lie. The caller sets OnRelease.
func view(f *astiav.Frame) (*frame.Frame, error) {
	raw := rawFrame(f)
	if onDevice(f) {
		return deviceView(raw)
	}
	format, ok := source.FormatOf(f.PixelFormat().String(), f.Width(), f.Height())
	if !ok {
		return nil, fmt.Errorf("pixel format %v cannot be scored", f.PixelFormat())
	}
	v := &frame.Frame{Format: format}
	for p := range format.Planes() {
		_, height := format.StoredSize(p)
		stride := int(raw.linesize[p])
		if stride < format.RowBytes(p) {
			return nil, errUpsideDown
		}
		v.Planes[p] = frame.Plane{Data: unsafe.Slice((*byte)(raw.data[p]), (height-1)*stride+format.RowBytes(p)), Stride: stride}
	}
	return v, nil
}

var errUpsideDown = errors.New("a frame's rows run backwards")

func deviceView(raw *C.AVFrame) (*frame.Frame, error) {
	d := C.av_pix_fmt_desc_get(C.shim_layout(raw))
	// FFmpeg crops the right and the bottom of a device's frames, and leaves the rest to us.
	left, top := int(raw.crop_left), int(raw.crop_top)
	v := &frame.Frame{Place: frame.OnDevice, Format: frame.Format{
		Width: int(raw.width) - left, Height: int(raw.height) - top, BitDepth: int(d.comp[0].depth),
		Chroma: frame.Chromas[3-min(3, d.log2_chroma_w+d.log2_chroma_h)],
	}}
	if d.nb_components != 3 || d.flags&C.AV_PIX_FMT_FLAG_RGB != 0 {
		return nil, fmt.Errorf("the card gives the pixel format %s", C.GoString(d.name))
	}
	// The addresses are not the host's, and must never be held as pointers.
	addresses := (*[3]uintptr)(unsafe.Pointer(&raw.data))
	for p := range v.Device {
		c, pitch := d.comp[p], int(raw.linesize[d.comp[p].plane])
		if p == 1 {
			left, top = left>>d.log2_chroma_w, top>>d.log2_chroma_h
		}
		v.Device[p] = frame.DevicePlane{
			Data:  gpu.Ptr(addresses[c.plane]) + gpu.Ptr(top*pitch+left*int(c.step)+int(c.offset)),
			Pitch: int32(pitch), Step: uint16(int(c.step) / v.Format.SampleSize()), Shift: uint16(c.shift),
		}
	}
	return v, nil
}
