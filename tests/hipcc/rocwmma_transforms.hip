/* Cooperative loads and stores, and the transforms, each checked by where the elements land. */
#include "check.hpp"

#include <rocwmma/rocwmma.hpp>
#include <rocwmma/rocwmma_coop.hpp>

using namespace rocwmma;
using namespace rocwmma::fragment_scheduler;

constexpr int ROWS = 64, COLS = 16, X = 2 * WAVE, Y = 2;

template <class Scheduler = default_schedule>
using Tile = fragment<matrix_a, ROWS, 32, COLS, float, row_major, Scheduler>;

/* Waves outside the first `Rows` x `Cols` stay out, so the rest must cover the tile. */
template <class Scheduler, int Rows, int Cols>
__global__ void scheduled(float *to, const float *from) {
    if (threadIdx.x >= Rows * WAVE || threadIdx.y >= Cols) return;
    Tile<Scheduler> part;
    load_matrix_sync(part, from, COLS);
    store_matrix_sync(to, apply_data_layout<row_major>(apply_transpose(part)), ROWS);
}

__global__ void cooperative(float *to, const float *from) {
    Tile<> part;
    load_matrix_coop_sync(part, from, COLS);
    store_matrix_coop_sync<4>(to, applyDataLayout<col_major, 4>(part), ROWS,
                              threadIdx.x / WAVE * Y + threadIdx.y);
}

__global__ void through_register_file(float *to, const float *from) {
    __shared__ float file[ROWS * COLS];
    if (threadIdx.x >= WAVE || threadIdx.y) return;
    Tile<> tile;
    load_matrix_sync(tile, from, COLS);
    store_matrix_sync(file, to_register_file(tile), WAVE);
    __builtin_amdgcn_wave_barrier();
    apply_register_file_t<Tile<>> registers;
    load_matrix_sync(registers, file, WAVE);
    store_matrix_sync(to, from_register_file<Tile<>>(registers), ROWS, mem_col_major);
}

__global__ void from_accumulator(float *to, const float *from) {
    fragment<accumulator, ROWS, COLS, 16, float> sums;
    load_matrix_sync(sums, from, COLS, mem_row_major);
    store_matrix_sync(to, apply_fragment<Tile<>>(sums), ROWS, mem_col_major);
}

__global__ void to_accumulator(float *to, const float *from) {
    fragment<matrix_b, 16, COLS, ROWS, float, row_major> tile;
    load_matrix_sync(tile, from, COLS);
    store_matrix_sync(to, apply_fragment<fragment<accumulator, ROWS, COLS, 16, float>>(tile), ROWS,
                      mem_col_major);
}

/* Against the library's own account of each format. */
template <class T> void expect_limits(softmma_format format) {
    using Limits = std::numeric_limits<T>;
    auto value = [=](T x) {
        uint64_t bits = 0;
        memcpy(&bits, &x, sizeof x);
        return softmma_decode(format, bits);
    };
    auto rounded = [=](double x, uint32_t flags = 0) {
        return softmma_decode(format, softmma_encode(format, x, flags));
    };
    double most = rounded(HUGE_VAL, SOFTMMA_SATURATE), epsilon = value(Limits::epsilon());
    CHECK(value(Limits::max()) == most && value(Limits::lowest()) == -most);
    CHECK(rounded(1 + epsilon) == 1 + epsilon && rounded(1 + epsilon / 2) == 1);
    double least = value(Limits::min()), below = least / 2 * (1 + epsilon);
    CHECK(rounded(least * (1 + epsilon)) == least * (1 + epsilon) && rounded(below) != below);
    CHECK(std::isnan(value(Limits::quiet_NaN())));
    CHECK(Limits::has_infinity == std::isinf(rounded(HUGE_VAL)));
    CHECK(Limits::has_infinity == std::isinf(value(Limits::infinity())));
}

void expect_transpose(void (*kernel)(float *, const float *), const char *name) {
    Buffer<float> from(ROWS * COLS), to(ROWS * COLS);
    randomize(from, SOFTMMA_F32);
    kernel<<<1, dim3(X, Y)>>>(to, from);
    finish();
    for (int i = 0; i < ROWS * COLS; i++)
        EXPECT(to[i % COLS * ROWS + i / COLS] == from[i], "%s, element %d", name, i);
}

int main() {
    expect_transpose(scheduled<coop_row_major_2d<X, Y>, 2, 2>, "row major");
    expect_transpose(scheduled<coop_col_major_2d<X, Y>, 2, 2>, "column major");
    expect_transpose(scheduled<coop_row_slice_2d<X, Y>, 1, 2>, "row slice");
    expect_transpose(scheduled<coop_col_slice_2d<X, Y>, 2, 1>, "column slice");
    expect_transpose(scheduled<single<X, Y, 1>, 2, 1>, "single");
    expect_transpose(cooperative, "1.x");
    expect_transpose(through_register_file, "register file");
    expect_transpose(from_accumulator, "from an accumulator");
    expect_transpose(to_accumulator, "to an accumulator");

    expect_limits<float16_t>(SOFTMMA_F16);
    expect_limits<hfloat16_t>(SOFTMMA_F16);
    expect_limits<bfloat16_t>(SOFTMMA_BF16);
    expect_limits<xfloat32_t>(SOFTMMA_XF32);
    expect_limits<float8_t>(SOFTMMA_E4M3);
    expect_limits<bfloat8_t>(SOFTMMA_E5M2);
    expect_limits<float8_fnuz_t>(SOFTMMA_E4M3_FNUZ);
    expect_limits<bfloat8_fnuz_t>(SOFTMMA_E5M2_FNUZ);
}
