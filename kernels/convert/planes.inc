// What the kernels of a conversion share. A block takes a tile that is TILE_W
// wide, and a thread every LANES-th row of one of its columns.

const int TILE_W = 64, LANES = BLOCK / TILE_W;

// convert.planeParams. from is the first sample that is shown; right and down are the bytes to its neighbours.
struct Planes {
    u64 from, to;
    int right, down, from_wide, from_shift;
    int pitch, to_wide, width, height;
};

DEVICE int shown(Planes p, int x, int y) {
    const u64 address = p.from + u64(i64(x * p.right + y * p.down));
    return int(p.from_wide != 0 ? load_u16(address) >> p.from_shift : load_u8(address));
}

DEVICE void put(Planes p, int x, int y, int value) {
    const u64 address = p.to + u64(y * p.pitch + (x << p.to_wide));
    if (p.to_wide != 0) {
        store_u16(address, uint(value));
    } else {
        store_u8(address, uint(value));
    }
}
