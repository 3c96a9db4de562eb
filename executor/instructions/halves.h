/* Between f32 and the 16-bit floats, in forms that the compiler can run on vectors. */
#ifndef SMX_HALVES_H
#define SMX_HALVES_H

#include "../run/wave.h"
#include "bits.h"

enum { F16_SIGN = 0x8000, F16_INFINITY = 0x7c00, F16_QUIET = 0x0200 };

/* Exact, even for a signalling NaN. */
static inline float f32_of_f16(uint32_t half) {
    uint32_t magnitude = half & 0x7fff;
    uint32_t subnormal = bits_of_f32((float)(int32_t)magnitude * 0x1p-24f);
    uint32_t rebias = magnitude >= F16_INFINITY ? (255 - 31) << 23 : (127 - 15) << 23;
    return f32_of_bits((half & F16_SIGN) << 16 |
                       (magnitude < 0x400 ? subnormal : (magnitude << 13) + rebias));
}

/* `rounding` is an smx_rounding. */
static inline uint32_t f16_of_f32(float value, unsigned rounding) {
    uint32_t bits = bits_of_f32(value), sign = bits >> 31, magnitude = bits & INT32_MAX;
    int32_t exponent = (int32_t)(magnitude >> 23) - (127 - 15);
    uint32_t significand = (magnitude & 0x7fffff) | (magnitude >> 23 ? 0x800000 : 0);
    uint32_t dropped = exponent > 0 ? 13 : MIN(14 - exponent, 25),
             all_dropped = (1u << dropped) - 1;

    bool is_nearest = rounding == SMX_NEAREST, is_outward = rounding == SMX_UPWARD + sign;
    uint32_t nudge = is_nearest   ? (all_dropped >> 1) + (significand >> dropped & 1)
                     : is_outward ? all_dropped
                                  : 0;
    uint32_t rounded = ((significand + nudge) >> dropped) + (MAX(exponent - 1, 0) << 10);
    uint32_t largest = F16_INFINITY - !(is_nearest | is_outward);
    uint32_t not_finite =
        F16_INFINITY | (magnitude > 0x7f800000 ? F16_QUIET | (magnitude >> 13 & 0x3ff) : 0);
    return sign << 15 | (magnitude >= 0x7f800000 ? not_finite : MIN(rounded, largest));
}

/* Whether it would still be under the least normal if it were rounded to all eleven bits. */
static inline bool is_tiny_for_f16(float value, uint32_t mode) {
    uint32_t least = smx_rounding_of(mode, false) == SMX_NEAREST ? 0x387ff000 : 0x387fe001;
    return (bits_of_f32(value) & INT32_MAX) < least;
}

/* What MODE does to an f16 that was rounded from `value`. */
static inline uint32_t f16_under_mode(uint32_t half, float value, uint32_t mode) {
    bool overflowed = (half & 0x7fff) == F16_INFINITY && (bits_of_f32(value) << 1) != 0xff000000;
    bool flushes = !(smx_denormals_of(mode, false) & SMX_DENORMAL_RESULTS);
    if (flushes && (!(half & F16_INFINITY) || is_tiny_for_f16(value, mode))) return half & F16_SIGN;
    return overflowed && mode & SMX_FP16_OVFL ? half - 1 : half;
}

static inline float f32_of_bf16(uint32_t half) {
    return f32_of_bits(half << 16);
}

/* To nearest, and a tie to even. */
static inline uint32_t bf16_of_f32(float value) {
    uint32_t bits = bits_of_f32(value);
    if ((bits & INT32_MAX) > 0x7f800000) return bits >> 16 | 0x40;
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

#endif
