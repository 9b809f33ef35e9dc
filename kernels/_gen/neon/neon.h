// What goes before each family's NEON kernels. They keep to Armv8.0, which every arm64 processor has.
#include <arm_neon.h>

#define INLINE static inline __attribute__((always_inline, unused))
#define KERNEL INLINE
#define UNROLL _Pragma("clang loop unroll(full)")

typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef uint64_t u64;

// C's operators work on these lane by lane, and a cast between them keeps the bits.
typedef uint8x16_t u8x16;
typedef int16x8_t i16x8;
typedef uint16x8_t u16x8;
typedef int32x4_t i32x4;
typedef uint32x4_t u32x4;
typedef int64x2_t i64x2;
typedef uint64x2_t u64x2;
typedef float32x4_t f32x4;
typedef float64x2_t f64x2;

// Eight dwords, or four qwords or doubles: the results of the low and of the high half of a vector.
typedef struct { i32x4 low, high; } i32x8;
typedef struct { u32x4 low, high; } u32x8;
typedef struct { i64x2 low, high; } i64x4;
typedef struct { u64x2 low, high; } u64x4;
typedef struct { f64x2 low, high; } f64x4;

// The vector at any address.
#define AT(T, address) (((struct __attribute__((packed, may_alias)) { T v; } *)(address))->v)

// Runs x over n elements, at least step. The last step goes back to end at n.
#define WITHIN(x, n, step) for (long x = 0, last = (n) - (step); x < last + (step); x = x < last && x + (step) > last ? last : x + (step))

INLINE long least(long a, long b) { return a < b ? a : b; }

INLINE int any(u32x4 v) { return vmaxvq_u32(v) != 0; }

// All ones in the lanes that are among the first n.
INLINE u32x4 first_dwords(long n) { return vcltq_s32((i32x4){0, 1, 2, 3}, vdupq_n_s32(n)); }

// Eight samples of a size, from the xth on.
INLINE u16x8 samples_at(const u8 *row, long x, int size) { return size == 1 ? vmovl_u8(vld1_u8(row + x)) : AT(u16x8, row + 2 * x); }

INLINE i32x8 mul_words(i16x8 a, i16x8 b) { return (i32x8){vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b)}; }

INLINE i32x8 add_words(i32x8 sum, i16x8 a, i16x8 b) {
    return (i32x8){vmlal_s16(sum.low, vget_low_s16(a), vget_low_s16(b)), vmlal_high_s16(sum.high, a, b)};
}

INLINE i64x4 mul_dwords(i32x4 a, i32x4 b) { return (i64x4){vmull_s32(vget_low_s32(a), vget_low_s32(b)), vmull_high_s32(a, b)}; }

INLINE i64x4 add_dwords(i64x4 sum, i32x4 a, i32x4 b) {
    return (i64x4){vmlal_s32(sum.low, vget_low_s32(a), vget_low_s32(b)), vmlal_high_s32(sum.high, a, b)};
}

INLINE u32x8 umul_words(u16x8 a, u16x8 b) { return (u32x8){vmull_u16(vget_low_u16(a), vget_low_u16(b)), vmull_high_u16(a, b)}; }

INLINE u64x4 umul_dwords(u32x4 a, u32x4 b) { return (u64x4){vmull_u32(vget_low_u32(a), vget_low_u32(b)), vmull_high_u32(a, b)}; }

// These keep the low half of each lane.
INLINE i16x8 narrow_dwords(i32x4 low, i32x4 high) { return vuzp1q_s16((i16x8)low, (i16x8)high); }
INLINE i32x4 narrow_qwords(i64x2 low, i64x2 high) { return vuzp1q_s32((i32x4)low, (i32x4)high); }

// These round a constant number of bits off first.
#define ROUND_DWORDS(v, bits) ({ const __auto_type w_ = (v); vrshrn_high_n_s32(vrshrn_n_s32((i32x4)w_.low, bits), (i32x4)w_.high, bits); })
#define ROUND_QWORDS(v, bits) ({ const __auto_type w_ = (v); vrshrn_high_n_s64(vrshrn_n_s64((i64x2)w_.low, bits), (i64x2)w_.high, bits); })

INLINE f64x4 to_doubles(u32x4 v) { return (f64x4){vcvtq_f64_u64(vmovl_u32(vget_low_u32(v))), vcvtq_f64_u64(vmovl_high_u32(v))}; }
