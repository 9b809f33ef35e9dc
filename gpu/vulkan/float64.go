package vulkan

import (
	"encoding/binary"
	"io/fs"
	"strings"
)

const (
	// noFloat64Variable, if it is not empty, makes every device pass for one without float64.
	noFloat64Variable = "VMAF_VULKAN_NO_FLOAT64"
	// noFloat64Suffix ends the name of a shader that does its float64 arithmetic in integers.
	noFloat64Suffix = ".nofloat64.spv"
)

func (d *Device) hasFloat64() bool { return d.physical.features.core.shaderFloat64 != 0 }

// shader reads the form of a kernel that suits the device best.
func (d *Device) shader(name string) ([]byte, error) {
	if code, err := fs.ReadFile(d.shaders, name+noFloat64Suffix); err == nil && !d.hasFloat64() {
		return code, nil
	}
	return fs.ReadFile(d.shaders, name+".spv")
}

func (d *Device) findLacking() error {
	if d.hasFloat64() {
		return nil
	}
	files, err := fs.Glob(d.shaders, "*.spv")
	for _, file := range files {
		name := strings.TrimSuffix(file, ".spv")
		code, err := d.shader(name)
		if err != nil {
			return err
		}
		if usesFloat64(code) {
			d.lacks = append(d.lacks, name)
		}
	}
	return err
}

// usesFloat64 reads the capabilities that SPIR-V declares right after its header.
func usesFloat64(code []byte) bool {
	const header, opCapability, float64Capability = 20, 2<<16 | 17, 10
	for at := header; at+8 <= len(code) && binary.LittleEndian.Uint32(code[at:]) == opCapability; at += 8 {
		if binary.LittleEndian.Uint32(code[at+4:]) == float64Capability {
			return true
		}
	}
	return false
}
