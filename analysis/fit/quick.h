/* The aligned rule for the search, which asks for millions of results. It visits nonzero products
 * alone, which are already taken apart. What a fit reports is computed by the library. */
#ifndef SOFTMMA_FIT_QUICK_H
#define SOFTMMA_FIT_QUICK_H

#include "cases.h"

/* `x` is checked and aligned, and has the case's number of products. The case `is_finite`. */
uint64_t quick_result(const softmma_arithmetic *x, const fit_case *one);

#endif
