package vulkan

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
)

// createLayout makes the one layout that all kernels share.
func (d *Device) createLayout() (err error) {
	d.setLayout, err = create(d, d.vk.createDescriptorSetLayout, d.vk.destroyDescriptorSetLayout, &setLayoutInfo{
		head: head{kind: typeSetLayout}, count: 1, bindings: &layoutBinding{kind: uniformDynamic, count: 1, stages: shaderCompute},
	})
	if err != nil {
		return err
	}
	d.layout, err = create(d, d.vk.createPipelineLayout, d.vk.destroyPipelineLayout, &pipelineLayoutInfo{
		head: head{kind: typePipelineLayout}, count: 1, sets: &d.setLayout,
	})
	return err
}

// Kernel implements gpu.Device. Each kernel is compiled once, and several may be at a time.
func (d *Device) Kernel(name string) (gpu.Kernel, error) {
	d.mu.Lock()
	get := d.kernels[name]
	if get == nil {
		get = sync.OnceValues(func() (uintptr, error) { return d.compile(name) })
		d.kernels[name] = get
	}
	d.mu.Unlock()
	pipeline, err := get()
	if err != nil {
		return 0, fmt.Errorf("kernel %s: %w", name, err)
	}
	return gpu.Kernel(pipeline), nil
}

func (d *Device) compile(name string) (uintptr, error) {
	file, err := d.shader(name)
	if err != nil {
		return 0, err
	}
	words := make([]uint32, len(file)/4) // the driver needs them aligned
	code := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 4*len(words))
	const spirvMagic = 0x07230203
	if copy(code, file) != len(file) || len(words) == 0 || words[0] != spirvMagic {
		return 0, errors.New("it is not SPIR-V")
	}
	var module, pipeline uintptr
	source := blobInfo{head: head{kind: typeShaderModule}, size: uintptr(len(code)), data: &code[0]}
	if err := call(d.vk.createShaderModule, d.handles.Device, uintptr(unsafe.Pointer(&source)), 0, uintptr(unsafe.Pointer(&module))); err != nil {
		return 0, err
	}
	defer d.vk.destroyShaderModule.Call(d.handles.Device, module, 0)
	info := pipelineInfo{head: head{kind: typeComputePipeline}, layout: d.layout, stage: stageInfo{
		head: head{kind: typeShaderStage}, stage: shaderCompute, module: module, entry: cString("main"),
	}}
	if err := call(d.vk.createComputePipelines, d.handles.Device, d.cache, 1, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&pipeline))); err != nil {
		return 0, err
	}
	d.keep(d.vk.destroyPipeline, pipeline)
	d.compiled.Store(true)
	return pipeline, nil
}

func (d *Device) createCache() (err error) {
	for _, data := range [][]byte{d.file.load(), nil} { // a driver may still refuse what the file holds
		d.cache, err = create(d, d.vk.createPipelineCache, d.vk.destroyPipelineCache, &blobInfo{
			head: head{kind: typePipelineCache}, size: uintptr(len(data)), data: unsafe.SliceData(data),
		})
		if err == nil {
			break
		}
		d.file.loaded = 0
	}
	return err
}

// SaveCache writes the pipeline cache if it has changed. Close does so too.
func (d *Device) SaveCache() {
	var size uintptr
	if d.file.path == "" || !d.compiled.Swap(false) ||
		call(d.vk.getPipelineCacheData, d.handles.Device, d.cache, uintptr(unsafe.Pointer(&size)), 0) != nil || size == 0 {
		return
	}
	data := make([]byte, size)
	if call(d.vk.getPipelineCacheData, d.handles.Device, d.cache, uintptr(unsafe.Pointer(&size)), uintptr(unsafe.Pointer(&data[0]))) == nil {
		d.file.save(data[:size])
	}
}
