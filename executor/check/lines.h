/* The checks follow global memory in lines of 64 bytes, with a bit for each byte. */
#ifndef SMX_LINES_H
#define SMX_LINES_H

#include "../instructions/memory/access.h"

enum { SMX_LINE_BYTES = 64 };

/* The bytes of one line that some lanes touch. */
typedef struct smx_piece {
    uint64_t line; /* its address */
    uint64_t bytes;
    int lane; /* the first of them */
} smx_piece;

typedef struct smx_pieces {
    int count;
    smx_piece each[2 * SMX_MOST_LANES];
} smx_pieces;

/* Leaves out what no check needs to see: stray lanes, memory that cannot change, and reads of lines
 * that the footprint calls settled. */
void smx_find_pieces(smx_pieces *pieces, smx_wave *wave, const smx_access *access);

/* The allocation that a piece is in. */
smx_region smx_region_of_piece(smx_wave *wave, const smx_access *access, const smx_piece *piece);

/* Its word of `written`, or NULL. */
static inline _Atomic uint64_t *smx_written_bits(const smx_region *region, uint64_t address) {
    uint64_t line = (address - (uintptr_t)region->range.start) / SMX_LINE_BYTES;
    return region->written ? region->written + line : NULL;
}

#endif
