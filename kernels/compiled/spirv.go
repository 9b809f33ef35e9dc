package compiled

import (
	"embed"
	"io/fs"
)

//go:embed spirv/*.spv
var spirv embed.FS

// VulkanVersion changes with the source of any shader.
//
//go:embed spirv/sources.sum
var VulkanVersion string

// Vulkan holds each kernel as NAME.spv. `make kernels` rebuilds them.
func Vulkan() fs.FS {
	shaders, _ := fs.Sub(spirv, "spirv") // fails only for an invalid name
	return shaders
}
