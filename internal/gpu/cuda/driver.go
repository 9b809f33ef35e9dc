// Package cuda is the gpu.Device of NVIDIA cards. It loads the driver at run
// time, so that one binary runs with or without one.
package cuda

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/internal/gpu/dynlib"
)

// Values from cuda.h.
const (
	errorOutOfMemory  = 2
	schedBlockingSync = 4
	streamNonBlocking = 1
	launchParamBuffer = 1
	launchParamSize   = 2
)

// Driver is a loaded and initialised CUDA driver.
type Driver struct {
	init, getErrorString                           dynlib.Func
	deviceGetCount, deviceGet                      dynlib.Func
	deviceGetName, deviceTotalMem                  dynlib.Func
	ctxSetFlags, ctxRetain, ctxRelease, ctxCurrent dynlib.Func
	moduleLoad, moduleUnload, moduleGetFunction    dynlib.Func
	memGetInfo, memAlloc, memFree                  dynlib.Func
	hostAlloc, hostFree                            dynlib.Func
	streamCreate, streamDestroy, streamSynchronize dynlib.Func
	upload, download, memset, launch               dynlib.Func
}

// Load loads the driver library of that name or path; "" means the system's.
func Load(library string) (*Driver, error) {
	if library == "" {
		library = "libcuda.so.1"
	}
	d := &Driver{}
	err := dynlib.Load(library, map[string]*dynlib.Func{
		"cuInit":                        &d.init,
		"cuGetErrorString":              &d.getErrorString,
		"cuDeviceGetCount":              &d.deviceGetCount,
		"cuDeviceGet":                   &d.deviceGet,
		"cuDeviceGetName":               &d.deviceGetName,
		"cuDeviceTotalMem_v2":           &d.deviceTotalMem,
		"cuDevicePrimaryCtxSetFlags_v2": &d.ctxSetFlags,
		"cuDevicePrimaryCtxRetain":      &d.ctxRetain,
		"cuDevicePrimaryCtxRelease_v2":  &d.ctxRelease,
		"cuCtxSetCurrent":               &d.ctxCurrent,
		"cuModuleLoadData":              &d.moduleLoad,
		"cuModuleUnload":                &d.moduleUnload,
		"cuModuleGetFunction":           &d.moduleGetFunction,
		"cuMemGetInfo_v2":               &d.memGetInfo,
		"cuMemAlloc_v2":                 &d.memAlloc,
		"cuMemFree_v2":                  &d.memFree,
		"cuMemHostAlloc":                &d.hostAlloc,
		"cuMemFreeHost":                 &d.hostFree,
		"cuStreamCreate":                &d.streamCreate,
		"cuStreamDestroy_v2":            &d.streamDestroy,
		"cuStreamSynchronize":           &d.streamSynchronize,
		"cuMemcpyHtoDAsync_v2":          &d.upload,
		"cuMemcpyDtoHAsync_v2":          &d.download,
		"cuMemsetD8Async":               &d.memset,
		"cuLaunchKernel":                &d.launch,
	})
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver: %w", err)
	}
	if err := d.call(d.init, 0); err != nil {
		return nil, err
	}
	return d, nil
}

// call runs a driver function that needs no context.
//
//go:uintptrescapes
func (d *Driver) call(f dynlib.Func, args ...uintptr) error {
	code := f.Call(args...)
	switch code {
	case 0:
		return nil
	case errorOutOfMemory:
		return fmt.Errorf("%s: %w", f.Name, gpu.ErrOutOfMemory)
	}
	var text *byte
	d.getErrorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)))
	return fmt.Errorf("%s: %s (CUDA error %d)", f.Name, dynlib.GoString(text), code)
}

// Devices lists the cards.
func (d *Driver) Devices() ([]gpu.Info, error) {
	var count int32
	if err := d.call(d.deviceGetCount, uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("the NVIDIA driver reports no device")
	}
	infos := make([]gpu.Info, count)
	for i := range infos {
		handle, err := d.handle(i)
		if err != nil {
			return nil, err
		}
		var name [256]byte
		err = errors.Join(
			d.call(d.deviceGetName, uintptr(unsafe.Pointer(&name)), uintptr(len(name)-1), handle),
			d.call(d.deviceTotalMem, uintptr(unsafe.Pointer(&infos[i].Memory)), handle))
		if err != nil {
			return nil, err
		}
		infos[i].Index, infos[i].Name = i, dynlib.GoString(&name[0])
	}
	return infos, nil
}

func (d *Driver) handle(index int) (uintptr, error) {
	var handle int32
	err := d.call(d.deviceGet, uintptr(unsafe.Pointer(&handle)), uintptr(index))
	return uintptr(handle), err
}
