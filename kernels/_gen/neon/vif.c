// A block is eight columns, with the even ones in its low half. So a widening
// multiply parts them, and a filtered row has two lines of dwords, even and odd,
// for each of two means and three products. The two lines share their loads when filtered.

// As in package vif.
enum { GROUP = 8, HALO = 8, PITCH = 704, LINES = 10, NARROW_ROW = 5, WIDE_ROW = 8, NOISE = 2 << 16 };
enum { NUM, DEN, FLAT_VARIANCE, BUSY };  // the vectors of the totals

// The vectors of an entry of the list.
enum { VAR_REF = 0, VAR_DIS = 2, COVARIANCE = 4, ENTRY = 10 };

static const u16 TAPS[4][16] = {
    {7784, 7455, 6547, 5274, 3896, 2640, 1640, 935, 489},
    {14692, 12590, 7925, 3663, 1244},
    {26386, 16004, 3571},
    {43728, 10904},
};
static const int FACTORS[3][2] = {{0, 0}, {1, 1}, {0, 1}};  // the pictures that each product multiplies

INLINE int radius_of(int scale) { return 8 >> scale; }

// Multiplies take their tap from a lane. They are written out, since the compiler would give every tap a register.
#define TAP(sum, first, operation, half, shapes, v, taps, lanes, k, kind)                                                       \
    if (first) __asm__(operation "ull" half " " shapes "[%3]" : "=w"(sum) : "w"(v), kind((taps)[(k) / lanes]), "i"((k) % lanes)); \
    else __asm__(operation "lal" half " " shapes "[%3]" : "+w"(sum) : "w"(v), kind((taps)[(k) / lanes]), "i"((k) % lanes))

typedef struct { u16x8 words[2]; u32x4 dwords[3]; } Taps;

INLINE Taps taps_of(int scale) {
    const u16 *t = TAPS[scale];
    return (Taps){{vld1q_u16(t), vld1q_u16(t + 8)}, {vmovl_u16(vld1_u16(t)), vmovl_u16(vld1_u16(t + 4)), vmovl_u16(vld1_u16(t + 8))}};
}

// Each of these filters the values around v[0], one to a lane.

// Two values must add up within a signed word.
INLINE i32x8 filter_folded(const u16x8 *v, int scale) {
    const Taps t = taps_of(scale);
    i32x8 sum;
    UNROLL for (int k = 0; k <= radius_of(scale); k++) {
        const u16x8 both = k ? v[-k] + v[k] : v[0];
        TAP(sum.low, k == 0, "sm", "", "%0.4s, %1.4h, %2.h", both, t.words, 8, k, "x");
        TAP(sum.high, k == 0, "sm", "2", "%0.4s, %1.8h, %2.h", both, t.words, 8, k, "x");
    }
    return sum;
}

INLINE u32x8 filter_words(const u16x8 *v, int scale) {
    const Taps t = taps_of(scale);
    const int radius = radius_of(scale);
    u32x8 sum;
    UNROLL for (int k = -radius; k <= radius; k++) {
        TAP(sum.low, k == -radius, "um", "", "%0.4s, %1.4h, %2.h", v[k], t.words, 8, __builtin_abs(k), "x");
        TAP(sum.high, k == -radius, "um", "2", "%0.4s, %1.8h, %2.h", v[k], t.words, 8, __builtin_abs(k), "x");
    }
    return sum;
}

// Adds a tap's product with the low or the high half of v.
INLINE void tap_dwords(u64x2 *sum, int first, u32x4 v, int high, const Taps *t, int k) {
    if (high) {
        TAP(*sum, first, "um", "2", "%0.2d, %1.4s, %2.s", v, t->dwords, 4, __builtin_abs(k), "w");
    } else {
        TAP(*sum, first, "um", "", "%0.2d, %1.2s, %2.s", v, t->dwords, 4, __builtin_abs(k), "w");
    }
}

INLINE u64x4 filter_dwords(const u32x4 *v, int scale) {
    const Taps t = taps_of(scale);
    const int radius = radius_of(scale);
    u64x4 sum;
    UNROLL for (int k = -radius; k <= radius; k++) {
        tap_dwords(&sum.low, k == -radius, v[k], 0, &t, k);
        tap_dwords(&sum.high, k == -radius, v[k], 1, &t, k);
    }
    return sum;
}

