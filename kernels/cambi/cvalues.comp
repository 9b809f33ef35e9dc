#version 460
#extension GL_GOOGLE_include_directive : require
// kernel: cambi_c_values
//
// Histograms are shorter than the slices that the grid was made for, so a block may take several.
#include "cambi.glsl"

struct Params {
    Level levels[SCALES];
    u64 reciprocals, contrasts;
    int radius, diffs, tile_height, slice, lowest, highest;
};
ARGS(Params);

struct Contrast {
    int lowest, highest, weight;
};
VIEW(Contrasts, Contrast, 4);

const int HISTOGRAM_WORDS = 31, MAX_DIFFS = 32;
shared uint histograms[BLOCK * HISTOGRAM_WORDS];
shared uint wanted_rows[2];

Level level;
U16s texels;
u64 selection, total = 0ul;
int x, top;

int value_at(int y) {
    return int(uint(x) < uint(level.width) && uint(y) < uint(level.height) ? uint(texels.v[y * level.width + x]) ^ FLAT : FLAT);
}

void slide(int bin, uint change) {
    if (uint(bin) < 4 * HISTOGRAM_WORDS) histograms[THREAD * HISTOGRAM_WORDS + (bin >> 2)] += change << (8 * (bin & 3));
}

float c_value(int value, int bin) {
    uint counts[2 * MAX_DIFFS + 4];
    const int first = (bin - p.diffs) >> 2, last = (bin + p.diffs) >> 2;
    for (int word = first; word <= last; word++) {
        uint even = 0, odd = 0;
        int place = (THREAD - p.radius) * HISTOGRAM_WORDS + word, left = 2 * p.radius + 1;
        for (; left >= 3; left -= 3, place += 3 * HISTOGRAM_WORDS) {
            const uint three = histograms[place] + histograms[place + HISTOGRAM_WORDS] + histograms[place + 2 * HISTOGRAM_WORDS];
            even += three & 0x00ff00ffu, odd += three >> 8 & 0x00ff00ffu;
        }
        for (; left > 0; left--, place += HISTOGRAM_WORDS) even += histograms[place] & 0x00ff00ffu, odd += histograms[place] >> 8 & 0x00ff00ffu;
        const int n = 4 * (word - first);
        counts[n] = even & 0xffffu, counts[n + 1] = odd & 0xffffu, counts[n + 2] = even >> 16, counts[n + 3] = odd >> 16;
    }
    const int centre = bin - 4 * first;
    const uint own = counts[centre];
    precise float best = 0;
    for (int d = 1; d <= p.diffs; d++) {
        const Contrast contrast = Contrasts(h.tables + p.contrasts).v[d - 1];
        const uint other = max(counts[centre + d], counts[centre - d]);
        if (value >= contrast.lowest && value <= contrast.highest)
            best = max(best, float(uint(contrast.weight) * own * other) * Floats(h.tables + p.reciprocals).v[own + other]);
    }
    return best;
}

// Appends the subgroup's nonzero values to the list.
void append(float c) {
    const uvec4 found = subgroupBallot(c > 0);
    const uint count = subgroupBallotBitCount(found), before = subgroupBallotExclusiveBitCount(found);
    uint start = 0;
    if (count != 0 && subgroupElect()) start = atomicAdd(U32s(selection + COUNT).v[0], count);
    start = subgroupBroadcastFirst(start);
    if (c > 0) Floats(SCRATCH + level.list).v[start + before] = c;
    total += q24(c);
}

void take_slice(int lowest, int values) {
    barrier();
    if (THREAD < 2) wanted_rows[THREAD] = 0;
    barrier();
    u64 own_rows = 0ul;
    if (THREAD >= p.radius && THREAD < BLOCK - p.radius) {
        for (int i = 0; i < p.tile_height; i++) own_rows |= u64(uint(value_at(top + i) - lowest) < uint(values)) << i;
    }
    const uvec2 near = subgroupOr(unpackUint2x32(own_rows));
    if (subgroupElect()) atomicOr(wanted_rows[0], near.x), atomicOr(wanted_rows[1], near.y);
    barrier();
    const uvec2 words = uvec2(wanted_rows[0], wanted_rows[1]);
    const u64 rows = packUint2x32(words);
    if (rows == 0ul) return;

    const int first = words.x != 0 ? findLSB(words.x) : 32 + findLSB(words.y), last = words.y != 0 ? 32 + findMSB(words.y) : findMSB(words.x);
    const int base = lowest - p.diffs;
    UNROLL for (int i = 0; i < HISTOGRAM_WORDS; i++) histograms[THREAD * HISTOGRAM_WORDS + i] = 0;
    for (int y = top + first - p.radius; y <= top + first + p.radius; y++) slide(value_at(y) - base, 1);
    for (int i = first; i <= last; i++) {
        const int entering = value_at(top + i + p.radius + 1), leaving = value_at(top + i - p.radius);
        if ((rows >> i & 1ul) != 0ul) {
            barrier();
            float c = 0;
            if ((own_rows >> i & 1ul) != 0ul) {
                const int value = value_at(top + i);
                c = c_value(value, value - base);
            }
            barrier();
            append(c);
        }
        if (entering != leaving) slide(entering - base, 1), slide(leaving - base, ~0u);
    }
}

void main() {
    int scale = SCALES - 1;
    while (GROUP.x < p.levels[scale].first_block) scale--;
    level = p.levels[scale];
    const int tile_width = BLOCK - 2 * p.radius, across = (level.width + tile_width - 1) / tile_width, tile = GROUP.x - level.first_block;
    x = tile % across * tile_width - p.radius + THREAD, top = tile / across * p.tile_height;
    texels = U16s(SCRATCH + level.texels);
    selection = ZEROED + scale * SELECTION_SIZE;

    const int slice = 4 * HISTOGRAM_WORDS - 2 * p.diffs;
    for (int lowest = p.lowest + GROUP.y * slice; lowest <= p.highest; lowest += int(gl_NumWorkGroups.y) * slice)
        take_slice(lowest, min(slice, p.highest + 1 - lowest));
    block_add(selection + TOTAL, total);
}
