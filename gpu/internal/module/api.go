// Package module implements gpu.Device over the calls that CUDA's driver API
// and HIP's module API have in common. Packages cuda and hip supply the rest.
package module

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

// Values that are the same in cuda.h and hip_runtime_api.h.
const (
	ErrorOutOfMemory  = 2
	ErrorNoDevice     = 100
	SchedMask         = 7
	SchedBlockingSync = 4
	StreamNonBlocking = 1
	LaunchParamBuffer = 1
	LaunchParamSize   = 2
)

// API is one vendor's library. Its functions take the arguments of CUDA's.
type API struct {
	DeviceGetCount, DeviceGet                      dynlib.Func
	DeviceGetName, DeviceTotalMem                  dynlib.Func
	ModuleLoad, ModuleUnload, ModuleGetFunction    dynlib.Func
	MemGetInfo, MemAlloc, MemFree                  dynlib.Func
	HostAlloc, HostFree                            dynlib.Func
	StreamCreate, StreamDestroy, StreamSynchronize dynlib.Func
	Upload, Download, Memset, Launch               dynlib.Func
	// SetCurrent points the calling thread at the device that its one argument names.
	SetCurrent dynlib.Func

	Name, Vendor   string // for messages
	LaunchParamEnd uintptr
	ErrorString    func(code int32) string
}

// Call runs a function that needs no current device.
//
//go:uintptrescapes
func (a *API) Call(f dynlib.Func, args ...uintptr) error {
	code := f.Call(args...)
	switch code {
	case 0:
		return nil
	case ErrorOutOfMemory:
		return fmt.Errorf("%s: %w", f.Name, gpu.ErrOutOfMemory)
	case ErrorNoDevice:
		return a.noCard()
	}
	return fmt.Errorf("%s: %s (%s error %d)", f.Name, a.ErrorString(code), a.Name, code)
}

func (a *API) noCard() error { return fmt.Errorf("the %s driver reports %w", a.Vendor, gpu.ErrNoCard) }

// Devices lists the cards.
func (a *API) Devices() ([]gpu.Info, error) {
	var count int32
	if err := a.Call(a.DeviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, a.noCard()
	}
	infos := make([]gpu.Info, count)
	for i := range infos {
		handle, err := a.Handle(i)
		if err != nil {
			return nil, err
		}
		var name [256]byte
		err = errors.Join(
			a.Call(a.DeviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), handle),
			a.Call(a.DeviceTotalMem, uintptr(unsafe.Pointer(&infos[i].Memory)), handle))
		if err != nil {
			return nil, err
		}
		infos[i].Index, infos[i].Name = i, dynlib.GoString(&name[0])
	}
	return infos, nil
}

// Info describes one card.
func (a *API) Info(index int) (gpu.Info, error) {
	infos, err := a.Devices()
	if err != nil {
		return gpu.Info{}, err
	}
	if index < 0 || index >= len(infos) {
		return gpu.Info{}, fmt.Errorf("there is no %s device %d: the driver reports %d", a.Name, index, len(infos))
	}
	return infos[index], nil
}

// Handle is the driver's handle of a card.
func (a *API) Handle(index int) (uintptr, error) {
	var handle int32
	err := a.Call(a.DeviceGet, uintptr(unsafe.Pointer(&handle)), uintptr(index))
	return uintptr(handle), err
}
