package vmafpipe

import (
	"github.com/vmaf-pipe/vmaf-pipe/gpu/vulkan"
	"github.com/vmaf-pipe/vmaf-pipe/internal/backend"
)

// VulkanDevice is a Vulkan 1.2 device of the caller's, and one of its compute
// queues, which nothing else may use during the run. The device must have been
// created with these features: bufferDeviceAddress, scalarBlockLayout,
// shaderFloat64, shaderInt64, shaderSubgroupExtendedTypes,
// storageBuffer8BitAccess and storageBuffer16BitAccess.
//
// The run frees what it allocates and leaves the device alive. It neither reads
// nor writes the pipeline cache.
type VulkanDevice struct {
	// The handles of types VkInstance, VkPhysicalDevice and VkDevice.
	Instance, PhysicalDevice, Device uintptr
	QueueFamily, QueueIndex          int
}

func (o *Options) openBackend() (*backend.Backend, error) {
	if o.Vulkan != nil {
		return backend.AdoptVulkan(vulkan.Handles(*o.Vulkan))
	}
	return backend.Open(o.Backend, o.Device)
}
