// Reads a level of a float metric's pyramid: the frames' luma, perhaps rescaled, or planes in scratch memory.

// sample.Source
struct Source {
    u64 planes, columns, rows;  // the first in scratch memory, and the scaler's taps in the table
    int width, height, wide;
    float unit;
    int from_frames, scaler_taps, normalized, unused;
};

// One picture of a Source, with its addresses.
struct Picture {
    Plane luma;
    u64 plane, tables;
};

#define PICTURE(name, source, side)                                                                   \
    Picture name;                                                                                     \
    name.luma = REFERENCE(0), name.tables = TABLES;                                                   \
    if (side == 1) name.luma = DISTORTED(0);                                                          \
    name.plane = SCRATCH + source.planes + u64(side * source.width) * u64(4 * source.height)

DEVICE float centred(Source s, Picture picture, int x, int y) {
    EXACT float value = float(sample_at(picture.luma, s.wide, x, y)) * s.unit - 128.0f;
    return value;
}

DEVICE float unscaled_at(Source s, Picture picture, int x, int y) {
    return s.from_frames == 0 ? load_float(picture.plane, y * s.width + x) : centred(s, picture, x, y);
}

DEVICE float value_at(Source s, Picture picture, int x, int y) {
    if (s.scaler_taps == 0) return unscaled_at(s, picture, x, y);
    const u64 columns = picture.tables + s.columns, rows = picture.tables + s.rows;
    EXACT float sum = 0.0f, weights = 0.0f;
    UNROLL_BY(1) for (int v = y * s.scaler_taps; v < (y + 1) * s.scaler_taps; v++) {
        UNROLL_BY(1) for (int u = x * s.scaler_taps; u < (x + 1) * s.scaler_taps; u++) {
            EXACT float weight = load_float(columns, 2 * u + 1) * load_float(rows, 2 * v + 1);
            sum += centred(s, picture, load_int(columns, 2 * u), load_int(rows, 2 * v)) * weight;
            weights += weight;
        }
    }
    return s.normalized != 0 ? divide(sum, weights) : sum;
}
