// Package cuda is the gpu.Device of NVIDIA cards. It loads the driver at run
// time, so that one binary runs with or without one.
package cuda

import (
	"fmt"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/internal/module"
)

// leastVersion is the first CUDA of the major version that builds the kernels, as cuDriverGetVersion gives it.
const leastVersion = 12000

// Driver is a loaded and initialised CUDA driver.
type Driver struct {
	api                                           module.API
	init, getErrorString, getVersion, ctxGetState dynlib.Func
	ctxSetFlags, ctxRetain, ctxRelease            dynlib.Func
}

// Load loads the driver library of that name or path; "" means the system's.
func Load(library string) (*Driver, error) {
	if library == "" {
		library = dynlib.Name("libcuda.so.1", "nvcuda.dll")
	}
	d := &Driver{}
	d.api = module.API{Name: "CUDA", Vendor: "NVIDIA", ErrorString: d.errorString}
	err := dynlib.Load(library, map[string]*dynlib.Func{
		"cuInit":                        &d.init,
		"cuGetErrorString":              &d.getErrorString,
		"cuDriverGetVersion":            &d.getVersion,
		"cuDevicePrimaryCtxGetState":    &d.ctxGetState,
		"cuDeviceGetCount":              &d.api.DeviceGetCount,
		"cuDeviceGet":                   &d.api.DeviceGet,
		"cuDeviceGetName":               &d.api.DeviceGetName,
		"cuDeviceTotalMem_v2":           &d.api.DeviceTotalMem,
		"cuDevicePrimaryCtxSetFlags_v2": &d.ctxSetFlags,
		"cuDevicePrimaryCtxRetain":      &d.ctxRetain,
		"cuDevicePrimaryCtxRelease_v2":  &d.ctxRelease,
		"cuCtxSetCurrent":               &d.api.SetCurrent,
		"cuModuleLoadData":              &d.api.ModuleLoad,
		"cuModuleUnload":                &d.api.ModuleUnload,
		"cuModuleGetFunction":           &d.api.ModuleGetFunction,
		"cuMemGetInfo_v2":               &d.api.MemGetInfo,
		"cuMemAlloc_v2":                 &d.api.MemAlloc,
		"cuMemFree_v2":                  &d.api.MemFree,
		"cuMemHostAlloc":                &d.api.HostAlloc,
		"cuMemFreeHost":                 &d.api.HostFree,
		"cuStreamCreate":                &d.api.StreamCreate,
		"cuStreamDestroy_v2":            &d.api.StreamDestroy,
		"cuStreamSynchronize":           &d.api.StreamSynchronize,
		"cuMemcpyHtoDAsync_v2":          &d.api.Upload,
		"cuMemcpyDtoHAsync_v2":          &d.api.Download,
		"cuMemsetD8Async":               &d.api.Memset,
		"cuLaunchKernel":                &d.api.Launch,
	})
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver: %w", err)
	}
	if err := d.api.Call(d.init, 0); err != nil {
		return nil, err
	}
	if version := d.Version(); version < leastVersion {
		return nil, fmt.Errorf("the NVIDIA driver is one of CUDA %d.%d, and the kernels need CUDA 12", version/1000, version%1000/10)
	}
	return d, nil
}

// Version is the latest CUDA that the driver runs: 12040 for 12.4.
func (d *Driver) Version() (version int32) {
	d.getVersion.Call(uintptr(unsafe.Pointer(&version)))
	return version
}

func (d *Driver) errorString(code int32) string {
	var text *byte
	d.getErrorString.Call(uintptr(code), uintptr(unsafe.Pointer(&text)))
	return dynlib.GoString(text)
}

// Devices lists the cards.
func (d *Driver) Devices() ([]gpu.Info, error) { return d.api.Devices() }
