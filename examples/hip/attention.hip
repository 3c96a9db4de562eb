/* softmax(Q K^T / sqrt(DEPTH)) V, with matrix instructions for the products and shuffles for the
 * softmax, checked against the same in double precision. */
#include "common.hpp"

#include <rocwmma/rocwmma.hpp>

using namespace rocwmma;

constexpr int TOKENS = 64, DEPTH = 64, WAVES = 4;
static_assert(TOKENS == 16 * WAVES && DEPTH == 16 * WAVES, "each wave takes 16 columns");

template <class Combine> __device__ float across_wave(float value, Combine combine) {
    for (int distance = warpSize / 2; distance; distance /= 2)
        value = combine(value, __shfl_xor(value, distance));
    return value;
}

/* 16 x 16 outputs of a product over 64 k. */
template <class Layout> __device__ void product(float *d, const float16_t *a, const float16_t *b) {
    fragment<matrix_a, 16, 16, 64, float16_t, row_major> left;
    fragment<matrix_b, 16, 16, 64, float16_t, Layout> right;
    fragment<accumulator, 16, 16, 64, float> sum;
    fill_fragment(sum, 0.0f);
    load_matrix_sync(left, a, 64);
    load_matrix_sync(right, b, 64);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(d, sum, 64, mem_row_major);
}

__device__ void softmax(float16_t *weights, const float *scores) {
    int lane = threadIdx.x % warpSize;
    float scale = rsqrtf(DEPTH), top = -INFINITY, total = 0;
    for (int i = lane; i < TOKENS; i += warpSize)
        top = max(top, scores[i]);
    top = across_wave(top, [](float x, float y) { return max(x, y); });
    for (int i = lane; i < TOKENS; i += warpSize)
        total += __expf((scores[i] - top) * scale);
    total = across_wave(total, [](float x, float y) { return x + y; });
    for (int i = lane; i < TOKENS; i += warpSize)
        weights[i] = static_cast<float16_t>(__expf((scores[i] - top) * scale) / total);
}

/* A block takes 16 queries. */
__global__ void attention(const float16_t *q, const float16_t *k, const float16_t *v, float *out) {
    __shared__ float scores[16 * TOKENS];
    extern __shared__ float16_t weights[];
    int wave = threadIdx.x / warpSize, first = blockIdx.x * 16;

    product<col_major>(scores + 16 * wave, q + first * DEPTH, k + 16 * wave * DEPTH);
    __syncthreads();
    for (int row = wave; row < 16; row += WAVES)
        softmax(weights + row * TOKENS, scores + row * TOKENS);
    __syncthreads();
    product<row_major>(out + first * DEPTH + 16 * wave, weights, v + 16 * wave);
}

double expected_output(const float16_t *query, const float16_t *k, const float16_t *v_column) {
    double sum = 0, total = 0;
    for (int token = 0; token < TOKENS; token++) {
        double score = 0;
        for (int i = 0; i < DEPTH; i++)
            score += double(query[i]) * double(k[token * DEPTH + i]);
        total += exp(score / sqrt(DEPTH));
        sum += exp(score / sqrt(DEPTH)) * double(v_column[token * DEPTH]);
    }
    return sum / total;
}

int main() {
    constexpr int count = TOKENS * DEPTH;
    float16_t *q = random_halves(count), *k = random_halves(count), *v = random_halves(count);
    float *out = allocate<float>(count);
    attention<<<TOKENS / 16, WAVES * device().warpSize, 16 * TOKENS * sizeof(float16_t)>>>(q, k, v,
                                                                                           out);
    wait_for_kernels();

    /* The weights add up to 1 and are rounded to 11 bits, and no value is past 1. */
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong +=
            !(fabs(out[i] - expected_output(q + i / DEPTH * DEPTH, k, v + i % DEPTH)) < 0x1p-11);
    printf("%s: %d of %d outputs are off by more than f16's rounding\n", target().c_str(), wrong,
           count);
    return wrong != 0;
}
