#include "ids.h"

#include "../status.h"

#include <stdlib.h>

softmma_status smm_check_id_bits(int32_t bits) {
    return bits == 32 || bits == 64 ? SOFTMMA_OK : SMM_INVALID("id_bits is %d, not 32 or 64", bits);
}

softmma_status smm_check_ids(const smm_ids *ids, int64_t end) {
    if (ids->count && !ids->data) return SMM_INVALID("%s is NULL", ids->name);
    for (int64_t i = 0; i < ids->count; i++) {
        long long id = smm_id(ids, i);
        if (id < 0 || id >= end)
            return SMM_INVALID("%s[%lld] is %lld, but must be at least 0 and below %lld", ids->name,
                               (long long)i, id, (long long)end);
    }
    return SOFTMMA_OK;
}

void smm_group_ids(const smm_ids *ids, int64_t groups, int64_t *offsets, int64_t *places) {
    for (int64_t i = 0; i < ids->count; i++)
        offsets[smm_id(ids, i)]++;
    for (int64_t g = 0; g < groups; g++)
        offsets[g + 1] += offsets[g];

    /* Each offset is now its group's end. Filling backward brings it to the start. */
    for (int64_t i = ids->count - 1; i >= 0; i--)
        places[--offsets[smm_id(ids, i)]] = i;
}

int64_t *smm_new_ids(int64_t count) {
    return calloc(count ? count : 1, sizeof(int64_t));
}

int64_t smm_search(const int64_t *values, int64_t count, int64_t slope, int64_t key) {
    int64_t low = 0, high = count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (values[middle] + middle * slope < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
