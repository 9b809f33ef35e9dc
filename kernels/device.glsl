// What every Vulkan kernel shares: the counterpart of device.cuh.
//
// A .comp file has the name, arguments, grid and results of the .cuh beside it,
// which explains the arithmetic. It differs in using at most 32 KB of shared
// memory, only 32-bit atomics, and `precise` wherever a fused multiply-add
// would change a result. A line "// kernel: NAME DEFINES" builds one kernel of it, and a
// line "// also without float64" builds each again with NO_FLOAT64; see real.glsl.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

#define u64 uint64_t
#define i64 int64_t
#define UNROLL [[unroll]]
#define THREAD int(gl_LocalInvocationID.x)
#define GROUP ivec3(gl_WorkGroupID)

const int BLOCK = 256;
layout(local_size_x = BLOCK) in;

// Bytes of a sample.
#ifndef BYTES
#define BYTES 2
#endif

// Each of these turns an address into an array v.
#define VIEW(Name, T, alignment) layout(buffer_reference, scalar, buffer_reference_align = alignment) buffer Name { T v[]; }
VIEW(U8s, uint8_t, 1);
VIEW(U16s, uint16_t, 2);
VIEW(U32s, uint, 4);
VIEW(I32s, int, 4);
VIEW(U64s, u64, 8);
VIEW(Floats, float, 4);
VIEW(Doubles, double, 8);

// frame.DevicePlane
struct Plane {
    u64 data;
    int pitch;
    uint step_and_shift;
};

uint luma(Plane plane, int x, int y) {
#if BYTES == 1
    return uint(U8s(plane.data).v[y * plane.pitch + x]);
#else
    return uint(U16s(plane.data).v[y * (plane.pitch >> 1) + x]) >> (plane.step_and_shift >> 16);
#endif
}

uint at(Plane plane, int x, int y) { return luma(plane, x * int(plane.step_and_shift & 0xffffu), y); }

// kernels.Job, with its planes in one array.
const int REF = 0, DIS = 3, PAST = 6, PAST_DIS = 8;
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Job {
    Plane planes[10];
    u64 result, zeroed, scratch;
};
const uint JOB_SIZE = 10 * 16 + 3 * 8;

// kernels.Header
struct Header {
    u64 jobs, tables, result_offset, zeroed_offset;
};

// Declares a kernel's header h and parameters p, and the addresses that follow from them.
#define ARGS(Params) layout(set = 0, binding = 0, scalar) uniform Args { Header h; Params p; }
#define JOB Job(h.jobs + gl_WorkGroupID.z * JOB_SIZE)
#define RESULT (JOB.result + h.result_offset)
#define ZEROED (JOB.zeroed + h.zeroed_offset)
#define SCRATCH JOB.scratch

int mirror(int i, int size) { return max(min(abs(i), 2 * size - 2 - i), 0); }

#include "real.glsl"

// Adds to two words as to one. Whoever overflows the low word carries, so the sum is right once all have added.
#define ADD_WIDE(low, high, value) {                                       \
    const uvec2 words = unpackUint2x32(value);                             \
    const uint carry = uint(atomicAdd(low, words.x) > ~words.x);           \
    if (words.y + carry != 0) atomicAdd(high, words.y + carry);            \
}

void atomic_add(u64 address, u64 value) {
    if (value != 0ul) ADD_WIDE(U32s(address).v[0], U32s(address).v[1], value)
}

// Sums over the block, for any subgroup size: begin_sums, add_sum for each, and
// end_sums, which gives thread i sum i. Every thread must call all three.
const int MAX_SUMS = 9;
shared uint block_sums[2 * MAX_SUMS];

void begin_sums() {
    if (THREAD < 2 * MAX_SUMS) block_sums[THREAD] = 0;
    barrier();
}

void add_sum(int i, u64 value) {
    // Apple's GPUs cannot add 64 bits across a subgroup.
    const uvec3 parts = subgroupAdd(uvec3(value, value >> 22, value >> 44) & 0x3fffffu);
    const u64 sum = u64(parts.x) + (u64(parts.y) << 22) + (u64(parts.z) << 44);
    if (subgroupElect()) ADD_WIDE(block_sums[2 * i], block_sums[2 * i + 1], sum)
}

u64 end_sums() {
    barrier();
    return THREAD < MAX_SUMS ? packUint2x32(uvec2(block_sums[2 * THREAD], block_sums[2 * THREAD + 1])) : 0ul;
}

// Ends the sums, and adds them to an array in device memory.
void add_sums_to(u64 totals) { atomic_add(totals + 8 * THREAD, end_sums()); }

void block_add(u64 total, u64 value) {
    begin_sums();
    add_sum(0, value);
    add_sums_to(total);
}
