// What every kernel shares: its arguments, sample access and reductions.
//
// Kernels run in one-dimensional blocks of BLOCK threads, with blockIdx.z
// choosing the frame of the batch. They assume no warp width, and are compiled
// without fused multiply-adds, so that floating point matches the Go kernels.
#pragma once

#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int16_t i16;
typedef int32_t i32;
typedef long long i64;

constexpr int BLOCK = 256;

// The host emulation and amdgpu.h bring their own definitions of these.
#if !defined(EMULATION) && !defined(__HIP__)
#define DEVICE __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#if __CUDA_ARCH__ >= 700
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif
#define ENTRY(name, Argument, min_blocks) \
    extern "C" __global__ __launch_bounds__(BLOCK, min_blocks) void name(const IN_PLACE Argument args)
constexpr int WARP = 32;
DEVICE u64 shuffle_down(u64 value, int lanes) { return __shfl_down_sync(~0u, value, lanes); }
#endif

// Reads N values of a column from row top on, pitch bytes apart. edge(y, height) gives the row that
// stands for one outside. It costs more than the load, so only tiles that need it call it.
template <int N, typename T, typename Out, typename Edge> DEVICE void load_column(Out (&out)[N], const T *column, u32 pitch, int top, int height, Edge edge) {
    const auto at = [&](const T *from, u32 rows) { return reinterpret_cast<const T *>(reinterpret_cast<const u8 *>(from) + u64(rows) * pitch); };
    if (top >= 0 && top + N <= height) {
        const T *first = at(column, top);
        UNROLL for (int i = 0; i < N; i++) out[i] = __ldg(at(first, i));
    } else {
        UNROLL for (int i = 0; i < N; i++) out[i] = __ldg(at(column, edge(top + i, height)));
    }
}

// frame.DevicePlane
struct Plane {
    const u8 *data;
    i32 pitch;
    u16 step, shift;

    template <typename T> DEVICE u32 luma(int x, int y) const {
        const u32 sample = __ldg(reinterpret_cast<const T *>(data + i64(y) * pitch) + x);
        return sizeof(T) == 1 ? sample : sample >> shift;
    }
    template <typename T> DEVICE u32 at(int x, int y) const { return luma<T>(x * step, y); }
    // load_column of luma.
    template <typename T, int N, typename Out, typename Edge> DEVICE void column(Out (&out)[N], int x, int top, int height, Edge edge) const {
        load_column(out, reinterpret_cast<const T *>(data) + x, pitch, top, height, edge);
        UNROLL for (int i = 0; i < N; i++) out[i] = sizeof(T) == 1 ? out[i] : out[i] >> shift;
    }
};

// kernels.Job
struct Job {
    Plane ref[3], dis[3], past[2], past_dis[2];
    u8 *result, *zeroed, *scratch;
};

// kernels.Header
struct Header {
    const Job *jobs;
    const u8 *tables;
    u64 result_offset, zeroed_offset;

    DEVICE const Job &job() const { return jobs[blockIdx.z]; }
    template <typename T> DEVICE const T *table(u64 offset) const { return reinterpret_cast<const T *>(tables + offset); }
    template <typename T> DEVICE T *scratch(u64 offset) const { return reinterpret_cast<T *>(job().scratch + offset); }
    template <typename T> DEVICE T *zeroed(u64 offset) const {
        return reinterpret_cast<T *>(job().zeroed + zeroed_offset + offset);
    }
    template <typename T> DEVICE T *result(u64 offset = 0) const {
        return reinterpret_cast<T *>(job().result + result_offset + offset);
    }
};

template <typename Params> struct Args {
    Header header;
    Params params;
};

// Defines a kernel that calls a function of (Header, Params). The compiler
// keeps registers low enough for min_blocks blocks on one multiprocessor.
#define KERNEL(name, Params, min_blocks, ...) \
    ENTRY(name, Args<Params>, min_blocks) { __VA_ARGS__(args.header, args.params); }

// Defines name_8 and name_16 from a template over the sample type.
#define KERNEL_PER_DEPTH(name, Params, min_blocks, body) \
    KERNEL(name##_8, Params, min_blocks, body<u8>)       \
    KERNEL(name##_16, Params, min_blocks, body<u16>)

// Reflects an index about the first and last sample. An index too far out for
// that belongs to no output, and only has to be safe to read.
DEVICE int mirror(int i, int size) { return max(min(abs(i), 2 * size - 2 - i), 0); }

struct Mirror {
    DEVICE int operator()(int i, int size) const { return mirror(i, size); }
};

// Leaves the block's sum of values[i] with thread i. The order of the
// additions is fixed. Every thread must call it, at most once for each N.
template <int N, typename T> DEVICE T block_sum(T (&values)[N]) {
    __shared__ T partial[N][BLOCK / WARP];
    UNROLL for (int i = 0; i < N; i++) {
        union { T value; u64 bits; } sum = {values[i]}, other;
        UNROLL for (int lanes = WARP / 2; lanes > 0; lanes /= 2) {
            other.bits = shuffle_down(sum.bits, lanes);
            sum.value += other.value;
        }
        if (threadIdx.x % WARP == 0) partial[i][threadIdx.x / WARP] = sum.value;
    }
    __syncthreads();
    T total = 0;
    if (threadIdx.x < N) {
        UNROLL for (int warp = 0; warp < BLOCK / WARP; warp++) total += partial[threadIdx.x][warp];
    }
    return total;
}

// Adds the block's sums to totals in device memory.
template <int N> DEVICE void block_add(u64 *totals, u64 (&values)[N]) {
    const u64 sum = block_sum(values);
    if (sum != 0) atomicAdd(totals + threadIdx.x, sum);
}
