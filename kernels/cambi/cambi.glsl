// What CAMBI's kernels share.
#include "../device.glsl"

const int SCALES = 5;
const uint FLAT = 0x8000, VALUE = 0x7fff;

// cambi.level
struct Level {
    u64 texels, list;
    int width, height, first_block, top_k;
};

// cambi.selection, as offsets in bytes.
const int RADIX_BITS = 9, RADIX = 1 << RADIX_BITS, DIGITS = 3;
const int COUNT = 0, TOTAL = 8, ABOVE = 16, HISTOGRAMS = 24, SELECTION_SIZE = HISTOGRAMS + 4 * DIGITS * RADIX;

u64 q24(float value) { return u64(value * 16777216.0); }
