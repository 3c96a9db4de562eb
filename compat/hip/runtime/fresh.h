/* What memory holds when it is allocated, and which of its bytes have since been written. Only
 * plain device memory is followed, since the host's own stores cannot be seen. */
#ifndef SMM_HIP_FRESH_H
#define SMM_HIP_FRESH_H

#include "allocations.h"

void smm_fresh_begin(smm_allocation *allocation);
void smm_fresh_end(smm_allocation *allocation);

/* For smx_region's `written`. Any of a launch's threads may call it. */
_Atomic uint64_t *smm_fresh_bits(smm_allocation *allocation);

/* For its `deferrals`, likewise. Ending them makes the reports that are due. */
smx_deferrals *smm_fresh_deferrals(smm_allocation *allocation);
void smm_fresh_end_deferrals(smm_allocation *allocation);

/* Each allocation here is NULL for memory that is in none. */
void smm_fresh_note_write(smm_allocation *allocation, const char *start, size_t bytes);
void smm_fresh_note_copy(smm_allocation *target, const char *to, smm_allocation *source,
                         const char *from, size_t bytes);

#endif
