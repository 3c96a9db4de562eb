/* Floating arithmetic, written once for f32 and f64. Whoever includes it defines `real`, an
 * unsigned `word` as wide, FRACTION_BITS and BIAS, and these limits of the division's steps:
 * DIVISION_SCALE, DIVISION_GAP and TINY_NUMERATOR. The host does the rounding; the NaNs are chosen
 * here. */
#include <tgmath.h>

#define SIGN ((word)1 << (8 * sizeof(word) - 1))
#define QUIET ((word)1 << (FRACTION_BITS - 1))
#define FRACTION (((word)1 << FRACTION_BITS) - 1)
#define INFINITE ((word)(2 * BIAS + 1) << FRACTION_BITS)

static inline word bits(real x) {
    word w;
    memcpy(&w, &x, sizeof w);
    return w;
}

static inline real from_bits(word w) {
    real x;
    memcpy(&x, &w, sizeof x);
    return x;
}

/* As it is encoded. */
static inline int exponent(real x) {
    return (int)((bits(x) & ~SIGN) >> FRACTION_BITS);
}

static inline real power_of_two(int power) {
    return from_bits((word)(power + BIAS) << FRACTION_BITS);
}

static inline bool is_nan(real x) {
    return x != x;
}

static inline bool is_infinite(real x) {
    return fabs(x) == INFINITY;
}

static inline bool is_finite(real x) {
    return fabs(x) < INFINITY;
}

/* ---- NaNs ---- */

static inline real invalid(void) {
    return from_bits(SIGN | INFINITE | QUIET);
}

/* Outside IEEE mode a signalling NaN passes as it is. */
static inline real quieted(real nan, uint32_t mode) {
    return from_bits(bits(nan) | (mode & SMX_IEEE ? QUIET : 0));
}

/* A result that is a NaN is the first NaN among the sources. */
static inline real settled(real result, real a, real b, uint32_t mode) {
    return is_nan(result) ? quieted(is_nan(a) ? a : is_nan(b) ? b : invalid(), mode) : result;
}

/* Zero times infinity comes before the addend. */
static inline real settled_fma(real result, real a, real b, real c, uint32_t mode) {
    return settled(result, a, is_nan(b) ? b : is_nan(a * b) ? invalid() : c, mode);
}

#define UNARY(name, expression) LOOP1(name, real, real, settled(expression, a, a, rows.mode))
#define BINARY(name, expression) LOOP2(name, real, real, real, settled(expression, a, b, rows.mode))
#define FUSED(name, expression)                                                                    \
    LOOP3(name, real, real, real, real, settled_fma(expression, a, b, c, rows.mode))

/* ---- Least and greatest. In all of them, -0 is less than +0. ---- */

static inline real lesser(real a, real b) {
    return a == b ? from_bits(bits(a) | bits(b)) : a < b ? a : b;
}

static inline real greater(real a, real b) {
    return a == b ? from_bits(bits(a) & bits(b)) : a > b ? a : b;
}

/* What the least and the greatest make of NaNs, as masks: flags would keep the loops scalar. */
typedef struct nan_rule {
    word signals;     /* a signalling NaN beats everything, as it does in IEEE mode before gfx12 */
    word keeps_first; /* of two NaNs */
    word quiets;      /* the one of the two that is kept */
} nan_rule;

static inline nan_rule nan_rule_of(uint32_t mode, smx_family family) {
    word is_gfx12 = family == SMX_GFX12;
    return (nan_rule){(mode / SMX_IEEE & 1 & ~is_gfx12) * QUIET, -(word)smx_is_rdna(family),
                      is_gfx12 * QUIET};
}

/* Otherwise a number beats a NaN. */
static inline real number_first(real chosen, real a, real b, nan_rule rule) {
    word x = bits(a), y = bits(b);
    word of_two = (x & rule.keeps_first) | (y & ~rule.keeps_first) | rule.quiets;
    word result = is_nan(b) ? x : bits(chosen), if_a_is_nan = is_nan(b) ? of_two : y;
    result = is_nan(a) ? if_a_is_nan : result;
    result = (is_nan(b) & ((~y & rule.signals) != 0)) ? y | QUIET : result;
    return from_bits((is_nan(a) & ((~x & rule.signals) != 0)) ? x | QUIET : result);
}

static inline real nan_first(real chosen, real a, real b) {
    return is_nan(a) | is_nan(b) ? quieted(is_nan(a) ? a : b, SMX_IEEE) : chosen;
}

static inline real least(real a, real b, nan_rule rule) {
    return number_first(lesser(a, b), a, b, rule);
}

static inline real most(real a, real b, nan_rule rule) {
    return number_first(greater(a, b), a, b, rule);
}

static inline real least_or_nan(real a, real b) {
    return nan_first(lesser(a, b), a, b);
}

static inline real most_or_nan(real a, real b) {
    return nan_first(greater(a, b), a, b);
}

static inline real median(real a, real b, real c, nan_rule rule) {
    return is_nan(a) | is_nan(b) | is_nan(c) ? least(least(a, b, rule), c, rule)
                                             : greater(lesser(a, b), lesser(greater(a, b), c));
}

/* ---- Parts of a number ---- */

/* `most` is the greatest value under 1 in the result's format. */
static inline real fraction(real x, real most) {
    real difference = fabs(x - floor(x));
    return difference > most ? most : difference;
}

static inline real normalized(real x) {
    return exponent(x) ? x : x * power_of_two(FRACTION_BITS);
}

