/* D = activation(fma(alpha, sum, beta * C) + bias), in f32. */
#ifndef SMM_HIPSPARSELT_EPILOGUE_H
#define SMM_HIPSPARSELT_EPILOGUE_H

#include "objects.h"

typedef struct lt_arguments {
    const float *alpha;
    float beta;
    const void *sparse, *dense, *c;
    void *d;
} lt_arguments;

/* Writes one D of the batch. `sums` holds f32 or i32 values, in D's order without padding. */
void lt_finish(const lt_plan *plan, const lt_arguments *arguments, int64_t batch, const void *sums);

#endif