// Loads what the group's rows need of one of a window's vectors. rows[HALO] is the first row's.
#define LOAD_ROWS(T, rows, from, stride, scale) \
    T rows[GROUP + 2 * HALO];                   \
    UNROLL for (int y = -radius_of(scale); y < GROUP + radius_of(scale); y++) rows[HALO + y] = (T)(from)[y * (stride)]

INLINE u32x4 *line_of(u8 *out, int y, int line) { return (u32x4 *)(out + (y * LINES + line) * PITCH); }

INLINE void store_halved(u8 *to, u32x4 even, u32x4 odd) { AT(u16x8, to) = vtrn1q_u16((u16x8)even, (u16x8)odd); }

// The window holds samples less 128, and their products negated, since two of those fit a word.
INLINE void filter_narrow(u8 *out, u8 *halved, const u16x8 *centre, long measure) {
    const i32x4 middle = vdupq_n_s32(1 << 15);
    // ab = a'b' + 128(a'+b') + 2^14. Each picture brings half of the constant.
    i32x8 shares[2][GROUP];
    for (int picture = 0; picture < 2; picture++) {
        LOAD_ROWS(u16x8, rows, centre + picture, NARROW_ROW, 0);
        UNROLL for (int y = 0; y < GROUP; y += 2) {
            const i32x8 sum = filter_folded(rows + HALO + y, 1);
            AT(u16x8, halved + (y + picture) * PITCH) = vtrn1q_u16((u16x8)vrshrq_n_s32(sum.low, 8), (u16x8)vrshrq_n_s32(sum.high, 8)) ^ 0x8000;
        }
        if (!measure) continue;
        UNROLL for (int y = 0; y < GROUP; y++) {
            const i32x8 sum = filter_folded(rows + HALO + y, 0);
            *line_of(out, y, 2 * picture) = (u32x4)(vrshrq_n_s32(sum.low, 8) + middle);
            *line_of(out, y, 2 * picture + 1) = (u32x4)(vrshrq_n_s32(sum.high, 8) + middle);
            shares[picture][y] = (i32x8){(sum.low << 7) + (1 << 29), (sum.high << 7) + (1 << 29)};
        }
    }
    for (int product = 0; product < 3 && measure; product++) {
        const i32x8 *a = shares[product == 1], *b = shares[product > 0];
        LOAD_ROWS(u16x8, rows, centre + 2 + product, NARROW_ROW, 0);
        UNROLL for (int y = 0; y < GROUP; y++) {
            const i32x8 sum = filter_folded(rows + HALO + y, 0);
            *line_of(out, y, 4 + 2 * product) = (u32x4)(a[y].low + b[y].low - sum.low);
            *line_of(out, y, 5 + 2 * product) = (u32x4)(a[y].high + b[y].high - sum.high);
        }
    }
}

INLINE u32x4 round_mean(u32x4 sum, long depth, int scale) { return scale ? vrshrq_n_u32(sum, 16) : vrshlq_u32(sum, vdupq_n_s32(-depth)); }

// The window holds the samples, and two vectors of each product.
INLINE void filter_wide(u8 *out, u8 *halved, const u16x8 *centre, long measure, long depth, int scale) {
    for (int picture = 0; picture < 2; picture++) {
        LOAD_ROWS(u16x8, rows, centre + picture, WIDE_ROW, scale);
        UNROLL for (int y = 0; y < GROUP; y += 2) {
            if (scale == 3) continue;
            const u32x8 sum = filter_words(rows + HALO + y, scale + 1);
            store_halved(halved + (y + picture) * PITCH, round_mean(sum.low, depth, scale), round_mean(sum.high, depth, scale));
        }
        if (!measure) continue;
        UNROLL for (int y = 0; y < GROUP; y++) {
            const u32x8 sum = filter_words(rows + HALO + y, scale);
            *line_of(out, y, 2 * picture) = round_mean(sum.low, depth, scale);
            *line_of(out, y, 2 * picture + 1) = round_mean(sum.high, depth, scale);
        }
    }
    const i64x2 by = vdupq_n_s64(16 - 2 * depth);
    for (int line = 0; line < 6 && measure; line++) {
        LOAD_ROWS(u32x4, rows, centre + 2 + line, WIDE_ROW, scale);
        UNROLL for (int y = 0; y < GROUP; y++) {
            const u64x4 sum = filter_dwords(rows + HALO + y, scale);
            *line_of(out, y, 4 + line) = (u32x4)(scale ? ROUND_QWORDS(sum, 16) : narrow_qwords((i64x2)vrshlq_u64(sum.low, by), (i64x2)vrshlq_u64(sum.high, by)));
        }
    }
}

