// SpEED's filters. Only the one sample in 256 that survives decimation is computed.
// The grid's y is the plane: U and V of the reference, then of the distorted picture.
// For the change of luma since the frame before, it is the picture.
#pragma once
#include "../device.cuh"

namespace speed {

// resample.Tap
struct Tap {
    i32 index;
    float weight;
};

// speed.params
struct Params {
    u64 columns, rows, antialias, local_mean;  // table offsets
    i32 scaled_width, scaled_height, width, height;
    i32 scaler_taps, normalize, antialias_taps, local_mean_taps;
    float unit;
    i32 temporal, from_reference;
};

// Filters vertically and then horizontally, in libvmaf's order of additions.
template <typename Read> DEVICE float filter(const float *taps, int count, int x, int y, int width, int height, Read read) {
    float sum = 0;
    for (int i = 0; i < count; i++) {
        const int column = mirror(x - count / 2 + i, width);
        float vertical = 0;
        for (int j = 0; j < count; j++) vertical += taps[j] * read(column, mirror(y - count / 2 + j, height));
        sum += taps[i] * vertical;
    }
    return sum;
}

template <typename T> DEVICE void decimate(const Header &h, const Params &p) {
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= p.width * p.height) return;
    const Job &job = h.job();
    const Plane plane = p.temporal ? (blockIdx.y ? job.past_dis : job.past)[0] : (blockIdx.y < 2 ? job.ref : job.dis)[1 + blockIdx.y % 2];
    const Plane now = (blockIdx.y && !p.from_reference ? job.dis : job.ref)[0];
    if (plane.data == nullptr) return;
    const auto sample = [&](int x, int y) { return p.temporal ? i32(plane.at<T>(x, y) - now.at<T>(x, y)) * p.unit : plane.at<T>(x, y) * p.unit - 128; };
    const auto scaled = [&](int x, int y) {
        const Tap *across = h.table<Tap>(p.columns) + x * p.scaler_taps, *down = h.table<Tap>(p.rows) + y * p.scaler_taps;
        float sum = 0, weights = 0;
        for (int v = 0; v < p.scaler_taps; v++) {
            for (int u = 0; u < p.scaler_taps; u++) {
                const float weight = across[u].weight * down[v].weight;
                sum += sample(across[u].index, down[v].index) * weight;
                weights += weight;
            }
        }
        return p.normalize ? sum / weights : sum;
    };
    const float *taps = h.table<float>(p.antialias);
    const int x = 16 * (i % p.width), y = 16 * (i / p.width);
    h.scratch<float>(0)[blockIdx.y * p.width * p.height + i] =
        p.scaler_taps ? filter(taps, p.antialias_taps, x, y, p.scaled_width, p.scaled_height, scaled)
                      : filter(taps, p.antialias_taps, x, y, p.scaled_width, p.scaled_height, sample);
}

DEVICE void subtract_mean(const Header &h, const Params &p) {
    const int i = blockIdx.x * BLOCK + threadIdx.x, start = blockIdx.y * p.width * p.height;
    if (i >= p.width * p.height || (p.temporal && h.job().past[0].data == nullptr)) return;
    const float *plane = h.scratch<float>(0) + start;
    h.result<float>()[start + i] = plane[i] - filter(h.table<float>(p.local_mean), p.local_mean_taps, i % p.width, i / p.width,
                                                     p.width, p.height, [&](int x, int y) { return plane[y * p.width + x]; });
}

}  // namespace speed

KERNEL_PER_DEPTH(speed_decimate, speed::Params, 4, speed::decimate)
KERNEL(speed_subtract_mean, speed::Params, 4, speed::subtract_mean)
