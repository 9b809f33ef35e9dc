// One scale of ADM in one kernel: the wavelet transform, decoupling, contrast
// sensitivity and contrast masking. adm.go explains the fixed-point steps.
#pragma once
#include "../device.cuh"

namespace adm {

// A block transforms COLUMNS by ROWS coefficients, of which the inner
// TILE_W by TILE_H have all the neighbours that masking needs.
constexpr int COLUMNS = 62, ROWS = 16, TILE_W = COLUMNS - 2, TILE_H = ROWS - 2;
constexpr int LANES = BLOCK / ROWS, PER_LANE = 4;  // threads in a row, and coefficients of each
constexpr int SUMS = 9;                            // Den, Num and Aim of adm.Sums

// adm.scale
struct Scale {
    double gain_limits[2];
    u64 source, next, rows;
    i32 source_width, source_height, width, height;
    i32 left, top, measure, aim;
    i32 vertical_shift, horizontal_shift;
    u32 weight[3];
    i32 cube_shift[3];
    i32 den_square_shift, den_cube_shift, den_row_shift, row_shift;
};

struct Scales {
    Scale scale[4];
};

template <typename T> DEVICE T round_off(T value, int shift) { return (value + (T(1) << shift >> 1)) >> shift; }

// The first sample is the axis of reflection, but the last is repeated.
DEVICE int reflect(int i, int size) { return max(min(abs(i), 2 * size - 1 - i), 0); }

// The first scale's sums wrap on the way, but end within 32 bits and give 16.
template <bool First> DEVICE i32 wavelet(const i32 *v, bool high, i32 bias, int shift) {
    const i32 a = high ? -4240 : 15826, b = high ? -7345 : 27411, c = high ? 27411 : 7345, d = high ? -15826 : -4240;
    if (First) return i16(i32(u32(a) * v[0] + u32(b) * v[1] + u32(c) * v[2] + u32(d) * v[3] + bias) >> shift);
    return (i64(a) * v[0] + i64(b) * v[1] + i64(c) * v[2] + i64(d) * v[3] + bias) >> shift;
}

DEVICE bool aligned(const i32 *ref, const i32 *dis) {
    const double dot = float(i64(ref[0]) * dis[0] + i64(ref[1]) * dis[1]);
    const double ref_energy = float(i64(ref[0]) * ref[0] + i64(ref[1]) * ref[1]);
    const double dis_energy = float(i64(dis[0]) * dis[0] + i64(dis[1]) * dis[1]);
    return dot >= 0 && dot * dot >= double(0.9996954135095479f) * ref_energy * dis_energy;
}

template <bool First> DEVICE i32 restore(const i32 *reciprocals, i32 ref, i32 dis, bool aligned, double gain_limit) {
    const u32 magnitude = abs(ref);
    const int excess = First ? 0 : max(17 - __clz(magnitude), 0);
    const i64 ratio = round_off(i64(__ldg(reciprocals + round_off(magnitude, excess))) * (ref < 0 ? -dis : dis), 15 + excess);
    const i32 k = First ? min(max(i32(ratio), 0), 32768) : i32(min(max(ratio, 0ll), 32768ll));
    const i32 restored = First ? round_off(k * ref, 15) : i32(round_off(i64(k) * ref, 15));
    if (!aligned || k == 0) return restored;
    const double gained = restored * gain_limit;
    return (ref > 0 ? gained < dis : gained > dis) ? i32(gained) : dis;
}

// One part of a coefficient triple, restored or additive, after contrast sensitivity.
struct Part {
    i32 magnitude[3];
    i32 spread = 0, own = 0;  // what it adds to its neighbours' thresholds and to its own

    template <bool First> DEVICE void set(int band, i32 value, u32 weight) {
        if (First) {
            const i32 product = value * i32(weight);
            const i32 weighted = abs(i32(i16(band < 2 ? (product + 16384) >> 15 : (product + 65535) >> 17)));
            magnitude[band] = abs(product);
            spread += i16((4369 * weighted + 2048) >> 12);
            own += i16((8738 * weighted + 2048) >> 12);
        } else {
            magnitude[band] = abs(i32(round_off(i64(value) * weight, 28)));
            spread += i32((i64(magnitude[band]) * 143165577 - (1ll << 31)) >> 32);
            own += i32((i64(magnitude[band]) * 286331153 - (1ll << 31)) >> 32);
        }
    }

