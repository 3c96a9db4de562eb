/* The transcendental unit. It picks a segment by the top bits of a reduced argument, and evaluates
 * that segment's cubic in fixed point, as c0 + c1 t + (c2 + c3 t) t^2.
 *
 * Each width and rounding here is needed to give the bits of gfx1100 and gfx1201; cubics.c credits
 * the measurements. The functions take and give f32 patterns, and leave NaNs to their callers. The
 * host must round to nearest. They have no branches, so that loops over them vectorize. */
#ifndef SMX_CUBICS_H
#define SMX_CUBICS_H

#include "../bits.h"

#include <math.h>

#define CUBIC static inline __attribute__((always_inline))

/* The coefficients' magnitudes, in the units that cubics.c gives for each table. */
typedef struct smx_cubic {
    int32_t c0, c1, c2, c3;
} smx_cubic;

enum { SMX_LOG_SPLIT = 32, SMX_LOG_ABOVE_ONE = 33, SMX_LOG_BELOW_ONE = 36, SMX_COSINE = 16 };
extern const smx_cubic smx_rcp_cubics[32], smx_rsq_cubics[64], smx_sqrt_cubics[32];
extern const smx_cubic smx_exp_cubics[32], smx_log_cubics[38], smx_sine_cubics[32];

#define SIGN_BIT 0x80000000U
#define INVALID 0xffc00000U
enum { LEAST_NORMAL = 0x00800000, HALF = 0x3f000000, ONE = 0x3f800000, INFINITE = 0x7f800000 };

/* ---- The datapath ---- */

CUBIC int32_t size_of(uint32_t x) {
    return (int32_t)(x & ~SIGN_BIT);
}
CUBIC int32_t exponent_of(uint32_t x) {
    return (size_of(x) >> 23) - 127;
}
CUBIC uint32_t low_bits(uint32_t x, int count) {
    return x & ((1U << count) - 1);
}
CUBIC uint32_t significand_of(uint32_t x) {
    return low_bits(x, 23) | LEAST_NORMAL;
}

/* x / 2^bits, to nearest even. */
CUBIC uint32_t nearest(uint32_t x, int bits) {
    return (x + (1U << (bits - 1)) - 1 + (x >> bits & 1)) >> bits;
}

/* x / 2^bits, floored, above one more bit that tells whether anything was lost. */
CUBIC int32_t with_sticky_bit(int32_t x, int bits) {
    return (x >> bits) * 2 + (low_bits(x, bits) != 0);
}

/* x y / 2^bits, floored. */
CUBIC uint32_t product_above(uint32_t x, uint32_t y, int bits) {
    return (uint32_t)((uint64_t)x * y >> bits);
}

/* x y / 2^23, for factors of up to 24 bits. The multiplier keeps 24 bits, to nearest even. */
CUBIC int32_t product_of(uint32_t x, uint32_t y) {
#ifdef FP_FAST_FMAF /* as an f32 does, once a small product is lifted until its last bit is 1 */
    float a = (float)(int32_t)x, b = (float)(int32_t)y * 0x1p-23f;
    float lift = f32_of_bits(blend(a * b < 0x1p23f, bits_of_f32(0x1p23f), 0));
    return (int32_t)(fmaf(a, b, lift) - lift);
#else
    uint32_t quarters = product_above(x, y, 21) | (low_bits(x * y, 21) != 0);
    return (int32_t)(quarters >> 26 ? nearest(quarters, 3) * 2 : nearest(quarters, 2));
#endif
}

/* The leading 24 bits of a square of 17. */
CUBIC uint32_t square_of(uint32_t t) {
    return product_above(t, t, 10);
}

/* The most nibbles, as bits, by which x can move left and stay under 2^width. Small arguments gain
 * their precision so. */
CUBIC int32_t spare_nibbles(uint32_t x, int width) {
    int32_t top = (int32_t)x >> (width - 16);
    return 4 * ((top < 1 << 12) + (top < 1 << 8) + (top < 1 << 4) + (top < 1));
}

/* The largest f32 that is not above x. */
CUBIC uint32_t f32_below(double x) {
    uint32_t near = bits_of_f32((float)x), is_above = bits_of_f32((float)(x - (float)x)) >> 31;
    return near + blend(near & SIGN_BIT, is_above, -is_above);
}

