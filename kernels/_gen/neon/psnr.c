INLINE u16x8 distances(const u8 *a, const u8 *b, long x) { return vabdq_u16(samples_at(a, x, 2), samples_at(b, x, 2)); }

KERNEL u64 errors8(const u8 *a, const u8 *b, long n) {
    u32x4 sum = {0};  // enough for half a million columns
    long x = 0;
    for (; x + 16 <= n; x += 16) {
        const u8x16 d = vabdq_u8(vld1q_u8(a + x), vld1q_u8(b + x));
        sum = vpadalq_u16(vpadalq_u16(sum, vmull_u8(vget_low_u8(d), vget_low_u8(d))), vmull_high_u8(d, d));
    }
    if (x < n) {
        const uint8x8_t d = vabd_u8(vld1_u8(a + x), vld1_u8(b + x));
        sum = vpadalq_u16(sum, vmull_u8(d, d));
    }
    return vaddlvq_u32(sum);
}

INLINE u32x4 as_float32(u32x4 v) { return vcvtq_u32_f32(vcvtq_f32_u32(v)); }

INLINE u64 errors(const u8 *a, const u8 *b, long n, int rounded) {
    u64x2 low = {0}, high = {0};
    for (long x = 0; x < n; x += 8) {
        const u16x8 d = distances(a, b, x);
        const u32x8 squares = umul_words(d, d);
        low = vpadalq_u32(low, rounded ? as_float32(squares.low) : squares.low);
        high = vpadalq_u32(high, rounded ? as_float32(squares.high) : squares.high);
    }
    return vaddvq_u64(low + high);
}

KERNEL u64 errors15(const u8 *a, const u8 *b, long n) { return errors(a, b, n, 0); }
KERNEL u64 errors16(const u8 *a, const u8 *b, long n) { return errors(a, b, n, 0); }
KERNEL u64 errorsRounded(const u8 *a, const u8 *b, long n) { return errors(a, b, n, 1); }