INLINE void take_narrow(u16x8 *to, const u8 *ref, const u8 *dis) {
    const uint8x8_t order = {0, 2, 4, 6, 1, 3, 5, 7}, middle = vdup_n_u8(128);
    const uint8x8_t a = vtbl1_u8(vld1_u8(ref), order), b = vtbl1_u8(vld1_u8(dis), order);
    const u16x8 centred[] = {vsubl_u8(a, middle), vsubl_u8(b, middle)};
    to[0] = centred[0], to[1] = centred[1];
    UNROLL for (int i = 0; i < 3; i++) to[2 + i] = centred[FACTORS[i][0]] * -centred[FACTORS[i][1]];
}

INLINE void take_wide(u16x8 *to, const u8 *ref, const u8 *dis) {
    const u8x16 order = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    const u16x8 samples[] = {(u16x8)vqtbl1q_u8(vld1q_u8(ref), order), (u16x8)vqtbl1q_u8(vld1q_u8(dis), order)};
    to[0] = samples[0], to[1] = samples[1];
    UNROLL for (int i = 0; i < 3; i++) {
        const u32x8 product = umul_words(samples[FACTORS[i][0]], samples[FACTORS[i][1]]);
        to[2 + 2 * i] = (u16x8)product.low, to[3 + 2 * i] = (u16x8)product.high;
    }
}

INLINE void columns(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long ref_stride, long dis_stride,
                    long blocks, long measure, long depth, int scale, int size) {
    const int radius = radius_of(scale), stride = size == 1 ? NARROW_ROW : WIDE_ROW;
    for (; blocks > 0; blocks--, out += 16, halved += 16, window += (2 * radius + GROUP) * stride, ref += 8 * size, dis += 8 * size) {
        UNROLL for (int y = 0; y < GROUP; y++)
            (size == 1 ? take_narrow : take_wide)(window + (2 * radius + y) * stride, ref + y * ref_stride, dis + y * dis_stride);
        if (size == 1) filter_narrow(out, halved, window + radius * stride, measure);
        else filter_wide(out, halved, window + radius * stride, measure, depth, scale);
    }
}

#define COLUMNS(scale, size) columns(out, halved, window, ref, dis, refStride, disStride, blocks, measure, depth, scale, size)

KERNEL void columns8(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long refStride, long disStride, long blocks, long measure, long depth) { COLUMNS(0, 1); }
KERNEL void columns15(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long refStride, long disStride, long blocks, long measure, long depth) { COLUMNS(0, 2); }
KERNEL void columnsScale0(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long refStride, long disStride, long blocks, long measure, long depth) { COLUMNS(0, 2); }
KERNEL void columnsScale1(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long refStride, long disStride, long blocks, long measure, long depth) { COLUMNS(1, 2); }
KERNEL void columnsScale2(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long refStride, long disStride, long blocks, long measure, long depth) { COLUMNS(2, 2); }
KERNEL void columnsScale3(u8 *out, u8 *halved, u16x8 *window, const u8 *ref, const u8 *dis, long refStride, long disStride, long blocks, long measure, long depth) { COLUMNS(3, 2); }

INLINE void halve(u16 *out, const u16 *line, long n, int scale) {
    const int radius = radius_of(scale);
    for (line += HALO; n > 0; n -= 8, out += 8, line += 16) {
        u16x8 v[2 * HALO + 2];
        UNROLL for (int k = -radius; k <= radius; k += 2) {
            const uint16x8x2_t pair = vld2q_u16(line + k);
            v[HALO + k] = pair.val[0], v[HALO + k + 1] = pair.val[1];
        }
        vst1q_u16(out, (u16x8)ROUND_DWORDS(filter_words(v + HALO, scale), 16));
    }
}

