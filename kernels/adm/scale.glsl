// What ADM's kernels share.
#include "../device.glsl"

const int SUMS = 9;

// adm.scale
struct Scale {
    u64 gain_limits[2];  // the bits of a float64
    u64 source, next, rows;
    int source_width, source_height, width, height;
    int left, top, measure, aim;
    int vertical_shift, horizontal_shift;
    uint weight[3];
    int cube_shift[3];
    int den_square_shift, den_cube_shift, den_row_shift, row_shift;
};

int round_off(int value, int shift) { return (value + (1 << shift >> 1)) >> shift; }
uint round_off(uint value, int shift) { return (value + (1u << shift >> 1)) >> shift; }
i64 round_off(i64 value, int shift) { return (value + (1l << shift >> 1)) >> shift; }
u64 round_off(u64 value, int shift) { return (value + (1ul << shift >> 1)) >> shift; }
