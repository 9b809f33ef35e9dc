#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: cambi_mask_8 BYTES=1
// kernel: cambi_mask_16
#include "cambi.glsl"

struct Params {
    u64 columns, rows, texels;
    int width, height, out_width, stride;
    int depth, anti_dither, threshold, reference;
};
ARGS(Params);

const int MASK_W = BLOCK - 8, MASK_H = 16, MASK_ROWS = MASK_H + 8;
shared uint samples[MASK_ROWS / 2][BLOCK];  // two rows in a word
shared uint counts[MASK_H / 4][BLOCK];      // a byte for each row

uint beside(int row, int distance) { return samples[row / 2][min(THREAD + distance, BLOCK - 1)] >> (16 * (row % 2)) & 0xffffu; }

void main() {
    const int t = THREAD, x = GROUP.x * MASK_W - 3 + t, top = GROUP.y * MASK_H - 3;
    const Plane plane = JOB.planes[p.reference != 0 ? REF : DIS];
    const int column = I32s(h.tables + p.columns).v[clamp(x, 0, p.width - 1)];
    const int up = max(10 - p.depth, 0), down = max(p.depth - 10, 0);
    uint own[MASK_ROWS], right[MASK_ROWS];
    UNROLL for (int i = 0; i < MASK_ROWS; i++) {
        const int row = I32s(h.tables + p.rows).v[clamp(top + i, 0, p.height - 1)];
        own[i] = min(((luma(plane, column, row) << up) + (1u << down >> 1)) >> down, 1024u);
    }
    UNROLL for (int i = 0; i < MASK_ROWS; i += 2) samples[i / 2][t] = own[i] | own[i + 1] << 16;
    barrier();

    UNROLL for (int i = 0; i < MASK_ROWS; i++) right[i] = beside(i, 1);
    if (p.anti_dither != 0) {
        UNROLL for (int i = 0; i < MASK_ROWS; i++) own[i] += right[i], right[i] += beside(i, 2);
        UNROLL for (int i = 0; i + 1 < MASK_ROWS; i++) own[i] = (own[i] + own[i + 1]) >> 2, right[i] = (right[i] + right[i + 1]) >> 2;
    }
    uint flat_rows = 0;
    UNROLL for (int i = 0; i < MASK_H + 6; i++)
        flat_rows |= uint(((own[i] ^ right[i]) | (own[i] ^ own[i + 1]) | uint(uint(top + i) >= uint(p.height))) == 0) << i;
    if (x < 0 || x >= p.width) flat_rows = 0;
    uvec4 totals = uvec4(0);
    UNROLL for (int i = 0; i < MASK_H; i++) totals[i / 4] |= uint(bitCount(flat_rows >> i & 127)) << (8 * (i % 4));
    UNROLL for (int word = 0; word < 4; word++) counts[word][t] = totals[word];
    barrier();

    const int halved = p.stride - 1;
    if (t < 3 || t >= MASK_W + 3 || x >= p.width || (x & halved) != 0) return;
    UNROLL for (int k = 1; k <= 3; k++) {
        UNROLL for (int word = 0; word < 4; word++) totals[word] += counts[word][t - k] + counts[word][t + k];
    }
    U16s texels = U16s(SCRATCH + p.texels);
    UNROLL for (int i = 0; i < MASK_H; i++) {
        const int y = top + 3 + i;
        const bool masked = int(totals[i / 4] >> (8 * (i % 4)) & 255) > p.threshold;
        if (y < p.height && (i & halved) == 0) texels.v[(y >> halved) * p.out_width + (x >> halved)] = uint16_t(own[i + 3] | (masked ? FLAT : 0u));
    }
}
