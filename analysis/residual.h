/* The errors of a window's outputs, and the model of rounding that they are tested against.
 *
 * In the model, errors are independent and centred on 0. Each has the variance of one rounding to
 * D's format, its grain, plus that of the sums, which is the same share of every output's scale:
 * the level. They follow Student's t, so that a few wild outputs prove no pattern. */
#ifndef SOFTMMA_RESIDUAL_H
#define SOFTMMA_RESIDUAL_H

#include "window.h"

/* All in units of each output's scale. */
typedef struct residual {
    int count, usable;
    double error[MAX_WINDOW];
    double grain[MAX_WINDOW]; /* infinite for an unusable output: out of range, or of no terms */
    double least_level;
    double level; /* the likeliest */
} residual;

static inline bool is_usable(const residual *r, int output) {
    return isfinite(r->grain[output]);
}

/* The variance of rounding to `d`, in units of `scale`. */
double grain_of(double d, double scale, softmma_format stored);

void residual_of(residual *r, const window *w, const double *outputs);

/* After its errors have changed. */
void residual_refit(residual *r);

static inline double variance_at(const residual *r, int output) {
    return r->grain[output] + r->level * r->level;
}

/* For least squares that converge on the likeliest fit. */
double weight_at(const residual *r, int output);

/* The negative logarithm of the likelihood. */
double surprise_of(const residual *r);

/* The level, raised to the least that can be seen through the grain. */
double visible_level(const residual *r);

/* A level that wrong outputs in up to half of the rows or columns do not raise. */
double quiet_level(const residual *r, const window *w);

/* How much the errors of one row say about another's. */
typedef struct coherence {
    double size;  /* about 1 / r for errors of rank r, and 0 for independent ones */
    double score; /* in standard deviations, if their signs are independent */
} coherence;

coherence coherence_of(const residual *r, const window *w);

#endif
