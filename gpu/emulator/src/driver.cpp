// The part of the CUDA driver API that package cuda uses, over the emulation.
//
// It is harsher than a card. A stream's commands run only when it is waited
// for, so a buffer that is reused too early gives wrong results. Memory starts
// as junk and ends at a page that cannot be touched. Copies must use pinned
// memory, and calls need a current context.
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "driver.h"

namespace {

enum Status { SUCCESS = 0, INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, NOT_FOUND = 500 };

struct Allocation {
    char *mapping;
    size_t mapped, size;
    bool pinned;
};

std::mutex mutex;
std::map<char *, Allocation> allocations;
size_t device_bytes;
int context_holders;
unsigned context_flags;
thread_local void *current;

size_t capacity() {
    const char *megabytes = getenv("VMAF_EMULATED_MEMORY");
    return size_t(megabytes ? atoi(megabytes) : 8192) << 20;
}

int in_context(const std::function<int()> &work) {
    const std::lock_guard<std::mutex> lock(mutex);
    return current && context_holders > 0 ? work() : INVALID_CONTEXT;
}

int allocate(char **out, size_t size, bool pinned) {
    if (!pinned && device_bytes + size > capacity()) return OUT_OF_MEMORY;
    const size_t page = sysconf(_SC_PAGESIZE), padded = (size + 15) & ~size_t(15), usable = (padded + page - 1) / page * page;
    char *mapping = static_cast<char *>(mmap(nullptr, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (mapping == MAP_FAILED || mprotect(mapping + page, usable, PROT_READ | PROT_WRITE)) return OUT_OF_MEMORY;
    memset(mapping + page, 0xa5, usable);
    *out = mapping + page + usable - padded;
    allocations[*out] = {mapping, usable + 2 * page, size, pinned};
    device_bytes += pinned ? 0 : size;
    return SUCCESS;
}

int release(char *address, bool pinned) {
    const auto found = allocations.find(address);
    if (found == allocations.end() || found->second.pinned != pinned) return INVALID_VALUE;
    device_bytes -= pinned ? 0 : found->second.size;
    munmap(found->second.mapping, found->second.mapped);
    allocations.erase(found);
    return SUCCESS;
}

bool holds(char *address, size_t size, bool pinned) {
    auto found = allocations.upper_bound(address);
    if (found-- == allocations.begin()) return false;
    return found->second.pinned == pinned && address + size <= found->first + found->second.size;
}

int enqueue(Stream *stream, const std::function<bool()> &valid, const std::function<void()> &command) {
    return in_context([&] {
        if (!valid()) return INVALID_VALUE;
        stream->push_back(command);
        return SUCCESS;
    });
}

template <typename T, typename V> int give(T *out, V value) {
    *out = value;
    return SUCCESS;
}

}  // namespace

extern "C" {

int cuInit(unsigned) { return SUCCESS; }
int cuDriverGetVersion(int *version) {
    const char *stated = getenv("VMAF_EMULATED_VERSION");
    return give(version, stated ? atoi(stated) : 12020);
}
int cuGetErrorString(int, const char **text) { return give(text, "refused by the emulation"); }
int cuDeviceGetCount(int *count) { return give(count, 1); }
int cuDeviceGet(int *device, int index) { return give(device, index); }
int cuDeviceTotalMem_v2(size_t *bytes, int) { return give(bytes, capacity()); }

int cuDeviceGetName(char *name, int size, int) {
    strncpy(name, "host emulation", size);
    return SUCCESS;
}

int cuDevicePrimaryCtxSetFlags_v2(int, unsigned flags) { return give(&context_flags, flags); }
int cuDevicePrimaryCtxGetState(int, unsigned *flags, int *active) { return give(flags, context_flags), give(active, context_holders > 0); }

int cuDevicePrimaryCtxRetain(void **context, int) {
    const std::lock_guard<std::mutex> lock(mutex);
    context_holders++;
    return give(context, &context_holders);
}

int cuDevicePrimaryCtxRelease_v2(int) {
    const std::lock_guard<std::mutex> lock(mutex);
    return --context_holders == 0 && !allocations.empty() ? INVALID_VALUE : SUCCESS;
}

int cuCtxSetCurrent(void *context) { return give(&current, context); }
int cuModuleLoadData(void **module, const void *) { return in_context([&] { return give(module, &allocations); }); }
int cuModuleUnload(void *) { return SUCCESS; }

int cuModuleGetFunction(const emulation::Kernel **kernel, void *, const char *name) {
    return (*kernel = emulation::find_kernel(name)) ? SUCCESS : NOT_FOUND;
}

int cuMemGetInfo_v2(size_t *free, size_t *total) {
    return in_context([&] { return give(free, capacity() - device_bytes) | give(total, capacity()); });
}
int cuMemAlloc_v2(char **out, size_t size) { return in_context([&] { return allocate(out, size, false); }); }
int cuMemHostAlloc(char **out, size_t size, unsigned) { return in_context([&] { return allocate(out, size, true); }); }
int cuMemFree_v2(char *address) { return in_context([&] { return release(address, false); }); }
int cuMemFreeHost(char *address) { return in_context([&] { return release(address, true); }); }

int cuStreamCreate(Stream **stream, unsigned) { return in_context([&] { return give(stream, new Stream); }); }

int cuStreamDestroy_v2(Stream *stream) {
    delete stream;
    return SUCCESS;
}

int cuStreamSynchronize(Stream *stream) {
    return in_context([&] {
        for (const auto &command : *stream) command();
        stream->clear();
        return SUCCESS;
    });
}

int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t size, Stream *stream) {
    return enqueue(stream, [&] { return holds(to, size, false) && holds(from, size, true); }, [=] { memcpy(to, from, size); });
}

int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t size, Stream *stream) {
    return enqueue(stream, [&] { return holds(to, size, true) && holds(from, size, false); }, [=] { memcpy(to, from, size); });
}

int cuMemsetD8Async(char *to, unsigned char value, size_t size, Stream *stream) {
    return enqueue(stream, [&] { return holds(to, size, false); }, [=] { memset(to, value, size); });
}

// The argument comes through extra, as its address and then its size.
int cuLaunchKernel(const emulation::Kernel *kernel, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned, unsigned,
                   unsigned, Stream *stream, void **, void **extra) {
    const char *bytes = static_cast<char *>(extra[1]);
    const std::vector<char> argument(bytes, bytes + *static_cast<size_t *>(extra[3]));
    const bool valid = argument.size() == kernel->argument_size && threads == 256 && x && y && z && y < 65536 && z < 65536;
    return enqueue(stream, [&] { return valid && !extra[4]; }, [=] { emulation::run_grid(kernel, {x, y, z}, argument.data()); });
}
}
