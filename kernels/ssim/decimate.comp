#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: ssim_decimate_8 BYTES=1
// kernel: ssim_decimate_16
#include "params.glsl"

int symmetric(int i, int size) { return i < 0 ? -1 - i : i >= size ? 2 * size - 1 - i : i; }

void main() {
    const int x = GROUP.x * BLOCK + THREAD, y = GROUP.y;
    if (x >= p.width) return;
    const float weight = divide(1.0, float(p.scale * p.scale));
    for (int picture = 0; picture < 2; picture++) {
        const Plane plane = JOB.planes[picture * DIS];
        precise double sum = 0;
        for (int v = 0; v < p.scale; v++) {
            const int row = symmetric(y * p.scale - p.scale / 2 + v, p.source_height);
            for (int u = 0; u < p.scale; u++) sum += term(read(plane, symmetric(x * p.scale - p.scale / 2 + u, p.source_width), row), weight);
        }
        Floats(SCRATCH).v[(picture * p.height + y) * p.width + x] = float(sum);
    }
}
