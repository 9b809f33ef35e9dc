// Lets the kernels' source build for the host. It is included before them.
// WARP_WIDTH chooses the width of a warp.
#pragma once
#define EMULATION

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace emulation {

struct Index {
    unsigned x, y, z;
};

struct Kernel {
    void (*run)(const void *argument);
    size_t argument_size;
};

bool add_kernel(const char *name, Kernel kernel);
void wait_for_block();
// Returns the value that the thread lanes further on in the warp has passed.
unsigned long long exchange(unsigned long long value, int lanes);

}  // namespace emulation

extern emulation::Index threadIdx, blockIdx, gridDim;

constexpr int WARP = WARP_WIDTH;

#define DEVICE inline
#define UNROLL
#define UNROLL_BY(count)
// One block runs at a time, so its threads can share a static variable.
#define __shared__ static
#define ENTRY(name, Argument, min_blocks)                                                                             \
    static void name(const Argument &args);                                                                           \
    static const bool name##_added =                                                                                  \
        emulation::add_kernel(#name, {[](const void *a) { name(*static_cast<const Argument *>(a)); }, sizeof(Argument)}); \
    static void name(const Argument &args)

using std::abs;
using std::max;
using std::min;

struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};
struct alignas(8) int2 {
    int32_t x, y;
};

inline void __syncthreads() { emulation::wait_for_block(); }
inline unsigned long long shuffle_down(unsigned long long value, int lanes) { return emulation::exchange(value, lanes); }

template <typename T> T __ldg(const T *address) { return *address; }
inline int __clz(uint32_t v) { return v ? __builtin_clz(v) : 32; }
inline int __clzll(unsigned long long v) { return v ? __builtin_clzll(v) : 64; }
inline int __ffsll(unsigned long long v) { return __builtin_ffsll(v); }
inline int __popc(uint32_t v) { return __builtin_popcount(v); }

template <typename To, typename From> To reinterpret(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
inline float __uint_as_float(uint32_t v) { return reinterpret<float>(v); }
inline uint32_t __float_as_uint(float v) { return reinterpret<uint32_t>(v); }

// Threads switch only where they wait, so these need nothing to be atomic.
template <typename T> T atomicAdd(T *address, T value) {
    const T old = *address;
    *address += value;
    return old;
}
template <typename T> void atomicOr(T *address, T value) { *address |= value; }
