/* Matrices and formats, seen as the values that they hold. */
#ifndef SOFTMMA_VALUES_H
#define SOFTMMA_VALUES_H

#include "session.h"

#include <math.h>

static inline const char *name_of(softmma_format format) {
    return softmma_format_describe(format)->name;
}
static inline int bytes_of(softmma_format format) {
    return softmma_format_describe(format)->bytes;
}
static inline bool is_floating(softmma_format format) {
    return softmma_format_describe(format)->kind == SOFTMMA_FLOATING;
}

/* The FNUZ encoding of an OCP fp8 format and the reverse; any other format is its own. */
softmma_format other_encoding(softmma_format format);

/* The format of the chains of a product. `instruction` is its own, or NULL if it has none. */
softmma_format accumulator_of(const softmma_gemm_desc *product,
                              const softmma_instruction *instruction);

/* The instruction's evidence, which the product's options may lower. Fails as the product would,
 * so a strict session refuses an assumed one. */
softmma_status evidence_for(const session *s, softmma_gemm_desc product,
                            softmma_evidence *evidence);

double rounded_to(softmma_format format, double x);

/* The gap between the format's values at x; 1 for integers. */
double ulp_at(softmma_format format, double x);

bool is_subnormal_in(softmma_format format, double x);

/* Whether x, which the format holds, has the last bit of its significand set. */
bool is_odd_in(softmma_format format, double x);

/* Whether two values have the same bits, counting all NaNs as one. */
static inline bool same_value(double x, double y) {
    return x == y ? !signbit(x) == !signbit(y) : isnan(x) && isnan(y);
}

/* The view that begins at element (i, j). */
softmma_matrix view_from(softmma_matrix x, int64_t i, int64_t j);
softmma_matrix transposed(softmma_matrix x);
double value_at(const softmma_matrix *x, int64_t i, int64_t j);

/* Whether the format has every value of the matrix, or of A and B. */
bool holds_matrix(softmma_format format, const softmma_matrix *x, int64_t rows, int64_t cols);
bool holds_operands(const softmma_gemm_desc *p, softmma_format format);

/* Whether A and B are xf32 with some of the bits set that the instruction ignores. */
bool cuts_inputs(const softmma_gemm_desc *product);

static inline softmma_matrix doubles_view(const double *values, int64_t cols) {
    return softmma_matrix_view(values, SOFTMMA_F64, cols, SOFTMMA_ROW_MAJOR);
}

/* Room for a batch by rows, with no gaps, so that it is also one tall matrix. */
softmma_status allocate_batch(session *s, softmma_matrix *x, int64_t batch, int64_t rows,
                              int64_t cols, softmma_format format);

/* Converts a batch into such room, with these flags. One matrix that serves them all stays one. */
softmma_status copy_batch(session *s, softmma_matrix *copy, softmma_matrix x, int64_t batch,
                          int64_t rows, int64_t cols, softmma_format format, uint32_t flags);

/* Copies a matrix into `format`, with no gaps, in the given order. */
softmma_status copy_matrix(session *s, softmma_matrix *copy, softmma_matrix x, int64_t rows,
                           int64_t cols, softmma_format format, softmma_order order);

/* The product with A in `a` by rows and B in `b` by columns, so that k is adjacent in both. */
softmma_status convert_operands(session *s, softmma_gemm_desc *converted,
                                const softmma_gemm_desc *product, softmma_format a,
                                softmma_format b);

/* Runs a product whose operands are in f64 as f64 chains, from C if it has one. `values` gets
 * its m x n results. */
softmma_status multiply_in_f64(session *s, const softmma_gemm_desc *product, double **values);

/* For printing with one decimal: it shows 100 only for all, and 0 only for none. */
double percentage(int64_t count, int64_t total);

/* The values must not be NaN. */
void sort_rising(double *values, int64_t count);

/* Sorts the values and returns the lower median; 0 if there are none. */
double median_of(double *values, int64_t count);

#endif
