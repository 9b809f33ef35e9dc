#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: adm_first_8 FIRST=true BYTES=1 LIMITS=1
// kernel: adm_first_16 FIRST=true LIMITS=1
// kernel: adm_next FIRST=false LIMITS=1
// kernel: adm_first_8_twice FIRST=true BYTES=1 LIMITS=2
// kernel: adm_first_16_twice FIRST=true LIMITS=2
// kernel: adm_next_twice FIRST=false LIMITS=2
// also without float64
//
// The two pictures take turns in shared memory, and the row sums then reuse it.
#include "scale.glsl"

ARGS(Scale);

const int COLUMNS = 62, ROWS = 16, TILE_W = COLUMNS - 2, TILE_H = ROWS - 2;
const int LANES = BLOCK / ROWS, PER_LANE = 4;

int limit;  // which of the gain limits is measured

int narrow(int value) { return bitfieldExtract(value, 0, 16); }
int reflect_index(int i, int size) { return max(min(abs(i), 2 * size - 1 - i), 0); }

int wavelet(ivec4 v, bool high, int bias, int shift) {
    const ivec4 w = high ? ivec4(-4240, -7345, 27411, -15826) : ivec4(15826, 27411, 7345, -4240);
    if (FIRST) return narrow((w.x * v.x + w.y * v.y + w.z * v.z + w.w * v.w + bias) >> shift);
    return int((i64(w.x) * v.x + i64(w.y) * v.y + i64(w.z) * v.z + i64(w.w) * v.w + bias) >> shift);
}

i64 dot_of(ivec3 a, ivec3 b) { return i64(a.x) * b.x + i64(a.y) * b.y; }

bool aligned(ivec3 ref, ivec3 dis) {
    const u64 COS_SQUARED = 0x3feffd8140000000ul;  // of one degree, rounded to float32
    const i64 both = dot_of(ref, dis);
    if (both < 0l) return false;
    const real size = as_float32(u64(both));
    return !less(times(size, size), times(times(real_of_bits(COS_SQUARED), as_float32(u64(dot_of(ref, ref)))), as_float32(u64(dot_of(dis, dis)))));
}

int restore(int ref, int dis, bool same_direction) {
    const uint magnitude = uint(abs(ref));
    const int excess = FIRST ? 0 : max(findMSB(magnitude) - 14, 0);
    const i64 ratio = round_off(i64(I32s(h.tables).v[round_off(magnitude, excess)]) * (ref < 0 ? -dis : dis), 15 + excess);
    const int k = FIRST ? clamp(int(ratio), 0, 32768) : int(clamp(ratio, 0l, 32768l));
    const int restored = FIRST ? round_off(k * ref, 15) : int(round_off(i64(k) * ref, 15));
    if (!same_direction || k == 0) return restored;
    const real gained = times(real_of(uint(abs(restored))), real_of_bits(p.gain_limits[limit]));
    return less(gained, real_of(uint(abs(dis)))) ? sign(ref) * int(small_whole(gained)) : dis;
}

struct Part {
    ivec3 magnitude;
    int spread, own;
};

Part weigh(ivec3 values) {
    Part part = Part(ivec3(0), 0, 0);
    UNROLL for (int band = 0; band < 3; band++) {
        if (FIRST) {
            const int product = values[band] * int(p.weight[band]);
            const int weighted = abs(narrow(band < 2 ? (product + 16384) >> 15 : (product + 65535) >> 17));
            part.magnitude[band] = abs(product);
            part.spread += narrow((4369 * weighted + 2048) >> 12);
            part.own += narrow((8738 * weighted + 2048) >> 12);
        } else {
            const int magnitude = abs(int(round_off(i64(values[band]) * i64(p.weight[band]), 28)));
            part.magnitude[band] = magnitude;
            part.spread += int((i64(magnitude) * 143165577 - (1l << 31)) >> 32);
            part.own += int((i64(magnitude) * 286331153 - (1l << 31)) >> 32);
        }
    }
    return part;
}

u64 masked_cube(int magnitude, int threshold, int band) {
    const int x = max(magnitude - (threshold << (!FIRST ? 0 : band < 2 ? 10 : 12)), 0);
    const int square = int(round_off(i64(x) * x, FIRST && band < 2 ? 29 : 30));
    return u64(round_off(i64(square) * x, p.cube_shift[band]));
}

u64 cube(int coefficient) {
    const uint x = uint(abs(coefficient));
    if (FIRST) return u64(x * x) * x;
    return round_off(((u64(x) * x >> p.den_square_shift) + 1) * x, p.den_cube_shift);
}

// First the low and high pass of one picture's columns; at the end, the halves of each thread's sums.
const int HALF_BLOCK = BLOCK / 2, HIGH = ROWS * HALF_BLOCK, SUM_WORDS = SUMS * ROWS * (LANES + 1);
shared int work[2 * SUM_WORDS];
shared int spread[2][ROWS][LANES * (PER_LANE + 1)];

// Half of the threads take the upper rows of the tile, and half the lower.
void transform_columns(int picture, bool measured) {
    const int column = THREAD % HALF_BLOCK, first = THREAD / HALF_BLOCK * (ROWS / 2);
    const int x = reflect_index(2 * (GROUP.x * TILE_W - 1) - 1 + column, p.source_width);
    const int top = 2 * (GROUP.y * TILE_H - 1 + first) - 1;
    const Plane plane = JOB.planes[picture * DIS];
    I32s source = I32s(SCRATCH + p.source);
    int v[ROWS + 2];
    UNROLL for (int i = 0; i < ROWS + 2; i++) {
        const int y = reflect_index(top + i, p.source_height);
        v[i] = FIRST ? int(luma(plane, x, y)) : source.v[(picture * p.source_height + y) * p.source_width + x];
    }
    const int bias = 1 << p.vertical_shift >> 1;
    UNROLL for (int i = 0; i < ROWS / 2; i++) {
        const ivec4 four = ivec4(v[2 * i], v[2 * i + 1], v[2 * i + 2], v[2 * i + 3]);
        const int place = (first + i) * HALF_BLOCK + column;
        work[place] = wavelet(four, false, FIRST ? bias - 46342 * bias : bias, p.vertical_shift);
        if (measured) work[HIGH + place] = wavelet(four, true, bias, p.vertical_shift);
    }
}

