/* How the general step rounds a row, and settles what is not finite. A row is four vectors, which
 * take each branch on a constant together. */
#ifndef SMM_GENERAL_ROUNDING_H
#define SMM_GENERAL_ROUNDING_H

#include "general.h"

#define EACH_VECTOR(v) UNROLLED (v, GENERAL_VECTORS)

/* Calls `function` with a constant for its first argument. */
#define BY_ROUNDING(function, rounding, ...)                                                       \
    ((rounding) == SOFTMMA_ROUND_CUT     ? function(SOFTMMA_ROUND_CUT, __VA_ARGS__)                \
     : (rounding) == SOFTMMA_ROUND_EVEN  ? function(SOFTMMA_ROUND_EVEN, __VA_ARGS__)               \
     : (rounding) == SOFTMMA_ROUND_FLOOR ? function(SOFTMMA_ROUND_FLOOR, __VA_ARGS__)              \
                                         : function(SOFTMMA_ROUND_AWAY, __VA_ARGS__))

/* The arithmetic, and what follows from its format d. */
typedef struct rules {
    softmma_arithmetic x;
    int fraction_bits;
    double least_normal;
    double overflow; /* the least result that does */
} rules;

INLINE rules rules_of(const softmma_arithmetic *x) {
    const softmma_format_info *d = &smm_formats[x->d].info;
    return (rules){.x = *x,
                   .fraction_bits = d->fraction_bits,
                   .least_normal = two_to(smm_least_exponent(x->d)),
                   .overflow = two_to(d->bias + 1)};
}

/* One row's factors. */
typedef struct factors {
    const general_term *a;
    const general_line *b;
} factors;

INLINE factors factors_of(const general_work *work, int group, int row) {
    return (factors){work->a + row * group, work->b};
}

INLINE const general_line *line_of(factors f, int k) {
    return (const general_line *)((const char *)f.b + f.a[k].offset);
}

INLINE doubles product(factors f, int k, int v) {
    return f.a[k].value * line_of(f, k)->values[v];
}

INLINE doubles inverse_of(doubles power) {
    return (doubles)(((uint64_t)2046 << 52) - (longs)power);
}

INLINE doubles with_sign_of(doubles sign, doubles size) {
    return (doubles)(((longs)sign & F64_SIGN) | (longs)size);
}

INLINE doubles unless(longs mask, doubles x) {
    return (doubles)((longs)x & ~mask);
}

/* x is below 2^51. Setting its last bit moves a tie away from zero, and makes none of another
 * value. It makes a NaN of an infinity. */
INLINE doubles whole(softmma_rounding rounding, doubles x) {
    switch (rounding) {
    case SOFTMMA_ROUND_EVEN: return wide_nearest(x);
    case SOFTMMA_ROUND_AWAY: return wide_nearest((doubles)((longs)x | 1));
    case SOFTMMA_ROUND_FLOOR: return wide_floor(x);
    default: return wide_truncate(x);
    }
}

/* ---- Results in the normal range ---- */

/* The extremes of some magnitudes, as their upper words without the sign. Zero is not counted among
 * the least. */
typedef struct extremes {
    words largest, least_less_one;
} extremes;

#define NO_EXTREMES ((extremes){{0}, ~(words){0}})

INLINE extremes including(extremes known, const general_row x) {
    words low = upper_words(x[0], x[1]) << 1, high = upper_words(x[2], x[3]) << 1;
    return (extremes){max_words(known.largest, max_words(low, high)),
                      min_words(known.least_less_one, min_words(low - 1, high - 1))};
}

/* Whether each value is zero, or normal in the format d and below its last binade. */
INLINE bool are_ordinary(const rules *r, extremes x) {
    doubles normal = splat_double(r->least_normal), last = splat_double(r->overflow / 2);
    words least = (upper_words(normal, normal) << 1) - 1, most = (upper_words(last, last) << 1) - 1;
    return !any_bit((max_words(x.largest, most) ^ most) |
                        (min_words(x.least_less_one, least) ^ least),
                    ~(words){0});
}

INLINE bool is_ordinary(const rules *r, const general_row x) {
    return are_ordinary(r, including(NO_EXTREMES, x));
}

/* Rounds with no limit of range, by adding to the magnitude and clearing its last bits. */
INLINE void keep_bits(softmma_rounding rounding, general_row x, int fraction_bits) {
    uint64_t last = (uint64_t)1 << (52 - fraction_bits);
    EACH_VECTOR (v) {
        longs bits = (longs)x[v];
        if (rounding == SOFTMMA_ROUND_EVEN) bits += last / 2 + (longs)((bits & last) == 0);
        if (rounding == SOFTMMA_ROUND_AWAY) bits += last / 2;
        if (rounding == SOFTMMA_ROUND_FLOOR) bits += (longs)(x[v] < 0) & (last - 1);
        x[v] = (doubles)(bits & -last);
    }
}

/* ---- Any results ---- */

#define general_finish PER_ISA(smm_general_finish)
#define general_settle PER_ISA(smm_general_settle)

/* smm_finish, for values that are exact or have their last bit set. What is not finite stays so. */
void general_finish(const rules *r, general_row x);

/* Replaces the results that a NaN or an infinity among the terms settles. `overflows` says that a
 * product may. */
void general_settle(const rules *r, factors f, bool overflows, const general_row c,
                    general_row results);

/* A NaN of the format d, with its payload. */
INLINE doubles nan_of(const rules *r, uint64_t bits) {
    uint64_t sign = bits >> (smm_bits(r->x.d) - 1) << 63;
    return (doubles)((longs){0} + (sign | F64_EXPONENT | bits << (52 - r->fraction_bits)));
}

INLINE doubles with_own_nan(const rules *r, doubles x) {
    return SELECT(wide_is_nan(x), nan_of(r, r->x.nan), x);
}

#endif
