// VIF's statistic: the information in each pixel's local moments.
#pragma once
#include "../device.cuh"

namespace vif {

constexpr int SCALES = 4;
constexpr i32 NOISE = 2 << 16;  // variance of the visual noise, Q16

// vif.params
struct Params {
    double gain_limit, second_limit;
    u64 source, next;  // scratch offsets; a word holds ref in its low half and dis in its high half
    i32 width, height, depth, measure, scale;
};

// log2 in Q11 of a value of at least 2^16.
DEVICE i32 log2_q11(const u16 *table, u32 value) {
    const int excess = 16 - __clz(value);
    return __ldg(table + ((value >> excess) - 32768)) + 2048 * excess;
}

DEVICE i32 log2_q11(const u16 *table, u64 value) {
    const int excess = 48 - __clzll(value);
    return __ldg(table + (u32(value >> excess) - 32768)) + 2048 * excess;
}

DEVICE u32 product_q32(u32 a, u32 b) { return (u64(a) * b + (1u << 31)) >> 32; }

struct Sums {
    const u16 *logarithms;
    u32 num_log = 0, second_num_log = 0, den_log = 0, flat_count = 0;
    u64 flat_variance = 0;

    // The moments are in Q16.
    DEVICE void add(const Params &p, i32 var_ref, i32 var_dis, i32 covariance) {
        var_dis = max(var_dis, 0);
        if (var_ref < NOISE) {
            flat_variance += u32(var_dis);
            flat_count++;
            return;
        }
        den_log += log2_q11(logarithms, u32(var_ref) + NOISE) - 2048 * 17;
        if (covariance <= 0 || var_dis == 0) return;
        const double gain = covariance / (var_ref + 65536 * 1.0e-10), rest = var_dis - gain * covariance;
        const u32 noise = (rest > 0 ? u32(rest) : 0) + NOISE, log_of_noise = log2_q11(logarithms, noise);
        const auto information = [&](double limit) {
            const double limited = gain < limit ? gain : limit;
            return log2_q11(logarithms, u64(limited * limited * var_ref) + noise) - log_of_noise;
        };
        num_log += information(p.gain_limit);
        if (p.second_limit != 0) second_num_log += information(p.second_limit);
    }

    // Adds the block's sums to the result. Every thread must call it.
    DEVICE void finish(const Header &h, const Params &p) const {
        u64 totals[5] = {num_log, den_log, flat_variance, flat_count, second_num_log}, *result = h.result<u64>() + 4 * p.scale;
        const u64 sum = block_sum(totals);
        if (sum != 0 && threadIdx.x < 4) atomicAdd(result + threadIdx.x, sum);
        if (sum != 0 && threadIdx.x > 0 && p.second_limit != 0) atomicAdd(result + 4 * SCALES + threadIdx.x % 4, sum);
    }
};

}  // namespace vif
