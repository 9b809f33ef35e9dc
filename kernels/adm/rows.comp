#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: adm_sum_rows
#include "scale.glsl"

ARGS(Scale[4]);

void main() {
    const Scale s = p[GROUP.x];
    begin_sums();
    for (int k = 0; k < SUMS; k++) {
        u64 sum = 0ul;
        for (int y = THREAD; y < s.height; y += BLOCK) {
            const u64 row = U64s(ZEROED + s.rows).v[(GROUP.y * SUMS + k) * s.height + y];
            sum += k < 3 ? round_off(row, s.den_row_shift) : u64(round_off(i64(row), s.row_shift));
        }
        add_sum(k, sum);
    }
    add_sums_to(RESULT + 8 * SUMS * (4 * GROUP.y + GROUP.x));
}
