// The MAIN of a metric that adds up each row's terms from left to right in
// float32, as libvmaf does. The terms of a tile are worked out in parallel, and
// then one thread carries each sum on. The result has SUMS floats for each row.
//
// Define first: SUMS, Params with width and height, OTHER (the plane that the
// reference is compared with), and terms(), which returns Terms.

const int ROWS = 8;  // as in Centred.RowBlocks
SHARED float tile[ROWS * SUMS][BLOCK + 1];

MAIN {
    const Plane ref = REFERENCE(0), other = OTHER;
    if (!exists(other)) return;
    const int top = GROUP_Y * ROWS, rows = min(ROWS, p.height - top);
    EXACT float sum = 0.0f;
    for (int left = 0; left < p.width; left += BLOCK) {
        const int columns = min(int(BLOCK), p.width - left);
        for (int row = 0; row < rows && THREAD < columns; row++) {
            const Terms t = terms(p, ref, other, left + THREAD, top + row);
            UNROLL for (int k = 0; k < SUMS; k++) tile[row * SUMS + k][THREAD] = t.v[k];
        }
        barrier();
        if (THREAD < rows * SUMS) {
            for (int i = 0; i < columns; i++) sum += tile[THREAD][i];
        }
        barrier();
    }
    if (THREAD < rows * SUMS) store_float(RESULT, top * SUMS + THREAD, sum);
}
