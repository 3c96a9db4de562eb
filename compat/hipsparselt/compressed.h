/* The compressed form of a sparse factor. The values of every batch come first, with k halved and
 * in the source's orientation. The metadata follows: each value's place in its four k, in two
 * bits, from the low bits of a byte up and along the rows. */
#ifndef SMM_HIPSPARSELT_COMPRESSED_H
#define SMM_HIPSPARSELT_COMPRESSED_H

#include "objects.h"

typedef struct lt_compressed {
    softmma_matrix values;
    uint8_t *metadata;
    int64_t count; /* of the values */
} lt_compressed;

/* One matrix of the batch. */
lt_compressed lt_compressed_at(const lt_factor *x, const void *compressed, int64_t batch);

/* Whether each pair of places rises, in every matrix of the batch. */
bool lt_is_compressed(const lt_factor *x, const void *compressed);

/* Writes each place as a byte, as softmma takes them. */
void lt_unpack_places(uint8_t *places, const lt_compressed *x);

#endif
