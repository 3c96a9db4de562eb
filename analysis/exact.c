#include "exact.h"

#include <string.h>

__extension__ typedef unsigned __int128 u128;

/* Limbs are signed and have room for carries. */
enum { LIMB_BITS = 32, LEAST_UNIT = -2 * 1074 };
static const int64_t LIMB_MASK = 0xffffffff;

static uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* |x| is the result times 2^unit. */
static uint64_t significand_of(double x, int *unit) {
    int exponent = (int)(bits_of(x) >> 52 & 0x7ff);
    *unit = (exponent ? exponent : 1) - 1075;
    return (bits_of(x) & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
}

static void add_at(exact_sum *sum, int sign, uint64_t magnitude, int position) {
    u128 shifted = (u128)magnitude << position % LIMB_BITS;
    for (int i = 0; i < 3; i++, shifted >>= LIMB_BITS)
        sum->limbs[position / LIMB_BITS + i] += sign * ((int64_t)shifted & LIMB_MASK);
}

void exact_add_product(exact_sum *sum, double x, double y) {
    if (!isfinite(x) || !isfinite(y)) {
        sum->special += x * y;
        return;
    }
    int x_unit, y_unit, sign = (x < 0) != (y < 0) ? -1 : 1;
    u128 product = (u128)significand_of(x, &x_unit) * significand_of(y, &y_unit);
    int position = x_unit + y_unit - LEAST_UNIT;
    add_at(sum, sign, (uint64_t)product, position);
    add_at(sum, sign, (uint64_t)(product >> 64), position + 64);
}

/* Multiplies by `sign`, leaves every limb in [0, 2^32), and returns whether that is negative. */
static bool normalise(int64_t limbs[EXACT_LIMBS], int sign) {
    int64_t carry = 0;
    for (int i = 0; i < EXACT_LIMBS; i++) {
        carry += sign * limbs[i];
        limbs[i] = carry & LIMB_MASK;
        carry >>= LIMB_BITS;
    }
    return carry < 0;
}

static double nearest_double(exact_sum sum) {
    bool negative = normalise(sum.limbs, 1);
    if (negative) normalise(sum.limbs, -1);

    u128 leading = 0;
    int i = EXACT_LIMBS;
    while (i > 0 && leading >> 64 == 0)
        leading = leading << LIMB_BITS | (uint64_t)sum.limbs[--i];
    int unit = LEAST_UNIT + i * LIMB_BITS;
    while (i > 0)
        leading |= sum.limbs[--i] != 0;
    return ldexp(negative ? -(double)leading : (double)leading, unit);
}

exact_value exact_value_of(exact_sum sum) {
    double high = isfinite(sum.special) ? nearest_double(sum) : sum.special;
    if (!isfinite(high)) return (exact_value){isnan(high) ? NAN : high};
    exact_add_product(&sum, high, -1);
    return (exact_value){high, nearest_double(sum)};
}

/* Rounding to an odd double first keeps a value near a tie on its own side of it. */
double exact_rounded_to(softmma_format format, exact_value x) {
    if (format != SOFTMMA_F64 && x.low != 0 && bits_of(x.high) % 2 == 0)
        x.high = nextafter(x.high, copysign(INFINITY, x.low));
    return rounded_to(format, x.high);
}

double exact_error(double result, exact_value x) {
    if (isfinite(result) && isfinite(x.high)) return result - x.high - x.low;
    if (same_value(result, x.high)) return 0;
    return result < x.high ? -INFINITY : INFINITY;
}

double exact_error_in_ulps(softmma_format format, double result, exact_value x) {
    double error = exact_error(result, x);
    return isfinite(error) ? error / ulp_at(format, x.high) : error;
}
