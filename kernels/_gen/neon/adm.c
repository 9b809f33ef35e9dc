// The vectors of a record, and of a block of four places once it is weighed, as in package adm.
enum { REF = 0, DIS = 3, RESTORED = 6, DOUBT = 9, RECORD = 10 };
enum { OWN = 3, PART = 4, WEIGHED = 2 * PART };

enum { LOW, HIGH };
static const i32 TAPS[2][4] = {{15826, 27411, 7345, -4240}, {-4240, -7345, 27411, -15826}};

INLINE i32x8 wavelet_words(int pass, const i16x8 v[4]) {
    i32x8 sum = {0};
    UNROLL for (int k = 0; k < 4; k++) sum = add_words(sum, v[k], vdupq_n_s16(TAPS[pass][k]));
    return sum;
}

INLINE void columns_first(i16 *out[2], const u8 *rows[4], long n, long depth, u16 middle, int size) {
    WITHIN(x, n, 8) {
        i16x8 v[4];
        UNROLL for (int k = 0; k < 4; k++) v[k] = (i16x8)(samples_at(rows[k], x, size) - middle);
        UNROLL for (int pass = LOW; pass <= HIGH; pass++) {
            const i32x8 sum = wavelet_words(pass, v);
            const i32x4 by = vdupq_n_s32(-depth);
            vst1q_s16(out[pass] + x, size == 1 ? ROUND_DWORDS(sum, 8) : narrow_dwords(vrshlq_s32(sum.low, by), vrshlq_s32(sum.high, by)));
        }
    }
}

KERNEL void columns8(i16 *low, i16 *high, const u8 *a, const u8 *b, const u8 *c, const u8 *d, long n, u16 middle) {
    columns_first((i16 *[]){low, high}, (const u8 *[]){a, b, c, d}, n, 8, (u8)middle, 1);
}

KERNEL void columns16(i16 *low, i16 *high, const u8 *a, const u8 *b, const u8 *c, const u8 *d, long n, long depth, u16 middle) {
    columns_first((i16 *[]){low, high}, (const u8 *[]){a, b, c, d}, n, depth, middle, 2);
}

INLINE i32x8 row_words(int pass, const i16 *line) {
    const int16x8x2_t ab = vld2q_s16(line), cd = vld2q_s16(line + 2);
    return wavelet_words(pass, (i16x8[]){ab.val[0], ab.val[1], cd.val[0], cd.val[1]});
}

KERNEL void approximateFirst(i32x4 *out, const i16 *low, long n) {
    for (; n > 0; n -= 8, out += 2, low += 16) {
        const i32x8 sum = row_words(LOW, low);
        out[0] = vrshrq_n_s32(sum.low, 16), out[1] = vrshrq_n_s32(sum.high, 16);
    }
}

KERNEL void detailsFirst(i16x8 *restrict records, const i16 *low, const i16 *high, long n) {
    for (; n > 0; n -= 8, records += RECORD, low += 16, high += 16) {
        const i32x8 bands[] = {row_words(LOW, high), row_words(HIGH, low), row_words(HIGH, high)};
        UNROLL for (int band = 0; band < 3; band++) records[band] = ROUND_DWORDS(bands[band], 16);
    }
}

KERNEL void columnsLater(u8 *low, u8 *high, const i32 *a, const i32 *b, const i32 *c, const i32 *d, long n, long pitch, double magic) {
    const i64x2 by = ((i64x2)vdupq_n_f64(magic) >> 52) - 1023 - 52;
    for (long x = 0; x < n; x += 8) {
        const int32x4x2_t v[] = {vld2q_s32(a + x), vld2q_s32(b + x), vld2q_s32(c + x), vld2q_s32(d + x)};
        UNROLL for (int i = 0; i < 4; i++) {
            const int pass = i / 2, odd = i % 2;
            i64x4 sum = {0};
            UNROLL for (int k = 0; k < 4; k++) sum = add_dwords(sum, v[k].val[odd], vdupq_n_s32(TAPS[pass][k]));
            f64x2 *out = (f64x2 *)((pass == LOW ? low : high) + odd * pitch + 4 * x);
            out[0] = vcvtq_f64_s64(vrshlq_s64(sum.low, by)), out[1] = vcvtq_f64_s64(vrshlq_s64(sum.high, by));
        }
    }
}

KERNEL void columnsSecond(u8 *low, u8 *high, const i32 *a, const i32 *b, const i32 *c, const i32 *d, long n, long pitch) {
    columnsLater(low, high, a, b, c, d, n, pitch, 0x1p52);
}

