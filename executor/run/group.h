/* A workgroup's life: its memory, its waves' first state, and their turns. */
#ifndef SMX_GROUP_H
#define SMX_GROUP_H

#include "wave.h"

/* Room for any workgroup of the worker's launch. NULL if there is none. */
smx_group *smx_group_create(smx_worker *worker);
void smx_group_destroy(smx_group *group);

/* Makes it the workgroup of this number, about to begin. */
void smx_group_start(smx_group *group, uint64_t number);

/* What a descriptor asks for that is not modelled, or NULL. */
const char *smx_descriptor_refusal(const smx_descriptor *descriptor, smx_family family);

/* Runs it until it ends, and returns true; or until it may be waiting for another workgroup, or the
 * launch has failed. */
bool smx_group_run(smx_group *group);

#endif
