/* Rows of f32 to and from the formats that small_floats.c converts. A format is data, so that one
 * loop serves all. */
#ifndef SMX_SMALL_FLOATS_H
#define SMX_SMALL_FLOATS_H

#include "../halves.h"
#include "lanewise.h"

typedef struct small_format {
    int bits, fraction_bits, bias;
    u32 largest; /* the greatest finite magnitude; the next is infinity or a NaN, if there is one */
    bool has_infinity;
    u32 nan; /* what every NaN becomes; 0 if there is none */
} small_format;

/* clang-format off */
static const small_format e4m3      = {8,  3,  7,   0x7e,   .nan = 0xff};
static const small_format e5m2      = {8,  2,  15,  0x7b,   .nan = 0xfe, .has_infinity = true};
static const small_format e4m3_fnuz = {8,  3,  8,   0x7f,   .nan = 0x80};
static const small_format e5m2_fnuz = {8,  2,  16,  0x7f,   .nan = 0x80};
static const small_format e2m3      = {6,  3,  1,   0x1f};
static const small_format e3m2      = {6,  2,  3,   0x1f};
static const small_format e2m1      = {4,  1,  1,   0x7};
static const small_format e5m10     = {16, 10, 15,  0x7bff, .nan = 0x7e00, .has_infinity = true};
static const small_format e8m7      = {16, 7,  127, 0x7f7f, .nan = 0x7fc0, .has_infinity = true};
/* clang-format on */

#define DEFAULT_NAN 0xffc00000u
enum { F32_INFINITY = 0x7f800000 };

/* In place, for up to 8 bits. Every NaN becomes the same one. */
static inline void widen_row(u32 *row, small_format f, int lanes) {
    u32 sign = 1u << (f.bits - 1), infinity = f.has_infinity ? f.largest + 1 : sign;
    u32 lone_nan = f.nan == sign ? sign : UINT32_MAX;
    f32 unit = f32_of_bits((u32)(128 - f.bias - f.fraction_bits) << 23);
    EVERY_LANE (lane, lanes) {
        u32 code = row[lane], size = code & (sign - 1);
        u32 normal = (size << (23 - f.fraction_bits)) + ((u32)(127 - f.bias) << 23);
        u32 finite = blend(size >> f.fraction_bits, normal, bits_of_f32((f32)(i32)size * unit));
        u32 value = blend(size == infinity, F32_INFINITY, finite) | (code & sign) << (32 - f.bits);
        bool is_nan = ((size > f.largest) & (size != infinity)) | (code == lone_nan);
        row[lane] = blend(is_nan, DEFAULT_NAN, value);
    }
}

typedef struct narrowing {
    const u32 *noise; /* whose top bits are added before truncating; NULL rounds to nearest even */
    bool saturates_finite, saturates_infinite;
} narrowing;

/* A magnitude's code, which may be past the largest. Where the result is subnormal, a card drops
 * the bits that lie below the noise. */
static inline u32 rounded_size(u32 size, small_format f, bool is_noisy, u32 noise) {
    int dropped = 23 - f.fraction_bits, above_least = MAX((i32)(size >> 23), 1) - (128 - f.bias);
    u32 significand = (size & 0x7fffff) | (size >> 23 ? 0x800000 : 0);
    int lost = CLAMP(-above_least, 0, 31);
    u32 aligned = significand >> lost, is_inexact = aligned << lost != significand;
    u32 to_even = (1u << (dropped - 1)) - 1 + ((aligned >> dropped | is_inexact) & 1);
    u32 nudge = blend(is_noisy, noise >> (32 - dropped), to_even);
    return ((u32)MAX(above_least, 0) << f.fraction_bits) + ((aligned + nudge) >> dropped);
}

/* In place. A format with no NaN takes one for an overflow, and always saturates. */
static inline void narrow_row(u32 *row, small_format f, narrowing how, int lanes) {
    u32 sign = 1u << (f.bits - 1), overflow = f.largest + (f.nan != 0);
    u32 finite_limit = how.saturates_finite ? f.largest : overflow;
    u32 infinite_limit = how.saturates_infinite ? f.largest : overflow;
    u32 zeros_sign = f.nan == sign ? 0 : sign, payload = f.bits == 16 ? ones(f.fraction_bits) : 0;
    const u32 *noise = how.noise ? how.noise : row;
    EVERY_LANE (lane, lanes) {
        i32 size = (i32)(row[lane] & INT32_MAX);
        u32 negative = (u32)((i32)row[lane] >> 31);
        u32 code = rounded_size(size, f, how.noise, noise[lane]);
        code = blend(size >= F32_INFINITY, infinite_limit, MIN(code, finite_limit));
        code |= negative & blend(code, sign, zeros_sign);
        u32 nan = f.nan | (code & sign) | (size >> (23 - f.fraction_bits) & payload);
        row[lane] = blend((size > F32_INFINITY) & (f.nan != 0), nan, code);
    }
}

/* In place. A scale is the power of two in an f32's exponent field, read as E8M0. What overflows
 * becomes `limit`. */
static inline void scale_row(u32 *row, const u32 *scales, bool divides, u32 limit, int lanes) {
    EVERY_LANE (lane, lanes) {
        u32 x = row[lane], code = scales[lane] >> 23 & 0xff,
            power = blend(divides, 254 - code, code);
        u32 size = x & INT32_MAX, factor = blend(power, power << 23, 1 << 22);
        u32 scaled = bits_of_f32(f32_of_bits(size) * f32_of_bits(factor));
        u32 value = blend(size >= F32_INFINITY, x, (x ^ size) | MIN(scaled, limit));
        row[lane] = blend(code == 0xff, DEFAULT_NAN, value);
    }
}

#endif
