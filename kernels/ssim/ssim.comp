#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: ssim_measure_8 BYTES=1
// kernel: ssim_measure_16
//
// The five moments take turns in shared memory.
#include "params.glsl"

const int WINDOW = 11, TILE = 32, SPAN = TILE + WINDOW - 1, PER_THREAD = TILE * TILE / BLOCK;
const float TAPS[WINDOW] = {0.001028, 0.007599, 0.036001, 0.109361, 0.213006, 0.266012, 0.213006, 0.109361, 0.036001, 0.007599, 0.001028};

shared float pictures[2][SPAN * SPAN], rows[SPAN * TILE];
shared dvec4 partial[BLOCK];

// The index, and its luminance, contrast and structure.
dvec4 pixel(float m[5]) {
    precise float k1 = 0.01, k2 = 0.03;  // not const, which would be folded as doubles
    precise float c1 = (k1 * 255) * (k1 * 255), c2 = (k2 * 255) * (k2 * 255), c3 = c2 * 0.5;
    precise float var_ref = max(m[2] - m[0] * m[0], 0), var_dis = max(m[3] - m[1] * m[1], 0), variances = var_ref * var_dis;
    precise float deviations = root(variances), covariance = m[4] - m[0] * m[1];
    if (covariance < 0 && deviations <= 0) covariance = 0;
    precise float energy = m[0] * m[0] + m[1] * m[1] + c1, variance = var_ref + var_dis + c2;
    precise float structure = covariance + c3, most = deviations + c3;
    precise double l = (2.0lf * double(m[0]) * double(m[1]) + double(c1)) / double(energy);
    precise double c = (2.0lf * double(deviations) + double(c2)) / double(variance);
    precise double s = double(divide(structure, most)), index = l * c * s;
    return dvec4(index, l, c, s);
}

void filter_rows(int moment) {
    for (int i = THREAD; i < SPAN * TILE; i += BLOCK) {
        precise double sum = 0;
        UNROLL for (int k = 0; k < WINDOW; k++) {
            const int place = i / TILE * SPAN + i % TILE + k;
            const float a = pictures[0][place], b = pictures[1][place];
            precise float value = moment == 0 ? a : moment == 1 ? b : moment == 2 ? a * a : moment == 3 ? b * b : a * b;
            sum += term(value, TAPS[k]);
        }
        rows[i] = float(sum);
    }
}

void main() {
    const int left = GROUP.x * TILE, top = GROUP.y * TILE;
    for (int i = THREAD; i < SPAN * SPAN; i += BLOCK) {
        const int x = min(left + i % SPAN, p.width - 1), y = min(top + i / SPAN, p.height - 1);
        UNROLL for (int k = 0; k < 2; k++)
            pictures[k][i] = p.from_frames != 0 ? read(JOB.planes[k * DIS], x, y) : Floats(SCRATCH + p.scratch).v[(k * p.height + y) * p.width + x];
    }

    float moments[PER_THREAD][5];
    UNROLL for (int moment = 0; moment < 5; moment++) {
        barrier();
        filter_rows(moment);
        barrier();
        UNROLL for (int n = 0; n < PER_THREAD; n++) {
            precise double sum = 0;
            for (int k = 0; k < WINDOW; k++) sum += term(rows[n * BLOCK + THREAD + k * TILE], TAPS[k]);
            moments[n][moment] = float(sum);
        }
    }

    precise dvec4 sums = dvec4(0);
    UNROLL for (int n = 0; n < PER_THREAD; n++) {
        const int i = n * BLOCK + THREAD;
        if (left + i % TILE + WINDOW <= p.width && top + i / TILE + WINDOW <= p.height) sums += pixel(moments[n]);
    }
    // A tree in shared memory adds in the same order whatever the subgroup size.
    partial[THREAD] = sums;
    for (int reach = BLOCK / 2; reach > 0; reach /= 2) {
        barrier();
        if (THREAD < reach) partial[THREAD] += partial[THREAD + reach];
    }
    if (THREAD == 0) {
        UNROLL for (int k = 0; k < 4; k++) Doubles(RESULT + p.result).v[4 * (GROUP.y * int(gl_NumWorkGroups.x) + GROUP.x) + k] = partial[0][k];
    }
}
