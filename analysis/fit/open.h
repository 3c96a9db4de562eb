/* What the cases leave open. */
#ifndef SOFTMMA_FIT_OPEN_H
#define SOFTMMA_FIT_OPEN_H

#include "constants.h"

enum { OPEN_TEXT_BYTES = 128 };

/* A constant with other values that explain the cases, while the others stay as they are. */
typedef struct open_constant {
    constant which;
    char values[OPEN_TEXT_BYTES]; /* "25 to 40", "kept or zero" */
    bool matters;                 /* inputs were found on which those values differ */
} open_constant;

/* Makes x, which explains the set, as plausible as it can be while it still does. */
void fit_simplify(fit_set *set, softmma_arithmetic *x);

/* Lists them for the set of these kinds, which x explains. */
softmma_status fit_find_open(session *s, fit_kind *const *kinds, int kind_count, fit_set *set,
                             const softmma_arithmetic *x, open_constant open[FIT_CONSTANTS],
                             int *count);

#endif