// Every step is exact, since a sum has at most 48 bits.
INLINE i32x4 row_doubles(int pass, const double *even, long pitch, double unit) {
    const double *odd = even + (pitch >> 3), *inputs[] = {odd - 1, even, odd, even + 1};
    i64x2 halves[2];
    UNROLL for (int i = 0; i < 2; i++) {
        f64x2 sum = vdupq_n_f64(0.5);
        UNROLL for (int k = 0; k < 4; k++) sum = vfmaq_n_f64(sum, vld1q_f64(inputs[k] + 2 * i), TAPS[pass][k] * unit);
        halves[i] = vcvtmq_s64_f64(sum);
    }
    return narrow_qwords(halves[0], halves[1]);
}

KERNEL void approximateLater(i32x4 *out, const double *low, long n, long pitch, double unit) {
    for (; n > 0; n -= 4, low += 4) *out++ = row_doubles(LOW, low, pitch, unit);
}

KERNEL void detailsLater(i32x4 *restrict records, const double *low, const double *high, long n, long pitch, double unit) {
    for (; n > 0; n -= 4, records += RECORD, low += 4, high += 4) {
        const i32x4 bands[] = {row_doubles(LOW, high, pitch, unit), row_doubles(HIGH, low, pitch, unit), row_doubles(HIGH, high, pitch, unit)};
        UNROLL for (int band = 0; band < 3; band++) records[band] = bands[band];
    }
}

// Package adm's aligned in float32, from the products of two details. Where that is too coarse to tell, it is in doubt.
typedef struct { i32x4 apart, doubt; } Alignment;

INLINE Alignment alignment(f32x4 dot, f32x4 ref_ref, f32x4 dis_dis) {
    const f32x4 square = dot * dot, bound = ref_ref * 0.9996954135095479f * dis_dis;
    return (Alignment){(i32x4)(vcltzq_f32(dot) | vcltq_f32(square, bound)), (i32x4)vcltq_f32(vabdq_f32(square, bound), bound * 0x1p-18f)};
}

INLINE i32x8 dot_words(const i16x8 *a, const i16x8 *b) { return add_words(mul_words(a[0], b[0]), a[1], b[1]); }

// Below 2^14 the errors of restore's reciprocal and ratio round away, and it clamps dis between 0 and ref.
KERNEL int restoreFirst(i16x8 *records, long n, u16 gain, u16 most, u16 fractional) {
    i16x8 doubts = {0};
    for (; n > 0; n -= 8, records += RECORD) {
        const i16x8 *ref = records + REF, *dis = records + DIS;
        const i32x8 dot = dot_words(ref, dis), ref_ref = dot_words(ref, ref), dis_dis = dot_words(dis, dis);
        const Alignment low = alignment(vcvtq_f32_s32(dot.low), vcvtq_f32_s32(ref_ref.low), vcvtq_f32_s32(dis_dis.low));
        const Alignment high = alignment(vcvtq_f32_s32(dot.high), vcvtq_f32_s32(ref_ref.high), vcvtq_f32_s32(dis_dis.high));
        const i16x8 together = ~narrow_dwords(low.apart, high.apart), gains = together & (i16)gain;
        i16x8 large = {0};
        UNROLL for (int band = 0; band < 3; band++) {
            const i16x8 sign = ref[band] >> 15 | 1, magnitude = vabsq_s16(ref[band]), along = vmaxq_s16(dis[band] * sign, (i16x8){0});
            records[RESTORED + band] = vminq_s16(along, vmaxq_s16(magnitude, vminq_s16(magnitude, vdupq_n_s16(most)) * gains)) * sign;
            large |= magnitude;
        }
        doubts |= records[DOUBT] = narrow_dwords(low.doubt, high.doubt) | large >> 14 | (together & (i16)fractional);
    }
    return any((u32x4)doubts);
}

INLINE f32x4 dot_dwords(const i32x4 *a, const i32x4 *b) {
    return vcvtq_f32_s32(a[0]) * vcvtq_f32_s32(b[0]) + vcvtq_f32_s32(a[1]) * vcvtq_f32_s32(b[1]);
}

INLINE i32x4 truncate(f64x2 low, f64x2 high) { return narrow_qwords(vcvtq_s64_f64(low), vcvtq_s64_f64(high)); }

