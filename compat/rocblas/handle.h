#ifndef SMM_ROCBLAS_HANDLE_H
#define SMM_ROCBLAS_HANDLE_H

#include <rocblas/internal/rocblas-auxiliary.h>

#define SMM_ROCBLAS "rocBLAS"

/* Who a GPU's workspace would belong to. Only the queries about it depend on this. */
typedef enum smm_workspace_owner {
    SMM_LIBRARY_MANAGED,
    SMM_USER_SIZED,
    SMM_USER_OWNED
} smm_workspace_owner;

struct _rocblas_handle { /* NOLINT(bugprone-reserved-identifier): the ABI's name */
    const char *arch;
    hipStream_t stream;
    hipEvent_t start, stop;
    rocblas_pointer_mode pointer_mode; /* either way, a pointer is to host memory */
    rocblas_atomics_mode atomics_mode;
    rocblas_math_mode math_mode;
    rocblas_performance_metric performance_metric;
    bool in_size_query;
    smm_workspace_owner workspace_owner;
    size_t workspace_size;
};

#endif
