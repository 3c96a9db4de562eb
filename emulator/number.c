#include "number.h"

smm_number smm_sum_specials(const smm_number *terms, int count) {
    smm_number sum = smm_zero(false);
    for (int i = 0; i < count; i++) {
        if (smm_is_finite(terms[i])) continue;
        bool opposed = sum.kind == SOFTMMA_INFINITE && sum.negative != terms[i].negative;
        if (terms[i].kind == SOFTMMA_NAN || opposed) return smm_nan();
        sum = terms[i];
    }
    return sum;
}

/* |x| in units of 2^unit, with the lowest bit set if anything is lost. */
static smm_u128 sticky_units(smm_number x, int unit) {
    if (x.unit >= unit) return x.magnitude << (x.unit - unit);
    int shift = smm_min(unit - x.unit, 127);
    smm_u128 kept = x.magnitude >> shift;
    return kept | (kept << shift != x.magnitude);
}

smm_number smm_add(smm_number x, smm_number y) {
    if (!smm_is_finite(x) || !smm_is_finite(y)) return smm_sum_specials((smm_number[]){x, y}, 2);
    if (smm_is_zero(x) && smm_is_zero(y)) return smm_zero(x.negative && y.negative);
    if (smm_is_zero(x)) return y;
    if (smm_is_zero(y)) return x;

    /* A term loses bits only if it is 2^18 times smaller than the other, so that at most one
     * leading bit cancels and the sticky bit stays far below the rounding position. */
    int top = smm_max(smm_leading_bit(x), smm_leading_bit(y));
    smm_number sum = {.unit = smm_max(top - 124, smm_min(x.unit, y.unit))};
    smm_u128 mx = sticky_units(x, sum.unit), my = sticky_units(y, sum.unit);
    if (x.negative == y.negative)
        sum.magnitude = mx + my;
    else
        sum.magnitude = mx > my ? mx - my : my - mx;
    sum.negative = sum.magnitude && (mx > my ? x.negative : y.negative);
    sum.exponent = smm_leading_bit(sum);
    return sum;
}

/* A fixed-point accumulator that spans all products of two f32 values, in signed limbs of 32
 * bits with room for carries. */
enum { LIMB_BITS = 32, LIMBS = 20, LEAST_UNIT = -320 };
#define LIMB_MASK 0xffffffff

/* Leaves every limb in [0, 2^32), and returns whether the whole was negative. */
static bool propagate_carries(int64_t limbs[LIMBS]) {
    int64_t carry = 0;
    for (int i = 0; i < LIMBS; i++) {
        carry += limbs[i];
        limbs[i] = carry & LIMB_MASK;
        carry >>= LIMB_BITS;
    }
    return carry < 0;
}

smm_number smm_sum(const smm_number *terms, int count) {
    int64_t limbs[LIMBS] = {0};
    for (int t = 0; t < count; t++) {
        if (smm_is_zero(terms[t])) continue;
        int position = terms[t].unit - LEAST_UNIT;
        smm_u128 rest = terms[t].magnitude << position % LIMB_BITS;
        for (int i = position / LIMB_BITS; rest; i++, rest >>= LIMB_BITS)
            limbs[i] += (terms[t].negative ? -1 : 1) * (int64_t)(rest & LIMB_MASK);
    }

    smm_number sum = {.negative = propagate_carries(limbs)};
    if (sum.negative) {
        for (int i = 0; i < LIMBS; i++)
            limbs[i] = -limbs[i];
        propagate_carries(limbs);
    }

    int i = LIMBS;
    while (i > 0 && sum.magnitude >> (2 * LIMB_BITS) == 0)
        sum.magnitude = sum.magnitude << LIMB_BITS | (uint64_t)limbs[--i];
    sum.unit = LEAST_UNIT + i * LIMB_BITS;
    while (i > 0)
        sum.magnitude |= limbs[--i] != 0;
    sum.exponent = smm_leading_bit(sum);
    return sum;
}
