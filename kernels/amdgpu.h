// Lets the kernels' source build for AMD cards from clang's builtins alone,
// with no ROCm SDK. It is included before them. WARP_WIDTH is the width of the
// target's wavefront.
#pragma once

#include <stdint.h>

constexpr int WARP = WARP_WIDTH;

#define DEVICE __attribute__((device, always_inline)) inline
#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define __shared__ __attribute__((shared))
// min_blocks is tuned to NVIDIA's register file, so here the compiler chooses.
#define ENTRY(name, Argument, min_blocks) \
    extern "C" __attribute__((global, amdgpu_flat_work_group_size(BLOCK, BLOCK))) void name(const Argument args)

struct Index {
    unsigned x, y, z;
};

#define threadIdx (Index{__builtin_amdgcn_workitem_id_x(), 0, 0})
#define blockIdx (Index{__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(), __builtin_amdgcn_workgroup_id_z()})
// The hardware counts a grid in threads.
#define gridDim (Index{__builtin_amdgcn_grid_size_x() / BLOCK, __builtin_amdgcn_grid_size_y(), __builtin_amdgcn_grid_size_z()})

struct alignas(16) uint4 {
    uint32_t x, y, z, w;
};
struct alignas(8) int2 {
    int32_t x, y;
};

// The barrier instruction orders no memory by itself.
DEVICE void __syncthreads() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// As in CUDA, a lane with none that far on gets its own value.
DEVICE unsigned long long shuffle_down(unsigned long long value, int lanes) {
    const int lane = threadIdx.x % WARP, from_byte = 4 * (lane + lanes < WARP ? lane + lanes : lane);
    const uint32_t low = __builtin_amdgcn_ds_bpermute(from_byte, int(value));
    const uint32_t high = __builtin_amdgcn_ds_bpermute(from_byte, int(value >> 32));
    return static_cast<unsigned long long>(high) << 32 | low;
}

template <typename T> DEVICE T min(T a, T b) { return b < a ? b : a; }
template <typename T> DEVICE T max(T a, T b) { return a < b ? b : a; }
DEVICE int abs(int v) { return v < 0 ? -v : v; }
DEVICE long long abs(long long v) { return v < 0 ? -v : v; }
DEVICE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
DEVICE float fabsf(float v) { return __builtin_fabsf(v); }
DEVICE double fabs(double v) { return __builtin_fabs(v); }
DEVICE double sqrt(double v) { return __builtin_sqrt(v); }
DEVICE float sqrtf(float v) { return __builtin_sqrtf(v); }

template <typename T> DEVICE T __ldg(const T *address) { return *address; }
DEVICE int __clz(uint32_t v) { return v ? __builtin_clz(v) : 32; }
DEVICE int __clzll(unsigned long long v) { return v ? __builtin_clzll(v) : 64; }
DEVICE int __ffsll(unsigned long long v) { return v ? __builtin_ctzll(v) + 1 : 0; }
DEVICE int __popc(uint32_t v) { return __builtin_popcount(v); }
DEVICE float __uint_as_float(uint32_t v) { return __builtin_bit_cast(float, v); }
DEVICE uint32_t __float_as_uint(float v) { return __builtin_bit_cast(uint32_t, v); }

template <typename T> DEVICE T atomicAdd(T *address, T value) {
    return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <typename T> DEVICE void atomicOr(T *address, T value) {
    __hip_atomic_fetch_or(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
