#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: vif_scale0_8 SCALE=0 BYTES=1
// kernel: vif_scale0_16 SCALE=0
// kernel: vif_scale1 SCALE=1
// kernel: vif_scale2 SCALE=2
// kernel: vif_scale3 SCALE=3
// also without float64
//
// The filtered quantities take turns in two halves of shared memory.
#include "../device.glsl"

struct Params {
    u64 gain_limit, second_limit;  // the bits of a float64
    u64 source, next;
    int width, height, depth, measure;
};
ARGS(Params);

const int TILE_W = 240, TILE_H = 8, RUN = 8, PITCH = BLOCK + 1;
const int R = 8 >> SCALE, N = RUN + 2 * R;
const int NOISE = 2 << 16;

const uint TAPS[4][9] = {
    {7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},
    {14692, 12590, 7925, 3663, 1244, 0, 0, 0, 0},
    {26386, 16004, 3571, 0, 0, 0, 0, 0, 0},
    {43728, 10904, 0, 0, 0, 0, 0, 0, 0},
};

// Adds the filtered values around one to sum, modulo 2^32.
#define FILTER(sum, scale, values, centre)                  \
    sum += TAPS[scale][0] * values[centre];                 \
    UNROLL for (int k = 1; k <= 8 >> (scale); k++) sum += TAPS[scale][k] * (values[centre - k] + values[centre + k])

void filter_run(uint values[N], uint bias, out uint sums[RUN]) {
    UNROLL for (int i = 0; i < RUN; i++) {
        uint sum = bias;
        FILTER(sum, SCALE, values, R + i);
        sums[i] = sum;
    }
}

void filter_wide(uint values[N], int shift, out uint sums[RUN]) {
    uint high[N], upper[RUN];
    UNROLL for (int i = 0; i < N; i++) high[i] = values[i] >> 16;
    filter_run(high, 0, upper);
    filter_run(values, 1u << (shift - 1), sums);
    UNROLL for (int i = 0; i < RUN; i++) sums[i] = (upper[i] << (16 - shift)) + ((sums[i] - (upper[i] << 16)) >> shift);
}

int log2_q11(uint value) {
    const int excess = findMSB(value) - 15;
    return int(uint(U16s(h.tables).v[(value >> excess) - 32768])) + 2048 * excess;
}

int log2_q11(u64 value) {
    const int excess = findMSB(uint(value >> 32)) + 1;
    return log2_q11(uint(value >> excess)) + 2048 * excess;
}

uint product_q32(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high + (low >> 31);
}

int num_log = 0, second_num_log = 0, den_log = 0, flat_count = 0;
u64 flat_variance = 0ul;

int log_of_signal(real gain, u64 limit, real variance, uint noise) {
    gain = least_of(gain, real_of_bits(limit));
    return log2_q11(whole(times(times(gain, gain), variance)) + noise);
}

void add_pixel(int var_ref, int var_dis, int covariance) {
    var_dis = max(var_dis, 0);
    if (var_ref < NOISE) {
        flat_variance += uint(var_dis);
        flat_count++;
        return;
    }
    den_log += log2_q11(uint(var_ref) + NOISE) - 2048 * 17;
    if (covariance <= 0 || var_dis == 0) return;
    const u64 EPSILON = 0x3edb7cdfd9d7bdbbul;  // 65536 * 1e-10
    const real variance = real_of(uint(var_ref)), both = real_of(uint(covariance));
    const real gain = over(both, plus(variance, real_of_bits(EPSILON)));
    const uint noise = small_whole(excess_of(real_of(uint(var_dis)), times(gain, both))) + NOISE;
    const int log_of_noise = log2_q11(noise);
    num_log += log_of_signal(gain, p.gain_limit, variance, noise) - log_of_noise;
    if (p.second_limit != 0) second_num_log += log_of_signal(gain, p.second_limit, variance, noise) - log_of_noise;
}

shared uint tile[2][TILE_H * PITCH];
uint ref[N], dis[N];  // this thread's column

void load_column() {
    const int x = mirror(GROUP.x * TILE_W - R + THREAD, p.width), top = GROUP.y * TILE_H - R;
#if SCALE == 0
    const Plane a = JOB.planes[REF], b = JOB.planes[DIS];
    UNROLL for (int i = 0; i < N; i++) {
        const int y = mirror(top + i, p.height);
        ref[i] = luma(a, x, y), dis[i] = luma(b, x, y);
    }
#else
    U32s source = U32s(SCRATCH + p.source);
    UNROLL for (int i = 0; i < N; i++) {
        const uint both = source.v[mirror(top + i, p.height) * p.width + x];
        ref[i] = both & 0xffffu, dis[i] = both >> 16;
    }
#endif
}

