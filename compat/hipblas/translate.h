/* Between hipBLAS's values and rocBLAS's, where the two differ. */
#ifndef SMM_HIPBLAS_TRANSLATE_H
#define SMM_HIPBLAS_TRANSLATE_H

#include <hipblas/hipblas.h>
#include <rocblas/rocblas.h>

hipblasStatus_t smm_hipblas_status(rocblas_status status);

/* Each gives rocblas_datatype_invalid for what rocBLAS has no name for. */
rocblas_datatype smm_hipblas_datatype(hipDataType type);
rocblas_datatype smm_hipblas_compute_type(hipblasComputeType_t type, hipDataType of_output);

#endif
