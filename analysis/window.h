/* Some rows and columns of a product, few enough to be summed many times over. */
#ifndef SOFTMMA_WINDOW_H
#define SOFTMMA_WINDOW_H

#include "search.h"

enum { MAX_WINDOW = 4096 }; /* outputs */

/* Rows of A and D, or columns of B and D. */
typedef struct lines {
    int count;
    int64_t *at;
} lines;

/* Outputs are numbered row by row. */
typedef struct window {
    lines rows, cols;
    int count;
    int64_t k;
    softmma_format stored; /* the narrowest format that holds D */
    double *d, *c;

    /* These follow the reading. */
    double *a, *b; /* k values for each row, and for each column */
    double *value; /* A B + C */
    double *scale; /* as an estimate's, and never 0 */
} window;

softmma_status window_open(session *s, window *w, const search *x, lines rows, lines cols);

/* Spread over the product, and with no two rows or columns alike: their errors would be too. */
softmma_status window_open_sample(session *s, window *w, const search *x);

softmma_status window_read(window *w, const reading *inputs);

/* The window's part of a product that has a reading's operands. Its D is not set. */
softmma_status window_product(session *s, softmma_gemm_desc *part, const window *w,
                              const softmma_gemm_desc *whole);

static inline const double *row_of(const window *w, int output) {
    return w->a + output / w->cols.count * w->k;
}
static inline const double *column_of(const window *w, int output) {
    return w->b + output % w->cols.count * w->k;
}

/* A scale that errors can be divided by. Sums get no finer below the format's normal range. */
double usable_scale(double scale, softmma_format stored);

#endif