KERNEL int restoreLater(i32x4 *records, long n, double gainLimit) {
    const i32x4 zero = {0};
    i32x4 doubts = zero;
    for (; n > 0; n -= 4, records += RECORD) {
        const i32x4 *refs = records + REF, *diss = records + DIS;
        const Alignment a = alignment(dot_dwords(refs, diss), dot_dwords(refs, refs), dot_dwords(diss, diss));
        doubts |= records[DOUBT] = a.doubt;
        UNROLL for (int band = 0; band < 3; band++) {
            const i32x4 ref = refs[band], sign = ref >> 31 | 1, magnitude = vabsq_s32(ref), along = vmaxq_s32(diss[band] * sign, zero);
            const i32x4 down = vminq_s32(vclzq_s32(magnitude) - 17, zero), by = down - 15;
            const f64x4 rounded = to_doubles(vrshlq_u32((u32x4)magnitude, down));
            // A magnitude of 0 gives any ratio, and nothing of it is left in the value.
            const u64x4 product = umul_dwords((u32x4)truncate(0x1p30 / rounded.low, 0x1p30 / rounded.high), (u32x4)along);
            const u32x4 ratio = vqmovn_high_u64(vqmovn_u64(vrshlq_u64(product.low, vmovl_s32(vget_low_s32(by)))), vrshlq_u64(product.high, vmovl_high_s32(by)));
            i32x4 value = ROUND_QWORDS(mul_dwords((i32x4)vminq_u32(ratio, vdupq_n_u32(1 << 15)), ref), 15);
            if (any((u32x4)~a.apart)) {
                const f64x4 size = to_doubles((u32x4)vabsq_s32(value));
                const i32x4 gained = vqmovn_high_s64(vqmovn_s64(vcvtq_s64_f64(size.low * gainLimit)), vcvtq_s64_f64(size.high * gainLimit));
                value = vbslq_s32((u32x4)a.apart, value, vminq_s32(gained, along) * sign);
            }
            records[RESTORED + band] = value;
        }
    }
    return any((u32x4)doubts);
}

INLINE i32x8 add_share(i32x8 sum, u16x8 weighted, u16 share) {
    const i16x8 v = ROUND_DWORDS(umul_words(weighted, vdupq_n_u16(share)), 12);
    return (i32x8){vaddw_s16(sum.low, vget_low_s16(v)), vaddw_high_s16(sum.high, v)};
}

KERNEL void weighFirst(i32x4 *restrict weighed, i32x4 *restrict restored, i32x4 *restrict additive, const i16x8 *records, const u32 *weights, long n) {
    for (long x = 0; x < n; x += 8, records += RECORD, weighed += 2 * WEIGHED) {
        UNROLL for (int part = 0; part < 2; part++) {
            i32x4 *out = weighed + part * PART, *spreads = (part ? additive : restored) + (x >> 2);
            i32x8 spread = {0}, own = {0};
            UNROLL for (int band = 0; band < 3; band++) {
                const i16x8 v = part ? records[DIS + band] - records[RESTORED + band] : records[RESTORED + band];
                const i32 weight = (u16)weights[band];
                const i32x8 product = {vmovl_s16(vget_low_s16(v)) * weight, vmovl_high_s16(v) * weight};
                const i32x4 up = vdupq_n_s32(65535);
                const i16x8 weighted = band < 2 ? ROUND_DWORDS(product, 15) : vaddhn_high_s32(vaddhn_s32(product.low, up), product.high, up) >> 1;
                out[band] = vabsq_s32(product.low), out[WEIGHED + band] = vabsq_s32(product.high);
                spread = add_share(spread, (u16x8)vabsq_s16(weighted), 4369), own = add_share(own, (u16x8)vabsq_s16(weighted), 8738);
            }
            spreads[0] = spread.low, spreads[1] = spread.high, out[OWN] = own.low, out[WEIGHED + OWN] = own.high;
        }
    }
}

KERNEL void weighLater(i32x4 *restrict weighed, i32x4 *restrict restored, i32x4 *restrict additive, const i32x4 *records, const u32 *weights, long n) {
    for (long x = 0; x < n; x += 4, records += RECORD, weighed += WEIGHED) {
        UNROLL for (int part = 0; part < 2; part++) {
            // libvmaf takes a half away where it should add one, which is a whole one less than rounding gives.
            i32x4 spread = vdupq_n_s32(-3), own = spread;
            UNROLL for (int band = 0; band < 3; band++) {
                const i32x4 v = part ? records[DIS + band] - records[RESTORED + band] : records[RESTORED + band], sign = v >> 31;
                // A negative value rounds its halves the other way.
                const u64x4 product = umul_dwords((u32x4)vabsq_s32(v), vdupq_n_u32(weights[band]));
                const i64x4 biased = {vaddw_s32((i64x2)product.low, vget_low_s32(sign)), vaddw_high_s32((i64x2)product.high, sign)};
                const i32x4 magnitude = vabsq_s32(ROUND_QWORDS(biased, 28));
                weighed[part * PART + band] = magnitude;
                spread += ROUND_QWORDS(mul_dwords(magnitude, vdupq_n_s32(143165577)), 32);
                own += ROUND_QWORDS(mul_dwords(magnitude, vdupq_n_s32(286331153)), 32);
            }
            (part ? additive : restored)[x >> 2] = spread, weighed[part * PART + OWN] = own;
        }
    }
}

