#version 460
#extension GL_GOOGLE_include_directive : require
// Goes before a .kernel file to build it for Vulkan; see portable.cuh.
#include "device.glsl"

#define DEVICE
#define UNROLL_BY(count)
#define EXACT precise
#define SHARED shared
#define INOUT(T) inout T
#define MAIN ARGS(Params); void main()
#define GROUP_X GROUP.x
#define GROUP_Y GROUP.y
#define REFERENCE(plane) JOB.planes[REF + plane]
#define DISTORTED(plane) JOB.planes[DIS + plane]
#define PREVIOUS JOB.planes[PAST]
#define RECENT(back) JOB.planes[PAST + back]
#define TABLES h.tables
#define fabs abs
#define fabsf abs

bool exists(Plane plane) { return plane.data != 0ul; }

uint sample_at(Plane plane, int wide, int x, int y) {
    if (wide != 0) return at(plane, x, y);
    return uint(U8s(plane.data).v[y * plane.pitch + x * int(plane.step_and_shift & 0xffffu)]);
}

// a * b + c with one rounding, which Vulkan does not promise of fma. The sum of the doubles
// is made odd if it is inexact, so that its own rounding cannot decide the float's.
float fused(float a, float b, float c) {
    precise double product = double(a) * double(b), sum = product + double(c);
    u64 bits = packUint2x32(unpackDouble2x32(sum));
    if ((bits & 0x1ffffffful) == 0x10000000ul) {
        precise double part = sum - product, lost = (product - (sum - part)) + (double(c) - part);
        if (lost != 0) bits = (lost > 0) == (sum > 0) ? bits + 1ul : bits - 1ul;
    }
    return float(rounded(packDouble2x32(unpackUint2x32(bits))));
}

uint load_u8(u64 address) { return uint(U8s(address).v[0]); }
uint load_u16(u64 address) { return uint(U16s(address).v[0]); }
void store_u8(u64 address, uint value) { U8s(address).v[0] = uint8_t(value); }
void store_u16(u64 address, uint value) { U16s(address).v[0] = uint16_t(value); }
int load_int(u64 address, int i) { return I32s(address).v[i]; }
float load_float(u64 address, int i) { return Floats(address).v[i]; }
double load_double(u64 address, int i) { return Doubles(address).v[i]; }
void store_float(u64 address, int i, float value) { Floats(address).v[i] = value; }