    template <bool First> DEVICE void add_masked(u64 *sums, i32 threshold, const Scale &p) const {
        UNROLL for (int band = 0; band < 3; band++) {
            const i32 x = max(i32(magnitude[band] - (u32(threshold) << (!First ? 0 : band < 2 ? 10 : 12))), 0);
            const i32 square = round_off(i64(x) * x, First && band < 2 ? 29 : 30);
            sums[band] += round_off(i64(square) * x, p.cube_shift[band]);
        }
    }
};

template <bool First> DEVICE u64 cube(i32 coefficient, const Scale &p) {
    const u32 x = abs(coefficient);
    if (First) return u64(x * x) * x;
    return round_off(((u64(x) * x >> p.den_square_shift) + 1) * x, p.den_cube_shift);
}

union alignas(16) Shared {
    i32 vertical[2][2][ROWS][BLOCK / 2];  // picture, low or high pass, row, column
    u64 sums[SUMS][ROWS][LANES + 1];
};

template <bool First, typename T> DEVICE void transform_columns(const Header &h, const Scale &p, Shared &shared, bool measured) {
    const int picture = threadIdx.x / (BLOCK / 2), column = threadIdx.x % (BLOCK / 2);
    const int x = reflect(2 * (int(blockIdx.x) * TILE_W - 1) - 1 + column, p.source_width);
    const int top = 2 * (int(blockIdx.y) * TILE_H - 1) - 1;
    const auto edge = [](int i, int size) { return reflect(i, size); };
    i32 v[2 * ROWS + 2];
    if (First) {
        const Plane plane = picture ? h.job().dis[0] : h.job().ref[0];
        plane.column<T>(v, x, top, p.source_height, edge);
    } else {
        const i32 *source = h.scratch<i32>(p.source) + picture * p.source_width * p.source_height + x;
        load_column(v, source, 4 * p.source_width, top, p.source_height, edge);
    }
    const i32 half = 1 << p.vertical_shift >> 1;
    UNROLL for (int i = 0; i < ROWS; i++) {
        shared.vertical[picture][0][i][column] = wavelet<First>(v + 2 * i, false, First ? half - 46342 * half : half, p.vertical_shift);
        if (measured) shared.vertical[picture][1][i][column] = wavelet<First>(v + 2 * i, true, half, p.vertical_shift);
    }
}

DEVICE void load_four(const i32 *from, i32 (&v)[4]) {
    const int2 a = *reinterpret_cast<const int2 *>(from), b = *reinterpret_cast<const int2 *>(from + 2);
    v[0] = a.x, v[1] = a.y, v[2] = b.x, v[3] = b.y;
}

// Where a thread's coefficients lie in its block's tile and in the band.
struct Places {
    const Scale &p;
    const int row = threadIdx.x / LANES, y = int(blockIdx.y) * TILE_H - 1 + row;

