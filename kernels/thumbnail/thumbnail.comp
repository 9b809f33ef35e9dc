#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: thumbnail_sums_8 BYTES=1
// kernel: thumbnail_sums_16
#include "../device.glsl"

struct Params {
    int width, height, stride;
};
ARGS(Params);

const int COLUMNS = 32, ROWS = 18;
shared uint cells[COLUMNS];

void main() {
    const Plane plane = JOB.planes[GROUP.y * DIS];
    const int top = GROUP.x * p.height / ROWS, bottom = (GROUP.x + 1) * p.height / ROWS;
    if (THREAD < COLUMNS) cells[THREAD] = 0;
    barrier();
    for (int x = THREAD; x < p.width; x += BLOCK) {
        uint sum = 0;
        for (int y = top; y < bottom; y += p.stride) sum += luma(plane, x, y);
        atomicAdd(cells[((x + 1) * COLUMNS - 1) / p.width], sum);
    }
    barrier();
    if (THREAD < COLUMNS) U32s(RESULT).v[(GROUP.y * ROWS + GROUP.x) * COLUMNS + THREAD] = cells[THREAD];
}
