#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: motion_sad_8 BYTES=1
// kernel: motion_sad_16
#include "../device.glsl"

struct Params {
    int width, height, depth, lag;
};
ARGS(Params);

const int TILE_W = BLOCK - 4, TILE_H = 16;
shared int tile[TILE_H * BLOCK];

int blur(int outer, int inner, int centre, int shift) {
    return ((outer >> 1) + 1785 * outer + 8002 * inner + 13193 * centre + (1 << (shift - 2))) >> (shift - 1);
}
#define BLUR(v, i, shift) blur(v[i] + v[i + 4], v[i + 1] + v[i + 3], v[i + 2], shift)

void main() {
    const Plane past = JOB.planes[PAST + p.lag - 1], now = JOB.planes[REF];
    if (past.data == 0ul) return;
    const int left = GROUP.x * TILE_W, top = GROUP.y * TILE_H, x = mirror(left - 2 + THREAD, p.width);
    int difference[TILE_H + 4];
    UNROLL for (int i = 0; i < TILE_H + 4; i++) {
        const int y = mirror(top - 2 + i, p.height);
        difference[i] = int(luma(past, x, y) - luma(now, x, y));
    }
    UNROLL for (int i = 0; i < TILE_H; i++) tile[i * BLOCK + THREAD] = BLUR(difference, i, p.depth);
    barrier();

    uint sum = 0;
    if (THREAD < TILE_W && left + THREAD < p.width) {
        UNROLL for (int i = 0; i < TILE_H; i++) {
            if (top + i < p.height) sum += uint(abs(BLUR(tile, i * BLOCK + THREAD, 16)));
        }
    }
    block_add(RESULT, sum);
}
