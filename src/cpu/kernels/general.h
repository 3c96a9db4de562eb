/* The general step: the aligned, exact and tree rules in f64, with their constants as variables.
 * The general kernel is made of it, and the aligned kernel takes it where a guard fails.
 *
 * It needs no guard itself. Every product, scaled or not, is exact in f64 and far from its limits,
 * and an aligned sum has at most 51 bits. */
#ifndef SMM_GENERAL_H
#define SMM_GENERAL_H

#include "kernels.h"

enum { GENERAL_ROWS = 32, GENERAL_VECTORS = 4, GENERAL_COLS = GENERAL_VECTORS * WIDE_LANES };

/* A value of A. Its exponent and one of B's add up to the f64 exponent field of their product. */
typedef struct general_term {
    double value;
    uint32_t exponent; /* in each half */
    uint32_t offset;   /* in bytes, of the line of B that it multiplies */
} general_term;

/* One k of B. Quarter v of a lane's exponents belongs to that lane of values[v]. */
typedef struct general_line {
    doubles values[GENERAL_VECTORS];
    halves exponents;
} general_line;

typedef doubles general_row[GENERAL_VECTORS];

/* A step of up to GENERAL_ROWS rows. */
typedef struct general_work {
    const general_row *c;
    general_row *results; /* elsewhere, so that a row can be taken again */
    int rows;
    const general_term *a; /* each row's in turn, in the order in which the step takes them */
    const general_line *b;
    bool has_extremes; /* see is_extreme */
} general_work;

INLINE doubles power_of(doubles x) {
    return (doubles)((longs)x & F64_EXPONENT);
}

INLINE double two_to(int exponent) {
    return ((doubles)((longs){0} + ((uint64_t)(exponent + 1023) << 52)))[0];
}

/* The field of `power`, which is 2 to a value's exponent. A zero's makes any product's the least.
 */
INLINE longs exponent_field(doubles value, doubles power) {
    return SELECT(value != 0, (longs)power >> 52, (longs){0} + 0xe000);
}

INLINE general_term term_of(double value, uint64_t field, int line) {
    return (general_term){.value = value,
                          .exponent = (uint16_t)(field - 1023) * 0x10001U,
                          .offset = (uint32_t)(line * sizeof(general_line))};
}

/* Products of finite values that are not extreme, and their sums, are in f32's normal range. */
INLINE longs is_extreme(doubles x) {
    doubles size = wide_magnitude(x);
    return (longs)(((size > 0x1p50) & (size < __builtin_inf())) | ((size < 0x1p-50) & (size != 0)));
}

#define general_aligned_step PER_ISA(smm_general_aligned_step)
#define general_exact_step PER_ISA(smm_general_exact_step)
#define general_tree_step PER_ISA(smm_general_tree_step)
#define general_flush_c PER_ISA(smm_general_flush_c)
#define general_add_c PER_ISA(smm_general_add_c)

/* Each needs, and leaves, the default floating-point modes. */
void general_aligned_step(const softmma_arithmetic *x, const general_work *work);
void general_exact_step(const softmma_arithmetic *x, const general_work *work);
void general_tree_step(const softmma_arithmetic *x, const general_work *work);

/* Reads c as it enters an instruction. */
void general_flush_c(const softmma_arithmetic *x, general_row *c, int rows);

/* The last addition of an instruction whose steps start from +0. */
void general_add_c(const softmma_arithmetic *x, general_row *c, const general_row *sums, int rows);

/* Subnormals of `format` as `reading` says. */
INLINE doubles flushed(doubles x, softmma_format format, softmma_subnormals reading) {
    if (!reading) return x;
    uint64_t lost = reading == SOFTMMA_SUBNORMALS_ZERO ? ~F64_SIGN : UINT64_MAX;
    longs is_small = (longs)(wide_magnitude(x) < two_to(smm_least_exponent(format)));
    return (doubles)((longs)x & ~(is_small & lost));
}

#endif
