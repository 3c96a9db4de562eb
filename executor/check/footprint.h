/* The global memory that a launch touched, to the byte. */
#ifndef SMX_FOOTPRINT_H
#define SMX_FOOTPRINT_H

#include "../load/object.h"

typedef struct smx_footprint smx_footprint;

/* Atomics do not conflict with each other, and nor do loads and stores that bypass the caches. */
typedef enum smx_use { SMX_READ, SMX_WRITE, SMX_ATOMIC_READ, SMX_ATOMIC_WRITE, SMX_USES } smx_use;

/* Who made an access. */
typedef struct smx_witness {
    const char *instruction; /* its address, for smx_object_source() */
    uint32_t block[3];
    int wave, lane; /* the lane is -1 for a scalar instruction */
} smx_witness;

typedef struct smx_extent {
    uint64_t start, end;
    smx_use use;
    smx_witness first; /* of its first byte */
} smx_extent;

/* Visits the longest runs of bytes that had one use. Those of a use come in rising order. Where a
 * byte was both read and written, the read may be left out. */
void smx_footprint_visit(const smx_footprint *footprint,
                         void (*visit)(void *context, const smx_extent *extent), void *context);

/* Finds one who put this byte to this use. */
bool smx_footprint_witness(const smx_footprint *footprint, uint64_t address, smx_use use,
                           smx_witness *witness);

#endif
