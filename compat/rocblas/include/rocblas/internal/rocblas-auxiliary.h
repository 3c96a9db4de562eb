/* rocBLAS's functions other than the BLAS routines. */
#ifndef ROCBLAS_AUXILIARY_H
#define ROCBLAS_AUXILIARY_H

#include <rocblas/internal/rocblas-types.h>

/* ---- The library ---- */

ROCBLAS_EXPORT void rocblas_initialize(void);
ROCBLAS_EXPORT void rocblas_abort(void) __attribute__((noreturn));
ROCBLAS_EXPORT const char *rocblas_status_to_string(rocblas_status status);
ROCBLAS_EXPORT rocblas_status rocblas_get_version_string(char *buffer, size_t size);
ROCBLAS_EXPORT rocblas_status rocblas_get_version_string_size(size_t *size);

/* ---- Handles. One keeps the arithmetic that SOFTMMA_ARCH named when it was made. ---- */

ROCBLAS_EXPORT rocblas_status rocblas_create_handle(rocblas_handle *handle);
ROCBLAS_EXPORT rocblas_status rocblas_destroy_handle(rocblas_handle handle);

ROCBLAS_EXPORT rocblas_status rocblas_set_stream(rocblas_handle handle, hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_stream(rocblas_handle handle, hipStream_t *stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_pointer_mode(rocblas_handle handle,
                                                       rocblas_pointer_mode mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_pointer_mode(rocblas_handle handle,
                                                       rocblas_pointer_mode *mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_atomics_mode(rocblas_handle handle,
                                                       rocblas_atomics_mode mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_atomics_mode(rocblas_handle handle,
                                                       rocblas_atomics_mode *mode);
ROCBLAS_EXPORT rocblas_status rocblas_set_performance_metric(rocblas_handle handle,
                                                             rocblas_performance_metric metric);
ROCBLAS_EXPORT rocblas_status rocblas_get_performance_metric(rocblas_handle handle,
                                                             rocblas_performance_metric *metric);

/* Asking for a mode that the architecture lacks succeeds, and changes nothing. */
ROCBLAS_EXPORT rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode mode);
ROCBLAS_EXPORT rocblas_status rocblas_get_math_mode(rocblas_handle handle, rocblas_math_mode *mode);

/* Each routine records these events, where they are not NULL, as it starts and as it ends. */
ROCBLAS_EXPORT rocblas_status rocblas_set_start_stop_events(rocblas_handle handle, hipEvent_t start,
                                                            hipEvent_t stop);

/* ---- Workspace. No routine needs any, so a query gives 0. ---- */

ROCBLAS_EXPORT rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle);
ROCBLAS_EXPORT rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle,
                                                                    size_t *size);
ROCBLAS_EXPORT bool rocblas_is_device_memory_size_query(rocblas_handle handle);
ROCBLAS_EXPORT rocblas_status rocblas_get_device_memory_size(rocblas_handle handle, size_t *size);
ROCBLAS_EXPORT rocblas_status rocblas_set_device_memory_size(rocblas_handle handle, size_t size);
ROCBLAS_EXPORT rocblas_status rocblas_set_workspace(rocblas_handle handle, void *address,
                                                    size_t size);
ROCBLAS_EXPORT bool rocblas_is_managing_device_memory(rocblas_handle handle);
ROCBLAS_EXPORT bool rocblas_is_user_managing_device_memory(rocblas_handle handle);

/* ---- Copies: rocblas_{set,get}_{vector,matrix}, each also _async, and each of those _64 ---- */

#define ROCBLAS_VECTOR_COPY(integer)                                                               \
    integer n, integer element_size, const void *from, integer from_inc, void *to, integer to_inc
#define ROCBLAS_MATRIX_COPY(integer)                                                               \
    integer rows, integer cols, integer element_size, const void *from, integer from_ld, void *to, \
        integer to_ld

ROCBLAS_EXPORT rocblas_status rocblas_set_vector(ROCBLAS_VECTOR_COPY(rocblas_int));
ROCBLAS_EXPORT rocblas_status rocblas_get_vector(ROCBLAS_VECTOR_COPY(rocblas_int));
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_async(ROCBLAS_VECTOR_COPY(rocblas_int),
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_async(ROCBLAS_VECTOR_COPY(rocblas_int),
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix(ROCBLAS_MATRIX_COPY(rocblas_int));
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix(ROCBLAS_MATRIX_COPY(rocblas_int));
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_async(ROCBLAS_MATRIX_COPY(rocblas_int),
                                                       hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_async(ROCBLAS_MATRIX_COPY(rocblas_int),
                                                       hipStream_t stream);

ROCBLAS_EXPORT rocblas_status rocblas_set_vector_64(ROCBLAS_VECTOR_COPY(int64_t));
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_64(ROCBLAS_VECTOR_COPY(int64_t));
ROCBLAS_EXPORT rocblas_status rocblas_set_vector_async_64(ROCBLAS_VECTOR_COPY(int64_t),
                                                          hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_vector_async_64(ROCBLAS_VECTOR_COPY(int64_t),
                                                          hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_64(ROCBLAS_MATRIX_COPY(int64_t));
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_64(ROCBLAS_MATRIX_COPY(int64_t));
ROCBLAS_EXPORT rocblas_status rocblas_set_matrix_async_64(ROCBLAS_MATRIX_COPY(int64_t),
                                                          hipStream_t stream);
ROCBLAS_EXPORT rocblas_status rocblas_get_matrix_async_64(ROCBLAS_MATRIX_COPY(int64_t),
                                                          hipStream_t stream);

#endif
