/* The simplest rocWMMA GEMM, timed against softmma_gemm: simple_gemm [SIZE] */
#include "common.hpp"

#include <algorithm>
#include <chrono>
#include <rocwmma/rocwmma.hpp>

using namespace rocwmma;

/* Each wave computes 16 x 16 outputs, straight from global memory. */
__global__ void simple_gemm(const float16_t *a, const float16_t *b, float *d, int n) {
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 16;
    int col = (blockIdx.y * blockDim.y + threadIdx.y) * 16;
    fragment<matrix_a, 16, 16, 16, float16_t, row_major> left;
    fragment<matrix_b, 16, 16, 16, float16_t, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < n; k += 16) {
        load_matrix_sync(left, a + row * n + k, n);
        load_matrix_sync(right, b + col * n + k, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(d + row * n + col, sum, n, mem_row_major);
}

template <class Work> double milliseconds(Work work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

int main(int argc, char **argv) {
    int n = argc > 1 ? (int)strtol(argv[1], nullptr, 10) : 128;
    require(n > 0 && n <= 16384 && n % 64 == 0, "the size must be a multiple of 64, up to 16384");
    float16_t *a = random_halves(n * n), *b = random_halves(n * n);
    float *d = allocate<float>(n * n), *expected = allocate<float>(n * n);

    dim3 grid(n / 64, n / 64), block(4 * device().warpSize, 4);
    double kernel = HUGE_VAL, library = HUGE_VAL;
    for (int run = 0; run < 5; run++) {
        kernel = std::min(kernel, milliseconds([&] {
                              simple_gemm<<<grid, block>>>(a, b, d, n);
                              wait_for_kernels();
                          }));
        library = std::min(
            library, milliseconds([&] { expected_product(expected, a, b, n, SOFTMMA_K_RISING); }));
    }
    printf("best of 5: kernel %.1f ms, softmma_gemm %.1f ms, ratio %.1f\n", kernel, library,
           kernel / library);
    expected_product(expected, a, b, n, SOFTMMA_K_ROCWMMA_2);
    return report(d, expected, n * n);
}
