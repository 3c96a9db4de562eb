/* A GEMM that stages its inputs in shared memory. docs/hip-tutorial.md walks through it. */
#include "common.hpp"

#include <rocwmma/rocwmma.hpp>

using namespace rocwmma;

constexpr int TILE = 32, DEPTH = 16, WAVES = 4;

/* A block computes TILE x TILE outputs. Its first wave fetches, and each computes a quarter. */
__global__ void tiled_gemm(const float16_t *a, const float16_t *b, float *d, int n) {
    __shared__ float16_t a_tile[TILE][DEPTH], b_tile[TILE][DEPTH];
    int wave = threadIdx.x / warpSize, row = wave / 2 * 16, col = wave % 2 * 16;
    a += blockIdx.x * TILE * n;
    b += blockIdx.y * TILE * n;
    d += blockIdx.x * TILE * n + blockIdx.y * TILE;

    fragment<matrix_a, 16, 16, DEPTH, float16_t, row_major> left;
    fragment<matrix_b, 16, 16, DEPTH, float16_t, col_major> right;
    fragment<accumulator, 16, 16, DEPTH, float> sum;
    fill_fragment(sum, 0.0f);
    for (int k = 0; k < n; k += DEPTH) {
        for (int i = threadIdx.x; wave == 0 && i < TILE * DEPTH; i += warpSize) {
            a_tile[i / DEPTH][i % DEPTH] = a[i / DEPTH * n + k + i % DEPTH];
            b_tile[i / DEPTH][i % DEPTH] = b[i / DEPTH * n + k + i % DEPTH];
        }
        __syncthreads(); /* filled */
        load_matrix_sync(left, a_tile[row], DEPTH);
        load_matrix_sync(right, b_tile[col], DEPTH);
        mma_sync(sum, left, right, sum);
        __syncthreads(); /* free again */
    }
    store_matrix_sync(d + row * n + col, sum, n, mem_row_major);
}

int main() {
    constexpr int n = 128;
    float16_t *a = random_halves(n * n), *b = random_halves(n * n);
    float *d = allocate<float>(n * n), *expected = allocate<float>(n * n);
    tiled_gemm<<<dim3(n / TILE, n / TILE), WAVES * device().warpSize>>>(a, b, d, n);
    wait_for_kernels();
    expected_product(expected, a, b, n, SOFTMMA_K_ROCWMMA_2);
    return report(d, expected, n * n);
}
