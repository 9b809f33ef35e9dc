#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: sample_raise_8 BYTES=1
// kernel: sample_raise_16
#include "sample.glsl"

// sample.raiseArgs
layout(set = 0, binding = 0, scalar) uniform Args {
    Plane from;
    u64 to;
    int width, height, bits;
};

void main() {
    FOR_EACH(width, height) U16s(to).v[y * width + x] = uint16_t(min(at(from, x, y) << bits, 65535u));
}
