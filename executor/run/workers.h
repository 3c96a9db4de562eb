/* Deals a launch's workgroups to the host's threads. */
#ifndef SMX_WORKERS_H
#define SMX_WORKERS_H

#include "wave.h"

/* Returns when all have ended, or dispatch->has_failed. */
void smx_run_groups(smx_dispatch *dispatch);

#endif
