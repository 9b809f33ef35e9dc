// Work on samples that belongs to no metric.
#pragma once
#include "../device.cuh"

namespace sample {

constexpr int TILE_H = 16;

// Calls visit(x, y) for this thread's samples of a plane that is cut into tiles of BLOCK by TILE_H.
template <typename Visit> DEVICE void for_each(int width, int height, Visit visit) {
    const int x = blockIdx.x * BLOCK + threadIdx.x, top = blockIdx.y * TILE_H;
    if (x >= width) return;
    if (top + TILE_H <= height) {
        UNROLL for (int i = 0; i < TILE_H; i++) visit(x, top + i);
    } else {
        for (int y = top; y < height; y++) visit(x, y);
    }
}

// sample.Area
struct Area {
    i32 plane, width, height;
};

// sample.usedBitsParams
struct UsedBitsParams {
    Area area;
    i32 ref, dis;
};

DEVICE void used_bits(const Header &h, const UsedBitsParams &p) {
    const Plane ref = h.job().ref[p.area.plane], dis = h.job().dis[p.area.plane];
    u32 bits = 0;
    for_each(p.area.width, p.area.height, [&](int x, int y) {
        if (p.ref) bits |= ref.at<u16>(x, y);
        if (p.dis) bits |= dis.at<u16>(x, y) << 16;
    });
    if (bits & ~*h.result<volatile u32>()) atomicOr(h.result<u32>(), bits);
}

}  // namespace sample

KERNEL(sample_used_bits, sample::UsedBitsParams, 4, sample::used_bits)