static inline real significand_of(real x) {
    word half = (word)(BIAS - 1) << FRACTION_BITS;
    return is_finite(x) & (x != 0) ? from_bits((bits(normalized(x)) & (SIGN | FRACTION)) | half)
                                   : x;
}

static inline int power_of(real x) {
    int power = exponent(normalized(x)) - (BIAS - 1) - (exponent(x) ? 0 : FRACTION_BITS);
    return is_finite(x) & (x != 0) ? power : 0;
}

/* ---- Division. A compiler refines a reciprocal between these three steps. ---- */

/* Scales the numerator or the denominator, whichever `x` is, so that no step meets a denormal or
 * overflows. The carry says that the quotient has changed, and that div_fmas must change it back.
 */
static inline real scale_for_division(real x, real denominator, real numerator, uint32_t *carry) {
    int gap = exponent(numerator) - exponent(denominator);
    bool is_denominator = bits(x) == bits(denominator);
    bool is_huge = gap >= DIVISION_GAP, is_tiny = gap <= -DIVISION_GAP;
    int direction = is_huge                                 ? is_denominator
                    : exponent(denominator) == 0            ? 1
                    : exponent(denominator) >= 2 * BIAS - 1 ? -(!is_tiny | is_denominator)
                    : is_tiny                               ? !is_denominator
                                                            : exponent(numerator) <= TINY_NUMERATOR;
    *carry = is_huge | is_tiny;
    real scaled = x * power_of_two(direction * DIVISION_SCALE);
    return (numerator == 0) | (denominator == 0) ? invalid() : scaled;
}

/* The quotient's special cases. Overflow and underflow are left to the host's rounding. */
static inline real fix_quotient(real quotient, real denominator, real numerator, uint32_t mode) {
    real sign = from_bits(bits((real)1) | ((bits(denominator) ^ bits(numerator)) & SIGN));
    bool is_special =
        !is_finite(numerator) | !is_finite(denominator) | (numerator == 0) | (denominator == 0);
    bool vanishes = exponent(numerator) - exponent(denominator) < -(BIAS + FRACTION_BITS);
    real extreme = power_of_two(vanishes ? 1 - BIAS : BIAS);
    real result = is_special                        ? numerator / denominator
                  : vanishes | !is_finite(quotient) ? sign * extreme * extreme
                                                    : sign * fabs(quotient);
    return settled(result, numerator, denominator, mode);
}

/* Each includer defines this: (a * b + c) * 2^power, rounded once. */
static inline real scaled_fma(real a, real b, real c, int power);

static inline void last_division_step(const smx_rows *given) {
    const smx_rows rows = *given;
    uint32_t any_scaled = 0;
    for (int lane = 0; lane < rows.lanes; lane++)
        any_scaled |= rows.in[3][lane];
    EVERY_LANE (lane, rows.lanes) {
        real a = GET(real, 0), b = GET(real, 1), c = GET(real, 2);
        PUT(real, settled_fma(fma(a, b, c), a, b, c, rows.mode));
    }
    for (int lane = 0; any_scaled && lane < rows.lanes; lane++) {
        real a = GET(real, 0), b = GET(real, 1), c = GET(real, 2);
        if (rows.in[3][lane] && is_finite(a) && is_finite(b) && is_finite(c))
            PUT(real, scaled_fma(a, b, c, exponent(c) > BIAS ? DIVISION_SCALE : -DIVISION_SCALE));
    }
}

LOOP(first_division_step, real x = GET(real, 0); uint32_t carry;
     real scaled = scale_for_division(x, GET(real, 1), GET(real, 2), &carry);
     PUT(real, is_nan(scaled) ? quieted(scaled, rows.mode) : scaled); rows.carry[lane] = carry)

#define NANS nan_rule_of(rows.mode, rows.family)

/* clang-format off */
BINARY(add,           a + b)
BINARY(subtract,      a - b)
BINARY(multiply,      a * b)
FUSED(fused,          fma(a, b, c))
UNARY(round_down,     floor(a))
UNARY(round_up,       ceil(a))
UNARY(round_inward,   trunc(a))
UNARY(round_nearest,  rint(a))
UNARY(fract,          fraction(a, from_bits(bits((real)1) - 1)))
UNARY(frexp_mant,     significand_of(a))

LOOP2(subtract_from,  real, real, real,       settled(b - a, b, a, rows.mode))
LOOP1(frexp_exp,      i32,  real,             power_of(a))
LOOP3(div_fixup,      real, real, real, real, fix_quotient(a, b, c, rows.mode))

LOOP2(min,            real, real, real,       least(a, b, NANS))
LOOP2(max,            real, real, real,       most(a, b, NANS))
LOOP3(min3,           real, real, real, real, least(least(a, b, NANS), c, NANS))
LOOP3(max3,           real, real, real, real, most(most(a, b, NANS), c, NANS))
LOOP3(med3,           real, real, real, real, median(a, b, c, NANS))
LOOP3(minmax,         real, real, real, real, most(least(a, b, NANS), c, NANS))
LOOP3(maxmin,         real, real, real, real, least(most(a, b, NANS), c, NANS))
LOOP2(minimum,        real, real, real,       least_or_nan(a, b))
LOOP2(maximum,        real, real, real,       most_or_nan(a, b))
LOOP3(minimum3,       real, real, real, real, least_or_nan(least_or_nan(a, b), c))
LOOP3(maximum3,       real, real, real, real, most_or_nan(most_or_nan(a, b), c))
LOOP3(minimummaximum, real, real, real, real, most_or_nan(least_or_nan(a, b), c))
LOOP3(maximumminimum, real, real, real, real, least_or_nan(most_or_nan(a, b), c))
/* clang-format on */