    DEVICE int column(int i) const { return threadIdx.x % LANES + i * LANES; }
    DEVICE int x(int i) const { return int(blockIdx.x) * TILE_W - 1 + column(i); }
    DEVICE bool own(int i) const { return row >= 1 && row <= TILE_H && y < p.height && column(i) >= 1 && column(i) <= TILE_W && x(i) < p.width; }
    DEVICE bool counted(int i) const { return own(i) && x(i) >= p.left && x(i) < p.width - p.left && y >= p.top && y < p.height - p.top; }
};

struct Details {
    i32 bands[2][3];  // of the reference and the distorted picture
    bool aligned;
};

// Transforms a thread's coefficient i across, and writes its approximation for the next scale.
template <bool First> DEVICE Details transform_row(const Header &h, const Scale &p, const Shared &shared, int i, bool measured) {
    const Places at = {p};
    const int shift = First ? 16 : p.horizontal_shift;
    const i32 half = 1 << (shift - 1);
    Details d = {};
    UNROLL for (int picture = 0; picture < 2; picture++) {
        i32 v[4];
        load_four(&shared.vertical[picture][0][at.row][2 * min(at.column(i), COLUMNS - 1)], v);
        if (at.own(i) && p.next != ~0ull)
            h.scratch<i32>(p.next)[(picture * p.height + at.y) * p.width + at.x(i)] = wavelet<First>(v, false, half, shift);
        if (!measured) continue;
        d.bands[picture][1] = wavelet<First>(v, true, half, shift);
        load_four(&shared.vertical[picture][1][at.row][2 * min(at.column(i), COLUMNS - 1)], v);
        d.bands[picture][0] = wavelet<First>(v, false, half, shift);
        d.bands[picture][2] = wavelet<First>(v, true, half, shift);
    }
    if (measured) d.aligned = aligned(d.bands[0], d.bands[1]);
    return d;
}

// Adds the tile's sums under one gain limit to those of its rows. details(i) gives a thread's coefficient i.
template <bool First, typename Get> DEVICE void measure(const Header &h, const Scale &p, Shared &shared, int limit, Get details) {
    __shared__ i32 spread[2][ROWS][LANES * (PER_LANE + 1)];  // restored, additive
    const Places at = {p};
    const int row = at.row;
    u64 sums[SUMS] = {};
    Part parts[PER_LANE][2];
    UNROLL for (int i = 0; i < PER_LANE; i++) {
        const Details d = details(i);
        UNROLL for (int band = 0; band < 3; band++) {
            const i32 restored = restore<First>(h.table<i32>(0), d.bands[0][band], d.bands[1][band], d.aligned, p.gain_limits[limit]);
            parts[i][0].set<First>(band, restored, p.weight[band]);
            parts[i][1].set<First>(band, d.bands[1][band] - restored, p.weight[band]);
            if (at.counted(i)) sums[band] += cube<First>(d.bands[0][band], p);
        }
        spread[0][row][at.column(i)] = parts[i][0].spread;
        spread[1][row][at.column(i)] = parts[i][1].spread;
    }
    __syncthreads();

    const int above = at.y == 0 ? row + 1 : row - 1, below = at.y == p.height - 1 ? row : row + 1;
    UNROLL for (int i = 0; i < PER_LANE; i++) {
        if (!at.counted(i)) continue;
        const int column = at.column(i), before = at.x(i) == 0 ? column + 1 : column - 1, after = at.x(i) == p.width - 1 ? column : column + 1;
        UNROLL for (int part = 0; part < 2; part++) {
            if (part == 1 && !p.aim) break;
            const auto &s = spread[1 - part];
            const u32 threshold = u32(parts[i][1 - part].own) + s[above][before] + s[above][column] + s[above][after] +
                                  s[row][before] + s[row][after] + s[below][before] + s[below][column] + s[below][after];
            parts[i][part].add_masked<First>(sums + 3 + 3 * part, threshold, p);
        }
    }

    UNROLL for (int k = 0; k < SUMS; k++) shared.sums[k][row][threadIdx.x % LANES] = sums[k];
    __syncthreads();
    if (threadIdx.x < SUMS * ROWS) {
        const int k = threadIdx.x / ROWS, r = threadIdx.x % ROWS;
        u64 sum = 0;
        UNROLL for (int l = 0; l < LANES; l++) sum += shared.sums[k][r][l];
        if (sum != 0) atomicAdd(h.zeroed<u64>(p.rows) + (limit * SUMS + k) * p.height + int(blockIdx.y) * TILE_H - 1 + r, sum);
    }
}

// Twice measures under both gain limits, and so keeps the details in registers.
template <bool First, typename T, bool Twice> DEVICE void scale(const Header &h, const Scale &p) {
    __shared__ Shared shared;
    const int left = blockIdx.x * TILE_W, top = blockIdx.y * TILE_H;
    const bool measured = p.measure && left < p.width - p.left && left + TILE_W > p.left && top < p.height - p.top && top + TILE_H > p.top;
    if (!measured && p.next == ~0ull) return;
    transform_columns<First, T>(h, p, shared, measured);
    __syncthreads();
    if (!measured) {
        UNROLL for (int i = 0; i < PER_LANE; i++) transform_row<First>(h, p, shared, i, false);
    } else if (!Twice) {
        measure<First>(h, p, shared, 0, [&](int i) { return transform_row<First>(h, p, shared, i, true); });
    } else {
        Details kept[PER_LANE];
        UNROLL for (int i = 0; i < PER_LANE; i++) kept[i] = transform_row<First>(h, p, shared, i, true);
        UNROLL_BY(1) for (int limit = 0; limit < 2; limit++) measure<First>(h, p, shared, limit, [&](int i) { return kept[i]; });
    }
}

// Rounds each row's sums, as libvmaf does, and adds them up. One block takes a scale under a gain limit.
DEVICE void sum_rows(const Header &h, const Scales &scales) {
    const Scale &p = scales.scale[blockIdx.x];
    u64 sums[SUMS] = {};
    for (int y = threadIdx.x; y < p.height; y += BLOCK) {
        UNROLL for (int k = 0; k < SUMS; k++) {
            const u64 row = h.zeroed<u64>(p.rows)[(blockIdx.y * SUMS + k) * p.height + y];
            sums[k] += k < 3 ? round_off(row, p.den_row_shift) : round_off(i64(row), p.row_shift);
        }
    }
    block_add(h.result<u64>() + SUMS * (4 * blockIdx.y + blockIdx.x), sums);
}

}  // namespace adm

KERNEL(adm_first_8, adm::Scale, 3, adm::scale<true, u8, false>)
KERNEL(adm_first_16, adm::Scale, 3, adm::scale<true, u16, false>)
KERNEL(adm_next, adm::Scale, 3, adm::scale<false, u16, false>)
KERNEL(adm_first_8_twice, adm::Scale, 2, adm::scale<true, u8, true>)
KERNEL(adm_first_16_twice, adm::Scale, 2, adm::scale<true, u16, true>)
KERNEL(adm_next_twice, adm::Scale, 2, adm::scale<false, u16, true>)
KERNEL(adm_sum_rows, adm::Scales, 1, adm::sum_rows)
