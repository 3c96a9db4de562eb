/* How well an arithmetic explains cases. */
#ifndef SOFTMMA_FIT_JUDGE_H
#define SOFTMMA_FIT_JUDGE_H

#include "cases.h"

enum { FIT_MAX_NANS = 6 };

/* Cases that one arithmetic is to explain. Their kinds may differ in inputs and products. */
typedef struct fit_set {
    const fit_case **cases;
    int64_t count;
    softmma_arithmetic shape;    /* what is valid for it is valid for every kind */
    uint64_t nans[FIT_MAX_NANS]; /* the bits that an arithmetic's own NaNs might have */
    int nan_count;
} fit_set;

/* Whether one arithmetic might serve both. */
bool fit_kinds_are_alike(const fit_kind *x, const fit_kind *y);

softmma_status fit_set_make(session *s, fit_set *set, fit_kind *const *kinds, int count);

/* Gives x the formats and the number of products of `shape`, as an op with that shape would. */
void fit_reshape(softmma_arithmetic *x, const softmma_arithmetic *shape);

/* x's result by the library, for a case as its arithmetic gets it. False if x is not valid. */
bool fit_library_result(const softmma_arithmetic *x, const softmma_arithmetic *shape,
                        const vector_case *products, uint64_t *result);

/* The library's result for the case, and whether it is the case's. */
bool fit_library_agrees(const softmma_arithmetic *x, const fit_case *one, uint64_t *result);

/* 0 if a checked x gives the case's result, and otherwise more the further off it is. Adds to
 * `work` a rough count of nanoseconds that is the same on every machine. */
int fit_cost(const softmma_arithmetic *x, const fit_case *one, int64_t *work);

/* An arithmetic, and how it does on a whole set. */
typedef struct fit_score {
    softmma_arithmetic x;
    int64_t misses, cost;
} fit_score;

fit_score fit_score_of(const softmma_arithmetic *x, const fit_set *set, int64_t *work);

/* A case that x misses moves to the front of the set, where it soon refutes x's like. */
bool fit_explains(const softmma_arithmetic *x, fit_set *set);

#endif
