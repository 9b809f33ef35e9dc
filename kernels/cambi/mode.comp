#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: cambi_mode
#include "cambi.glsl"

struct Params {
    u64 source, target;
    int source_in_result, target_in_result;
    int source_width, stride, width, height;
};
ARGS(Params);

const int MODE_H = 8;

uint mode3(uint a, uint b, uint c) { return a == b || a == c ? a : b == c ? b : min(a, min(b, c)); }

void main() {
    const int x = GROUP.x * BLOCK + THREAD, top = GROUP.y * MODE_H;
    if (x >= p.width) return;
    U16s source = U16s((p.source_in_result != 0 ? RESULT : SCRATCH) + p.source);
    U16s target = U16s((p.target_in_result != 0 ? RESULT : SCRATCH) + p.target);
    const int side = x == 0 || x == p.width - 1 ? 0 : p.stride;
    uint centre[MODE_H + 2], across[MODE_H + 2];
    UNROLL for (int i = 0; i < MODE_H + 2; i++) {
        const int place = (clamp(top - 1 + i, 0, p.height - 1) * p.source_width + x) * p.stride;
        centre[i] = uint(source.v[place]);
        across[i] = mode3(uint(source.v[place - side]) & VALUE, centre[i] & VALUE, uint(source.v[place + side]) & VALUE);
    }
    UNROLL for (int i = 0; i < MODE_H; i++) {
        const int y = top + i;
        const uint value = y == 0 || y == p.height - 1 ? centre[i + 1] : mode3(across[i], across[i + 1], across[i + 2]) | (centre[i + 1] & FLAT);
        if (y < p.height) target.v[y * p.width + x] = uint16_t(value);
    }
}
