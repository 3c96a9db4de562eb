/* What lies at an address that is in no live allocation. The latest allocations to be freed keep
 * their addresses for a while, so that a stale pointer leads to no new one. */
#ifndef SMM_HIP_STRAYS_H
#define SMM_HIP_STRAYS_H

#include "allocations.h"

/* Remembers an allocation that is being destroyed, and takes over its block. */
void smm_strays_bury(const smm_allocation *allocation);

/* Destroys the blocks that are kept. Returns whether there were any. */
bool smm_strays_forget(void);

/* As smx_host's `identify`. Any of a launch's threads may call it. */
bool smm_strays_identify(const void *address, char *text, size_t room);

/* For a copy or a fill, which may use the host's memory, but not what was freed or lies in a gap.
 * `access` begins the message. */
hipError_t smm_strays_check(const void *address, const char *access);

/* Whether the process has memory at all these addresses. */
bool smm_is_mapped(const void *start, size_t bytes);

#endif
