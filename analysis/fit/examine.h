/* The cases that a fit needs from a device. Probes come first. Then these are fitted, and the
 * device gets many more inputs, of which only those that refute the fit are kept, until none does.
 */
#ifndef SOFTMMA_FIT_EXAMINE_H
#define SOFTMMA_FIT_EXAMINE_H

#include "analysis/case.h"
#include "analysis/session.h"

enum { EXAMINE_BATCH = 512 };

typedef struct examination {
    softmma_arithmetic shape; /* its formats, scales and products alone are read */
    uint64_t seed;
    int64_t probes; /* if they are few, no fit is tried */

    /* Sets the d of up to EXAMINE_BATCH cases, which hold stored products alone. */
    softmma_status (*ask)(void *user, vector_case *cases, int count);

    /* `place` is the case's among those last asked. */
    void (*keep)(void *user, const vector_case *one, int place);
    void *user;
} examination;

softmma_status examine(session *s, const examination *job);

#endif
