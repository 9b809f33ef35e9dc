#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: sample_used_bits
#include "sample.glsl"

struct Params {
    Area area;
    int ref, dis;
};
ARGS(Params);

void main() {
    const Plane ref = JOB.planes[REF + p.area.plane], dis = JOB.planes[DIS + p.area.plane];
    uint bits = 0;
    FOR_EACH(p.area.width, p.area.height) {
        if (p.ref != 0) bits |= at(ref, x, y);
        if (p.dis != 0) bits |= at(dis, x, y) << 16;
    }
    bits = subgroupOr(bits);
    if (subgroupElect() && (bits & ~U32s(RESULT).v[0]) != 0) atomicOr(U32s(RESULT).v[0], bits);
}