INLINE u64x2 add_products(u64x2 sum, u32x4 a, u32x4 b) { return vmlal_high_u32(vmlal_u32(sum, vget_low_u32(a), vget_low_u32(b)), a, b); }

KERNEL void cubesFirst(u64 *sums, const i16x8 *records, const i32x4 *measured, long n) {
    u64x2 totals[3] = {0};
    for (; n > 0; n -= 8, records += RECORD, measured += 2) {
        UNROLL for (int band = 0; band < 3; band++) {
            const u16x8 x = (u16x8)(vabsq_s16(records[REF + band]) & narrow_dwords(measured[0], measured[1]));
            const u32x8 square = umul_words(x, x);
            totals[band] = add_products(add_products(totals[band], square.low, vmovl_u16(vget_low_u16(x))), square.high, vmovl_high_u16(x));
        }
    }
    UNROLL for (int band = 0; band < 3; band++) sums[band] = vaddvq_u64(totals[band]);
}

INLINE i64x4 round_off(i64x4 v, long shift) { return (i64x4){vrshlq_s64(v.low, vdupq_n_s64(-shift)), vrshlq_s64(v.high, vdupq_n_s64(-shift))}; }

KERNEL void cubesLater(u64 *sums, const i32x4 *records, const i32x4 *measured, long n, long squareShift, long cubeShift) {
    const i64x2 by = vdupq_n_s64(-cubeShift);
    u64x2 totals[3] = {0};
    for (; n > 0; n -= 4, records += RECORD, measured++) {
        UNROLL for (int band = 0; band < 3; band++) {
            const u32x4 x = (u32x4)(vabsq_s32(records[REF + band]) & *measured);
            const u64x4 square = umul_dwords(x, x);
            const u64x4 cube = umul_dwords((u32x4)narrow_qwords((i64x2)(square.low >> squareShift), (i64x2)(square.high >> squareShift)) + 1, x);
            totals[band] += vrshlq_u64(cube.low, by) + vrshlq_u64(cube.high, by);
        }
    }
    UNROLL for (int band = 0; band < 3; band++) sums[band] = vaddvq_u64(totals[band]);
}

// NEON shifts signed qwords, so no cube has a bias and none is counted.
INLINE long mask(u64 *sums, const i32x4 *weighed, const i32x4 *masker, const i32 *above, const i32 *here, const i32 *below,
                 const i32x4 *measured, long n, long shift0, long shift2, int first) {
    i64x2 totals[3] = {0};
    for (; n > 0; n -= 4, weighed += WEIGHED, masker += WEIGHED, measured++, above += 4, here += 4, below += 4) {
        i32x4 threshold = *masker + vld1q_s32(here - 1) + vld1q_s32(here + 1), excess[3];
        UNROLL for (int k = -1; k <= 1; k++) threshold += vld1q_s32(above + k) + vld1q_s32(below + k);
        UNROLL for (int band = 0; band < 3; band++) excess[band] = weighed[band] - (threshold << (first ? 10 + (band & 2) : 0));
        // Smaller ones have squares that round to 0.
        if (vmaxvq_s32(vmaxq_s32(vmaxq_s32(excess[0], excess[1]), excess[2])) < 1 << 14) continue;
        UNROLL for (int band = 0; band < 3; band++) {
            const i32x4 e = vmaxq_s32(excess[band] & *measured, (i32x4){0});
            const i64x4 square = mul_dwords(e, e);
            const i64x4 cube = round_off(mul_dwords(first && band < 2 ? ROUND_QWORDS(square, 29) : ROUND_QWORDS(square, 30), e), band < 2 ? shift0 : shift2);
            totals[band] += cube.low + cube.high;
        }
    }
    UNROLL for (int band = 0; band < 3; band++) sums[band] = vaddvq_s64(totals[band]);
    return 0;
}

KERNEL long maskFirst(u64 *sums, const i32x4 *weighed, const i32x4 *masker, const i32 *above, const i32 *here, const i32 *below,
                      const i32x4 *measured, long n, long shift0, long shift2) {
    return mask(sums, weighed, masker, above, here, below, measured, n, shift0, shift2, 1);
}

KERNEL long maskLater(u64 *sums, const i32x4 *weighed, const i32x4 *masker, const i32 *above, const i32 *here, const i32 *below,
                      const i32x4 *measured, long n, long shift0, long shift2) {
    return mask(sums, weighed, masker, above, here, below, measured, n, shift0, shift2, 0);
}
