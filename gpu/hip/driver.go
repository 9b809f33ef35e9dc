// Package hip is the gpu.Device of AMD cards. It loads the HIP runtime at run
// time, so that one binary runs with or without one.
package hip

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/internal/module"
)

// launchParamEnd is HIP_LAUNCH_PARAM_END. CUDA's is 0.
const launchParamEnd = 3

// systemLibraries lists where the runtime may be. ROCm installs it in a folder that the loader often does not search.
func systemLibraries() (names []string) {
	folders := []string{"", "/opt/rocm/lib"}
	if root := os.Getenv("ROCM_PATH"); root != "" {
		folders = slices.Insert(folders, 0, filepath.Join(root, "lib"))
	}
	for _, folder := range folders {
		for _, version := range []string{".7", ".6", ".5", ""} {
			names = append(names, filepath.Join(folder, "libamdhip64.so"+version))
		}
	}
	return names
}

// Driver is a loaded and initialised HIP runtime.
type Driver struct {
	api                                                  module.API
	init, getDeviceFlags, setDeviceFlags, getErrorString dynlib.Func
	runtimeGetVersion, driverGetVersion                  dynlib.Func

	runtimeVersion, driverVersion int32
}

// Load loads the runtime library of that name or path; "" means the system's.
func Load(library string) (*Driver, error) {
	names := systemLibraries()
	if library != "" {
		names = []string{library}
	}
	d := &Driver{api: module.API{Name: "HIP", Vendor: "AMD", LaunchParamEnd: launchParamEnd}}
	d.api.ErrorString = d.errorString
	var err error
	for _, name := range names {
		if err = dynlib.Load(name, nil); err == nil {
			err = dynlib.Load(name, d.symbols())
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("no HIP runtime: %w", err)
	}
	if err := d.api.Call(d.init, 0); err != nil {
		return nil, fmt.Errorf("the HIP runtime finds no usable AMD card: %w", err)
	}
	err = errors.Join(
		d.api.Call(d.runtimeGetVersion, uintptr(unsafe.Pointer(&d.runtimeVersion))),
		d.api.Call(d.driverGetVersion, uintptr(unsafe.Pointer(&d.driverVersion))))
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Driver) symbols() map[string]*dynlib.Func {
	return map[string]*dynlib.Func{
		"hipInit":                  &d.init,
		"hipGetErrorString":        &d.getErrorString,
		"hipRuntimeGetVersion":     &d.runtimeGetVersion,
		"hipDriverGetVersion":      &d.driverGetVersion,
		"hipGetDeviceFlags":        &d.getDeviceFlags,
		"hipSetDeviceFlags":        &d.setDeviceFlags,
		"hipGetDeviceCount":        &d.api.DeviceGetCount,
		"hipDeviceGet":             &d.api.DeviceGet,
		"hipDeviceGetName":         &d.api.DeviceGetName,
		"hipDeviceTotalMem":        &d.api.DeviceTotalMem,
		"hipSetDevice":             &d.api.SetCurrent,
		"hipModuleLoadData":        &d.api.ModuleLoad,
		"hipModuleUnload":          &d.api.ModuleUnload,
		"hipModuleGetFunction":     &d.api.ModuleGetFunction,
		"hipMemGetInfo":            &d.api.MemGetInfo,
		"hipMalloc":                &d.api.MemAlloc,
		"hipFree":                  &d.api.MemFree,
		"hipHostMalloc":            &d.api.HostAlloc,
		"hipHostFree":              &d.api.HostFree,
		"hipStreamCreateWithFlags": &d.api.StreamCreate,
		"hipStreamDestroy":         &d.api.StreamDestroy,
		"hipStreamSynchronize":     &d.api.StreamSynchronize,
		"hipMemcpyHtoDAsync":       &d.api.Upload,
		"hipMemcpyDtoHAsync":       &d.api.Download,
		"hipMemsetD8Async":         &d.api.Memset,
		"hipModuleLaunchKernel":    &d.api.Launch,
	}
}

func (d *Driver) errorString(code int32) string {
	return dynlib.GoString(dynlib.Pointer(d.getErrorString.Call64(uintptr(code))))
}

// Devices lists the cards.
func (d *Driver) Devices() ([]gpu.Info, error) { return d.api.Devices() }
