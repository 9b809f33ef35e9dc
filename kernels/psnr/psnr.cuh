// The sum of squared errors of one plane.
#pragma once
#include "../sample/sample.cuh"

namespace psnr {

// psnr.params
struct Params {
    sample::Area area;
    i32 rounded;
};

template <typename T> DEVICE void squared_error(const Header &h, const Params &p) {
    const Plane ref = h.job().ref[p.area.plane], dis = h.job().dis[p.area.plane];
    u64 sum[1] = {};
    sample::for_each(p.area.width, p.area.height, [&](int x, int y) {
        const u32 error = abs(i32(ref.at<T>(x, y) - dis.at<T>(x, y)));
        sum[0] += sizeof(T) > 1 && p.rounded ? u32(float(error * error)) : error * error;
    });
    block_add(h.result<u64>() + p.area.plane, sum);
}

}  // namespace psnr

KERNEL_PER_DEPTH(psnr_squared_error, psnr::Params, 4, psnr::squared_error)