KERNEL void halveScale1(u16 *out, const u16 *line, long n) { halve(out, line, n, 1); }
KERNEL void halveScale2(u16 *out, const u16 *line, long n) { halve(out, line, n, 2); }
KERNEL void halveScale3(u16 *out, const u16 *line, long n) { halve(out, line, n, 3); }

// The four dwords of a pair of lines that lie k, k+2, ... columns from a block's first.
INLINE u32x4 columns_at(const u8 *even, int k) { return AT(u32x4, even + (k & 1) * PITCH + 4 * (k >> 1)); }

// These filter a block horizontally, into its even and its odd columns.

INLINE u32x8 means_across(const u8 *even, int scale) {
    const Taps t = taps_of(scale);
    u32x4 sums[2];
    UNROLL for (int k = 0; k <= radius_of(scale); k++) {
        UNROLL for (int odd = 0; odd < 2; odd++) {
            if (k == 0) __asm__("mul %0.4s, %1.4s, %2.s[0]" : "=w"(sums[odd]) : "w"(columns_at(even, odd)), "w"(t.dwords[0]));
            else __asm__("mla %0.4s, %1.4s, %2.s[%3]" : "+w"(sums[odd]) : "w"(columns_at(even, odd - k) + columns_at(even, odd + k)), "w"(t.dwords[k / 4]), "i"(k % 4));
        }
    }
    return (u32x8){sums[0], sums[1]};
}

// A multiply takes either half of a vector, so only every other pair of dwords needs a load.
INLINE u32x8 products_across(const u8 *even, int scale) {
    const Taps t = taps_of(scale);
    const int radius = radius_of(scale);
    u64x2 sums[4];
    UNROLL for (int k = -radius; k <= radius; k++) {
        UNROLL for (int i = 0; i < 4; i++) {
            const int column = k + i / 2 + i % 2 * 4, high = (column + radius) & 4;
            tap_dwords(&sums[i], k == -radius, columns_at(even, column - high), high, &t, k);
        }
    }
    return (u32x8){(u32x4)ROUND_QWORDS(((u64x4){sums[0], sums[1]}), 16), (u32x4)ROUND_QWORDS(((u64x4){sums[2], sums[3]}), 16)};
}

INLINE i32x8 central_moment(const u8 *even, u32x8 a, u32x8 b, int scale) {
    const u32x8 sums = products_across(even, scale);
    return (i32x8){(i32x4)sums.low - ROUND_QWORDS(umul_dwords(a.low, b.low), 32), (i32x4)sums.high - ROUND_QWORDS(umul_dwords(a.high, b.high), 32)};
}

INLINE long measure(u64x2 *totals, i32x4 *list, const u8 *row, long n, int scale) {
    const i32x4 zero = {0}, columns = {0, 2, 4, 6};
    u64x2 flat = totals[FLAT_VARIANCE];
    i32x4 *entry = list;
    for (row += 2 * HALO; n > 0; n -= 8, row += 16) {
        const u32x8 mean_ref = means_across(row, scale), mean_dis = means_across(row + 2 * PITCH, scale);
        i32x8 ref = central_moment(row + 4 * PITCH, mean_ref, mean_ref, scale), dis = central_moment(row + 6 * PITCH, mean_dis, mean_dis, scale);
        dis = (i32x8){vmaxq_s32(dis.low, zero), vmaxq_s32(dis.high, zero)};
        if (__builtin_expect(n < 8, 0)) {
            const i32x8 inside = {columns < (i32)n, columns + 1 < (i32)n};
            ref.low &= inside.low, ref.high &= inside.high, dis.low &= inside.low, dis.high &= inside.high;
        }
        const i32x8 busy = {ref.low >= NOISE, ref.high >= NOISE};
        flat = vpadalq_u32(flat, (u32x4)((dis.low & ~busy.low) + (dis.high & ~busy.high)));
        if (!any((u32x4)(busy.low | busy.high))) continue;
        const i32x8 covariance = central_moment(row + 8 * PITCH, mean_ref, mean_dis, scale);
        // Zeros make a flat pixel add nothing.
        dis.low &= busy.low, dis.high &= busy.high;
        entry[VAR_REF] = ref.low & busy.low, entry[VAR_REF + 1] = ref.high & busy.high;
        entry[VAR_DIS] = dis.low, entry[VAR_DIS + 1] = dis.high;
        entry[COVARIANCE] = vmaxq_s32(covariance.low, zero) & (dis.low != 0), entry[COVARIANCE + 1] = vmaxq_s32(covariance.high, zero) & (dis.high != 0);
        entry += ENTRY;
    }
    totals[FLAT_VARIANCE] = flat;
    return (u8 *)entry - (u8 *)list;
}

