// Sums of luma over a coarse grid. A block takes one row of cells; the grid's y is the picture.
#pragma once
#include "../device.cuh"

namespace thumbnail {

constexpr int COLUMNS = 32, ROWS = 18;

// thumbnail.params
struct Params {
    i32 width, height, step;
};

template <typename T> DEVICE void sums(const Header &h, const Params &p) {
    __shared__ u32 cells[COLUMNS];
    const Plane plane = blockIdx.y ? h.job().dis[0] : h.job().ref[0];
    const int top = blockIdx.x * p.height / ROWS, bottom = (blockIdx.x + 1) * p.height / ROWS;
    if (threadIdx.x < COLUMNS) cells[threadIdx.x] = 0;
    __syncthreads();
    for (int x = threadIdx.x; x < p.width; x += BLOCK) {
        u32 sum = 0;
        for (int y = top; y < bottom; y += p.step) sum += plane.luma<T>(x, y);
        atomicAdd(cells + ((x + 1) * COLUMNS - 1) / p.width, sum);
    }
    __syncthreads();
    if (threadIdx.x < COLUMNS) h.result<u32>()[(blockIdx.y * ROWS + blockIdx.x) * COLUMNS + threadIdx.x] = cells[threadIdx.x];
}

}  // namespace thumbnail

KERNEL_PER_DEPTH(thumbnail_sums, thumbnail::Params, 4, thumbnail::sums)
