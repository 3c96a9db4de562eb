/* A local search from one arithmetic. It works on a sample of the cases, which grows by those that
 * refute what the sample allows. */
#ifndef SOFTMMA_FIT_CLIMB_H
#define SOFTMMA_FIT_CLIMB_H

#include "constants.h"

typedef struct climb {
    const fit_set *set;
    softmma_arithmetic start;
    uint64_t seed;
    int sample;   /* cases to begin with, up to 256 */
    int patience; /* random changes that may fail in a row */
    int64_t most_work;

    fit_score best;
    int64_t work;
} climb;

void climb_run(climb *job);

#endif