KERNEL long measureScale0(u64x2 *totals, i32x4 *list, const u8 *row, long n) { return measure(totals, list, row, n, 0); }
KERNEL long measureScale1(u64x2 *totals, i32x4 *list, const u8 *row, long n) { return measure(totals, list, row, n, 1); }
KERNEL long measureScale2(u64x2 *totals, i32x4 *list, const u8 *row, long n) { return measure(totals, list, row, n, 2); }
KERNEL long measureScale3(u64x2 *totals, i32x4 *list, const u8 *row, long n) { return measure(totals, list, row, n, 3); }

// Leaves the high dwords of the denominator, the noise, and the signal with it, as float64.
KERNEL void information(u64x2 *totals, u32x4 *list, long list_len, double gainLimit) {
    u32x4 count = {0};
    for (; list_len > 0; list_len -= ENTRY * 16, list += ENTRY) {
        UNROLL for (int i = 0; i < 2; i++) {
            const f64x4 refs = to_doubles(list[VAR_REF + i]), diss = to_doubles(list[VAR_DIS + i]), covariances = to_doubles(list[COVARIANCE + i]);
            f64x2 values[3][2];
            count -= vtstq_u32(list[VAR_REF + i], list[VAR_REF + i]);
            UNROLL for (int half = 0; half < 2; half++) {
                const f64x2 ref = half ? refs.high : refs.low, dis = half ? diss.high : diss.low, covariance = half ? covariances.high : covariances.low;
                const f64x2 gain = covariance / (ref + 65536 * 1.0e-10), limited = vminq_f64(gain, vdupq_n_f64(gainLimit));
                const f64x2 noise = vrndq_f64(vmaxq_f64(dis - gain * covariance, (f64x2){0})) + (double)NOISE;
                values[0][half] = ref + (double)NOISE, values[1][half] = noise, values[2][half] = vrndq_f64(limited * limited * ref) + noise;
            }
            UNROLL for (int field = 0; field < 3; field++) list[2 * field + i] = vuzp2q_u32((u32x4)values[field][0], (u32x4)values[field][1]);
        }
    }
    totals[BUSY] = vpadalq_u32(totals[BUSY], count);
}

// Two scalar loads take fewer instructions than the polynomial would: NEON's multiply-add overwrites its addend.
KERNEL void logarithms(u64x2 *totals, const u32 *list, long list_len, const u16 *table) {
    u32x4 exponents[3] = {0};
    u64 sums[3] = {0};
    const long pixels = list_len / (ENTRY * 16) * 8;
    for (; list_len > 0; list_len -= ENTRY * 16, list += ENTRY * 4) {
        UNROLL for (int field = 0; field < 3; field++) {
            const u32 *high = list + 8 * field;
            exponents[field] = vsraq_n_u32(vsraq_n_u32(exponents[field], vld1q_u32(high), 20), vld1q_u32(high + 4), 20);
            UNROLL for (int i = 0; i < 8; i++) sums[field] += table[high[i] >> 5 & 32767];
        }
    }
    UNROLL for (int field = 0; field < 3; field++) sums[field] += 2048 * vaddlvq_u32(exponents[field]);
    totals[NUM][0] += sums[2] - sums[1];
    totals[DEN][0] += sums[0] - pixels * 2048 * (1023 + 15 + 17);
}
