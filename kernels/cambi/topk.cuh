// The sum of each scale's top k c-values, by radix selection. The grid's y is the scale.
//
// Launches 0 to DIGITS-1 count one digit of the values that agree with the
// k-th largest so far. Launch DIGITS, of one block for each scale, writes the sum.
#pragma once
#include "cvalues.cuh"

namespace cambi {

// cambi.topKParams
struct TopKParams {
    Level levels[SCALES];
    i32 digit;
};

// Positive floats order as their bits do, and c-values lie between 2^-1 and 2^15.
constexpr u32 KEY_BASE = 126u << 23;

// Finds the digit of the rank-th largest value in a histogram, and lowers rank to its rank within that digit.
DEVICE u32 select_digit(const u32 *histogram, u32 &rank) {
    __shared__ u32 bins[RADIX], groups[RADIX / 16], answer[2];
    for (int i = threadIdx.x; i < RADIX; i += BLOCK) bins[i] = histogram[i];
    __syncthreads();
    if (threadIdx.x < RADIX / 16) {
        u32 sum = 0;
        UNROLL for (int i = 0; i < 16; i++) sum += bins[16 * threadIdx.x + i];
        groups[threadIdx.x] = sum;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        int group = RADIX / 16 - 1;
        while (groups[group] < rank) rank -= groups[group--];
        int digit = 16 * group + 15;
        while (bins[digit] < rank) rank -= bins[digit--];
        answer[0] = digit, answer[1] = rank;
    }
    __syncthreads();
    rank = answer[1];
    return answer[0];
}

DEVICE void top_k(const Header &h, const TopKParams &p) {
    __shared__ u32 histogram[RADIX];
    const Level &level = p.levels[blockIdx.y];
    Selection *selection = h.zeroed<Selection>(0) + blockIdx.y;
    u64 *result = h.result<u64>() + blockIdx.y;
    const u32 count = selection->count;
    if (count <= u32(level.top_k)) {  // zeros make up the rest
        if (p.digit == DIGITS && threadIdx.x == 0) *result = selection->total;
        return;
    }
    if (blockIdx.x * BLOCK >= count) return;

    u32 prefix = 0, rank = level.top_k;
    for (int d = 0; d < p.digit; d++) prefix = prefix << RADIX_BITS | select_digit(selection->histograms[d], rank);
    if (p.digit == DIGITS) {
        u64 sum[1] = {};
        for (u32 i = threadIdx.x; i < RADIX; i += BLOCK) {
            const u32 key = (prefix & ~(RADIX - 1)) | i;
            const u32 taken = key > prefix ? selection->histograms[DIGITS - 1][i] : key == prefix ? rank : 0;
            sum[0] += taken * q24(__uint_as_float(key + KEY_BASE));
        }
        const u64 total = block_sum(sum);
        if (threadIdx.x == 0) *result = total + selection->above;
        return;
    }

    for (int i = threadIdx.x; i < RADIX; i += BLOCK) histogram[i] = 0;
    __syncthreads();
    const int shift = RADIX_BITS * (DIGITS - 1 - p.digit);
    const float *list = h.scratch<float>(level.list);
    u64 above[1] = {};
    for (u32 i = blockIdx.x * BLOCK + threadIdx.x; i < count; i += gridDim.x * BLOCK) {
        const float value = __ldg(list + i);
        const u32 key = (__float_as_uint(value) - KEY_BASE) >> shift;
        if (key >> RADIX_BITS == prefix) atomicAdd(histogram + key % RADIX, 1u);
        if (key >> RADIX_BITS > prefix) above[0] += q24(value);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < RADIX; i += BLOCK) {
        if (histogram[i]) atomicAdd(&selection->histograms[p.digit][i], histogram[i]);
    }
    if (p.digit == DIGITS - 1) block_add(&selection->above, above);
}

}  // namespace cambi

KERNEL(cambi_top_k, cambi::TopKParams, 4, cambi::top_k)
