/* Exact numbers, and the integer arithmetic on them that every rule is written in. */
#ifndef SMM_NUMBER_H
#define SMM_NUMBER_H

#include <softmma/trace.h>
#include <stdbool.h>

__extension__ typedef unsigned __int128 smm_u128;

/* A finite number is +-magnitude * 2^unit. `exponent` is the one that hardware sees: a
 * subnormal or a zero has its format's least, and a product has the sum of its factors'.
 * A NaN keeps its payload in `magnitude`, with the quiet bit at bit 63. */
typedef struct smm_number {
    smm_u128 magnitude;
    int unit, exponent;
    softmma_class kind;
    bool negative;
} smm_number;

/* Below the exponent of any number. */
enum { SMM_NO_EXPONENT = -9999 };

static inline int smm_max(int x, int y) {
    return x > y ? x : y;
}
static inline int smm_min(int x, int y) {
    return x < y ? x : y;
}

static inline bool smm_is_finite(smm_number x) {
    return x.kind == SOFTMMA_FINITE;
}
static inline bool smm_is_zero(smm_number x) {
    return smm_is_finite(x) && x.magnitude == 0;
}

static inline smm_number smm_zero(bool negative) {
    return (smm_number){.exponent = SMM_NO_EXPONENT, .negative = negative};
}

static inline smm_number smm_infinity(bool negative) {
    return (smm_number){.kind = SOFTMMA_INFINITE, .negative = negative};
}

static inline smm_number smm_nan(void) {
    return (smm_number){.kind = SOFTMMA_NAN};
}

/* floor(log2 |x|) of a finite x. */
static inline int smm_leading_bit(smm_number x) {
    uint64_t high = (uint64_t)(x.magnitude >> 64), low = (uint64_t)x.magnitude;
    if (high) return x.unit + 127 - __builtin_clzll(high);
    return low ? x.unit + 63 - __builtin_clzll(low) : SMM_NO_EXPONENT;
}

/* count * 2^unit, normalised. */
static inline smm_number smm_from_units(int64_t count, int unit) {
    smm_number x = {.magnitude = count < 0 ? -(uint64_t)count : (uint64_t)count,
                    .unit = unit,
                    .negative = count < 0};
    x.exponent = smm_leading_bit(x);
    return x;
}

/* A finite x as a whole number of 2^unit. The caller knows that it fits. */
static inline int64_t smm_to_units(smm_number x, int unit, softmma_rounding rounding) {
    int shift = smm_min(unit - x.unit, 127);
    smm_u128 count = 0;
    if (shift > 0) {
        count = x.magnitude >> shift;
        smm_u128 lost = x.magnitude - (count << shift), half = (smm_u128)1 << (shift - 1);
        if (rounding == SOFTMMA_ROUND_FLOOR) count += x.negative && lost;
        if (rounding == SOFTMMA_ROUND_EVEN) count += lost + (count & 1) > half;
        if (rounding == SOFTMMA_ROUND_AWAY) count += lost >= half;
    } else if (x.magnitude) {
        count = x.magnitude << -shift;
    }
    return x.negative ? -(int64_t)count : (int64_t)count;
}

/* Exact. Zero times infinity is NaN. */
static inline smm_number smm_multiply(smm_number x, smm_number y) {
    bool negative = x.negative != y.negative;
    if (smm_is_finite(x) && smm_is_finite(y))
        return (smm_number){.magnitude = (smm_u128)(uint64_t)x.magnitude * (uint64_t)y.magnitude,
                            .unit = x.unit + y.unit,
                            .exponent = x.exponent + y.exponent,
                            .negative = negative};
    bool invalid =
        x.kind == SOFTMMA_NAN || y.kind == SOFTMMA_NAN || smm_is_zero(x) || smm_is_zero(y);
    return invalid ? smm_nan() : smm_infinity(negative);
}

/* The sum of the terms that are not finite: NaN, an infinity, or zero if there are none. */
smm_number smm_sum_specials(const smm_number *terms, int count);

/* x + y with IEEE's zero signs, for magnitudes below 2^106. Bits far below any format's
 * precision collapse into one, so the sum rounds as the exact one does. */
smm_number smm_add(smm_number x, smm_number y);

/* The same for finite f32 values and products of two, in any number. A zero sum is +0. */
smm_number smm_sum(const smm_number *terms, int count);

#endif
