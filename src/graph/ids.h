/* The caller's arrays of 32- or 64-bit ids. */
#ifndef SMM_IDS_H
#define SMM_IDS_H

#include "../matrix.h"

typedef struct smm_ids {
    const char *name;
    const void *data;
    int bytes;
    int64_t count;
} smm_ids;

static inline int64_t smm_id(const smm_ids *ids, int64_t i) {
    return ids->bytes == 4 ? (int32_t)smm_load(ids->data, i, 4)
                           : (int64_t)smm_load(ids->data, i, 8);
}

softmma_status smm_check_id_bits(int32_t bits);

/* That the array is there, and each id is from 0 to below `end`. */
softmma_status smm_check_ids(const smm_ids *ids, int64_t end);

/* Sorts checked ids stably. Group g, the places in the array that hold the id g, is then
 * places[offsets[g]] up to places[offsets[g + 1]]. `offsets` must begin as groups + 1 zeros. */
void smm_group_ids(const smm_ids *ids, int64_t groups, int64_t *offsets, int64_t *places);

/* `count` zeros to be freed, or NULL if there is no memory. */
int64_t *smm_new_ids(int64_t count);

/* The first of `count` rising values for which values[i] + i * slope is at least `key`. */
int64_t smm_search(const int64_t *values, int64_t count, int64_t slope, int64_t key);

#endif
