// The float64 arithmetic that the models need, on values that are not negative.
// With NO_FLOAT64 it is done in integers, and rounds to the same bits.
// There is no infinity or subnormal, and an exponent never overflows. excess_of(a, b) is a - b, but at least 0.

#ifndef NO_FLOAT64

#define real double

real real_of_bits(u64 bits) { return packDouble2x32(unpackUint2x32(bits)); }
real real_of(uint v) { return double(v); }
u64 whole(real v) { return u64(v); }
uint small_whole(real v) { return uint(v); }
bool less(real a, real b) { return a < b; }

real times(real a, real b) { precise double result = a * b; return result; }
real over(real a, real b) { precise double result = a / b; return result; }
real plus(real a, real b) { precise double result = a + b; return result; }
real excess_of(real a, real b) { precise double result = a - b; return max(result, 0.0lf); }

// Rounds to the nearest float by its bits, since a driver may drop a conversion there and back.
double rounded(double v) {
    const u64 bits = packUint2x32(unpackDouble2x32(v));
    return packDouble2x32(unpackUint2x32((bits + 0xffffffful + (bits >> 29 & 1ul)) & ~0x1ffffffful));
}

real as_float32(u64 v) { return rounded(double(float(v))); }

// Vulkan lets a float's quotient and root be a few units out; a double's rounds to the right one.
float divide(float a, float b) { return float(rounded(over(double(a), double(b)))); }

float root(float a) {
    precise double result = sqrt(double(a));
    return float(rounded(result));
}

#else

// The value is significand * 2^exponent. The significand has 53 bits, or is 0 with a very low exponent.
struct real {
    u64 significand;
    int exponent;
};

// The nearest value of so many bits. Whatever was dropped from a long significand must have set its lowest bit.
real nearest(u64 significand, int exponent, int bits) {
    const uvec2 words = unpackUint2x32(significand);
    const int zeros = words.y != 0 ? 31 - findMSB(words.y) : 63 - max(findMSB(words.x), 0);
    const u64 top = significand << zeros, rest = top << bits;
    u64 kept = top >> (64 - bits);
    kept += u64((rest | kept & 1ul) > 1ul << 63);
    const int carry = int(kept >> bits);
    return real(kept >> carry << (53 - bits), significand == 0ul ? -1 << 16 : exponent - zeros + 11 + carry);
}

real real_of_bits(u64 bits) { return real(bits & (1ul << 52) - 1ul | 1ul << 52, int(bits >> 52) - 1075); }
real real_of(uint v) { return nearest(u64(v), 0, 53); }
real as_float32(u64 v) { return nearest(v, 0, 24); }
u64 whole(real v) { return v.exponent < 0 ? v.significand >> min(-v.exponent, 63) : v.significand << v.exponent; }
uint small_whole(real v) { return uint(whole(v)); }
bool less(real a, real b) { return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand; }

real times(real a, real b) {
    const uvec2 x = unpackUint2x32(a.significand), y = unpackUint2x32(b.significand);
    const u64 low = u64(x.x) * y.x, middle = u64(x.x) * y.y + u64(x.y) * y.x + (low >> 32);
    const u64 top = (u64(x.y) * y.y << 21) + (middle >> 11);
    return nearest(top | u64((uint(middle) << 21 | uint(low)) != 0), a.exponent + b.exponent + 43, 53);
}

// Long division, in digits that a float estimates to within two. The remainder is small, and so right modulo 2^64.
real over(real a, real b) {
    const int DIGIT = 18, doubled = int(a.significand < b.significand);
    const i64 divisor = i64(b.significand);
    const float reciprocal = float(1 << DIGIT) / float(int(divisor >> 24));
    i64 remainder = i64(a.significand << doubled), quotient = 0l;
    UNROLL for (int i = 0; i < 3; i++) {
        const i64 digit = i64(int(float(int(remainder >> 24)) * reciprocal));
        remainder = (remainder << DIGIT) - digit * divisor, quotient = (quotient << DIGIT) + digit;
    }
    UNROLL for (int i = 0; i < 2; i++) {
        const i64 step = i64(remainder >= divisor) - i64(remainder < 0l);
        remainder -= step * divisor, quotient += step;
    }
    return nearest(u64(quotient) | u64(remainder != 0l), a.exponent - b.exponent - doubled - 3 * DIGIT, 53);
}

const int GUARD_BITS = 10;

// The significand with guard bits, at an exponent that is no lower than its own.
u64 aligned_to(int exponent, real v) {
    const int shift = min(exponent - v.exponent, 63);
    const u64 guarded = v.significand << GUARD_BITS, kept = guarded >> shift;
    return kept | u64(kept << shift != guarded);
}

real plus(real a, real b) {
    const int exponent = max(a.exponent, b.exponent);
    return nearest(aligned_to(exponent, a) + aligned_to(exponent, b), exponent - GUARD_BITS, 53);
}

real excess_of(real a, real b) {
    return nearest(less(b, a) ? (a.significand << GUARD_BITS) - aligned_to(a.exponent, b) : 0ul, a.exponent - GUARD_BITS, 53);
}

real magnitude_of(float v) {
    const uint bits = floatBitsToUint(v) & 0x7fffffffu;
    return nearest(u64(bits < 1u << 23 ? 0u : bits & 0x7fffffu | 1u << 23), int(bits >> 23) - 150, 53);
}

float divide(float a, float b) {
    const real wide = over(magnitude_of(a), magnitude_of(b)), v = nearest(wide.significand, wide.exponent, 24);
    const uint magnitude = v.exponent < -178 ? 0u : (uint(v.exponent + 178) << 23) + uint(v.significand >> 29);
    return uintBitsToFloat(magnitude | (floatBitsToUint(a) ^ floatBitsToUint(b)) & 1u << 31);
}

#endif

real least_of(real a, real b) { return less(b, a) ? b : a; }
