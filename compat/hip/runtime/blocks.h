/* The memory under an allocation: a block of the host's heap, with a gap after it so that a
 * kernel's overrun lands in no other. */
#ifndef SMM_HIP_BLOCKS_H
#define SMM_HIP_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>

enum { SMM_GAP = 4096 };

/* NULL if there is no memory. The block has `gap` bytes more than were asked for. */
char *smm_block_create(size_t bytes, size_t alignment, size_t *gap);
void smm_block_destroy(char *start);

/* Makes these bytes zeros. Whole pages are given back to the system, and not touched. */
void smm_block_wipe(char *start, size_t bytes);

/* AddressSanitizer sees the host overrun a block, or use it once it is destroyed. */
bool smm_blocks_are_sanitized(void);

#endif
