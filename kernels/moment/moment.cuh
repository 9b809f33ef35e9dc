// The sums of both pictures' luma and of its squares.
#pragma once
#include "../sample/sample.cuh"

namespace moment {

template <typename T> DEVICE void sums(const Header &h, const sample::Area &area) {
    const Plane planes[2] = {h.job().ref[0], h.job().dis[0]};
    u64 sums[4] = {};
    sample::for_each(area.width, area.height, [&](int x, int y) {
        UNROLL for (int i = 0; i < 2; i++) {
            const u32 v = planes[i].luma<T>(x, y);
            sums[i] += v;
            sums[2 + i] += sizeof(T) > 1 ? u32(float(v * v)) : v * v;
        }
    });
    block_add(h.result<u64>(), sums);
}

}  // namespace moment

KERNEL_PER_DEPTH(moment_sums, sample::Area, 4, moment::sums)
