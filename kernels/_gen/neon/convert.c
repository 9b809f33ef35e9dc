KERNEL void raise8(u16 *out, long out_len, const u8 *in, long bits) {
    WITHIN(x, out_len, 16) {
        UNROLL for (int i = 0; i < 16; i += 8) vst1q_u16(out + x + i, vshlq_u16(samples_at(in, x + i, 1), vdupq_n_s16(bits)));
    }
}

KERNEL void raise16(u16 *out, long out_len, const u8 *in, long bits) {
    WITHIN(x, out_len, 8) vst1q_u16(out + x, vqshlq_u16(samples_at(in, x, 2), vdupq_n_s16(bits)));
}

INLINE i16x8 saturate(i32x4 low, i32x4 high, long shift) {
    return vqmovn_high_s32(vqmovn_s32(vshlq_s32(low, vdupq_n_s32(-shift))), vshlq_s32(high, vdupq_n_s32(-shift)));
}

INLINE i32x4 add_pairs(i32x8 v) { return vpaddq_s32(v.low, v.high); }

KERNEL void filterNear(i16 *out, long out_len, const i16 *in, const i16 *table, long steps, long shift) {
    for (long x = 0; x < out_len; x += 16) {
        const i32 *starts = (const i32 *)table;
        const uint8x16x4_t shuffles = vld1q_u8_x4((const u8 *)(table + 16));
        i32x8 sums[4] = {0};
        table += 48;
        for (long pair = 0; pair < steps; pair++, table += 32) {
            UNROLL for (int i = 0; i < 4; i++)
                sums[i] = add_words(sums[i], (i16x8)vqtbl1q_u8(AT(u8x16, in + starts[i] + 2 * pair), shuffles.val[i]), vld1q_s16(table + 8 * i));
        }
        UNROLL for (int i = 0; i < 2; i++) vst1q_s16(out + x + 8 * i, saturate(add_pairs(sums[i]), add_pairs(sums[2 + i]), shift));
    }
}

KERNEL void filterFar(i16 *out, long out_len, const i16 *in, const i16 *table, long steps, long shift) {
    for (long x = 0; x < out_len; x += 8) {
        const i32 *starts = (const i32 *)table;
        i32x4 sums[2][4] = {0};
        table += 16;
        UNROLL for (int i = 0; i < 4; i++) {
            for (long chunk = 0; chunk < steps; chunk++, table += 16) {
                UNROLL for (int half = 0; half < 2; half++) {
                    const i16x8 v = vld1q_s16(in + starts[2 * i + half] + 8 * chunk), weights = vld1q_s16(table + 8 * half);
                    sums[half][i] = vmlal_high_s16(vmlal_s16(sums[half][i], vget_low_s16(v), vget_low_s16(weights)), v, weights);
                }
            }
        }
        i32x4 totals[2];
        UNROLL for (int half = 0; half < 2; half++)
            totals[half] = vpaddq_s32(vpaddq_s32(sums[half][0], sums[half][1]), vpaddq_s32(sums[half][2], sums[half][3]));
        vst1q_s16(out + x, saturate(totals[0], totals[1], shift));
    }
}

KERNEL void changeLevels(i16 *row, long row_len, i32 gain, i32 offset) {
    for (long x = 0; x < row_len; x += 8) {
        const i32x8 v = add_words((i32x8){vdupq_n_s32(offset), vdupq_n_s32(offset)}, vld1q_s16(row + x), vdupq_n_s16(gain));
        vst1q_s16(row + x, saturate(v.low, v.high, 14));
    }
}

typedef struct { i32 rows[2]; i16 weights[2]; } Pair;

INLINE void filter_columns(u8 *out, const i16 *rows, const Pair *pairs, long count, long n, long shift, i16 top, int size) {
    WITHIN(x, n, 16) {
        i32x8 sums[2] = {0};
        for (const Pair *pair = pairs; pair < pairs + count; pair++) {
            UNROLL for (int k = 0; k < 2; k++) {
                UNROLL for (int i = 0; i < 2; i++)
                    sums[i] = add_words(sums[i], vld1q_s16(rows + x + pair->rows[k] + 8 * i), vdupq_n_s16(pair->weights[k]));
            }
        }
        UNROLL for (int i = 0; i < 2; i++) {
            const i32x4 by = vdupq_n_s32(-shift);
            const u16x8 v = vqmovun_high_s32(vqmovun_s32(vrshlq_s32(sums[i].low, by)), vrshlq_s32(sums[i].high, by));
            if (size == 1) vst1_u8(out + x + 8 * i, vqmovn_u16(v));
            else AT(u16x8, out + 2 * (x + 8 * i)) = vminq_u16(v, vdupq_n_u16(top));
        }
    }
}

KERNEL void filterColumns8(u8 *out, const i16 *rows, const Pair *pairs, long pairs_len, long n, long shift, i16 top) {
    filter_columns(out, rows, pairs, pairs_len / 3, n, shift, top, 1);
}

KERNEL void filterColumns16(u8 *out, const i16 *rows, const Pair *pairs, long pairs_len, long n, long shift, i16 top) {
    filter_columns(out, rows, pairs, pairs_len / 3, n, shift, top, 2);
}
