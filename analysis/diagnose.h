/* Why no candidate reproduces an output: rounding, or which bug. */
#ifndef SOFTMMA_DIAGNOSE_H
#define SOFTMMA_DIAGNOSE_H

#include "search.h"

typedef enum verdict {
    VERDICT_MATCH,
    VERDICT_ROUNDING,        /* as much as a wide accumulator may */
    VERDICT_COARSE_ROUNDING, /* as much as one of 16 bits, or narrowed inputs */
    VERDICT_TRUNCATED,       /* the sums were cut to D's 16 bits, not rounded */
    VERDICT_TRANSPOSED,
    VERDICT_MISSING_K_TAIL,
    VERDICT_FNUZ_AS_OCP,
    VERDICT_OCP_AS_FNUZ,
    VERDICT_SCALED,
    VERDICT_BAD_TILE,
    VERDICT_UNEXPLAINED
} verdict;

/* Whether the verdict is that another product was computed. */
static inline bool is_mistake(verdict v) {
    return v >= VERDICT_TRANSPOSED && v <= VERDICT_SCALED;
}

typedef struct diagnosis {
    verdict verdict;
    softmma_gemm_desc product; /* what the kernel seems to have computed instead */
    bool misread[3];           /* transposed: A, B and D */

    /* Outputs that are beyond rounding, and the box around them. */
    int64_t wrong, wrong_zeros;
    softmma_position first, last;

    int64_t equal;                        /* to the nearest candidate's outputs */
    int64_t correctly_rounded, truncated; /* from the product in f64 */
    double largest_deviation;
} diagnosis;

/* Looks for a mistake that changes the whole product. If one fits the sample, `found` gets its
 * verdict and product. */
softmma_status find_mistake(session *s, diagnosis *found, const search *x);

/* Judges every output against the true product of the candidate's inputs, and against the
 * candidate's `outputs`. Those are NULL for a match. */
softmma_status judge_outputs(session *s, diagnosis *found, const search *x, const candidate *best,
                             const softmma_matrix *outputs);

#endif
