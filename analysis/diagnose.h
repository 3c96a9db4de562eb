/* Why no candidate reproduces an output: rounding, or which bug. */
#ifndef SOFTMMA_DIAGNOSE_H
#define SOFTMMA_DIAGNOSE_H

#include "outliers.h"
#include "patterns.h"

typedef enum verdict {
    VERDICT_MATCH,
    VERDICT_ROUNDING,        /* as much as a wide accumulator may */
    VERDICT_COARSE_ROUNDING, /* as much as one of 16 bits, or narrowed inputs */
    VERDICT_TRUNCATED,       /* the sums were cut to D's 16 bits, not rounded */
    VERDICT_INCONCLUSIVE,    /* rounding could have done it, but so could a bug */

    /* The rest are bugs. */
    VERDICT_UNWRITTEN,
    VERDICT_TRANSPOSED,
    VERDICT_MISSING_K_TAIL,
    VERDICT_FNUZ_AS_OCP,
    VERDICT_OCP_AS_FNUZ,
    VERDICT_SCALED,
    VERDICT_SKIPPED_K,
    VERDICT_SWAPPED_K,
    VERDICT_REPEATED_K,
    VERDICT_WRONG_K,
    VERDICT_WRONG_C,
    VERDICT_ACTIVATION,
    VERDICT_BIAS,
    VERDICT_ROW_BIASES,
    VERDICT_COLUMN_BIASES,
    VERDICT_ROW_FACTORS,
    VERDICT_COLUMN_FACTORS,
    VERDICT_BAD_TILE,
    VERDICT_UNEXPLAINED
} verdict;

static inline bool is_bug(verdict v) {
    return v >= VERDICT_UNWRITTEN;
}

/* Why a verdict is inconclusive. */
typedef enum doubt {
    NO_DOUBT,
    DOUBT_FEW_OUTPUTS,
    DOUBT_DEGENERATE_INPUTS,
    DOUBT_LARGE_ERROR,
    DOUBT_MIXED_BATCH /* its matrices match different candidates */
} doubt;

typedef struct diagnosis {
    verdict verdict;
    softmma_gemm_desc product;
    bool is_mistaken; /* the product is what the kernel seems to have computed instead */
    bool misread[3];  /* transposed: A, B and D */

    /* If a pattern was found: the factor on its part of the product, or the bias. `amounts` has
     * one for each row or column, where they differ. */
    pattern pattern;
    double amount, *amounts;
    bool is_partial; /* it leaves more than rounding */

    bool is_c; /* an unwritten D; otherwise all of it is `amount` */
    outliers wrong;
    bool are_related; /* the errors of different rows */
    doubt doubt;

    int64_t correctly_rounded, truncated; /* from the product in f64 */
    double largest_deviation, typical_deviation;
} diagnosis;

/* The deviation that rounding in an f32 or f64 accumulator stays within. */
double fine_tolerance(const search *x);

/* Judges the D of a search that has no match, by the size and the shape of its errors. */
softmma_status diagnose(session *s, diagnosis *found, const search *x);

#endif
