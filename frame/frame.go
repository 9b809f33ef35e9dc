package frame

import (
	"io"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// Plane is a plane in host memory.
type Plane struct {
	Data   []byte
	Stride int // bytes from one row to the next
}

// DevicePlane is a plane in device memory, laid out as Plane in kernels/device.cuh.
type DevicePlane struct {
	Data  gpu.Ptr
	Pitch int32  // bytes from one row to the next
	Step  uint16 // samples from one column to the next: 2 for NV12 chroma, and always 1 for luma
	Shift uint16 // unused low bits of a sample: 6 for P010
}

// Place says where a frame's samples are.
type Place uint8

// The places, each with the field of Frame that it uses.
const (
	InMemory       Place = iota // Planes
	InPinnedMemory              // Planes, which a device can read directly
	InFile                      // File and FileOffset: the packed picture has not been read yet
	OnDevice                    // Device
)

// Frame is one picture of a video. Whoever holds it must call Release once.
type Frame struct {
	Format Format
	Time   time.Duration // on the stream's own clock

	Place      Place
	Planes     [3]Plane
	File       io.ReaderAt
	FileOffset int64
	Device     [3]DevicePlane

	// OnRelease gives the samples back to their owner. It may be nil.
	OnRelease func()

	sharers atomic.Int32 // holders after the first
}

// Share adds a holder.
func (f *Frame) Share() *Frame {
	f.sharers.Add(1)
	return f
}

// Release ends one holder's use of the frame. It accepts nil.
func (f *Frame) Release() {
	if f == nil || f.sharers.Add(-1) >= 0 {
		return
	}
	f.sharers.Store(0)
	if f.OnRelease != nil {
		f.OnRelease()
	}
}

// ReadRows packs rows of a plane, from the given one on, into dst, which holds
// a whole number of them. The frame must not be on a device.
func (f *Frame) ReadRows(dst []byte, plane, first int) error {
	rowBytes := f.Format.RowBytes(plane)
	if f.Place == InFile {
		_, err := f.File.ReadAt(dst, f.FileOffset+int64(f.Format.Offset(plane)+first*rowBytes))
		return err
	}
	p := f.Planes[plane]
	if p.Stride == rowBytes {
		copy(dst, p.Data[first*rowBytes:])
		return nil
	}
	for y := range len(dst) / rowBytes {
		copy(dst[y*rowBytes:][:rowBytes], p.Data[(first+y)*p.Stride:])
	}
	return nil
}

// Packed returns the planes of a picture that is packed in data.
func Packed(f Format, data []byte) (planes [3]Plane) {
	for p := range f.Planes() {
		planes[p] = Plane{data[f.Offset(p):][:f.PlaneBytes(p)], f.RowBytes(p)}
	}
	return planes
}

// Sample is the type of a stored sample.
type Sample interface{ uint8 | uint16 }

// Row returns the first width samples of row y.
func Row[T Sample | float32](p Plane, y, width int) []T {
	return As[T](p.Data[y*p.Stride:])[:width]
}

// As views bytes as a slice of a type that holds no pointer. The bytes must be aligned for it.
func As[T any](data []byte) []T {
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(zero)))
}

// BytesOf is the inverse of As.
func BytesOf[T any](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// ReadPlanes copies a frame that is not on a device into planes that Packed has made.
func (f *Frame) ReadPlanes(to [3]Plane) (err error) {
	for plane := 0; plane < f.Format.Planes() && err == nil; plane++ {
		err = f.ReadRows(to[plane].Data, plane, 0)
	}
	return err
}
