/* Sums of products with no rounding, and errors against them. */
#ifndef SOFTMMA_EXACT_H
#define SOFTMMA_EXACT_H

#include "values.h"

enum { EXACT_LIMBS = 138 };

/* A fixed-point number that spans every product of two doubles. All zero is 0. */
typedef struct exact_sum {
    int64_t limbs[EXACT_LIMBS];
    double special; /* the sum of the terms that are not finite */
} exact_sum;

/* For up to 2^29 terms. */
void exact_add_product(exact_sum *sum, double x, double y);

/* `high` is the nearest double, and `low` the double nearest to what is left. */
typedef struct exact_value {
    double high, low;
} exact_value;

exact_value exact_value_of(exact_sum sum);

/* Correctly rounded, to nearest even. */
double exact_rounded_to(softmma_format format, exact_value x);

/* result - x. It is 0 if both are NaN or the same infinity, and infinite if only one is. */
double exact_error(double result, exact_value x);

/* The same in units of the format's last place at x. */
double exact_error_in_ulps(softmma_format format, double result, exact_value x);

/* A B, plus C if the product accumulates: m x n values that round to `format` as the exact ones
 * do, and are within 1/128 of its last place of them. */
softmma_status exact_product(session *s, exact_value **values, const softmma_gemm_desc *product,
                             softmma_format format);

#endif
