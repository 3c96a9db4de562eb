/* What the examples share: inputs, and the product that a kernel should give. */
#ifndef EXAMPLES_HIP_COMMON_HPP
#define EXAMPLES_HIP_COMMON_HPP

#include <hip/hip_runtime.h>
#include <softmma/softmma.h>

inline void require(bool condition, const char *message) {
    if (condition) return;
    fprintf(stderr, "%s\n", message);
    exit(2);
}

template <class T> T *allocate(size_t count) {
    T *memory;
    require(hipMallocManaged(&memory, count * sizeof(T)) == hipSuccess, "out of memory");
    return memory;
}

/* From -1 to 1, and the same in every run. */
inline _Float16 *random_halves(size_t count) {
    _Float16 *values = allocate<_Float16>(count);
    for (size_t i = 0; i < count; i++)
        values[i] = static_cast<_Float16>(2 * drand48() - 1);
    return values;
}

/* D = A B for n x n matrices, with A and D stored by rows and B by columns. */
inline void expected_product(float *d, const _Float16 *a, const _Float16 *b, int n,
                             softmma_k_order order) {
    softmma_gemm_desc gemm = SOFTMMA_GEMM_DESC_INIT;
    gemm.arch = __amdgcn_processor__;
    gemm.m = gemm.n = gemm.k = n;
    gemm.a = softmma_matrix_view(a, SOFTMMA_F16, n, SOFTMMA_ROW_MAJOR);
    gemm.b = softmma_matrix_view(b, SOFTMMA_F16, n, SOFTMMA_COL_MAJOR);
    gemm.d = softmma_matrix_view(d, SOFTMMA_F32, n, SOFTMMA_ROW_MAJOR);
    gemm.k_order = order;
    gemm.tile_m = gemm.tile_k = 16;
    softmma_status status = softmma_gemm(nullptr, &gemm);
    require(status == SOFTMMA_OK, softmma_last_error());
}

/* Prints how many outputs have other bits than expected, and returns the exit status. */
inline int report(const float *d, const float *expected, size_t count) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += __float_as_uint(d[i]) != __float_as_uint(expected[i]);
    printf("%s: d[0] = %a; %zu of %zu outputs differ from softmma_gemm\n", __amdgcn_processor__,
           d[0], wrong, count);
    return wrong != 0;
}

#endif
