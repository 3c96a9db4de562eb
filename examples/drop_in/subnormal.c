/* An ordinary rocBLAS program, which knows nothing of softmma. It multiplies a subnormal f16 by 1.
 * An MI300 keeps the value, and an MI200 flushes it to zero. */
#include <hip/hip_runtime_api.h>
#include <rocblas/rocblas.h>
#include <stdio.h>
#include <stdlib.h>

/* Success is 0 in both libraries. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (call) fprintf(stderr, "%s failed\n", #call), exit(1);                                  \
    } while (0)

int main(void) {
    const uint16_t tiny = 0x0010, one = 0x3c00;
    const float alpha = 1, beta = 0;
    float result;
    void *a, *b, *d;
    rocblas_handle handle;

    CHECK(rocblas_create_handle(&handle));
    CHECK(hipMalloc(&a, sizeof tiny) || hipMalloc(&b, sizeof one) || hipMalloc(&d, sizeof result));
    CHECK(hipMemcpy(a, &tiny, sizeof tiny, hipMemcpyHostToDevice));
    CHECK(hipMemcpy(b, &one, sizeof one, hipMemcpyHostToDevice));
    CHECK(rocblas_gemm_ex(handle, rocblas_operation_none, rocblas_operation_none, 1, 1, 1, &alpha,
                          a, rocblas_datatype_f16_r, 1, b, rocblas_datatype_f16_r, 1, &beta, d,
                          rocblas_datatype_f32_r, 1, d, rocblas_datatype_f32_r, 1,
                          rocblas_datatype_f32_r, rocblas_gemm_algo_standard, 0, 0));
    CHECK(hipMemcpy(&result, d, sizeof result, hipMemcpyDeviceToHost));
    printf("%a\n", result);

    CHECK(hipFree(a) || hipFree(b) || hipFree(d));
    CHECK(rocblas_destroy_handle(handle));
}
