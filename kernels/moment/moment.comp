#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: moment_sums_8 BYTES=1
// kernel: moment_sums_16
#include "../sample/sample.glsl"

ARGS(Area);

void main() {
    begin_sums();
    for (int picture = 0; picture < 2; picture++) {
        const Plane plane = JOB.planes[picture * DIS];
        u64 samples = 0ul, squares = 0ul;
        FOR_EACH(p.width, p.height) {
            const uint v = luma(plane, x, y);
            samples += v, squares += as_float_holds(v * v);
        }
        add_sum(picture, samples);
        add_sum(2 + picture, squares);
    }
    add_sums_to(RESULT);
}
