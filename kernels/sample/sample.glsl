// Work on samples that belongs to no metric.
#include "../device.glsl"

// sample.Area
struct Area {
    int plane, width, height;
};

// Loops x and y over this thread's samples of a plane that is cut into tiles of BLOCK by 16.
#define FOR_EACH(width, height) \
    for (int x = GROUP.x * BLOCK + THREAD, y = GROUP.y * 16; x < width && y < min(GROUP.y * 16 + 16, height); y++)

// Rounds to the nearest even of a float's 24 bits. Drivers take a conversion there and back for nothing.
uint as_float_holds(uint value) {
    const int excess = findMSB(value) - 23;
    return BYTES == 1 || excess <= 0 ? value : (value + (1u << (excess - 1)) - 1 + (value >> excess & 1)) >> excess << excess;
}
