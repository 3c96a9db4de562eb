/* A launch needs a few large blocks, mostly untouched, and the next usually needs the same. malloc
 * would hand them to the system and fetch them back, which takes longer than a small kernel. */
#ifndef SMX_BLOCKS_H
#define SMX_BLOCKS_H

#include <stddef.h>

/* Aligned to 64 bytes, and not cleared. NULL if there is no memory. */
void *smx_borrow(size_t bytes);
void smx_give_back(void *block);

#endif