/* ---- Reciprocals and roots ---- */

/* (c2 - c3 t) t^2. The 19 bits of t stand for the middle of their interval in the first factor. */
CUBIC int32_t curvature(uint32_t c2, uint32_t c3, uint32_t t) {
    return product_of((c2 << 8) - nearest(c3 * (2 * t + 1), 12), square_of(t >> 2));
}

/* Two terms in 32nds of the last place, and one `finer` bits below that. */
CUBIC uint32_t rounded_sum(int32_t constant, int32_t linear, int32_t quadratic, int finer) {
    return nearest((constant + linear) * 2 + with_sticky_bit(quadratic, finer), 6);
}

/* The significand of a reciprocal or a reciprocal root, whose table is `scale` bits smaller. */
CUBIC uint32_t falling(const smx_cubic *table, uint32_t argument, int scale) {
    const smx_cubic *c = &table[argument >> 18];
    uint32_t t = low_bits(argument, 18);
    int32_t linear = -product_of(c->c1 << (3 + scale), t << 6) >> (1 + scale);
    return rounded_sum(c->c0 * 8, linear, curvature(c->c2 << scale, c->c3 << scale, t << 1),
                       6 + scale);
}

CUBIC uint32_t smx_rcp(uint32_t x) {
    uint32_t significand = falling(smx_rcp_cubics, low_bits(x, 23), 0);
    int32_t size = (125 - exponent_of(x)) * LEAST_NORMAL + (int32_t)significand;
    size = size < LEAST_NORMAL ? 0 : size;
    return (x & SIGN_BIT) | (size_of(x) < LEAST_NORMAL ? INFINITE : size);
}

/* A root's tables cover [1, 4). */
CUBIC uint32_t root_argument(uint32_t x) {
    return low_bits(x ^ LEAST_NORMAL, 24);
}

CUBIC uint32_t root_or_special(uint32_t x, uint32_t root, uint32_t of_zero, uint32_t of_infinity) {
    root = x == INFINITE ? of_infinity : root;
    root = x & SIGN_BIT ? INVALID : root;
    return size_of(x) < LEAST_NORMAL ? (x & SIGN_BIT) | of_zero : root;
}

CUBIC uint32_t smx_rsq(uint32_t x) {
    uint32_t significand = falling(smx_rsq_cubics, root_argument(x), 1);
    uint32_t root = (125 - (exponent_of(x) >> 1)) * LEAST_NORMAL + significand;
    return root_or_special(x, root, INFINITE, 0);
}

CUBIC uint32_t smx_sqrt(uint32_t x) {
    const smx_cubic *c = &smx_sqrt_cubics[root_argument(x) >> 19];
    uint32_t t = low_bits(x, 19);
    uint32_t fraction = rounded_sum(c->c0 * 8, product_of(c->c1 << 2, t << 5) >> 1,
                                    -curvature(c->c2, c->c3 << 1, t), 7);
    return root_or_special(x, (127 + (exponent_of(x) >> 1)) * LEAST_NORMAL + fraction, 0, INFINITE);
}

/* ---- 2^x ---- */

/* The low 32 bits of |x| 2^bits, floored. */
CUBIC uint32_t fixed_point(uint32_t x, int bits) {
    int32_t left = exponent_of(x) + bits - 23;
    uint32_t shifted = significand_of(x) << CLAMP(left, 0, 31) >> CLAMP(-left, 0, 31);
    return blend(left > 31, 0, shifted);
}

/* For x in [-126, 128), with six more bits than an f32's significand, of which the last is sticky.
 * A negative x is complemented and not negated, so it counts as 2^-29 too low. */
CUBIC uint32_t exp_significand(uint32_t x) {
    uint32_t fraction = fixed_point(x, 29) ^ -(x >> 31);
    const smx_cubic *c = &smx_exp_cubics[low_bits(fraction >> 24, 5)];
    uint32_t t = low_bits(fraction, 24), coarse = t >> 6;
    uint32_t inner = nearest((uint32_t)c->c2 * 128 + c->c3 * coarse, 7);
    int32_t quadratic = product_of(inner, product_above(coarse, coarse, 12));
    return (c->c0 + (product_of(c->c1, t) >> 1)) * 2 + with_sticky_bit(quadratic, 8);
}

