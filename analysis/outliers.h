/* Every output against the product in f64, and those that stand out from the rest. */
#ifndef SOFTMMA_OUTLIERS_H
#define SOFTMMA_OUTLIERS_H

#include "residual.h"

typedef struct truth {
    const softmma_gemm_desc *product; /* for its sizes, C and D */
    softmma_format stored;
    double *values, *scales; /* of the estimates, row by row */
    int64_t correctly_rounded, truncated;
} truth;

/* For the search's D, from these inputs. Scales take a second product, and an alpha of 1. */
softmma_status truth_of(session *s, truth *t, const search *x, const reading *inputs,
                        bool needs_scales);

/* Whether D was cut toward zero to its format, instead of rounded. */
bool is_truncated(const truth *t);

/* The value that an output stands for: if D is truncated, the middle of those that give it. */
double centred(const truth *t, double d);

/* Of any output, as `deviation` has it. */
double largest_deviation(const truth *t);

enum { MAX_SUSPECTS = 16 };

/* Outputs that are beyond rounding, and the box around them. */
typedef struct outliers {
    int64_t count, zeros;
    softmma_position first, last;
    softmma_position suspects[MAX_SUSPECTS]; /* a fair sample of them, with the worst */
} outliers;

static inline int64_t box_of(const outliers *wrong) {
    return (wrong->last.row - wrong->first.row + 1) * (wrong->last.col - wrong->first.col + 1);
}

/* Those that err far more than rounding at `level` does, alone or as a tile. */
softmma_status find_outliers(session *s, outliers *found, const truth *t, double level);

#endif
