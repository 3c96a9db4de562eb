/* The search for an arithmetic that explains a set: many climbs, from starts of several kinds. Its
 * result depends on the cases alone, not on the threads or the clock. */
#ifndef SOFTMMA_FIT_SEARCH_H
#define SOFTMMA_FIT_SEARCH_H

#include "builtins.h"

/* The work after which a search gives up, in fit_cost's units. */
#define FIT_FULL_EFFORT ((int64_t)40e9)

typedef struct fit_search {
    const builtins *known;
    const softmma_arithmetic *hints; /* arithmetics of other cases, to start from */
    int hint_count;
    int64_t effort;
    double done; /* the fraction to report */
} fit_search;

/* Gives an arithmetic with no misses, or else the nearest that it met. */
softmma_status fit_search_run(session *s, const fit_search *how, const fit_set *set,
                              fit_score *best);

#endif
