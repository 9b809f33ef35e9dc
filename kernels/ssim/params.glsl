// What SSIM's kernels share.
#include "../device.glsl"

// ssim.params
struct Params {
    u64 scratch, result;
    int source_width, source_height, width, height, scale, from_frames;
    float unit;
};
ARGS(Params);

float read(Plane plane, int x, int y) {
    precise float value = float(luma(plane, x, y)) * p.unit;
    return value;
}

// A product that is rounded to a float, to be added up as a double.
double term(float a, float b) {
    precise float product = a * b;
    return double(product);
}