ivec4 load_four(int place) { return ivec4(work[place], work[place + 1], work[place + 2], work[place + 3]); }

int tile_row() { return THREAD / LANES; }
int tile_column(int i) { return THREAD % LANES + i * LANES; }
ivec2 position(int i) { return ivec2(GROUP.x * TILE_W - 1 + tile_column(i), GROUP.y * TILE_H - 1 + tile_row()); }

bool owned(int i) {
    return tile_row() >= 1 && tile_row() <= TILE_H && tile_column(i) >= 1 && tile_column(i) <= TILE_W &&
           all(lessThan(position(i), ivec2(p.width, p.height)));
}

bool counted(int i) {
    const ivec2 margin = ivec2(p.left, p.top);
    return owned(i) && all(greaterThanEqual(position(i), margin)) && all(lessThan(position(i), ivec2(p.width, p.height) - margin));
}

void transform(int picture, bool measured, out ivec3 bands[PER_LANE]) {
    transform_columns(picture, measured);
    barrier();
    const int shift = FIRST ? 16 : p.horizontal_shift, bias = 1 << (shift - 1);
    I32s next = I32s(SCRATCH + p.next);
    UNROLL for (int i = 0; i < PER_LANE; i++) {
        const int place = tile_row() * HALF_BLOCK + 2 * min(tile_column(i), COLUMNS - 1);
        const ivec4 low = load_four(place);
        if (owned(i) && p.next != ~0ul) next.v[(picture * p.height + position(i).y) * p.width + position(i).x] = wavelet(low, false, bias, shift);
        bands[i] = ivec3(0);
        if (measured) {
            const ivec4 high = load_four(HIGH + place);
            bands[i] = ivec3(wavelet(high, false, bias, shift), wavelet(low, true, bias, shift), wavelet(high, true, bias, shift));
        }
    }
    barrier();
}

int neighbours(int part, int i) {
    const int row = tile_row(), column = tile_column(i), x = position(i).x, y = position(i).y;
    const int above = y == 0 ? row + 1 : row - 1, below = y == p.height - 1 ? row : row + 1;
    const int before = x == 0 ? column + 1 : column - 1, after = x == p.width - 1 ? column : column + 1;
    return spread[part][above][before] + spread[part][above][column] + spread[part][above][after] + spread[part][row][before] +
           spread[part][row][after] + spread[part][below][before] + spread[part][below][column] + spread[part][below][after];
}

void add_rows(u64 sums[SUMS]) {
    UNROLL for (int k = 0; k < SUMS; k++) {
        const int place = (k * ROWS + tile_row()) * (LANES + 1) + THREAD % LANES;
        work[place] = int(sums[k]), work[SUM_WORDS + place] = int(sums[k] >> 32);
    }
    barrier();
    if (THREAD >= SUMS * ROWS) return;
    u64 sum = 0ul;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        const int place = THREAD * (LANES + 1) + lane;
        sum += packUint2x32(uvec2(work[place], work[SUM_WORDS + place]));
    }
    atomic_add(ZEROED + p.rows + u64(8l * ((limit * SUMS + THREAD / ROWS) * p.height + GROUP.y * TILE_H - 1 + THREAD % ROWS)), sum);
}

void measure(ivec3 ref[PER_LANE], ivec3 dis[PER_LANE]) {
    u64 sums[SUMS];
    UNROLL for (int k = 0; k < SUMS; k++) sums[k] = 0ul;
    Part parts[PER_LANE][2];
    UNROLL for (int i = 0; i < PER_LANE; i++) {
        const bool same_direction = aligned(ref[i], dis[i]);
        ivec3 restored;
        UNROLL for (int band = 0; band < 3; band++) {
            restored[band] = restore(ref[i][band], dis[i][band], same_direction);
            if (counted(i)) sums[band] += cube(ref[i][band]);
        }
        parts[i][0] = weigh(restored), parts[i][1] = weigh(dis[i] - restored);
        UNROLL for (int part = 0; part < 2; part++) spread[part][tile_row()][tile_column(i)] = parts[i][part].spread;
    }
    barrier();

    UNROLL for (int i = 0; i < PER_LANE; i++) {
        UNROLL for (int part = 0; part < 2; part++) {
            if (counted(i) && (part == 0 || p.aim != 0)) {
                const int threshold = parts[i][1 - part].own + neighbours(1 - part, i);
                UNROLL for (int band = 0; band < 3; band++) sums[3 + 3 * part + band] += masked_cube(parts[i][part].magnitude[band], threshold, band);
            }
        }
    }
    add_rows(sums);
}

void main() {
    const int left = GROUP.x * TILE_W, top = GROUP.y * TILE_H;
    const bool measured = p.measure != 0 && left < p.width - p.left && left + TILE_W > p.left && top < p.height - p.top && top + TILE_H > p.top;
    if (!measured && p.next == ~0ul) return;
    ivec3 ref[PER_LANE], dis[PER_LANE];
    transform(0, measured, ref);
    transform(1, measured, dis);
    if (!measured) return;
    for (limit = 0; limit < LIMITS; limit++) measure(ref, dis);
}
