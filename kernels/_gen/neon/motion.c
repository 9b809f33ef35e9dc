enum { OUTER = 3571, INNER = 16004, CENTRE = 26386 };

INLINE int blur_words(i16 *out, i16 *carries, i16 *newest, const i16 *d0, const i16 *d1, const i16 *d2, const i16 *d3,
                      const u8 *past, const u8 *now, long n, long depth, int size) {
    const i32x4 shift = vdupq_n_s32(-depth);
    i16x8 carried = {0};
    WITHIN(x, n, 8) {
        const i16x8 difference = (i16x8)(samples_at(past, x, size) - samples_at(now, x, size));
        i32x8 sum = mul_words(vld1q_s16(d2 + x), vdupq_n_s16(CENTRE));
        sum = add_words(sum, vld1q_s16(d1 + x) + vld1q_s16(d3 + x), vdupq_n_s16(INNER));
        sum = add_words(sum, vld1q_s16(d0 + x) + difference, vdupq_n_s16(OUTER));
        sum = (i32x8){vrshlq_s32(sum.low, shift), vrshlq_s32(sum.high, shift)};
        const i16x8 carry = ROUND_DWORDS(sum, 16);
        vst1q_s16(newest + x, difference);
        vst1q_s16(out + x, narrow_dwords(sum.low, sum.high));
        vst1q_s16(carries + x, carry);
        carried |= carry;
    }
    return any((u32x4)carried);
}

KERNEL int blurWords8(i16 *out, i16 *carries, i16 *newest, const i16 *d0, const i16 *d1, const i16 *d2, const i16 *d3,
                      const u8 *past, const u8 *now, long n) {
    return blur_words(out, carries, newest, d0, d1, d2, d3, past, now, n, 8, 1);
}

KERNEL int blurWords16(i16 *out, i16 *carries, i16 *newest, const i16 *d0, const i16 *d1, const i16 *d2, const i16 *d3,
                       const u8 *past, const u8 *now, long n, long depth) {
    return blur_words(out, carries, newest, d0, d1, d2, d3, past, now, n, depth, 2);
}

INLINE i32x8 across(i32x8 sum, const i16 *row) {
    const i16 taps[] = {OUTER, INNER, CENTRE, INNER, OUTER};
    UNROLL for (int k = 0; k < 5; k++) sum = add_words(sum, vld1q_s16(row + k), vdupq_n_s16(taps[k]));
    return sum;
}

INLINE i32x8 blurred(const i16 *row, const i16 *carries, int carried) {
    i32x8 sum = across((i32x8){0}, row);
    sum = (i32x8){vrshrq_n_s32(sum.low, 16), vrshrq_n_s32(sum.high, 16)};
    return carried ? across(sum, carries) : sum;
}

INLINE u64 sum_words(const i16 *row, const i16 *carries, long n, int carried) {
    const i32x4 zero = {0};
    i32x4 total = zero;
    long x = 0;
    for (; x + 8 <= n; x += 8) {
        const i32x8 v = blurred(row + x, carries + x, carried);
        total = vabaq_s32(vabaq_s32(total, v.low, zero), v.high, zero);
    }
    if (x < n) {
        const i32x8 v = blurred(row + x, carries + x, carried);
        total += vabsq_s32(v.low & (i32x4)first_dwords(n - x)) + vabsq_s32(v.high & (i32x4)first_dwords(n - x - 4));
    }
    return vaddlvq_u32((u32x4)total);
}

KERNEL u64 sumWords(const i16 *row, const i16 *carries, long n) { return sum_words(row, carries, n, 0); }
KERNEL u64 sumCarried(const i16 *row, const i16 *carries, long n) { return sum_words(row, carries, n, 1); }

INLINE i32x4 blur_dwords(const i32x4 v[5], long shift) {
    i64x4 sum = mul_dwords(v[2], vdupq_n_s32(CENTRE));
    sum = add_dwords(add_dwords(sum, v[1] + v[3], vdupq_n_s32(INNER)), v[0] + v[4], vdupq_n_s32(OUTER));
    return narrow_qwords(vrshlq_s64(sum.low, vdupq_n_s64(-shift)), vrshlq_s64(sum.high, vdupq_n_s64(-shift)));
}

KERNEL void blurDwords(i32 *restrict out, const u8 *past, const u8 *now, const long *rows, long n, long shift) {
    WITHIN(x, n, 4) {
        i32x4 v[5];
        UNROLL for (int k = 0; k < 5; k++)
            v[k] = (i32x4)vsubl_u16(AT(uint16x4_t, past + rows[k] + 2 * x), AT(uint16x4_t, now + rows[5 + k] + 2 * x));
        vst1q_s32(out + x, blur_dwords(v, shift + 1));
    }
}

KERNEL u64 sumDwords(const i32 *row, long n) {
    u32x4 total = {0};
    for (long x = 0; x < n; x += 4) {
        i32x4 v[5];
        UNROLL for (int k = 0; k < 5; k++) v[k] = vld1q_s32(row + x + k);
        total += (u32x4)vabsq_s32(blur_dwords(v, 16)) & first_dwords(n - x);
    }
    return vaddlvq_u32(total);
}
