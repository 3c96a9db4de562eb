/* One trial of fit: an arithmetic is drawn and hidden, fitted from its results, and compared with
 * the fit on fresh cases. */
#ifndef SOFTMMA_TEST_FIT_TRIAL_H
#define SOFTMMA_TEST_FIT_TRIAL_H

#include "analysis/inputs.h"

#include <softmma/arithmetic.h>

typedef enum fit_family {
    FAMILY_DRAWN,     /* any that the library accepts; a capture's inputs; judged on all classes */
    FAMILY_NEIGHBOUR, /* a built-in one with a few constants changed; likewise */
    FAMILY_PLAIN, /* like a GPU's; 2,000 cases of `normal` and `wide`; judged on those classes */
    FAMILIES
} fit_family;

typedef struct fit_trial {
    softmma_arithmetic hidden, fitted;
    int64_t misses;       /* among the cases that it was fitted to */
    int64_t fresh_misses; /* among 9,000 others */
    int open;             /* constants that the fit calls open */
    double seconds;       /* of the processor, for the fit */
} fit_trial;

fit_trial run_fit_trial(fit_family family, uint64_t seed, int threads);

#endif
