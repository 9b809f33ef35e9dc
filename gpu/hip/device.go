package hip

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/internal/module"
)

// ErrNoCodeObject is wrapped by Open's error for a card that the kernels were not compiled for.
var ErrNoCodeObject = errors.New("no code object fits the card")

// Device is a card with one code object loaded.
type Device struct {
	*module.Device
	driver *Driver
	object []byte
}

// Open opens a card and loads the first code object that it accepts. Trying
// each avoids hipDeviceProp_t, whose layout changes between versions.
func (d *Driver) Open(index int, objects [][]byte) (*Device, error) {
	info, err := d.api.Info(index)
	if err != nil {
		return nil, err
	}
	dev := module.NewDevice(&d.api, info, uintptr(index))
	// Waits sleep rather than spin, which leaves the cores to the decoders.
	// A host program that has chosen how it waits keeps its own way.
	var flags uint32
	if dev.Call(d.getDeviceFlags, uintptr(unsafe.Pointer(&flags))) == nil && flags&module.SchedMask == 0 {
		_ = dev.Call(d.setDeviceFlags, uintptr(flags|module.SchedBlockingSync)) // a runtime that refuses still works
	}
	err = errors.New("there are none")
	for _, object := range objects {
		// Versions differ in the code with which they refuse another card's object.
		if err = dev.Load(object); err == nil {
			return &Device{Device: dev, driver: d, object: object}, nil
		} else if errors.Is(err, gpu.ErrOutOfMemory) {
			return nil, fmt.Errorf("%s cannot load the kernels: %w", info.Name, err)
		}
	}
	return nil, fmt.Errorf("%s: %w: %w", info.Name, ErrNoCodeObject, err)
}

// Identity names the card's model and the software that drives it, in a form fit for a file name.
func (d *Device) Identity() string {
	// Many models share a name such as "AMD Radeon Graphics"; the memory and the code object tell them apart.
	name := regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(d.Info().Name, "_")
	return fmt.Sprintf("hip-%.64s-%dM-%.4x-%d-%d",
		name, d.Info().Memory>>20, sha256.Sum256(d.object), d.driver.runtimeVersion, d.driver.driverVersion)
}
