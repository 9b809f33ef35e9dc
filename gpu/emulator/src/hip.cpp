// The part of HIP's module API that package hip uses, over driver.cpp, whose
// error codes HIP shares. It reads code objects as a runtime would, but runs
// the emulation's kernels. VMAF_EMULATED_UNKNOWN_CARD=1 makes it refuse them all.
#include "hip_types.h"

#include <elf.h>

#include <string>

#include "driver.h"

namespace {

// The 64 bytes that a code object holds for each kernel, as the symbol NAME.kd.
struct Descriptor {
    uint32_t shared_size, private_size, argument_size;
    char unused[44];
    uint16_t properties;

    int warp() const { return properties & 1 << 10 ? 32 : 64; }
};

// Returns the descriptor of a kernel, or of any kernel if the name is empty.
const Descriptor *find_descriptor(const void *image, const std::string &kernel) {
    const char *file = static_cast<const char *>(image);
    const auto *header = static_cast<const Elf64_Ehdr *>(image);
    const auto *sections = reinterpret_cast<const Elf64_Shdr *>(file + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_DYNSYM) continue;
        const auto *symbols = reinterpret_cast<const Elf64_Sym *>(file + table->sh_offset);
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbols; symbol++) {
            const std::string name = file + sections[table->sh_link].sh_offset + symbol->st_name;
            if (kernel.empty() ? name.find(".kd") == name.npos : name != kernel + ".kd") continue;
            const Elf64_Shdr &home = sections[symbol->st_shndx];
            return reinterpret_cast<const Descriptor *>(file + home.sh_offset + symbol->st_value - home.sh_addr);
        }
    }
    return nullptr;
}

hipError_t status(int code) { return static_cast<hipError_t>(code); }
char *bytes(const void *address) { return static_cast<char *>(const_cast<void *>(address)); }
Stream *commands(hipStream_t stream) { return reinterpret_cast<Stream *>(stream); }

hipError_t give(int *out, int value) {
    *out = value;
    return hipSuccess;
}

}  // namespace

extern "C" {

hipError_t hipInit(unsigned flags) { return flags ? hipErrorInvalidValue : hipSuccess; }
const char *hipGetErrorString(hipError_t) { return "refused by the emulation"; }
hipError_t hipRuntimeGetVersion(int *version) { return give(version, 1); }
hipError_t hipDriverGetVersion(int *version) { return give(version, 2); }
hipError_t hipGetDeviceCount(int *count) { return give(count, 1); }
hipError_t hipDeviceGet(hipDevice_t *device, int index) { return index ? hipErrorInvalidDevice : give(device, 0); }
hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) { return status(cuDeviceGetName(name, size, device)); }
hipError_t hipDeviceTotalMem(size_t *size, hipDevice_t device) { return status(cuDeviceTotalMem_v2(size, device)); }
hipError_t hipGetDeviceFlags(unsigned *flags) { return *flags = 0, hipSuccess; }
hipError_t hipSetDeviceFlags(unsigned) { return hipSuccess; }

// A thread that has not called this is refused, where a real runtime would quietly use its first card.
hipError_t hipSetDevice(int index) {
    static char context;
    return index ? hipErrorInvalidDevice : status(cuCtxSetCurrent(&context));
}

// HIP has no context to retain, so a module holds it, and unloading the last reports leaks.
hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    const auto *header = static_cast<const Elf64_Ehdr *>(image);
    constexpr int AMDGPU_HSA = 64;
    if (memcmp(image, ELFMAG, SELFMAG) || header->e_machine != EM_AMDGPU || header->e_ident[EI_OSABI] != AMDGPU_HSA ||
        header->e_type != ET_DYN) {
        return hipErrorInvalidImage;
    }
    const char *unknown = getenv("VMAF_EMULATED_UNKNOWN_CARD");
    const Descriptor *any = find_descriptor(image, "");
    if ((unknown && !strcmp(unknown, "1")) || !any || any->warp() != WARP) return hipErrorNoBinaryForGpu;
    *module = reinterpret_cast<hipModule_t>(bytes(image));
    void *context;
    return status(cuDevicePrimaryCtxRetain(&context, 0));
}

hipError_t hipModuleUnload(hipModule_t) { return status(cuDevicePrimaryCtxRelease_v2(0)); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
    const emulation::Kernel *kernel = emulation::find_kernel(name);
    const Descriptor *descriptor = find_descriptor(module, name);
    if (!kernel || !descriptor) return hipErrorNotFound;
    *function = reinterpret_cast<hipFunction_t>(bytes(kernel));
    return descriptor->argument_size == kernel->argument_size ? hipSuccess : hipErrorInvalidImage;
}

hipError_t hipMemGetInfo(size_t *free, size_t *total) { return status(cuMemGetInfo_v2(free, total)); }
hipError_t hipMalloc(void **out, size_t size) { return status(cuMemAlloc_v2(reinterpret_cast<char **>(out), size)); }
hipError_t hipFree(void *address) { return status(cuMemFree_v2(bytes(address))); }
hipError_t hipHostFree(void *address) { return status(cuMemFreeHost(bytes(address))); }

hipError_t hipHostMalloc(void **out, size_t size, unsigned flags) {
    return status(cuMemHostAlloc(reinterpret_cast<char **>(out), size, flags));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    return status(cuStreamCreate(reinterpret_cast<Stream **>(stream), flags));
}

hipError_t hipStreamDestroy(hipStream_t stream) { return status(cuStreamDestroy_v2(commands(stream))); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return status(cuStreamSynchronize(commands(stream))); }

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, UploadSource from, size_t size, hipStream_t stream) {
    return status(cuMemcpyHtoDAsync_v2(bytes(to), bytes(from), size, commands(stream)));
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t size, hipStream_t stream) {
    return status(cuMemcpyDtoHAsync_v2(bytes(to), bytes(from), size, commands(stream)));
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t size, hipStream_t stream) {
    return status(cuMemsetD8Async(bytes(to), value, size, commands(stream)));
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned x, unsigned y, unsigned z, unsigned threads_x,
                                 unsigned threads_y, unsigned threads_z, unsigned shared, hipStream_t stream, void **params,
                                 void **extra) {
    // HIP counts the threads of each dimension in 32 bits.
    if (params || !extra || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
        extra[4] != HIP_LAUNCH_PARAM_END || threads_y != 1 || threads_z != 1 || uint64_t(x) * threads_x > UINT32_MAX) {
        return hipErrorInvalidValue;
    }
    void *for_cuda[] = {extra[0], extra[1], extra[2], extra[3], nullptr};
    const auto *kernel = reinterpret_cast<const emulation::Kernel *>(function);
    return status(cuLaunchKernel(kernel, x, y, z, threads_x, 1, 1, shared, commands(stream), nullptr, for_cuda));
}

// Not part of HIP: what the host compiler makes of a kernel's argument, or 0 if there is no such kernel.
int emulatedArgumentSize(const char *name) {
    const emulation::Kernel *kernel = emulation::find_kernel(name);
    return kernel ? kernel->argument_size : 0;
}
}
