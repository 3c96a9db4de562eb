/* A GEMM on the compiler's matrix builtins, with each family's register layout written out. */
#include "common.hpp"

template <class T, int Count> using Vector [[gnu::vector_size(Count * sizeof(T))]] = T;

/* A lane holds INPUTS values of a row of A, and of a column of B. Its group of 16 lanes decides
 * which k they are, and which rows its outputs have. */
#if defined(__GFX9__)
constexpr int INPUTS = 4, OUTPUTS = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
__device__ int k_of(int group, int i) {
    return 4 * group + i;
}
__device__ int row_of(int group, int i) {
    return 4 * group + i;
}
#elif defined(__GFX11__)
constexpr int INPUTS = 16, OUTPUTS = 8;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
__device__ int k_of(int, int i) {
    return i;
}
__device__ int row_of(int group, int i) {
    return 2 * i + group;
}
#else /* gfx12, and the compiler's pass for the host */
constexpr int INPUTS = 8, OUTPUTS = 8;
#define MULTIPLY __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
__device__ int k_of(int group, int i) {
    return i / 4 * 8 + 4 * group + i % 4;
}
__device__ int row_of(int group, int i) {
    return 8 * group + i;
}
#endif

__global__ void builtin_gemm(const _Float16 *a, const _Float16 *b, float *d, int n) {
    int line = threadIdx.x % 16, group = threadIdx.x / 16;
    int row = blockIdx.x * 16, col = blockIdx.y * 16;
    Vector<float, OUTPUTS> sum = {};
    for (int k = 0; k < n; k += 16) {
        Vector<_Float16, INPUTS> left, right;
        for (int i = 0; i < INPUTS; i++) {
            left[i] = a[(row + line) * n + k + k_of(group, i)];
            right[i] = b[(col + line) * n + k + k_of(group, i)];
        }
        sum = MULTIPLY(left, right, sum);
    }
    for (int i = 0; i < OUTPUTS; i++)
        d[(row + row_of(group, i)) * n + col + line] = sum[i];
}

int main() {
    constexpr int n = 64;
    _Float16 *a = random_halves(n * n), *b = random_halves(n * n);
    float *d = allocate<float>(n * n), *expected = allocate<float>(n * n);
    hipLaunchKernelGGL(builtin_gemm, dim3(n / 16, n / 16), device().warpSize, 0, 0, a, b, d, n);
    wait_for_kernels();
    expected_product(expected, a, b, n, SOFTMMA_K_RISING);
    return report(d, expected, n * n);
}
