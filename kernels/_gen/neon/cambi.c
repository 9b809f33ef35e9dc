enum { FLAT = 0x8000, VALUE = 0x7fff, MAX_VALUE = 1024 };

static const u16x8 COUNTING = {0, 1, 2, 3, 4, 5, 6, 7};

KERNEL void raise(u16 *out, long out_len, const u8 *samples) {
    WITHIN(x, out_len, 8) vst1q_u16(out + x, vshll_n_u8(vld1_u8(samples + x), 2));
}

KERNEL void round(u16 *out, long out_len, const u16 *samples, long up, long down) {
    WITHIN(x, out_len, 8) {
        const u16x8 v = vshlq_u16(vld1q_u16(samples + x), vdupq_n_s16(up - down));
        vst1q_u16(out + x, vminq_u16(vrshrq_n_u16(v, 1), vdupq_n_u16(MAX_VALUE)));
    }
}

KERNEL void antiDither(u16 *out, long out_len, const u16 *row, const u16 *below) {
    WITHIN(x, out_len, 8)
    vst1q_u16(out + x, (vld1q_u16(row + x) + vld1q_u16(row + x + 1) + vld1q_u16(below + x) + vld1q_u16(below + x + 1)) >> 2);
}

KERNEL void countFlats(u16 *counts, long counts_len, u16 *flats, const u16 *row, const u16 *below) {
    for (long x = 0; x < counts_len; x += 8) {
        const u16x8 v = vld1q_u16(row + x), now = vceqq_u16(v, vld1q_u16(row + x + 1)) & vceqq_u16(v, vld1q_u16(below + x));
        vst1q_u16(counts + x, vld1q_u16(counts + x) + vld1q_u16(flats + x) - now);
        vst1q_u16(flats + x, now);
    }
    vst1q_u16(counts + counts_len, (u16x8){0});
}

KERNEL void mask(u16 *out, long out_len, const u16 *row, const u16 *counts, u16 threshold) {
    WITHIN(x, out_len, 8) {
        u16x8 rest = vdupq_n_u16(threshold);
        UNROLL for (int k = 0; k < 7; k++) rest -= vld1q_u16(counts + x + k);
        vst1q_u16(out + x, vld1q_u16(row + x) | (rest & FLAT));
    }
}

KERNEL void evens(u16 *out, long out_len, const u16 *row) {
    WITHIN(x, out_len, 8) vst1q_u16(out + x, vld2q_u16(row + 2 * x).val[0]);
}

INLINE u16x8 mode3(u16x8 a, u16x8 b, u16x8 c) {
    return vbslq_u16(vceqq_u16(a, c) | vceqq_u16(b, c), c, vbslq_u16(vceqq_u16(a, b), a, vminq_u16(vminq_u16(a, b), c)));
}

KERNEL void modeAcross(u16 *out, long out_len, const u16 *row) {
    WITHIN(x, out_len, 8)
    vst1q_u16(out + x, mode3(vld1q_u16(row + x) & VALUE, vld1q_u16(row + x + 1) & VALUE, vld1q_u16(row + x + 2) & VALUE));
}

KERNEL void modeDown(u16 *out, long out_len, const u16 *a, const u16 *b, const u16 *c) {
    WITHIN(x, out_len, 8)
    vst1q_u16(out + x, (vld1q_u16(out + x) & FLAT) | mode3(vld1q_u16(a + x), vld1q_u16(b + x), vld1q_u16(c + x)));
}

KERNEL long edges(u16 *out, const u16 *texels, long n, u16 first, u16 bins) {
    long count = 0;
    for (long x = 0; x < n; x += 16) {
        u16x8 same[2];
        UNROLL for (int i = 0; i < 2; i++) {
            const u16 *at = texels + x + 8 * i;
            same[i] = vceqq_u16(vminq_u16(vld1q_u16(at) - first, vdupq_n_u16(bins)), vminq_u16(vld1q_u16(at + 1) - first, vdupq_n_u16(bins)));
        }
        const u64 nibbles = (u64)vshrn_n_u16((u16x8)vuzp1q_u8((u8x16)same[0], (u8x16)same[1]), 4);
        for (u64 changes = ~nibbles & 0x1111111111111111; changes; changes &= changes - 1) out[count++] = x + 1 + __builtin_ctzll(changes) / 4;
    }
    return count;
}

KERNEL void slide(u16 *counts, const u16 *texels, const u16 *edges, long edges_len, long first, long bins, long pitch, long window, i16 sign) {
    for (long run = 0; run < edges_len - 1; run++) {
        const long x = edges[run], bin = texels[x] - first, size = edges[run + 1] - x;
        if ((u64)bin >= (u64)bins) continue;
        // The part of the run within a window rises, stays and falls.
        const u16x8 level = vdupq_n_u16(least(size, window)), end = vdupq_n_u16(size + window);
        u16x8 rising = COUNTING + 1;
        u16 *at = counts + bin * (pitch >> 1) + x;
        for (long left = size + window - 1; left > 0; left -= 8, at += 8, rising += 8)
            vst1q_u16(at, vld1q_u16(at) + vminq_u16(vminq_u16(rising, level), vqsubq_u16(end, rising)) * (u16)sign);
    }
}

typedef struct { u32 first, bins; float weight; } Step;

INLINE f32x4 c_values(uint16x4_t own, uint16x4_t other, float weight, const float *reciprocals) {
    const u64 sums = (u64)(own + other);
    const f32x4 reciprocal = {reciprocals[(u16)sums], reciprocals[(u16)(sums >> 16)], reciprocals[(u16)(sums >> 32)], reciprocals[sums >> 48]};
    return vcvtq_f32_u32(vmull_u16(own, other)) * weight * reciprocal;
}

KERNEL long measure(float *out, const u16 *counts, const u16 *texels, const u16 *edges, long edges_len, long first, long bins, long pitch,
                    const Step *steps, long steps_len, const float *reciprocals) {
    long found = 0;
    const Step *end = steps + steps_len / 3;
    for (long run = 0; run < edges_len - 1; run++) {
        const long x = edges[run], bin = texels[x] - first, size = edges[run + 1] - x;
        if ((u64)bin >= (u64)bins) continue;
        for (long i = 0; i < size; i += 8) {
            const u16 *above = counts + bin * (pitch >> 1) + x + i, *below = above;
            const u16x8 own = vld1q_u16(above);
            f32x4 low = {0}, high = {0};
            for (const Step *step = steps; step < end; step++) {
                above += pitch >> 1, below -= pitch >> 1;
                if ((u32)bin - step->first >= step->bins) continue;
                const u16x8 other = vmaxq_u16(vld1q_u16(above), vld1q_u16(below));
                if (!any((u32x4)other)) continue;
                low = vmaxq_f32(low, c_values(vget_low_u16(own), vget_low_u16(other), step->weight, reciprocals));
                if (size - i > 4) high = vmaxq_f32(high, c_values(vget_high_u16(own), vget_high_u16(other), step->weight, reciprocals));
            }
            vst1q_f32(out + found + i, low);
            vst1q_f32(out + found + i + 4, high);
        }
        found += size;
    }
    return found;
}
