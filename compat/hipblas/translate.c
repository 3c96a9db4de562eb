#include "translate.h"

hipblasStatus_t smm_hipblas_status(rocblas_status status) {
    switch (status) {
    case rocblas_status_success:
    case rocblas_status_size_increased:
    case rocblas_status_size_unchanged: return HIPBLAS_STATUS_SUCCESS;
    case rocblas_status_invalid_handle: return HIPBLAS_STATUS_NOT_INITIALIZED;
    case rocblas_status_not_implemented: return HIPBLAS_STATUS_NOT_SUPPORTED;
    case rocblas_status_invalid_pointer:
    case rocblas_status_invalid_size:
    case rocblas_status_invalid_value: return HIPBLAS_STATUS_INVALID_VALUE;
    case rocblas_status_memory_error: return HIPBLAS_STATUS_ALLOC_FAILED;
    case rocblas_status_internal_error: return HIPBLAS_STATUS_INTERNAL_ERROR;
    default: return HIPBLAS_STATUS_UNKNOWN;
    }
}

rocblas_datatype smm_hipblas_datatype(hipDataType type) {
    switch (type) {
    case HIP_R_16F: return rocblas_datatype_f16_r;
    case HIP_R_16BF: return rocblas_datatype_bf16_r;
    case HIP_R_32F: return rocblas_datatype_f32_r;
    case HIP_R_64F: return rocblas_datatype_f64_r;
    case HIP_C_32F: return rocblas_datatype_f32_c;
    case HIP_C_64F: return rocblas_datatype_f64_c;
    case HIP_R_8I: return rocblas_datatype_i8_r;
    case HIP_R_32I: return rocblas_datatype_i32_r;
    default: return rocblas_datatype_invalid;
    }
}

/* hipBLAS names only the precision, whereas rocBLAS also says whether sums are complex. */
rocblas_datatype smm_hipblas_compute_type(hipblasComputeType_t type, hipDataType of_output) {
    bool is_complex = of_output == HIP_C_32F || of_output == HIP_C_64F;
    switch (type) {
    case HIPBLAS_COMPUTE_16F: return rocblas_datatype_f16_r;
    case HIPBLAS_COMPUTE_32F: return is_complex ? rocblas_datatype_f32_c : rocblas_datatype_f32_r;
    case HIPBLAS_COMPUTE_64F: return is_complex ? rocblas_datatype_f64_c : rocblas_datatype_f64_r;
    case HIPBLAS_COMPUTE_32I: return rocblas_datatype_i32_r;
    default: return rocblas_datatype_invalid;
    }
}
