package vulkan

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/vmaf-pipe/vmaf-pipe/gpu"
	"github.com/vmaf-pipe/vmaf-pipe/gpu/dynlib"
)

// sharedMemory is how many bytes of shared memory a kernel may use.
const sharedMemory = 32768

// physical is what a physical device says about itself.
type physical struct {
	properties
	more     properties11
	features *featureSet
	memory   memoryProperties
	families []familyProperties
}

type featureSet struct {
	core features
	v11  features11
	v12  features12
}

func newFeatureSet() *featureSet {
	f := &featureSet{}
	f.core.head = head{typeFeatures2, unsafe.Pointer(&f.v11)}
	f.v11.head = head{typeFeatures11, unsafe.Pointer(&f.v12)}
	f.v12.kind = typeFeatures12
	return f
}

// required points at the features that every device must have.
func (f *featureSet) required() map[string]*uint32 {
	return map[string]*uint32{
		"bufferDeviceAddress":         &f.v12.bufferAddress,
		"scalarBlockLayout":           &f.v12.scalarLayout,
		"shaderInt64":                 &f.core.shaderInt64,
		"shaderSubgroupExtendedTypes": &f.v12.subgroupTypes,
		"storageBuffer16BitAccess":    &f.v11.storage16,
		"storageBuffer8BitAccess":     &f.v12.storage8,
	}
}

func describe(vk *api, handle uintptr) *physical {
	p := &physical{features: newFeatureSet()}
	vk.getPhysicalDeviceProperties.Call(handle, uintptr(unsafe.Pointer(&p.api)))
	vk.getPhysicalDeviceMemoryProperties.Call(handle, uintptr(unsafe.Pointer(&p.memory)))
	if p.api < version12 {
		return p // it would not know the structures below
	}
	p.head, p.more.kind = head{typeProperties2, unsafe.Pointer(&p.more)}, typeProperties11
	vk.getPhysicalDeviceProperties2.Call(handle, uintptr(unsafe.Pointer(&p.properties)))
	vk.getPhysicalDeviceFeatures2.Call(handle, uintptr(unsafe.Pointer(&p.features.core)))
	if os.Getenv(noFloat64Variable) != "" {
		p.features.core.shaderFloat64 = 0
	}
	var count uint32
	vk.getPhysicalDeviceQueueFamilyProperties.Call(handle, uintptr(unsafe.Pointer(&count)), 0)
	p.families = make([]familyProperties, count)
	vk.getPhysicalDeviceQueueFamilyProperties.Call(handle, uintptr(unsafe.Pointer(&count)), uintptr(unsafe.Pointer(unsafe.SliceData(p.families))))
	return p
}

func (p *physical) info(index int) gpu.Info {
	return gpu.Info{Index: index, Name: dynlib.GoString(&p.name[0]), Memory: p.memory.heaps[p.deviceHeap()].size}
}

// deviceHeap is the heap that Alloc draws on.
func (p *physical) deviceHeap() uint32 {
	if types := p.memoryTypes(deviceMemory, ^uint32(0)); len(types) > 0 {
		return p.memory.types[types[0]].heap
	}
	return 0
}

// check names all that the device lacks.
func (p *physical) check() error {
	name := dynlib.GoString(&p.name[0])
	if p.api < version12 {
		return fmt.Errorf("%s lacks Vulkan 1.2: it has %d.%d", name, p.api>>22, p.api>>12&0x3ff)
	}
	var lacks []string
	need := func(has bool, what string) {
		if !has {
			lacks = append(lacks, what)
		}
	}
	for feature, has := range p.features.required() {
		need(*has != 0, feature)
	}
	slices.Sort(lacks)
	need(p.more.subgroupStages&shaderCompute != 0, "subgroups in compute shaders")
	need(p.more.subgroupOperations&subgroupBasic != 0, "basic subgroup operations")
	need(p.more.subgroupOperations&subgroupArithmetic != 0, "subgroup arithmetic")
	need(p.more.subgroupOperations&subgroupBallot != 0, "subgroup ballots")
	need(min(p.invocations, p.groupSize[0]) >= gpu.BlockSize, fmt.Sprintf("workgroups of %d invocations", gpu.BlockSize))
	need(p.sharedMemory >= sharedMemory, fmt.Sprintf("%d bytes of shared memory", sharedMemory))
	need(p.computeFamily() >= 0, "a compute queue")
	if len(lacks) > 0 {
		return fmt.Errorf("%s lacks %s", name, strings.Join(lacks, ", "))
	}
	return nil
}

// computeFamily prefers queues without graphics, which run beside each other and the desktop.
func (p *physical) computeFamily() int {
	if i := slices.IndexFunc(p.families, func(f familyProperties) bool {
		return f.flags&(queueCompute|queueGraphics) == queueCompute
	}); i >= 0 {
		return i
	}
	return slices.IndexFunc(p.families, func(f familyProperties) bool { return f.flags&queueCompute != 0 })
}

// transferFamily is that of the copy engines, or -1.
func (p *physical) transferFamily() int {
	return slices.IndexFunc(p.families, func(f familyProperties) bool { return f.flags&^queueSparse == queueTransfer })
}
