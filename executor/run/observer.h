/* How a debugger or a summary looks on. An observer changes nothing of the wave's. Its functions
 * are called from any of the launch's threads, several at once, and each may be NULL. */
#ifndef SMX_OBSERVER_H
#define SMX_OBSERVER_H

#include "../instructions/memory/access.h"

struct smx_observer {
    void *context;
    const smx_observer *next; /* another, or NULL */

    /* wave->step is about to run. The halves of a VOPD are steps with one address. */
    void (*step)(void *context, const smx_wave *wave);

    /* It is about to move data. The addresses are the host's. */
    void (*access)(void *context, const smx_wave *wave, const smx_access *access, smx_space space);

    /* It has made a mistake, or has faulted. */
    void (*mistake)(void *context, const smx_wave *wave, int lane, const char *message);

    /* It has run a matrix instruction. */
    void (*product)(void *context, const softmma_instruction *matrix, softmma_evidence evidence);
};

#endif
