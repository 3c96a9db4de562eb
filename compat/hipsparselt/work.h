/* A finished call, as the work that it would be on its stream. */
#ifndef SMM_HIPSPARSELT_WORK_H
#define SMM_HIPSPARSELT_WORK_H

#include "../hip/runtime/libraries.h"
#include "objects.h"

/* For the function that the program called. */
#define LT_WORK_ON(stream) ((smm_library_work){__func__, __builtin_return_address(0), stream})

static inline smm_box lt_box_of(const lt_matrix *x, const void *data) {
    int64_t bytes = softmma_format_describe(x->format)->bytes;
    bool by_rows = x->order == HIPSPARSE_ORDER_ROW;
    return (smm_box){.start = data,
                     .width = (by_rows ? x->cols : x->rows) * bytes,
                     .rows = by_rows ? x->rows : x->cols,
                     .pitch = x->ld * bytes,
                     .planes = x->batches,
                     .plane_stride = x->batch_stride * bytes};
}

/* Half the values, and two bits for each of those. */
static inline size_t lt_compressed_bytes(const lt_matrix *x) {
    size_t count = (size_t)lt_stored_batches(x) * x->rows * x->cols / 2;
    return count * softmma_format_describe(x->format)->bytes + count / 4;
}

#endif
