#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: cambi_top_k
#include "cambi.glsl"

struct Params {
    Level levels[SCALES];
    int digit;
};
ARGS(Params);

const uint KEY_BASE = 126u << 23;
shared uint bins[RADIX], groups[RADIX / 16], answer[2];

uint select_digit(U32s histograms, int place, inout uint rank) {
    for (int i = THREAD; i < RADIX; i += BLOCK) bins[i] = histograms.v[place * RADIX + i];
    barrier();
    if (THREAD < RADIX / 16) {
        uint sum = 0;
        UNROLL for (int i = 0; i < 16; i++) sum += bins[16 * THREAD + i];
        groups[THREAD] = sum;
    }
    barrier();
    if (THREAD == 0) {
        int group = RADIX / 16 - 1;
        while (group > 0 && groups[group] < rank) rank -= groups[group--];
        int digit = 16 * group + 15;
        while (digit > 0 && bins[digit] < rank) rank -= bins[digit--];
        answer[0] = digit, answer[1] = rank;
    }
    barrier();
    rank = answer[1];
    return answer[0];
}

void main() {
    const Level level = p.levels[GROUP.y];
    const u64 selection = ZEROED + GROUP.y * SELECTION_SIZE;
    U32s histograms = U32s(selection + HISTOGRAMS);
    const uint count = U32s(selection + COUNT).v[0];
    if (count <= uint(level.top_k)) {
        if (p.digit == DIGITS && THREAD == 0) U64s(RESULT).v[GROUP.y] = U64s(selection + TOTAL).v[0];
        return;
    }
    if (GROUP.x * BLOCK >= count) return;

    uint prefix = 0, rank = level.top_k;
    for (int d = 0; d < p.digit; d++) prefix = prefix << RADIX_BITS | select_digit(histograms, d, rank);
    u64 sum = 0ul;
    if (p.digit == DIGITS) {
        for (uint i = THREAD; i < RADIX; i += BLOCK) {
            const uint key = (prefix & ~uint(RADIX - 1)) | i;
            sum += (key > prefix ? bins[i] : key == prefix ? rank : 0u) * q24(uintBitsToFloat(key + KEY_BASE));
        }
        block_add(RESULT + 8 * GROUP.y, sum + (THREAD == 0 ? U64s(selection + ABOVE).v[0] : 0ul));
        return;
    }

    for (int i = THREAD; i < RADIX; i += BLOCK) bins[i] = 0;
    barrier();
    Floats list = Floats(SCRATCH + level.list);
    for (uint i = GROUP.x * BLOCK + THREAD; i < count; i += gl_NumWorkGroups.x * BLOCK) {
        const float value = list.v[i];
        const uint key = (floatBitsToUint(value) - KEY_BASE) >> (RADIX_BITS * (DIGITS - 1 - p.digit));
        if (key >> RADIX_BITS == prefix) atomicAdd(bins[key % RADIX], 1u);
        if (key >> RADIX_BITS > prefix) sum += q24(value);
    }
    barrier();
    for (int i = THREAD; i < RADIX; i += BLOCK) {
        if (bins[i] != 0) atomicAdd(histograms.v[p.digit * RADIX + i], bins[i]);
    }
    if (p.digit == DIGITS - 1) block_add(selection + ABOVE, sum);
}
