// CAMBI's c-values for all scales in one launch.
//
// Each thread slides a histogram of one column of the window down a tile, and
// a texel's counts are sums over its neighbours' histograms. Shared memory
// holds a slice of the values at a time; the grid's y is the slice. Nonzero
// c-values go to a list, in no order, for topk.cuh.
#pragma once
#include "cambi.cuh"

namespace cambi {

// Words of four one-byte bins in a histogram. An odd number keeps columns in different banks.
constexpr int HISTOGRAM_WORDS = 35, MAX_DIFFS = 32;

// cambi.level
struct Level {
    u64 texels, list;  // scratch offsets
    i32 width, height, first_block, top_k;
};

// cambi.poolParams
struct PoolParams {
    Level levels[SCALES];
    u64 reciprocals, contrasts;  // table offsets
    i32 radius, diffs, tile_height, slice, lowest, highest;
};

// cambi.Contrast
struct Contrast {
    i32 lowest, highest, weight;
};

// What is known of one scale's list, in zeroed memory: cambi.selection
constexpr int RADIX_BITS = 9, RADIX = 1 << RADIX_BITS, DIGITS = 3;
struct Selection {
    u64 count, total, above;
    u32 histograms[DIGITS][RADIX];
};

// A c-value is 0 or at least 1/2, so Q24 holds it exactly.
DEVICE u64 q24(float value) { return u64(value * 16777216.0f); }

// Sums the bins of the values within diffs of a texel's over the window's columns.
// counts[i] is left with the bin (bin - diffs) / 4 * 4 + i.
DEVICE void count_window(const u32 *leftmost, int window, int bin, int diffs, u32 *counts) {
    const int first = (bin - diffs) / 4, last = (bin + diffs) / 4;
    for (int word = first; word <= last; word++) {
        const u32 *column = leftmost + word;
        u32 even = 0, odd = 0;  // two 16-bit sums each
        int k = 0;
        // A bin holds at most 65, so three of them still fit a byte.
        for (; k + 3 <= window; k += 3, column += 3 * HISTOGRAM_WORDS) {
            const u32 three = column[0] + column[HISTOGRAM_WORDS] + column[2 * HISTOGRAM_WORDS];
            even += three & 0x00ff00ff;
            odd += three >> 8 & 0x00ff00ff;
        }
        for (; k < window; k++, column += HISTOGRAM_WORDS) {
            even += *column & 0x00ff00ff;
            odd += *column >> 8 & 0x00ff00ff;
        }
        u32 *out = counts + 4 * (word - first);
        out[0] = even & 0xffff, out[1] = odd & 0xffff, out[2] = even >> 16, out[3] = odd >> 16;
    }
}

DEVICE float c_value(const Header &h, const PoolParams &p, int value, const u32 *own) {
    float best = 0;
    for (int d = 1; d <= p.diffs; d++) {
        const Contrast contrast = h.table<Contrast>(p.contrasts)[d - 1];
        if (value < contrast.lowest || value > contrast.highest) continue;
        const u32 other = max(own[d], own[-d]);
        best = fmaxf(best, float(contrast.weight * *own * other) * __ldg(h.table<float>(p.reciprocals) + *own + other));
    }
    return best;
}

constexpr int FLUSH_ROWS = 8;

DEVICE void c_values(const Header &h, const PoolParams &p) {
    __shared__ u32 histograms[BLOCK * HISTOGRAM_WORDS];
    __shared__ float found[FLUSH_ROWS * BLOCK];
    __shared__ u32 found_count, list_start;
    __shared__ u64 wanted_rows;

    int scale = SCALES - 1;
    while (int(blockIdx.x) < p.levels[scale].first_block) scale--;
    const Level &level = p.levels[scale];
    const int t = threadIdx.x, tile_width = BLOCK - 2 * p.radius;
    const int across = (level.width + tile_width - 1) / tile_width, tile = blockIdx.x - level.first_block;
    const int x = tile % across * tile_width - p.radius + t, top = tile / across * p.tile_height;
    const int lowest = p.lowest + blockIdx.y * p.slice, values = min(p.slice, p.highest + 1 - lowest);
    const bool inside = x >= 0 && x < level.width;
    const u16 *texels = h.scratch<u16>(level.texels) + x;

    // An unmasked texel, or one outside the picture, reads as a value far out of every slice.
    const auto value_at = [&](int y) { return inside && y >= 0 && y < level.height ? int(__ldg(texels + y * level.width) ^ FLAT) : int(FLAT); };

    if (t == 0) wanted_rows = 0, found_count = 0;
    __syncthreads();
    u64 own_rows = 0;
    if (t >= p.radius && t < BLOCK - p.radius) {
        for (int i = 0; i < p.tile_height; i++) own_rows |= u64(u32(value_at(top + i) - lowest) < u32(values)) << i;
    }
    if (own_rows) atomicOr(&wanted_rows, own_rows);
    __syncthreads();
    const u64 rows = wanted_rows;
    if (rows == 0) return;

    u32 *histogram = histograms + t * HISTOGRAM_WORDS;
    UNROLL for (int i = 0; i < HISTOGRAM_WORDS; i++) histogram[i] = 0;
    const auto slide = [&](int value, u32 change) {
        const u32 bin = value - (lowest - p.diffs);
        if (bin < 4 * HISTOGRAM_WORDS) histogram[bin / 4] += change << (8 * (bin % 4));
    };
    const int first = __ffsll(rows) - 1, last = 63 - __clzll(rows);
    for (int y = top + first - p.radius; y <= top + first + p.radius; y++) slide(value_at(y), 1);

    Selection *selection = h.zeroed<Selection>(0) + scale;
    u64 total[1] = {};
    for (int i = first; i <= last; i++) {
        const int entering = value_at(top + i + p.radius + 1), leaving = value_at(top + i - p.radius);
        if (rows >> i & 1) {
            __syncthreads();
            if (own_rows >> i & 1) {
                const int value = value_at(top + i), bin = value - (lowest - p.diffs);
                u32 counts[2 * MAX_DIFFS + 4];
                count_window(histogram - p.radius * HISTOGRAM_WORDS, 2 * p.radius + 1, bin, p.diffs, counts);
                const float c = c_value(h, p, value, counts + (bin - p.diffs) % 4 + p.diffs);
                if (c > 0) found[atomicAdd(&found_count, 1u)] = c;
                total[0] += q24(c);
            }
            __syncthreads();
        }
        if (entering != leaving) slide(entering, 1), slide(leaving, ~0u);

        if (i == last || (i - first) % FLUSH_ROWS == FLUSH_ROWS - 1) {
            const u32 count = found_count;
            __syncthreads();
            if (count == 0) continue;
            if (t == 0) list_start = atomicAdd(&selection->count, u64(count)), found_count = 0;
            __syncthreads();
            for (u32 k = t; k < count; k += BLOCK) h.scratch<float>(level.list)[list_start + k] = found[k];
        }
    }
    block_add(&selection->total, total);
}

}  // namespace cambi

KERNEL(cambi_c_values, cambi::PoolParams, 4, cambi::c_values)
