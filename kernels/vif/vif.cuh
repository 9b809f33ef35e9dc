// One scale of VIF in one kernel: both filters, the statistic, and the next scale's pictures.
#pragma once
#include "information.cuh"

namespace vif {

constexpr int TILE_W = 240, TILE_H = 8;
constexpr int RUN = 8;            // outputs of one thread in either filter
constexpr int PITCH = BLOCK + 4;  // puts the rows' 16-byte reads in different banks

DEVICE constexpr int radius(int scale) { return 8 >> scale; }

DEVICE constexpr u32 tap(int scale, int distance) {
    constexpr u32 taps[4][9] = {
        {7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},
        {14692, 12590, 7925, 3663, 1244},
        {26386, 16004, 3571},
        {43728, 10904},
    };
    return taps[scale][distance];
}

// The filtered value modulo 2^32.
template <int Scale> DEVICE u32 filter(const u32 *centre, u32 sum = 0) {
    sum += tap(Scale, 0) * centre[0];
    UNROLL for (int k = 1; k <= radius(Scale); k++) sum += tap(Scale, k) * (centre[-k] + centre[k]);
    return sum;
}

// Filters 32-bit values and rounds off shift bits, 1 to 16. The 48-bit sum is
// found from the sum of the high halves and the wrapped sum of the whole
// values, which lets symmetric taps fold and needs no 64-bit multiply.
template <int Scale, int N> DEVICE void filter_wide(const u32 (&values)[N], int shift, u32 (&out)[RUN]) {
    u32 high[N];
    UNROLL for (int i = 0; i < N; i++) high[i] = values[i] >> 16;
    UNROLL for (int i = 0; i < RUN; i++) {
        const u32 upper = filter<Scale>(high + radius(Scale) + i);
        const u32 lower = filter<Scale>(values + radius(Scale) + i, 1u << (shift - 1)) - (upper << 16);
        out[i] = (upper << (16 - shift)) + (lower >> shift);
    }
}

// The tile after the vertical filters.
struct alignas(16) Tile {
    u32 means[TILE_H][PITCH];        // ref and dis, packed
    u32 products[3][TILE_H][PITCH];  // ref*ref, dis*dis, ref*dis
    u32 next[TILE_H / 2][PITCH];     // ref and dis, packed
};

template <int Scale, typename T> DEVICE void filter_columns(const Header &h, const Params &p, Tile &tile) {
    constexpr int R = radius(Scale), N = RUN + 2 * R;
    constexpr bool narrow = sizeof(T) == 1;
    const int t = threadIdx.x;
    const int column = blockIdx.x * TILE_W - R + t;
    if (t >= TILE_W + 2 * R || column >= p.width + R) return;
    const int x = mirror(column, p.width), top = blockIdx.y * TILE_H - R;

    u32 ref[N], dis[N];
    if (Scale == 0) {
        h.job().ref[0].column<T>(ref, x, top, p.height, Mirror());
        h.job().dis[0].column<T>(dis, x, top, p.height, Mirror());
    } else {
        load_column(ref, h.scratch<u32>(p.source) + x, 4 * p.width, top, p.height, Mirror());
        UNROLL for (int i = 0; i < N; i++) dis[i] = ref[i] >> 16, ref[i] &= 0xffff;
    }

    const int depth = narrow ? 8 : Scale == 0 ? p.depth : 16;
    const u32 half = 1u << (depth - 1);
    if constexpr (Scale < 3) {
        UNROLL for (int i = 0; i < RUN; i += 2)
            tile.next[i / 2][t] = filter<Scale + 1>(ref + R + i, half) >> depth | filter<Scale + 1>(dis + R + i, half) >> depth << 16;
    }
    if (!p.measure) return;

    UNROLL for (int i = 0; i < RUN; i++)
        tile.means[i][t] = filter<Scale>(ref + R + i, half) >> depth | filter<Scale>(dis + R + i, half) >> depth << 16;
    UNROLL for (int kind = 0; kind < 3; kind++) {
        u32 product[N], out[RUN];
        UNROLL for (int i = 0; i < N; i++) product[i] = (kind == 1 ? dis[i] : ref[i]) * (kind == 0 ? ref[i] : dis[i]);
        if (narrow) {
            UNROLL for (int i = 0; i < RUN; i++) out[i] = filter<Scale>(product + R + i);
        } else {
            filter_wide<Scale>(product, 2 * (depth - 8), out);
        }
        UNROLL for (int i = 0; i < RUN; i++) tile.products[kind][i][t] = out[i];
    }
}

template <int Scale> DEVICE void write_next_scale(const Header &h, const Params &p, const Tile &tile) {
    constexpr int R = radius(Scale + 1);
    const int width = p.width / 2, column = threadIdx.x % (BLOCK / 2);
    const int x = blockIdx.x * (TILE_W / 2) + column;
    if (column >= TILE_W / 2 || x >= width) return;
    UNROLL for (int i = 0; i < TILE_H / 2; i += 2) {
        const int row = i + threadIdx.x / (BLOCK / 2), y = blockIdx.y * (TILE_H / 2) + row;
        if (y >= p.height / 2) return;
        u32 ref[2 * R + 1], dis[2 * R + 1];
        UNROLL for (int k = 0; k <= 2 * R; k++) {
            const u32 both = tile.next[row][2 * column + radius(Scale) - R + k];
            ref[k] = both & 0xffff;
            dis[k] = both >> 16;
        }
        h.scratch<u32>(p.next)[y * width + x] =
            filter<Scale + 1>(ref + R, 32768) >> 16 | (filter<Scale + 1>(dis + R, 32768) & 0xffff0000);
    }
}

template <int N> DEVICE void load_run(const u32 *from, u32 (&values)[N]) {
    UNROLL for (int i = 0; i < N; i += 4) {
        const uint4 four = *reinterpret_cast<const uint4 *>(from + i);
        values[i] = four.x, values[i + 1] = four.y, values[i + 2] = four.z, values[i + 3] = four.w;
    }
}

template <int Scale> DEVICE void measure_rows(const Params &p, const Tile &tile, Sums &sums) {
    constexpr int R = radius(Scale), N = (RUN + 2 * R + 3) / 4 * 4;
    const int row = threadIdx.x % TILE_H, first = threadIdx.x / TILE_H * RUN;
    const int left = p.width - int(blockIdx.x) * TILE_W - first;
    if (first >= TILE_W || left <= 0 || int(blockIdx.y) * TILE_H + row >= p.height) return;

    u32 values[N], moments[3][RUN];
    UNROLL for (int kind = 0; kind < 3; kind++) {
        load_run(&tile.products[kind][row][first], values);
        filter_wide<Scale>(values, 16, moments[kind]);
    }
    load_run(&tile.means[row][first], values);
    u32 dis[N];
    UNROLL for (int i = 0; i < N; i++) dis[i] = values[i] >> 16;
    UNROLL for (int i = 0; i < RUN; i++) {
        const u32 mean_dis = filter<Scale>(dis + R + i);
        const u32 mean_ref = filter<Scale>(values + R + i) - (mean_dis << 16);
        moments[0][i] -= product_q32(mean_ref, mean_ref);
        moments[1][i] -= product_q32(mean_dis, mean_dis);
        moments[2][i] -= product_q32(mean_ref, mean_dis);
    }
    UNROLL for (int i = 0; i < RUN; i++) {
        if (i < left) sums.add(p, moments[0][i], moments[1][i], moments[2][i]);
    }
}

template <int Scale, typename T> DEVICE void scale(const Header &h, const Params &p) {
    __shared__ Tile tile;
    filter_columns<Scale, T>(h, p, tile);
    __syncthreads();
    if constexpr (Scale < 3) write_next_scale<Scale>(h, p, tile);
    if (!p.measure) return;
    Sums sums = {h.table<u16>(0)};
    measure_rows<Scale>(p, tile, sums);
    sums.finish(h, p);
}

}  // namespace vif

KERNEL(vif_scale0_8, vif::Params, 3, vif::scale<0, u8>)
KERNEL(vif_scale0_16, vif::Params, 2, vif::scale<0, u16>)
KERNEL(vif_scale1, vif::Params, 3, vif::scale<1, u16>)
KERNEL(vif_scale2, vif::Params, 4, vif::scale<2, u16>)
KERNEL(vif_scale3, vif::Params, 4, vif::scale<3, u16>)
