/* Rearranging arrays, and fitting them to a product as numpy.matmul and its `+` do. */
#ifndef SOFTMMA_SHAPES_H
#define SOFTMMA_SHAPES_H

#include "array.h"

/* Swaps the last two axes, and moves nothing. */
void array_transpose(array *x);

/* For elements that are in Fortran's order. */
exit_status array_take_fortran_order(array *x);

/* Brings the elements into C's order. */
exit_status array_order_by_rows(array *x);

/* A vector becomes a row if it is SOFTMMA_A, and a column if it is SOFTMMA_B. A matrix is
 * transposed if that is asked. Block scales count as their operand. */
exit_status array_orient(array *x, softmma_operand operand, bool transpose);

typedef struct product_shape {
    axes batch;
    int64_t m, n, k;
    bool has_rows, has_cols; /* in D's file: not if A, or B, is a vector */
    axes result;             /* D's shape there */
} product_shape;

/* Checks that A's columns are B's rows, and broadcasts their batch axes. */
exit_status fit_factors(product_shape *shape, array *a, array *b);

/* Checks that `x`, which plays `role`, is rows x cols, and broadcasts it to the batch. */
exit_status fit_matrix(array *x, const char *role, axes batch, int64_t rows, int64_t cols);

/* Likewise for C, in which a side may also be 1 or absent, as in a bias. */
exit_status fit_addend(array *c, const product_shape *shape);

/* Checks that D has one matrix for each of the product's. Their sides are left to the caller. A D
 * whose leading axes are flattened, or A's are, gets the product's shape. */
exit_status fit_outputs(array *d, const product_shape *shape);

/* The shape of a batch of matrices. */
axes shape_of_matrices(axes batch, int64_t rows, int64_t cols);

#endif
