INLINE f32x4 weigh(uint16x4_t samples, float unit, float tap) {
    // The product with a power of two is exact, so it may be fused.
    return vfmaq_n_f32(vdupq_n_f32(-128), vcvtq_f32_u32(vmovl_u16(samples)), unit) * tap;
}

INLINE void columns(float *out, long n, const u8 *samples, const long *rows, const float *taps, long count, float unit, int size) {
    WITHIN(x, n, 16) {
        f32x4 sums[4] = {0};
        for (long j = 0; j < count; j++) {
            UNROLL for (int i = 0; i < 2; i++) {
                const u16x8 v = samples_at(samples + rows[j], x + 8 * i, size);
                sums[2 * i] += weigh(vget_low_u16(v), unit, taps[j]);
                sums[2 * i + 1] += weigh(vget_high_u16(v), unit, taps[j]);
            }
        }
        UNROLL for (int i = 0; i < 4; i++) vst1q_f32(out + x + 4 * i, sums[i]);
    }
}

KERNEL void columns8(float *out, long out_len, const u8 *samples, const long *rows, const float *taps, long taps_len, float unit) {
    columns(out, out_len, samples, rows, taps, taps_len, unit, 1);
}

KERNEL void columns16(float *out, long out_len, const u8 *samples, const long *rows, const float *taps, long taps_len, float unit) {
    columns(out, out_len, samples, rows, taps, taps_len, unit, 2);
}