CUBIC uint32_t exp_or_special(uint32_t x, uint32_t significand) {
    enum { TINY = 0x33800000, F32_126 = 0x42fc0000, F32_128 = 0x43000000 };
    uint32_t whole = (significand_of(x) >> CLAMP(23 - exponent_of(x), 0, 31)) ^ -(x >> 31);
    uint32_t y = blend((int32_t)x >= F32_128, INFINITE, (whole + 126) * LEAST_NORMAL + significand);
    return blend(size_of(x) < TINY, ONE, blend(x > (SIGN_BIT | F32_126), 0, y));
}

CUBIC uint32_t smx_exp(uint32_t x) {
    return exp_or_special(x, nearest(exp_significand(x), 6));
}

/* Rounded to odd, since an f16 result is rounded only once. */
CUBIC uint32_t smx_exp_for_f16(uint32_t x) {
    return exp_or_special(x, with_sticky_bit((int32_t)exp_significand(x), 7));
}

/* ---- log2(x) ---- */

/* c2 - c3 t, for the middle of t's interval. No coefficient can make a tie. */
CUBIC uint32_t log_inner(const smx_cubic *c, uint32_t t) {
    return c->c2 - ((product_above(c->c3, 2 * t + 1, 21) + 1) >> 1);
}

/* Not yet rounded, nor are the next two. */
CUBIC double log_far_from_one(uint32_t x) {
    uint32_t t = low_bits(x, 18), half_segment = low_bits(x >> 17, 6);
    const smx_cubic *c =
        &smx_log_cubics[(half_segment >> 1) + (half_segment == 3) * (SMX_LOG_SPLIT - 1)];
    int32_t linear = c->c0 + (int32_t)product_above(c->c1, t, 16);
    return exponent_of(x) + linear * 0x1p-30 -
           product_of(log_inner(c, t), product_above(t, t, 12)) * 0x1p-35;
}

/* Within 1/32 above 1. */
static inline double log_above_one(uint32_t x) {
    uint32_t t = x - ONE;
    const smx_cubic *c = &smx_log_cubics[SMX_LOG_ABOVE_ONE + CLAMP((int32_t)t >> 16, 0, 2)];
    int gain = spare_nibbles(t, 18);
    int32_t sum = c->c0 + (int32_t)product_above(c->c1, t << gain, 13) * 4 -
                  product_of(log_inner(c, t), product_above(t << gain, t, 12));
    return sum * 0x1p-35 / (1 << gain);
}

/* Within 1/64 below 1. */
static inline double log_below_one(uint32_t x) {
    uint32_t t = ONE - x;
    const smx_cubic *c = &smx_log_cubics[SMX_LOG_BELOW_ONE + (t >= 1 << 17)];
    int gain = spare_nibbles(t, 18);
    int64_t inner = c->c2 + ((product_above(c->c3, t - 1, 21) + 1) >> 1);
    int64_t quadratic = -inner * product_above(t << gain, t, 12) >> 26;
    int64_t sum = c->c0 - (int64_t)product_above(c->c1, t << gain, 13) + quadratic;
    return (double)sum * 0x1p-34 / (1 << gain);
}

/* Cancellation there takes other cubics, which are rare enough to have a branch. */
CUBIC bool smx_is_near_one(uint32_t x) {
    return x - (ONE - (1 << 18)) < 1 << 19;
}

static inline uint32_t smx_log_near_one(uint32_t x) {
    if (x == ONE) return 0;
    return x < ONE ? f32_below(log_below_one(x)) : f32_below(log_above_one(x)) + 1;
}

/* Unless smx_is_near_one(). */
CUBIC uint32_t smx_log(uint32_t x) {
    uint32_t y = blend(x == INFINITE, INFINITE, f32_below(log_far_from_one(x)));
    y = blend(x & SIGN_BIT, INVALID, y);
    return blend(size_of(x) < LEAST_NORMAL, SIGN_BIT | INFINITE, y);
}

/* ---- Sines and cosines, of turns ---- */

