package vulkan

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

// api is the functions that the loader exports. They serve every instance and device.
type api struct {
	createInstance                         dynlib.Func
	enumeratePhysicalDevices               dynlib.Func
	getPhysicalDeviceProperties            dynlib.Func
	getPhysicalDeviceProperties2           dynlib.Func
	getPhysicalDeviceFeatures2             dynlib.Func
	getPhysicalDeviceMemoryProperties      dynlib.Func
	getPhysicalDeviceQueueFamilyProperties dynlib.Func
	createDevice                           dynlib.Func
	destroyDevice                          dynlib.Func
	getDeviceQueue                         dynlib.Func
	createBuffer                           dynlib.Func
	destroyBuffer                          dynlib.Func
	getBufferMemoryRequirements            dynlib.Func
	getBufferDeviceAddress                 dynlib.Func
	allocateMemory                         dynlib.Func
	freeMemory                             dynlib.Func
	bindBufferMemory                       dynlib.Func
	mapMemory                              dynlib.Func
	createShaderModule                     dynlib.Func
	destroyShaderModule                    dynlib.Func
	createPipelineCache                    dynlib.Func
	destroyPipelineCache                   dynlib.Func
	getPipelineCacheData                   dynlib.Func
	createComputePipelines                 dynlib.Func
	destroyPipeline                        dynlib.Func
	createPipelineLayout                   dynlib.Func
	destroyPipelineLayout                  dynlib.Func
	createDescriptorSetLayout              dynlib.Func
	destroyDescriptorSetLayout             dynlib.Func
	createDescriptorPool                   dynlib.Func
	destroyDescriptorPool                  dynlib.Func
	allocateDescriptorSets                 dynlib.Func
	updateDescriptorSets                   dynlib.Func
	createCommandPool                      dynlib.Func
	destroyCommandPool                     dynlib.Func
	allocateCommandBuffers                 dynlib.Func
	beginCommandBuffer                     dynlib.Func
	endCommandBuffer                       dynlib.Func
	createFence                            dynlib.Func
	destroyFence                           dynlib.Func
	waitForFences                          dynlib.Func
	resetFences                            dynlib.Func
	queueSubmit                            dynlib.Func
	cmdPipelineBarrier                     dynlib.Func
	cmdCopyBuffer                          dynlib.Func
	cmdFillBuffer                          dynlib.Func
	cmdBindPipeline                        dynlib.Func
	cmdBindDescriptorSets                  dynlib.Func
	cmdDispatch                            dynlib.Func
}

func loadAPI(library string) (*api, error) {
	vk := &api{}
	err := dynlib.Load(cmp.Or(library, dynlib.Name("libvulkan.so.1", "vulkan-1.dll")), map[string]*dynlib.Func{
		"vkCreateInstance":                         &vk.createInstance,
		"vkEnumeratePhysicalDevices":               &vk.enumeratePhysicalDevices,
		"vkGetPhysicalDeviceProperties":            &vk.getPhysicalDeviceProperties,
		"vkGetPhysicalDeviceProperties2":           &vk.getPhysicalDeviceProperties2,
		"vkGetPhysicalDeviceFeatures2":             &vk.getPhysicalDeviceFeatures2,
		"vkGetPhysicalDeviceMemoryProperties":      &vk.getPhysicalDeviceMemoryProperties,
		"vkGetPhysicalDeviceQueueFamilyProperties": &vk.getPhysicalDeviceQueueFamilyProperties,
		"vkCreateDevice":                           &vk.createDevice,
		"vkDestroyDevice":                          &vk.destroyDevice,
		"vkGetDeviceQueue":                         &vk.getDeviceQueue,
		"vkCreateBuffer":                           &vk.createBuffer,
		"vkDestroyBuffer":                          &vk.destroyBuffer,
		"vkGetBufferMemoryRequirements":            &vk.getBufferMemoryRequirements,
		"vkGetBufferDeviceAddress":                 &vk.getBufferDeviceAddress,
		"vkAllocateMemory":                         &vk.allocateMemory,
		"vkFreeMemory":                             &vk.freeMemory,
		"vkBindBufferMemory":                       &vk.bindBufferMemory,
		"vkMapMemory":                              &vk.mapMemory,
		"vkCreateShaderModule":                     &vk.createShaderModule,
		"vkDestroyShaderModule":                    &vk.destroyShaderModule,
		"vkCreatePipelineCache":                    &vk.createPipelineCache,
		"vkDestroyPipelineCache":                   &vk.destroyPipelineCache,
		"vkGetPipelineCacheData":                   &vk.getPipelineCacheData,
		"vkCreateComputePipelines":                 &vk.createComputePipelines,
		"vkDestroyPipeline":                        &vk.destroyPipeline,
		"vkCreatePipelineLayout":                   &vk.createPipelineLayout,
		"vkDestroyPipelineLayout":                  &vk.destroyPipelineLayout,
		"vkCreateDescriptorSetLayout":              &vk.createDescriptorSetLayout,
		"vkDestroyDescriptorSetLayout":             &vk.destroyDescriptorSetLayout,
		"vkCreateDescriptorPool":                   &vk.createDescriptorPool,
		"vkDestroyDescriptorPool":                  &vk.destroyDescriptorPool,
		"vkAllocateDescriptorSets":                 &vk.allocateDescriptorSets,
		"vkUpdateDescriptorSets":                   &vk.updateDescriptorSets,
		"vkCreateCommandPool":                      &vk.createCommandPool,
		"vkDestroyCommandPool":                     &vk.destroyCommandPool,
		"vkAllocateCommandBuffers":                 &vk.allocateCommandBuffers,
		"vkBeginCommandBuffer":                     &vk.beginCommandBuffer,
		"vkEndCommandBuffer":                       &vk.endCommandBuffer,
		"vkCreateFence":                            &vk.createFence,
		"vkDestroyFence":                           &vk.destroyFence,
		"vkWaitForFences":                          &vk.waitForFences,
		"vkResetFences":                            &vk.resetFences,
		"vkQueueSubmit":                            &vk.queueSubmit,
		"vkCmdPipelineBarrier":                     &vk.cmdPipelineBarrier,
		"vkCmdCopyBuffer":                          &vk.cmdCopyBuffer,
		"vkCmdFillBuffer":                          &vk.cmdFillBuffer,
		"vkCmdBindPipeline":                        &vk.cmdBindPipeline,
		"vkCmdBindDescriptorSets":                  &vk.cmdBindDescriptorSets,
		"vkCmdDispatch":                            &vk.cmdDispatch,
	})
	if err != nil {
		return nil, fmt.Errorf("no Vulkan loader: %w", err)
	}
	return vk, nil
}

var failures = map[int32]string{
	-3: "initialisation failed",
	-4: "the device was lost",
	-5: "memory cannot be mapped",
	-6: "a layer is missing",
	-8: "a feature is missing",
	-9: "no compatible driver is installed",
}

var errTimeout = errors.New("the wait has timed out")

// call runs a function that returns a VkResult.
//
//go:uintptrescapes
func call(f dynlib.Func, args ...uintptr) error {
	switch code := f.Call(args...); code {
	case 0:
		return nil
	case resultTimeout:
		return errTimeout
	case errorOutOfHostMemory, errorOutOfDeviceMemory, errorTooManyObjects:
		return fmt.Errorf("%s: %w", f.Name, gpu.ErrOutOfMemory)
	default:
		return fmt.Errorf("%s: %s (Vulkan result %d)", f.Name, cmp.Or(failures[code], "failed"), code)
	}
}
