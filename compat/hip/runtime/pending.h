/* The check of streams. Work here is finished when its call returns, but a card's might not be, so
 * what it touched is kept until the host waits for it, and is compared with later work that
 * nothing puts after it. */
#ifndef SMM_HIP_PENDING_H
#define SMM_HIP_PENDING_H

#include "order.h"
#include "spans.h"

/* A piece of work, and what it does to memory. */
typedef struct smm_deed {
    hipFunction_t kernel; /* or NULL for a call */
    char call[64];
    const void *caller;
    const char *verb; /* in place of "writes"; or NULL */
    smm_queue queue;
    smm_spans uses[SMX_USES];
} smm_deed;

/* A call's, which has touched nothing yet. `otherwise` names it if the site does not. */
smm_deed smm_deed_of_call(smm_site site, const char *otherwise);

/* Reports the deed's races and keeps it, taking over its spans. A kernel's has a footprint. */
void smm_pending_add(smm_deed *deed, const smx_footprint *footprint, smm_turn *turn);

/* As smx_host's `review`. */
void smm_pending_add_kernel(hipFunction_t kernel, const smx_footprint *footprint, smm_turn *turn);

/* For a module that is being unloaded. */
void smm_pending_forget(hipModule_t module);

void smm_pending_reset(void);

#endif
