/* Finds the k whose terms, a[:, k] b[k, :], are most like a residual. */
#ifndef SOFTMMA_TERMS_H
#define SOFTMMA_TERMS_H

#include "residual.h"

/* From `first` to `last`, and if it has a period, again at each multiple of that. */
typedef struct k_set {
    int64_t first, last, period;
} k_set;

/* Room for weighted sums over a window's outputs, one for each k. */
typedef struct term_sums {
    double *along;   /* of the term times the error */
    double *power;   /* of its square */
    double *overlap; /* of the term times A B */
} term_sums;

softmma_status term_sums_allocate(session *s, term_sums *sums, int64_t k);

k_set likeliest_terms(const residual *r, const window *w, term_sums *scratch);
double sum_of_terms(const window *w, int output, k_set k);

/* Two k, as `first` and `last`, where A's of each meets B's of the other. */
k_set likeliest_swap(const residual *r, const window *w, term_sums *scratch);
double change_from_swap(const window *w, int output, k_set k);

#endif
