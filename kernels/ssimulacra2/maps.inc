// What the kernels of the blur share. One launch works on several maps, with some blocks for each.

const int AHEAD = 4, BEHIND = 6, RESONATORS = 3, RUN = 4, FIRST_RUN = 8, QUANTITIES = 5;

// ssimulacra2.mapsParams
struct Params {
    u64 maps, bank;
    int count, unused;
};

// ssimulacra2.mapParams, with the place of a block among the map's own.
struct ErrorMap {
    u64 xyb, blurred, plane_bytes;
    int width, height, pitch, first_strip, block;
};

DEVICE u64 load_offset(u64 address, int i) { return u64(uint(load_int(address, i))) | u64(uint(load_int(address, i + 1))) << 32; }

// Finds the map of a block of the kernel of the rows (0) or of the columns (1).
DEVICE ErrorMap map_of(u64 maps, int count, u64 scratch, int which, int block) {
    const int WORDS = 10;
    int at = 0;
    for (int i = 1; i < count; i++) at = load_int(maps, i * WORDS + 8 + which) <= block ? i * WORDS : at;
    ErrorMap m;
    m.xyb = scratch + load_offset(maps, at), m.blurred = scratch + load_offset(maps, at + 2);
    m.width = load_int(maps, at + 4), m.height = load_int(maps, at + 5), m.pitch = load_int(maps, at + 6);
    m.first_strip = load_int(maps, at + 7), m.block = block - load_int(maps, at + 8 + which);
    m.plane_bytes = u64(4 * m.pitch) * u64(m.height);
    return m;
}

// The rows of ssimulacra2.resonator are the weights of the RUN inputs, and then these.
const int BEFORE = RUN, LAST = RUN + 1;

DEVICE float weight_of(u64 bank, int resonator, int row, int output_place) { return load_float(bank, (resonator * (RUN + 2) + row) * RUN + output_place); }
