// What the kernels of the conversion share. A block takes a tile, and a thread ROWS of the samples in one of its columns.

const int TILE_W = 64, ROWS = 4, TILE_H = ROWS * BLOCK / TILE_W;

// ictcp.filterParams. right and down are the bytes from an input to its neighbours.
struct Filter {
    u64 from, to, x, y;
    int right, down, wide, shift;
    int taps_x, taps_y, pitch_x, pitch_y;
    int width, height, to_pitch;
    float top;
};

struct Column {
    float rows[ROWS];
};

DEVICE int nearest(float v, float top) {
    EXACT float raised = v + 0.5f;
    return int(min(max(raised, 0.0f), top));
}

DEVICE float settled(float v, float top) { return top > 0.0f ? float(nearest(v, top)) : v; }

// Filters a thread's samples straight from the inputs, which gives the bits that two passes would.
DEVICE Column filtered(Filter f, u64 tables, int x, int top, bool rows_first) {
    const u64 along = tables + f.x, down = tables + f.y, left = f.from + u64(load_int(along, x) * f.right);
    int rows[ROWS], offsets[ROWS];
    EXACT float sums[ROWS], inner[ROWS];
    UNROLL for (int i = 0; i < ROWS; i++) {
        rows[i] = min(top + i, f.height - 1), offsets[i] = load_int(down, rows[i]) * f.down;
        sums[i] = 0.0f;
    }
    UNROLL_BY(1) for (int second = 0; second < (rows_first ? f.taps_y : f.taps_x); second++) {
        UNROLL for (int i = 0; i < ROWS; i++) inner[i] = 0.0f;
        UNROLL_BY(2) for (int first = 0; first < (rows_first ? f.taps_x : f.taps_y); first++) {
            const int u = rows_first ? first : second, v = rows_first ? second : first;
            UNROLL for (int i = 0; i < ROWS; i++) {
                const u64 address = left + u64(uint(offsets[i] + v * f.down + u * f.right));
                const float weight = rows_first ? load_float(along, (u + 1) * f.pitch_x + x) : load_float(down, (v + 1) * f.pitch_y + rows[i]);
                inner[i] += weight * float(rows_first || f.wide != 0 ? load_u16(address) >> f.shift : load_u8(address));
            }
        }
        UNROLL for (int i = 0; i < ROWS; i++) {
            const float weight = rows_first ? load_float(down, (second + 1) * f.pitch_y + rows[i]) : load_float(along, (second + 1) * f.pitch_x + x);
            sums[i] += weight * settled(inner[i], f.top);
        }
    }
    Column result;
    UNROLL for (int i = 0; i < ROWS; i++) result.rows[i] = settled(sums[i], f.top);
    return result;
}

DEVICE void put(Filter f, int x, int y, float value) {
    if (y < f.height) store_u16(f.to + u64(y * f.to_pitch + 2 * x), uint(nearest(value, 65535.0f)));
}
