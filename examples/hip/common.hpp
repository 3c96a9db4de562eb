/* What the examples share: inputs, and the product that a kernel should give. */
#ifndef EXAMPLES_HIP_COMMON_HPP
#define EXAMPLES_HIP_COMMON_HPP

#include <hip/hip_runtime.h>
#include <softmma/softmma.h>
#include <string>

inline void require(bool condition, const char *message) {
    if (condition) return;
    fprintf(stderr, "%s\n", message);
    exit(2);
}

inline void check(hipError_t error) {
    require(error == hipSuccess, hipGetErrorString(error));
}

/* Only a kernel knows its target as it is compiled. The host asks. */
inline const hipDeviceProp_t &device() {
    static hipDeviceProp_t properties;
    if (!properties.warpSize) check(hipGetDeviceProperties(&properties, 0));
    return properties;
}

/* Without the features that follow it, as in gfx942:sramecc+:xnack-. */
inline std::string target() {
    std::string name = device().gcnArchName;
    return name.substr(0, name.find(':'));
}

inline void wait_for_kernels() {
    check(hipGetLastError());
    check(hipDeviceSynchronize());
}

template <class T> T *allocate(size_t count) {
    T *memory;
    check(hipMallocManaged(&memory, count * sizeof(T)));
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
    gemm.arch = device().gcnArchName;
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
        wrong += __builtin_bit_cast(uint32_t, d[i]) != __builtin_bit_cast(uint32_t, expected[i]);
    printf("%s: d[0] = %a; %zu of %zu outputs differ from softmma_gemm\n", target().c_str(), d[0],
           wrong, count);
    return wrong != 0;
}

#endif
