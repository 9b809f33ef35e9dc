// Lets a .kernel file, which is written in what C++ and GLSL have in common,
// build as CUDA and HIP. portable.glsl is its counterpart. Such a file is
// included inside a namespace, and defines Params and then MAIN.
//
// EXACT marks a variable whose arithmetic must not be fused or reordered.
// Memory is reached through addresses, and samples of either width through one call.
#pragma once
#include "device.cuh"

typedef u32 uint;

#define EXACT
#define SHARED __shared__
#define INOUT(T) T &
#define MAIN DEVICE void run(const Header &h, const Params &p)
#define THREAD int(threadIdx.x)
#define GROUP_X int(blockIdx.x)
#define GROUP_Y int(blockIdx.y)
#define REFERENCE(plane) h.job().ref[plane]
#define DISTORTED(plane) h.job().dis[plane]
#define PREVIOUS h.job().past[0]
#define RECENT(back) h.job().past[back]
#define RESULT u64(h.result<u8>())
#define SCRATCH u64(h.scratch<u8>(0))
#define TABLES u64(h.tables)

DEVICE void barrier() { __syncthreads(); }
DEVICE bool exists(Plane plane) { return plane.data != nullptr; }
DEVICE uint sample_at(Plane plane, int wide, int x, int y) { return wide ? plane.at<u16>(x, y) : plane.at<u8>(x, y); }
DEVICE uint load_u8(u64 address) { return __ldg(reinterpret_cast<const u8 *>(address)); }
DEVICE uint load_u16(u64 address) { return __ldg(reinterpret_cast<const u16 *>(address)); }
DEVICE void store_u8(u64 address, uint value) { *reinterpret_cast<u8 *>(address) = value; }
DEVICE void store_u16(u64 address, uint value) { *reinterpret_cast<u16 *>(address) = value; }
DEVICE int load_int(u64 address, int i) { return __ldg(reinterpret_cast<const i32 *>(address) + i); }
DEVICE float load_float(u64 address, int i) { return reinterpret_cast<const float *>(address)[i]; }
DEVICE double load_double(u64 address, int i) { return reinterpret_cast<const double *>(address)[i]; }
DEVICE void store_float(u64 address, int i, float value) { reinterpret_cast<float *>(address)[i] = value; }
DEVICE uint floatBitsToUint(float value) { return __float_as_uint(value); }
DEVICE float uintBitsToFloat(uint bits) { return __uint_as_float(bits); }
DEVICE double rounded(double v) { return float(v); }
DEVICE float divide(float a, float b) { return a / b; }
DEVICE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
DEVICE float root(float a) { return sqrtf(a); }

DEVICE void block_add(u64 total, u64 value) {
    u64 values[1] = {value};
    block_add(reinterpret_cast<u64 *>(total), values);
}
