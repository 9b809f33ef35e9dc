// Daubechies' four-tap wavelet, down and then across, as in wavelet.go.
#include "../sample/source.inc"

DEVICE int lopsided(int i, int size) { return max(min(abs(i), 2 * size - 1 - i), 0); }

DEVICE float low_pass(float v[4]) {
    EXACT float sum = 0.482962913144690f * v[0] + 0.836516303737469f * v[1] + 0.224143868041857f * v[2] + -0.129409522550921f * v[3];
    return sum;
}

DEVICE float high_pass(float v[4]) {
    EXACT float sum = -0.129409522550921f * v[0] + -0.224143868041857f * v[1] + 0.836516303737469f * v[2] + -0.482962913144690f * v[3];
    return sum;
}

struct Bands {
    float approximation, details[3];
};

DEVICE Bands transform(Source s, Picture picture, int x, int y) {
    float low[4], high[4];
    UNROLL for (int u = 0; u < 4; u++) {
        float column[4];
        UNROLL for (int v = 0; v < 4; v++) column[v] = unscaled_at(s, picture, lopsided(2 * x - 1 + u, s.width), lopsided(2 * y - 1 + v, s.height));
        low[u] = low_pass(column), high[u] = high_pass(column);
    }
    Bands bands = {low_pass(low), {low_pass(high), high_pass(low), high_pass(high)}};
    return bands;
}
