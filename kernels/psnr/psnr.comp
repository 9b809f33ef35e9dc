#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: psnr_squared_error_8 BYTES=1
// kernel: psnr_squared_error_16
#include "../sample/sample.glsl"

struct Params {
    Area area;
    int rounded;
};
ARGS(Params);

void main() {
    const Plane ref = JOB.planes[REF + p.area.plane], dis = JOB.planes[DIS + p.area.plane];
    u64 sum = 0ul;
    FOR_EACH(p.area.width, p.area.height) {
        const uint error = at(ref, x, y) - at(dis, x, y);
        sum += p.rounded != 0 ? as_float_holds(error * error) : error * error;
    }
    block_add(RESULT + 8 * p.area.plane, sum);
}
