#include "handles.h"

#include <search.h>
#include <stdlib.h>

static void *trees[SMM_HANDLE_KINDS];

static int compare(const void *a, const void *b) {
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

void *smm_handle_create(smm_handle_kind kind, size_t bytes) {
    void *handle = calloc(1, bytes);
    if (!handle || tsearch(handle, &trees[kind], compare)) return handle;
    free(handle);
    return NULL;
}

void smm_handle_destroy(smm_handle_kind kind, void *handle) {
    tdelete(handle, &trees[kind], compare);
    free(handle);
}

bool smm_handle_is(smm_handle_kind kind, const void *handle) {
    return tfind(handle, &trees[kind], compare);
}

uint64_t smm_fresh_id(void) {
    static uint64_t last;
    return ++last;
}
