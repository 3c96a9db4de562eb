/* rocBLAS 4's interface, on the CPU. Matrices are column-major, "device" memory is the host's,
 * and each call has finished when it returns. */
#ifndef ROCBLAS_H
#define ROCBLAS_H

#include <rocblas/internal/rocblas-auxiliary.h>
#include <rocblas/internal/rocblas-functions.h>

#define ROCBLAS_VERSION_MAJOR 4
#define ROCBLAS_VERSION_MINOR 4
#define ROCBLAS_VERSION_PATCH 0
#define ROCBLAS_VERSION_TWEAK softmma

#endif
