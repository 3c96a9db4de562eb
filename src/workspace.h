/* For a series of GEMMs that must not run out of memory halfway: measure each shape, allocate once,
 * and multiply within that. They run on the cpu backend, unsplit and in rising k. */
#ifndef SMM_WORKSPACE_H
#define SMM_WORKSPACE_H

#include "backend.h"

struct smm_workspace {
    char *memory; /* aligned to 64 bytes; NULL while a GEMM is only measured */
    size_t bytes;
};

/* Checks the GEMM and raises `bytes` to what it needs. No matrix is read or written. */
static inline softmma_status smm_gemm_measure(softmma_context context,
                                              const softmma_gemm_desc *desc, size_t *bytes) {
    context.workspace = &(smm_workspace){NULL, *bytes};
    softmma_status status = softmma_gemm(&context, desc);
    *bytes = context.workspace->bytes;
    return status;
}

static inline softmma_status smm_gemm_within(softmma_context context, const softmma_gemm_desc *desc,
                                             smm_workspace workspace) {
    context.workspace = workspace.memory ? &workspace : NULL;
    return softmma_gemm(&context, desc);
}

#endif
