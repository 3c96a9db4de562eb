/* A rocWMMA kernel must give the bits of softmma_gemm in the same k order, for each type and tile.
 * It uses only what AMD's headers have too, so it also runs with -I and their folder. The host's
 * pass is not told its target, so give it as in -DGFX=0x90a. */
#include "check.hpp"

#include <rocwmma/rocwmma-version.hpp>
#include <rocwmma/rocwmma.hpp>

using namespace rocwmma;

#define IS_CDNA (GFX < 0x1000)
#define HAS_FP8 (GFX == 0x942 || GFX == 0x950 || GFX >= 0x1200)

constexpr bool is_2 = ROCWMMA_VERSION_MAJOR >= 2;
constexpr softmma_k_order k_order = is_2                         ? SOFTMMA_K_ROCWMMA_2
                                    : ROCWMMA_VERSION_MINOR >= 7 ? SOFTMMA_K_ROCWMMA_1_7
                                                                 : SOFTMMA_K_ROCWMMA_1_6;

template <int M, int N, int K, class LayoutA, class LayoutB, class A, class B, class C>
__global__ void multiply(const A *a, const B *b, C *c, int m, int n, int k) {
    constexpr bool a_rows = std::is_same_v<LayoutA, row_major>,
                   b_rows = std::is_same_v<LayoutB, row_major>;
    fragment<matrix_a, M, N, K, A, LayoutA> left;
    fragment<matrix_b, M, N, K, B, LayoutB> right;
    fragment<accumulator, M, N, K, C> sum;
    int i = blockIdx.x * M, j = blockIdx.y * N;
    load_matrix_sync(sum, c + i * n + j, n, mem_row_major);
    for (int h = 0; h < k; h += K) {
        load_matrix_sync(left, a_rows ? a + i * k + h : a + h * m + i, a_rows ? k : m);
        load_matrix_sync(right, b_rows ? b + h * n + j : b + j * k + h, b_rows ? n : k);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(c + i * n + j, sum, n, mem_row_major);
}

template <class T, softmma_format Format> struct Element {
    using type = T;
    static constexpr softmma_format format = Format;
};
using f16 = Element<float16_t, SOFTMMA_F16>;
using h16 = Element<hfloat16_t, SOFTMMA_F16>;
using bf16 = Element<bfloat16_t, SOFTMMA_BF16>;
using f32 = Element<float32_t, SOFTMMA_F32>;
using xf32 = Element<xfloat32_t, SOFTMMA_XF32>;
using f64 = Element<float64_t, SOFTMMA_F64>;
using i8 = Element<int8_t, SOFTMMA_I8>;
using i32 = Element<int32_t, SOFTMMA_I32>;
#if GFX == 0x942
using fp8 = Element<float8_fnuz_t, SOFTMMA_E4M3_FNUZ>;
using bf8 = Element<bfloat8_fnuz_t, SOFTMMA_E5M2_FNUZ>;
#else
using fp8 = Element<float8_t, SOFTMMA_E4M3>;
using bf8 = Element<bfloat8_t, SOFTMMA_E5M2>;
#endif

template <class Layout, class T>
softmma_matrix view(const Buffer<T> &buffer, softmma_format format, int rows, int cols) {
    return std::is_same_v<Layout, row_major>
               ? softmma_matrix_view(buffer, format, cols, SOFTMMA_ROW_MAJOR)
               : softmma_matrix_view(buffer, format, rows, SOFTMMA_COL_MAJOR);
}

template <int M, int N, int K, class A, class C, class B = A, class LayoutA = row_major,
          class LayoutB = col_major>
void check() {
    constexpr int m = 2 * M, n = N, k = 3 * K;
    Buffer<typename A::type> a(m * k);
    Buffer<typename B::type> b(k * n);
    Buffer<typename C::type> c(m * n), expected(m * n);
    randomize(a, A::format);
    randomize(b, B::format);
    randomize(c, C::format);

    softmma_gemm_desc gemm = SOFTMMA_GEMM_DESC_INIT;
    gemm.arch = device().gcnArchName;
    gemm.m = m, gemm.n = n, gemm.k = k;
    gemm.a = view<LayoutA>(a, A::format, m, k);
    gemm.b = view<LayoutB>(b, B::format, k, n);
    gemm.c = view<row_major>(c, C::format, m, n);
    gemm.d = view<row_major>(expected, C::format, m, n);
    gemm.accumulator = C::format;
    gemm.flags = SOFTMMA_ACCUMULATE;
    gemm.k_order = k_order;
    gemm.tile_m = M;
    gemm.tile_k = K;
    OK(softmma_gemm(nullptr, &gemm));

    multiply<M, N, K, LayoutA, LayoutB>
        <<<dim3(m / M, n / N), WAVE>>>(a.data, b.data, c.data, m, n, k);
    finish();
    EXPECT(c == expected, "%s", __PRETTY_FUNCTION__);
}

void check_types() {
    check<16, 16, 16, h16, f32>();
    check<16, 16, 64, f16, f32, f16, col_major, row_major>();
    check<16, 16, 32, f16, f16>();
    check<16, 16, 32, bf16, f32>();
    check<16, 16, 32, bf16, bf16>();
    check<16, 16, 64, i8, i32>();
#if IS_CDNA
    check<32, 32, 32, f16, f16>();
    check<16, 16, 32, f32, f32>();
    check<32, 32, 8, f32, f32, f32, col_major>();
#endif
#if IS_CDNA && GFX != 0x908
    check<16, 16, 16, f64, f64>();
#endif
#if GFX == 0x942
    check<16, 16, 32, xf32, f32>();
#endif
#if HAS_FP8
    check<16, 16, 128, fp8, f32>();
#endif
}

/* Tiles that are wider than an instruction, or shorter, or that it does not divide. */
void check_other_tiles() {
#if ROCWMMA_VERSION_MAJOR >= 2
    check<32, 32, 16, f16, f32>();
    check<64, 32, 32, f16, f32, f16, col_major, row_major>();
    check<16, 16, 8, f16, f32>();
    check<16, 16, 8, bf16, f32>();
    check<16, 16, 4, f16, f16>();
    check<16, 16, 16, i8, i32>();
    check<8, 12, 14, f16, f32>();
#if HAS_FP8
    check<16, 16, 16, fp8, f32>();
#ifdef SOFTMMA_ROCWMMA_VERSION /* AMD's 2.2.1 cannot compile a mixed product */
    check<16, 16, 32, fp8, f32, bf8>();
#endif
#endif
#endif
}

int main() {
    check_types();
    check_other_tiles();
}
