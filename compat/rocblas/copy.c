/* Copies to and from "the device". All memory is the host's, so each is one and the same. */
#include "../stream.h"
#include "handle.h"

#include <rocblas/internal/rocblas-auxiliary.h>
#include <string.h>

static rocblas_status copy_matrix(ROCBLAS_MATRIX_COPY(int64_t)) {
    if (rows == 0 || cols == 0) return rocblas_status_success;
    if (rows < 0 || cols < 0 || from_ld < rows || to_ld < rows || element_size <= 0)
        return rocblas_status_invalid_size;
    if (!from || !to) return rocblas_status_invalid_pointer;

    bool is_one_run = from_ld == rows && to_ld == rows;
    for (int64_t j = 0; j < (is_one_run ? 1 : cols); j++)
        memmove((char *)to + j * to_ld * element_size,
                (const char *)from + j * from_ld * element_size,
                (is_one_run ? rows * cols : rows) * element_size);
    return rocblas_status_success;
}

#define COPY_VECTOR copy_matrix(1, n, element_size, from, from_inc, to, to_inc)
#define COPY_MATRIX copy_matrix(rows, cols, element_size, from, from_ld, to, to_ld)

#define FOUR_FORMS(name, PARAMETERS, copy)                                                         \
    rocblas_status name(PARAMETERS(rocblas_int)) {                                                 \
        return copy;                                                                               \
    }                                                                                              \
    rocblas_status name##_64(PARAMETERS(int64_t)) {                                                \
        return copy;                                                                               \
    }                                                                                              \
    rocblas_status name##_async(PARAMETERS(rocblas_int), hipStream_t stream) {                     \
        if (!smm_compat_may_use(SMM_ROCBLAS, stream)) return rocblas_status_not_implemented;       \
        return copy;                                                                               \
    }                                                                                              \
    rocblas_status name##_async_64(PARAMETERS(int64_t), hipStream_t stream) {                      \
        if (!smm_compat_may_use(SMM_ROCBLAS, stream)) return rocblas_status_not_implemented;       \
        return copy;                                                                               \
    }

FOUR_FORMS(rocblas_set_vector, ROCBLAS_VECTOR_COPY, COPY_VECTOR)
FOUR_FORMS(rocblas_get_vector, ROCBLAS_VECTOR_COPY, COPY_VECTOR)
FOUR_FORMS(rocblas_set_matrix, ROCBLAS_MATRIX_COPY, COPY_MATRIX)
FOUR_FORMS(rocblas_get_matrix, ROCBLAS_MATRIX_COPY, COPY_MATRIX)