/* An angle folded into the first octant. Odd octants run backwards, by complementing. */
typedef struct octant_angle {
    uint32_t segment, t; /* t has 24 bits */
    uint32_t backwards, is_cosine;
} octant_angle;

/* t to nearest at `bits` fewer, unless the carry would pass through 20 bits. */
CUBIC uint32_t shortened(uint32_t t, int bits) {
    uint32_t rounded = t + (1U << (bits - 1)), most = t | low_bits(~0U, 20 + bits);
    return (rounded < most ? rounded : most) >> bits << bits;
}

/* c2 + c3 t, in which a cosine complements t. The offset keeps what is rounded positive. */
CUBIC uint32_t sine_inner(const smx_cubic *c, octant_angle a) {
    int32_t coarse = (int32_t)a.t >> 6, run = a.is_cosine ? ~coarse : coarse;
    return ((uint32_t)c->c2 << 7) + nearest(c->c3 * run + (1 << 29), 11) - (1 << 18);
}

CUBIC uint32_t sine_in_octant(const smx_cubic *c, octant_angle a) {
    int32_t linear = product_of(c->c1 << 2, shortened(a.t, 4));
    int32_t quadratic = -product_of(sine_inner(c, a), square_of(a.t >> 7)) >> 6;
    return f32_below((c->c0 * 8 + (a.is_cosine ? -linear : linear) + quadratic * 2) * 0x1p-29);
}

/* The sine's first two segments keep more bits, and the first moves a small angle left. Running
 * backwards, it adds the 1 that completes a negation, but falls short where that would carry
 * through 20 bits. */
CUBIC uint32_t sine_near_zero(const smx_cubic *c, octant_angle a) {
    uint32_t angle = a.t + a.backwards;
    int32_t gain = a.segment ? 0 : spare_nibbles(angle, 24);
    uint32_t moved = angle << gain, short_of_carry = a.backwards & (low_bits(moved, 20) == 0);
    uint32_t loss = moved < 1 << 21 ? c->c1 >> 4 : c->c1;
    uint32_t borrow = short_of_carry * ((loss >> 18) + 1);
    uint32_t first = product_above(c->c1, moved, 18) - borrow;
    uint32_t linear = a.segment ? product_above(c->c1, shortened(a.t, 2), 20) << 4 : first << 2;
    uint32_t coarse = a.t >> 7;
    int32_t quadratic = product_of(sine_inner(c, a), product_above(coarse << gain, coarse, 10));
    int32_t sum = (int32_t)(((uint32_t)c->c0 << 8) + linear - quadratic);
    return blend(sum, f32_below(sum * 0x1p-34) - gain * LEAST_NORMAL, 0);
}

/* sin(2 pi (|x| + quarters / 4)), and +0 where that is zero. */
CUBIC uint32_t sine_of(uint32_t x, uint32_t quarters) {
    enum { COSINE_IS_ONE = 46592 };
    uint32_t phase = fixed_point(x, 31) + (quarters << 29), backwards = phase >> 28 & 1;
    uint32_t angle = low_bits(phase ^ -backwards, 28);
    octant_angle a = {angle >> 24, low_bits(angle, 24), backwards, (phase >> 29 & 1) ^ backwards};
    const smx_cubic *c = &smx_sine_cubics[a.is_cosine * SMX_COSINE + a.segment];
    uint32_t ordinary = sine_in_octant(c, a), small = sine_near_zero(c, a);
    uint32_t size = blend(a.is_cosine, blend(angle < COSINE_IS_ONE, ONE, ordinary),
                          blend(a.segment < 2, small, ordinary));
    return size ? size | (phase << 1 & SIGN_BIT) : 0;
}

/* A tiny angle's sine is one product, with a little under 2 pi. */
CUBIC uint32_t smx_sin(uint32_t x) {
    enum { TINY = 0x39c00000 };
    uint32_t y = blend(size_of(x) < TINY, bits_of_f32(f32_of_bits(x) * 0x1.921faap2f),
                       sine_of(x, x >> 31 << 1));
    return blend(size_of(x) == INFINITE, INVALID, y);
}

CUBIC uint32_t smx_cos(uint32_t x) {
    return blend(size_of(x) == INFINITE, INVALID, sine_of(x, 1));
}

#endif
