package vulkan

import "unsafe"

// Values from vulkan_core.h.
const (
	version12 = 1<<22 | 2<<12

	resultTimeout          = 2
	errorOutOfHostMemory   = -1
	errorOutOfDeviceMemory = -2
	errorTooManyObjects    = -10

	typeApplication         = 0
	typeInstance            = 1
	typeDeviceQueue         = 2
	typeDevice              = 3
	typeSubmit              = 4
	typeMemoryAllocate      = 5
	typeFence               = 8
	typeBuffer              = 12
	typeShaderModule        = 16
	typePipelineCache       = 17
	typeShaderStage         = 18
	typeComputePipeline     = 29
	typePipelineLayout      = 30
	typeSetLayout           = 32
	typeDescriptorPool      = 33
	typeSetAllocate         = 34
	typeWriteSet            = 35
	typeCommandPool         = 39
	typeCommandAllocate     = 40
	typeCommandBegin        = 42
	typeMemoryBarrier       = 46
	typeFeatures11          = 49
	typeProperties11        = 50
	typeFeatures12          = 51
	typeFeatures2           = 1000059000
	typeProperties2         = 1000059001
	typeMemoryAllocateFlags = 1000060000
	typeBufferAddress       = 1000244001

	deviceDiscrete = 2
	deviceCPU      = 4

	queueGraphics = 1
	queueCompute  = 2
	queueTransfer = 4
	queueSparse   = 8

	subgroupBasic      = 1
	subgroupArithmetic = 4
	subgroupBallot     = 8

	memoryDeviceLocal  = 1
	memoryHostVisible  = 2
	memoryHostCoherent = 4
	memoryHostCached   = 8
	allocateAddress    = 2

	usageTransferSrc  = 1
	usageTransferDst  = 2
	usageUniform      = 0x10
	usageStorage      = 0x20
	usageAddress      = 0x20000
	sharingConcurrent = 1

	shaderCompute  = 0x20
	bindCompute    = 1
	uniformDynamic = 8

	poolResetBuffers = 2
	oneTimeSubmit    = 1

	stageCompute  = 0x800
	stageTransfer = 0x1000
	stageHost     = 0x4000

	accessHostRead    = 0x2000
	accessMemoryRead  = 0x8000
	accessMemoryWrite = 0x10000

	cacheHeaderOne = 1
)

// The structures below have the layout of their C twins on 64-bit systems.
// They link to each other with Go pointers, so that passing the first to the
// driver moves them all to the heap, which stays in place, and keeps them alive.

type head struct {
	kind uint32
	next unsafe.Pointer
}

type applicationInfo struct {
	head
	name   *byte
	_      uint32
	_      *byte
	_, api uint32
}

type instanceInfo struct {
	head
	_           uint32
	application *applicationInfo
	_           [4]uintptr
}

type properties struct {
	head
	api, driver, vendor, device, class uint32
	name                               [256]byte
	cacheUUID                          [16]byte
	_                                  [27]uint64
	sharedMemory                       uint32
	groupCount                         [3]uint32
	invocations                        uint32
	groupSize                          [3]uint32
	_                                  [35]uint64
}

type properties11 struct {
	head
	uuid                               [16]byte
	_                                  [9]uint32
	subgroupStages, subgroupOperations uint32
	_                                  [6]uint32
	maxAllocation                      uint64
}

type features struct {
	head
	_                          [39]uint32
	shaderFloat64, shaderInt64 uint32
	_                          [14]uint32
}

type features11 struct {
	head
	storage16 uint32
	_         [11]uint32
}

type features12 struct {
	head
	_             [2]uint32
	storage8      uint32
	_             [28]uint32
	scalarLayout  uint32
	_             [2]uint32
	subgroupTypes uint32
	_             [3]uint32
	bufferAddress uint32
	_             [8]uint32
}

type familyProperties struct {
	flags, count uint32
	_            [4]uint32
}

type memoryProperties struct {
	typeCount uint32
	types     [32]struct{ flags, heap uint32 }
	_         uint32
	heaps     [16]struct {
		size int64
		_    uint32
	}
}

type queueInfo struct {
	head
	_, family, count uint32
	priorities       *float32
}

type deviceInfo struct {
	head
	_, queueCount uint32
	queues        *queueInfo
	_             [5]uintptr
}

type bufferInfo struct {
	head
	_                           uint32
	size                        uint64
	usage, sharing, familyCount uint32
	families                    *uint32
}

type memoryRequirements struct {
	size, _ uint64
	types   uint32
}

type allocateInfo struct {
	head
	size       uint64
	memoryType uint32
}

type allocateFlagsInfo struct {
	head
	flags, _ uint32
}

type addressInfo struct {
	head
	buffer uintptr
}

// blobInfo describes a shader module or a pipeline cache.
type blobInfo struct {
	head
	_    uint32
	size uintptr
	data *byte
}

type stageInfo struct {
	head
	_, stage uint32
	module   uintptr
	entry    *byte
	_        uintptr
}

type pipelineInfo struct {
	head
	_         uint32
	stage     stageInfo
	layout, _ uintptr
	_         int32
}

type layoutBinding struct {
	_, kind, count, stages uint32
	_                      uintptr
}

type setLayoutInfo struct {
	head
	_, count uint32
	bindings *layoutBinding
}

type pipelineLayoutInfo struct {
	head
	_, count uint32
	sets     *uintptr
	_        [2]uintptr
}

type poolSize struct{ kind, count uint32 }

type descriptorPoolInfo struct {
	head
	_, sets, count uint32
	sizes          *poolSize
}

type setAllocateInfo struct {
	head
	pool    uintptr
	count   uint32
	layouts *uintptr
}

type bufferRange struct{ buffer, _, size uintptr }

type writeSet struct {
	head
	set                     uintptr
	_, _, count, descriptor uint32
	_                       uintptr
	buffers                 *bufferRange
	_                       uintptr
}

type commandPoolInfo struct {
	head
	flags, family uint32
}

type commandAllocateInfo struct {
	head
	pool     uintptr
	_, count uint32
}

type beginInfo struct {
	head
	flags uint32
	_     uintptr
}

type fenceInfo struct {
	head
	_ uint32
}

type submitInfo struct {
	head
	_        [3]uintptr
	count    uint32
	commands *uintptr
	_        [2]uintptr
}

type memoryBarrier struct {
	head
	from, to uint32
}

type bufferCopy struct{ from, to, size uintptr }