#if SCALE < 3
void write_next_scale(int depth) {
    UNROLL for (int i = 0; i < RUN; i += 2) {
        uint a = 1u << (depth - 1), b = a;
        FILTER(a, SCALE + 1, ref, R + i);
        FILTER(b, SCALE + 1, dis, R + i);
        tile[1][i / 2 * PITCH + THREAD] = a >> depth | b >> depth << 16;
    }
    barrier();
    const int width = p.width / 2, column = THREAD % (BLOCK / 2), x = GROUP.x * (TILE_W / 2) + column;
    UNROLL for (int i = 0; i < TILE_H / 2; i += 2) {
        const int row = i + THREAD / (BLOCK / 2), y = GROUP.y * (TILE_H / 2) + row;
        if (column < TILE_W / 2 && x < width && y < p.height / 2) {
            uint a = 32768, b = a;
            UNROLL for (int k = -R / 2; k <= R / 2; k++) {
                const uint both = tile[1][row * PITCH + 2 * column + R + k];
                a += TAPS[SCALE + 1][abs(k)] * (both & 0xffffu), b += TAPS[SCALE + 1][abs(k)] * (both >> 16);
            }
            U32s(SCRATCH + p.next).v[y * width + x] = a >> 16 | (b & 0xffff0000u);
        }
    }
}
#endif

// Hands this thread's column of the tile over, and returns its run of a row.
void transpose_through(int side, uint column[RUN], out uint run[N]) {
    UNROLL for (int i = 0; i < RUN; i++) tile[side][i * PITCH + THREAD] = column[i];
    barrier();
    const int first = THREAD % TILE_H * PITCH + min(THREAD / TILE_H * RUN, TILE_W - RUN);
    UNROLL for (int i = 0; i < N; i++) run[i] = tile[side][first + i];
}

void moment(int side, uint a[N], uint b[N], int depth, out uint sums[RUN]) {
    uint values[N];
    UNROLL for (int i = 0; i < N; i++) values[i] = a[i] * b[i];
#if BYTES == 1
    filter_run(values, 0, sums);
#else
    filter_wide(values, 2 * (depth - 8), sums);
#endif
    transpose_through(side, sums, values);
    filter_wide(values, 16, sums);
}

void main() {
    const int depth = BYTES == 1 ? 8 : SCALE == 0 ? p.depth : 16;
    load_column();
#if SCALE < 3
    write_next_scale(depth);
#endif
    if (p.measure == 0) return;

    uint var_ref[RUN], var_dis[RUN], covariance[RUN], mean_ref[RUN], mean_dis[RUN];
    moment(0, ref, ref, depth, var_ref);
    moment(1, dis, dis, depth, var_dis);
    moment(0, ref, dis, depth, covariance);
    filter_run(ref, 1u << (depth - 1), mean_ref);
    filter_run(dis, 1u << (depth - 1), mean_dis);
    UNROLL for (int i = 0; i < RUN; i++) mean_ref[i] = mean_ref[i] >> depth | mean_dis[i] >> depth << 16;
    transpose_through(1, mean_ref, ref);
    UNROLL for (int i = 0; i < N; i++) dis[i] = ref[i] >> 16;
    filter_run(ref, 0, mean_ref);
    filter_run(dis, 0, mean_dis);

    const int first = THREAD / TILE_H * RUN;
    const int left = first < TILE_W && GROUP.y * TILE_H + THREAD % TILE_H < p.height ? p.width - GROUP.x * TILE_W - first : 0;
    UNROLL for (int i = 0; i < RUN; i++) {
        const uint b = mean_dis[i], a = mean_ref[i] - (b << 16);
        if (i < left)
            add_pixel(int(var_ref[i] - product_q32(a, a)), int(var_dis[i] - product_q32(b, b)), int(covariance[i] - product_q32(a, b)));
    }
    begin_sums();
    add_sum(0, u64(i64(num_log)));
    add_sum(1, u64(den_log));
    add_sum(2, flat_variance);
    add_sum(3, u64(flat_count));
    if (p.second_limit != 0) add_sum(4, u64(i64(second_num_log)));
    const u64 sum = end_sums();
    if (THREAD < 4) atomic_add(RESULT + 32 * SCALE + 8 * THREAD, sum);
    if (THREAD > 0 && p.second_limit != 0) atomic_add(RESULT + 32 * (4 + SCALE) + 8 * (THREAD % 4), sum);
}
