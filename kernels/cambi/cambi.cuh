// CAMBI's pyramid: the spatial mask, decimation and the mode filter.
// A texel holds a 10-bit value, and in its top bit the mask.
#pragma once
#include "../device.cuh"

namespace cambi {

constexpr int SCALES = 5;
constexpr u32 FLAT = 0x8000, VALUE = 0x7fff;

// cambi.maskParams
struct MaskParams {
    u64 columns, rows, out;  // table, table and scratch offsets
    i32 width, height, out_width, step;
    i32 depth, anti_dither, threshold, reference;
};

// A block reads BLOCK columns. The anti-dither filter and the derivative look
// one ahead each, and the mask three to each side.
constexpr int MASK_W = BLOCK - 8, MASK_H = 16, MASK_ROWS = MASK_H + 8;

template <typename T> DEVICE void mask(const Header &h, const MaskParams &p) {
    __shared__ u16 samples[MASK_ROWS][BLOCK + 2];
    __shared__ u64 counts[2][BLOCK];  // a byte for each row: its flat samples among seven in the column
    const int t = threadIdx.x, x = blockIdx.x * MASK_W - 3 + t, top = blockIdx.y * MASK_H - 3;
    const Plane plane = p.reference ? h.job().ref[0] : h.job().dis[0];

    // Repeating the last column and row gives the filters libvmaf's edge cases.
    const int column = h.table<i32>(p.columns)[min(max(x, 0), p.width - 1)];
    const int up = max(10 - p.depth, 0), down = max(p.depth - 10, 0);
    u32 own[MASK_ROWS];
    UNROLL for (int i = 0; i < MASK_ROWS; i++) {
        const int row = __ldg(h.table<i32>(p.rows) + min(max(top + i, 0), p.height - 1));
        own[i] = min(((plane.luma<T>(column, row) << up) + (1 << down >> 1)) >> down, 1024u);
        samples[i][t] = own[i];
    }
    __syncthreads();

    u32 right[MASK_ROWS];
    UNROLL for (int i = 0; i < MASK_ROWS; i++) right[i] = samples[i][min(t + 1, BLOCK - 1)];
    if (p.anti_dither) {
        UNROLL for (int i = 0; i < MASK_ROWS; i++) {
            own[i] += right[i];
            right[i] += samples[i][min(t + 2, BLOCK - 1)];
        }
        UNROLL for (int i = 0; i + 1 < MASK_ROWS; i++) {
            own[i] = (own[i] + own[i + 1]) >> 2;
            right[i] = (right[i] + right[i + 1]) >> 2;
        }
    }
    u32 flat = 0;
    UNROLL for (int i = 0; i < MASK_H + 6; i++)
        flat |= u32(own[i] == right[i] && own[i] == own[i + 1] && top + i >= 0 && top + i < p.height) << i;
    if (x < 0 || x >= p.width) flat = 0;
    u64 packed[2] = {};
    UNROLL for (int i = 0; i < MASK_H; i++) packed[i / 8] |= u64(__popc(flat >> i & 127)) << (8 * (i % 8));
    counts[0][t] = packed[0], counts[1][t] = packed[1];
    __syncthreads();

    if (t < 3 || t >= MASK_W + 3 || x >= p.width || (x & (p.step - 1))) return;
    UNROLL for (int k = 1; k <= 3; k++) {
        UNROLL for (int half = 0; half < 2; half++) packed[half] += counts[half][t - k] + counts[half][t + k];
    }
    const int halved = p.step - 1;
    UNROLL for (int i = 0; i < MASK_H; i++) {
        const int y = top + 3 + i;
        if (y >= p.height || (i & halved)) continue;
        const bool masked = int(packed[i / 8] >> (8 * (i % 8)) & 255) > p.threshold;
        h.scratch<u16>(p.out)[(y >> halved) * p.out_width + (x >> halved)] = own[i + 3] | (masked ? FLAT : 0);
    }
}

// cambi.modeParams
struct ModeParams {
    u64 source, out;
    i32 source_in_result, out_in_result;  // else in scratch
    i32 source_width, step, width, height;
};

constexpr int MODE_H = 8;

DEVICE u32 mode3(u32 a, u32 b, u32 c) { return a == b || a == c ? a : b == c ? b : min(a, min(b, c)); }

// Decimates by step and applies the mode filter, which leaves the first and last row alone.
DEVICE void mode(const Header &h, const ModeParams &p) {
    const int x = blockIdx.x * BLOCK + threadIdx.x, top = blockIdx.y * MODE_H;
    if (x >= p.width) return;
    const u16 *source = (p.source_in_result ? h.result<u16>(p.source) : h.scratch<u16>(p.source)) + x * p.step;
    u16 *out = (p.out_in_result ? h.result<u16>(p.out) : h.scratch<u16>(p.out)) + x;
    const int side = x == 0 || x == p.width - 1 ? 0 : p.step;
    u32 centre[MODE_H + 2], across[MODE_H + 2];
    UNROLL for (int i = 0; i < MODE_H + 2; i++) {
        const u16 *texel = source + min(max(top - 1 + i, 0), p.height - 1) * p.step * p.source_width;
        centre[i] = __ldg(texel);
        across[i] = mode3(__ldg(texel - side) & VALUE, centre[i] & VALUE, __ldg(texel + side) & VALUE);
    }
    UNROLL for (int i = 0; i < MODE_H; i++) {
        const int y = top + i;
        if (y >= p.height) break;
        const bool edge = y == 0 || y == p.height - 1;
        out[y * p.width] = edge ? centre[i + 1] : mode3(across[i], across[i + 1], across[i + 2]) | (centre[i + 1] & FLAT);
    }
}

}  // namespace cambi

KERNEL_PER_DEPTH(cambi_mask, cambi::MaskParams, 3, cambi::mask)
KERNEL(cambi_mode, cambi::ModeParams, 4, cambi::mode)
