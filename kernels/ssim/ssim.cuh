// SSIM with libvmaf's mix of float and double arithmetic; ssim.go explains it.
#pragma once
#include "../device.cuh"

namespace ssim {

constexpr int WINDOW = 11, TILE = 32, SPAN = TILE + WINDOW - 1;

// ssim.params
struct Params {
    u64 scratch, result;
    i32 source_width, source_height, width, height, scale, from_frames;
    float unit;
};

DEVICE constexpr float tap(int k) {
    constexpr float taps[6] = {0.001028f, 0.007599f, 0.036001f, 0.109361f, 0.213006f, 0.266012f};
    return taps[k < 6 ? k : 10 - k];
}

DEVICE int symmetric(int i, int size) { return i < 0 ? -1 - i : i >= size ? 2 * size - 1 - i : i; }

// One thread averages one box of both pictures.
template <typename T> DEVICE void decimate(const Header &h, const Params &p) {
    const int x = blockIdx.x * BLOCK + threadIdx.x, y = blockIdx.y;
    if (x >= p.width) return;
    const Plane planes[2] = {h.job().ref[0], h.job().dis[0]};
    const float weight = 1.0f / (p.scale * p.scale);
    double sums[2] = {};
    for (int v = 0; v < p.scale; v++) {
        const int row = symmetric(y * p.scale - p.scale / 2 + v, p.source_height);
        for (int u = 0; u < p.scale; u++) {
            const int column = symmetric(x * p.scale - p.scale / 2 + u, p.source_width);
            UNROLL for (int i = 0; i < 2; i++) sums[i] += float(planes[i].luma<T>(column, row)) * p.unit * weight;
        }
    }
    UNROLL for (int i = 0; i < 2; i++) h.scratch<float>(0)[(i * p.height + y) * p.width + x] = sums[i];
}

DEVICE void add_pixel(double (&sums)[4], const float (&m)[5]) {
    constexpr float c1 = (0.01f * 255) * (0.01f * 255), c2 = (0.03f * 255) * (0.03f * 255), c3 = c2 / 2;
    const float var_ref = fmaxf(m[2] - m[0] * m[0], 0), var_dis = fmaxf(m[3] - m[1] * m[1], 0);
    const float deviations = sqrtf(var_ref * var_dis);
    float covariance = m[4] - m[0] * m[1];
    if (covariance < 0 && deviations <= 0) covariance = 0;
    const double l = (2.0 * m[0] * m[1] + c1) / (m[0] * m[0] + m[1] * m[1] + c1);
    const double c = (2.0 * deviations + c2) / (var_ref + var_dis + c2);
    const double s = (covariance + c3) / (deviations + c3);
    sums[0] += l * c * s, sums[1] += l, sums[2] += c, sums[3] += s;
}

// Reads smaller pictures that another kernel has made, or the frames themselves.
template <typename T> DEVICE void measure(const Header &h, const Params &p) {
    __shared__ float pictures[2][SPAN][SPAN], rows[5][SPAN][TILE];
    const int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    const Plane planes[2] = {h.job().ref[0], h.job().dis[0]};
    for (int i = threadIdx.x; i < SPAN * SPAN; i += BLOCK) {
        const int x = min(left + i % SPAN, p.width - 1), y = min(top + i / SPAN, p.height - 1);
        UNROLL for (int k = 0; k < 2; k++)
            pictures[k][i / SPAN][i % SPAN] =
                p.from_frames ? planes[k].luma<T>(x, y) * p.unit : h.scratch<float>(p.scratch)[(k * p.height + y) * p.width + x];
    }
    __syncthreads();

    for (int i = threadIdx.x; i < SPAN * TILE; i += BLOCK) {
        const int x = i % TILE, y = i / TILE;
        double m[5] = {};
        UNROLL for (int k = 0; k < WINDOW; k++) {
            const float a = pictures[0][y][x + k], b = pictures[1][y][x + k];
            m[0] += a * tap(k), m[1] += b * tap(k), m[2] += a * a * tap(k), m[3] += b * b * tap(k), m[4] += a * b * tap(k);
        }
        UNROLL for (int q = 0; q < 5; q++) rows[q][y][x] = m[q];
    }
    __syncthreads();

    double sums[4] = {};
    for (int i = threadIdx.x; i < TILE * TILE; i += BLOCK) {
        const int x = i % TILE, y = i / TILE;
        if (left + x + WINDOW > p.width || top + y + WINDOW > p.height) continue;
        float m[5];
        UNROLL for (int q = 0; q < 5; q++) {
            double sum = 0;
            UNROLL for (int k = 0; k < WINDOW; k++) sum += rows[q][y + k][x] * tap(k);
            m[q] = sum;
        }
        add_pixel(sums, m);
    }
    const double total = block_sum(sums);
    if (threadIdx.x < 4) h.result<double>(p.result)[4 * (blockIdx.y * gridDim.x + blockIdx.x) + threadIdx.x] = total;
}

}  // namespace ssim

KERNEL_PER_DEPTH(ssim_decimate, ssim::Params, 4, ssim::decimate)
KERNEL_PER_DEPTH(ssim_measure, ssim::Params, 3, ssim::measure)
