package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/internal/module"
)

// Device is a card's primary context with one module loaded.
type Device struct {
	*module.Device
	driver          *Driver
	handle, context uintptr
}

// Queue is a CUDA stream.
type Queue = module.Queue

// Open opens a card and loads the kernels of a fat binary.
func (d *Driver) Open(index int, fatbin []byte) (*Device, error) {
	info, err := d.api.Info(index)
	if err != nil {
		return nil, err
	}
	dev := &Device{driver: d}
	if dev.handle, err = d.api.Handle(index); err != nil {
		return nil, err
	}
	// Waits sleep rather than spin, which leaves the cores to the decoders.
	// A host program that uses the context, or has chosen how it waits, keeps its own way.
	var flags, active uint32
	err = d.api.Call(d.ctxGetState, dev.handle, uintptr(unsafe.Pointer(&flags)), uintptr(unsafe.Pointer(&active)))
	if err == nil && active == 0 && flags&module.SchedMask == 0 {
		_ = d.api.Call(d.ctxSetFlags, dev.handle, uintptr(flags|module.SchedBlockingSync)) // only speed depends on it
	}
	if err := d.api.Call(d.ctxRetain, uintptr(unsafe.Pointer(&dev.context)), dev.handle); err != nil {
		return nil, err
	}
	dev.Device = module.NewDevice(&d.api, info, dev.context)
	if err := dev.Load(fatbin); err != nil {
		_ = d.api.Call(d.ctxRelease, dev.handle)
		return nil, fmt.Errorf("%s cannot load the kernels: %w", info.Name, err)
	}
	return dev, nil
}

// Context is the CUcontext, for sharing with a decoder.
func (d *Device) Context() uintptr { return d.context }

// Close implements gpu.Device.
func (d *Device) Close() error {
	return errors.Join(d.Device.Close(), d.driver.api.Call(d.driver.ctxRelease, d.handle))
}

// VideoEngines is the number of the card's video decoders, or 0 if it has none that can be used.
func (d *Device) VideoEngines() int {
	var getCaps dynlib.Func
	if dynlib.Load(dynlib.Name("libnvcuvid.so.1", "nvcuvid.dll"), map[string]*dynlib.Func{"cuvidGetDecoderCaps": &getCaps}) != nil {
		return 0
	}
	const h264, chroma420 = 4, 1
	caps := struct { // CUVIDDECODECAPS
		codec, chroma, extraBits uint32
		_                        [3]uint32
		supported, engines       uint8
		_                        [62]byte
	}{codec: h264, chroma: chroma420}
	if d.Call(getCaps, uintptr(unsafe.Pointer(&caps))) != nil || caps.supported == 0 {
		return 0
	}
	return max(int(caps.engines), 1) // old drivers leave it 0
}
