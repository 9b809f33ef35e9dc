#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: speed_decimate_8 DECIMATE BYTES=1
// kernel: speed_decimate_16 DECIMATE
// kernel: speed_subtract_mean
// also without float64
#include "../device.glsl"

struct Params {
    u64 columns, rows, antialias, local_mean;
    int scaled_width, scaled_height, width, height;
    int scaler_taps, normalized, antialias_taps, local_mean_taps;
    float unit;
    int temporal, from_reference;
};
ARGS(Params);

#ifdef DECIMATE
struct Tap {
    int index;
    float weight;
};
VIEW(Taps, Tap, 4);

Plane plane, now;

float centred(int x, int y) {
    if (p.temporal != 0) return float(int(at(plane, x, y) - at(now, x, y))) * p.unit;
    precise float value = float(at(plane, x, y)) * p.unit - 128;
    return value;
}

float read(int x, int y) {
    if (p.scaler_taps == 0) return centred(x, y);
    precise float sum = 0, weights = 0;
    for (int v = 0; v < p.scaler_taps; v++) {
        const Tap down = Taps(h.tables + p.rows).v[y * p.scaler_taps + v];
        for (int u = 0; u < p.scaler_taps; u++) {
            const Tap across = Taps(h.tables + p.columns).v[x * p.scaler_taps + u];
            precise float weight = across.weight * down.weight;
            sum += centred(across.index, down.index) * weight;
            weights += weight;
        }
    }
    return p.normalized != 0 ? divide(sum, weights) : sum;
}
#else
float read(int x, int y) { return Floats(SCRATCH).v[(GROUP.y * p.height + y) * p.width + x]; }
#endif

float filtered(u64 table, int count, int x, int y, int width, int height) {
    Floats taps = Floats(h.tables + table);
    precise float sum = 0;
    for (int i = 0; i < count; i++) {
        const int column = mirror(x - count / 2 + i, width);
        precise float vertical = 0;
        for (int j = 0; j < count; j++) vertical += taps.v[j] * read(column, mirror(y - count / 2 + j, height));
        sum += taps.v[i] * vertical;
    }
    return sum;
}

void main() {
    const int i = GROUP.x * BLOCK + THREAD, x = i % p.width, y = i / p.width, place = GROUP.y * p.width * p.height + i;
    if (y >= p.height || p.temporal != 0 && JOB.planes[PAST].data == 0ul) return;
#ifdef DECIMATE
    plane = JOB.planes[p.temporal != 0 ? (GROUP.y == 0 ? PAST : PAST_DIS) : GROUP.y / 2 * DIS + 1 + GROUP.y % 2];
    now = JOB.planes[GROUP.y == 0 || p.from_reference != 0 ? REF : DIS];
    Floats(SCRATCH).v[place] = filtered(p.antialias, p.antialias_taps, 16 * x, 16 * y, p.scaled_width, p.scaled_height);
#else
    precise float detail = read(x, y) - filtered(p.local_mean, p.local_mean_taps, x, y, p.width, p.height);
    Floats(RESULT).v[place] = detail;
#endif
}
