// The sum of absolute values of the blurred difference of two reference frames.
#pragma once
#include "../device.cuh"

namespace motion {

constexpr int TILE_W = BLOCK - 4, TILE_H = 16;

// motion.params
struct Params {
    i32 width, height, depth, lag;
};

// Blurs five values and rounds off shift bits. The taps are halved so that
// 17-bit values sum within 32 bits; only the outer tap is odd.
DEVICE i32 blur(const i32 *v, int shift) {
    const i32 outer = v[0] + v[4];
    return ((outer >> 1) + 1785 * outer + 8002 * (v[1] + v[3]) + 13193 * v[2] + (1 << (shift - 2))) >> (shift - 1);
}

template <typename T> DEVICE void sad(const Header &h, const Params &p) {
    __shared__ i32 tile[TILE_H][BLOCK];
    const Plane past = h.job().past[p.lag - 1], now = h.job().ref[0];
    if (past.data == nullptr) return;

    const int t = threadIdx.x, left = blockIdx.x * TILE_W, top = blockIdx.y * TILE_H;
    const int x = mirror(left - 2 + t, p.width);
    i32 difference[TILE_H + 4], later[TILE_H + 4];
    past.column<T>(difference, x, top - 2, p.height, Mirror());
    now.column<T>(later, x, top - 2, p.height, Mirror());
    UNROLL for (int i = 0; i < TILE_H + 4; i++) difference[i] -= later[i];
    UNROLL for (int i = 0; i < TILE_H; i++) tile[i][t] = blur(difference + i, p.depth);
    __syncthreads();

    u32 sum = 0;
    if (t < TILE_W && left + t < p.width) {
        UNROLL for (int i = 0; i < TILE_H; i++) {
            if (top + i < p.height) sum += abs(blur(&tile[i][t], 16));
        }
    }
    u64 total[1] = {sum};
    block_add(h.result<u64>(), total);
}

}  // namespace motion

KERNEL_PER_DEPTH(motion_sad, motion::Params, 4, motion::sad)
