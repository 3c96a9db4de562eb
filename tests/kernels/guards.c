/* Both sides of each fast path's guard: the path is taken up to its edge and not beyond, and the
 * result is the reference's either way. */
#include "problem.h"

#include <math.h>

enum { M = 7, N = 64, K = 32 };

static rng r;

static softmma_gemm_desc deep_problem(const char *arch, const char *instruction, int64_t k) {
    arithmetic x = arithmetic_of(arch, instruction);
    return make_problem(&r, &x, M, N, k);
}

static softmma_gemm_desc problem(const char *arch, const char *instruction) {
    return deep_problem(arch, instruction, K);
}

static void fill(const softmma_matrix *x, int64_t rows, double value) {
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < x->row_stride; j++)
            set_value(x, i, j, value);
}

/* Random signs and significands, with exponents from `least` to `most`. */
static void scatter(const softmma_matrix *x, int64_t rows, int least, int most) {
    int fraction = softmma_format_describe(x->format)->fraction_bits;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < x->row_stride; j++) {
            double significand = (double)rng_between(&r, 1 << fraction, (2 << fraction) - 1);
            int exponent = (int)rng_between(&r, least, most) - fraction;
            set_value(x, i, j, ldexp(rng_between(&r, 0, 1) ? significand : -significand, exponent));
        }
}

static void expect_fast(const softmma_gemm_desc *desc, bool fast, const char *label) {
    step_counts general = check_kernels(desc, label);
    EXPECT(fast ? general.most == 0 : general.fewest > 0, "%s: %s %s the fast path", label,
           desc->arch, fast ? "left" : "kept to");
}

static const char *const bf16_instructions[][2] = {
    {"gfx942", "v_mfma_f32_16x16x16_bf16"},      {"gfx942", "v_smfmac_f32_16x16x32_bf16"},
    {"gfx1100", "v_wmma_f32_16x16x16_bf16"},     {"gfx1201", "v_wmma_f32_16x16x16_bf16"},
    {"sm_80", "mma.m16n8k16.f32.bf16.bf16.f32"}, {"sm_90", "mma.m16n8k16.f32.bf16.bf16.f32"},
    {"gfx908", "v_mfma_f32_16x16x8bf16"},        {"gfx90a", "v_mfma_f32_16x16x16bf16_1k"}};

enum { ALIGNING = 6 }; /* the first of those */

START_TEST(the_window_holds_exponents_up_to_36) {
    static const int edges[][2] = {{36, 36}, {-36, -36}, {36, -36}, {37, 36},
                                   {36, 37}, {-37, -36}, {-36, -37}};
    for (int i = 0; i < COUNT(edges); i++) {
        softmma_gemm_desc desc = problem(bf16_instructions[_i][0], bf16_instructions[_i][1]);
        int a = edges[i][0], b = edges[i][1];
        scatter(&desc.a, M, a, a);
        scatter(&desc.b, K, b, b);
        scatter(&desc.c, M, a + b, a + b + 2);
        expect_fast(&desc, i < 3, "at the window's edge");
    }
}

/* B is packed 32 k at a time, and a guard must hear from each of them. */
START_TEST(one_value_of_b_counts_wherever_it_lies) {
    for (int k = 5; k < 3 * K; k += K) {
        softmma_gemm_desc desc =
            deep_problem(bf16_instructions[_i][0], bf16_instructions[_i][1], 3 * K);
        set_value(&desc.b, k, N - 1, 0x1p-100);
        expect_fast(&desc, false, "one value outside the window");

        sprinkle(&r, &desc, SOFTMMA_A, INPUT_ZEROS, 3);
        set_value(&desc.b, k, N - 1, 0x1p36);
        check_kernels(&desc, "one large value");
    }
}

START_TEST(hoppers_sparse_fp8_step_reads_64_k) {
    for (int k = 5; k < 4 * K; k += K) {
        softmma_gemm_desc desc = deep_problem("sm_90", "mma.sp.m16n8k64.f32.e5m2.e5m2.f32", 4 * K);
        set_value(&desc.b, k, 0, INFINITY);
        expect_fast(&desc, false, "one infinity");
    }
}

START_TEST(an_accumulator_may_be_as_small_as_2_to_the_minus_97) {
    for (int exponent = -97; exponent >= -98; exponent--) {
        softmma_gemm_desc desc = problem(bf16_instructions[_i][0], bf16_instructions[_i][1]);
        scatter(&desc.a, M, -36, -36);
        scatter(&desc.b, K, -36, -36);
        fill(&desc.a, 2, 0);
        scatter(&desc.c, M, exponent, exponent);
        expect_fast(&desc, exponent == -97, "a tiny c");
    }
}

START_TEST(hoppers_sum_fits_while_the_significands_total_31) {
    for (int over = 0; over < 2; over++) {
        softmma_gemm_desc desc = problem("sm_90", "mma.m16n8k16.f32.f16.f16.f32");
        fill(&desc.a, M, 31.0 / 16 + over * 0x1p-10);
        fill(&desc.b, K, 2 - 0x1p-10);
        fill(&desc.c, M, 2 - 0x1p-23);
        expect_fast(&desc, !over, "the largest sum");
    }
}

/* The shortcuts within a fast step are not counted, so these sweep across their edges. */
START_TEST(nvidias_scale_crosses_one) {
    for (int exponent = 0; exponent <= 30; exponent++) {
        softmma_gemm_desc desc = problem(_i ? "sm_90" : "sm_80", "mma.m16n8k16.f32.bf16.bf16.f32");
        scatter(&desc.a, M, exponent - 1, exponent);
        sprinkle(&r, &desc, SOFTMMA_A, INPUT_ZEROS, 3);
        check_kernels(&desc, "large products");
        scatter(&desc.a, M, -1, 0);
        sprinkle(&r, &desc, SOFTMMA_A, INPUT_ZEROS, 3);
        scatter(&desc.c, M, 2 * exponent, 2 * exponent);
        check_kernels(&desc, "a large c");
        for (int i = 0; i < M; i++)
            for (int j = 0; j < N; j++)
                if (j != 32 + i) set_value(&desc.c, i, j, NAN);
        check_kernels(&desc, "a large c among NaNs");
    }
}

START_TEST(nvidias_scale_crosses_one_as_the_sum_grows) {
    for (int exponent = 12; exponent <= 24; exponent++) {
        softmma_gemm_desc desc =
            deep_problem(_i ? "sm_90" : "sm_80", "mma.m16n8k16.f32.bf16.bf16.f32", 256);
        fill(&desc.a, M, ldexp(1.875, exponent));
        fill(&desc.b, 256, 1.875);
        for (int i = 0; i < M; i++)
            for (int k = i; k < 256; k += 16)
                set_value(&desc.a, i, k, 0);
        check_kernels(&desc, "a long sum");
    }
}

static const char *const f16_instructions[][2] = {{"sm_80", "mma.m16n8k16.f16.f16.f16.f16"},
                                                  {"sm_90", "mma.m16n8k16.f16.f16.f16.f16"},
                                                  {"gfx1100", "v_wmma_f16_16x16x16_f16"},
                                                  {"gfx1201", "v_wmma_f16_16x16x16_f16"}};

/* The overflow makes c large in mid-call, and zero products follow it. */
START_TEST(an_f16_overflow_keeps_its_sign) {
    for (int zeros = 1; zeros < 16; zeros++) {
        softmma_gemm_desc desc = problem(f16_instructions[_i][0], f16_instructions[_i][1]);
        scatter(&desc.a, M, 3, 3);
        scatter(&desc.b, K, 3, 4);
        scatter(&desc.c, M, 15, 15);
        for (int i = 0; i < M; i++) {
            for (int j = 0; j < N; j += 2)
                set_value(&desc.c, i, j, i % 2 ? 65504 : -65504);
            for (int k = K - zeros; k < K; k++)
                set_value(&desc.a, i, k, 0);
        }
        expect_fast(&desc, true, "an overflow");
    }
}

START_TEST(an_f16_overflow_meets_the_other_infinity) {
    softmma_gemm_desc desc = problem(f16_instructions[_i][0], f16_instructions[_i][1]);
    fill(&desc.a, M, 256);
    fill(&desc.b, K, 256);
    set_value(&desc.a, 0, K - 1, -INFINITY);
    expect_fast(&desc, false, "an overflow and an infinity");
}

/* The products cancel, and leave only what their grid makes of c. */
START_TEST(rdna4_floors_a_tiny_f16_c_on_grids_up_to_its_least_normal) {
    for (int exponent = 8; exponent <= 12; exponent++) {
        softmma_gemm_desc desc = deep_problem("gfx1201", "v_wmma_f16_16x16x16_f16", 2);
        fill(&desc.b, 2, ldexp(1, exponent));
        fill(&desc.a, M, 1);
        for (int i = 0; i < M; i++)
            set_value(&desc.a, i, 1, -1);
        fill(&desc.c, M, -0x1p-20);
        expect_fast(&desc, true, "a c below the grid");
        set_value(&desc.b, 0, 0, INFINITY);
        expect_fast(&desc, false, "a c below the grid");
    }
}

START_TEST(cdna3s_8_bit_inputs_outgrow_their_integers) {
    for (int a_spread = 0; a_spread <= 16; a_spread++)
        for (int b_spread = 5; b_spread <= 14; b_spread += 3) {
            softmma_gemm_desc desc = problem("gfx942", _i ? "v_mfma_f32_16x16x32_bf8_bf8"
                                                          : "v_mfma_f32_16x16x32_fp8_fp8");
            scatter(&desc.a, M, 7 - a_spread, 7);
            scatter(&desc.b, K, 7 - b_spread, 7);
            expect_fast(&desc, true, "spread exponents");
        }
}

/* 1 + 2^-24 is a tie, which a third term decides however small it is. */
START_TEST(cdna1s_sums_outgrow_f64) {
    for (int exponent = -14; exponent >= -36; exponent--) {
        softmma_gemm_desc desc = problem("gfx908", "v_mfma_f32_16x16x8bf16");
        fill(&desc.a, M, 0);
        fill(&desc.b, K, 0x1p-12);
        fill(&desc.c, M, 1);
        for (int i = 0; i < M; i++) {
            set_value(&desc.a, i, 2 * i, 0x1p-12);
            set_value(&desc.a, i, 2 * i + 1, ldexp(i % 2 ? 1 : -1, exponent));
        }
        for (int k = 1; k < K; k += 2)
            for (int j = 0; j < N; j++)
                set_value(&desc.b, k, j, 0x1p-20);
        expect_fast(&desc, exponent >= -16, "a tie and a tiny product");
    }
}

START_TEST(cdna1s_accumulator_counts_toward_its_guard) {
    for (int exponent = -60; exponent <= 60; exponent += 60) {
        softmma_gemm_desc desc = problem("gfx908", "v_mfma_f32_16x16x16f16");
        scatter(&desc.a, M, 0, 2);
        scatter(&desc.b, K, 0, 2);
        scatter(&desc.c, M, exponent, exponent);
        expect_fast(&desc, exponent == 0, "c far from the products");
    }
}

START_TEST(cdna1s_largest_b_counts_wherever_it_lies) {
    for (int k = 5; k < 3 * K; k += K) {
        softmma_gemm_desc desc = deep_problem("gfx908", "v_mfma_f32_16x16x8bf16", 3 * K);
        scatter(&desc.a, M, 0, 0);
        scatter(&desc.b, 3 * K, 0, 0);
        fill(&desc.c, M, 0);
        expect_fast(&desc, true, "level inputs");
        set_value(&desc.b, k, 0, 0x1p36);
        expect_fast(&desc, false, "one large value");
    }
}

/* c + a b - 2 a b, with the two products in different instructions. */
static void check_overflow(softmma_gemm_desc desc, double c, double a, double b) {
    fill(&desc.a, M, 0);
    fill(&desc.b, K, b);
    fill(&desc.c, M, c);
    set_value(&desc.a, 0, 0, a);
    set_value(&desc.a, 0, K - 1, -2 * a);
    check_kernels(&desc, "the least sum that overflows");
}

START_TEST(the_least_overflow_lasts) {
    check_overflow(problem("gfx908", "v_mfma_f32_16x16x8bf16"), 0x1p127, 0x1p126, 2);
    arithmetic narrowed = arithmetic_of("gfx942", "v_mfma_f32_16x16x16_f16");
    narrowed.accumulator = SOFTMMA_F16;
    check_overflow(make_problem(&r, &narrowed, M, N, K), 65504, 4, 4);
}

/* The first step flushes c to -0. Products of -0 keep it so, until the next instruction. */
START_TEST(cdna2_reads_minus_zero_anew_at_each_instruction) {
    for (int k = 16; k <= 32; k += 16) {
        softmma_gemm_desc desc = deep_problem("gfx90a", "v_mfma_f32_16x16x16bf16_1k", k);
        fill(&desc.a, M, 0);
        fill(&desc.b, k, -1.5);
        fill(&desc.c, M, 0x1p-126);
        set_value(&desc.a, 0, 0, 0x1p-126);
        expect_fast(&desc, false, "a flushed sum");
    }
}

START_TEST(integers_go_step_by_step_once_they_could_saturate) {
    static const char *const instructions[][2] = {{"gfx1100", "v_wmma_i32_16x16x16_iu8"},
                                                  {"gfx1201", "v_wmma_i32_16x16x16_iu8"}};
    for (int over = 0; over < 2; over++) {
        softmma_gemm_desc desc = problem(instructions[_i][0], instructions[_i][1]);
        desc.flags |= SOFTMMA_CLAMP;
        fill(&desc.a, M, 255);
        fill(&desc.b, K, 255);
        fill(&desc.c, M, INT32_MAX - K * 255 * 255 + over);
        expect_fast(&desc, !over, "the largest products");
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_window_holds_exponents_up_to_36, 0, COUNT(bf16_instructions));
    tcase_add_loop_test(tests, one_value_of_b_counts_wherever_it_lies, 0, COUNT(bf16_instructions));
    tcase_add_test(tests, hoppers_sparse_fp8_step_reads_64_k);
    tcase_add_loop_test(tests, an_accumulator_may_be_as_small_as_2_to_the_minus_97, 0, ALIGNING);
    tcase_add_test(tests, hoppers_sum_fits_while_the_significands_total_31);
    tcase_add_loop_test(tests, nvidias_scale_crosses_one, 0, 2);
    tcase_add_loop_test(tests, nvidias_scale_crosses_one_as_the_sum_grows, 0, 2);
    tcase_add_loop_test(tests, an_f16_overflow_keeps_its_sign, 0, COUNT(f16_instructions));
    tcase_add_loop_test(tests, an_f16_overflow_meets_the_other_infinity, 0,
                        COUNT(f16_instructions));
    tcase_add_test(tests, rdna4_floors_a_tiny_f16_c_on_grids_up_to_its_least_normal);
    tcase_add_loop_test(tests, cdna3s_8_bit_inputs_outgrow_their_integers, 0, 2);
    tcase_add_test(tests, cdna1s_sums_outgrow_f64);
    tcase_add_test(tests, cdna1s_accumulator_counts_toward_its_guard);
    tcase_add_test(tests, cdna1s_largest_b_counts_wherever_it_lies);
    tcase_add_test(tests, the_least_overflow_lasts);
    tcase_add_test(tests, cdna2_reads_minus_zero_anew_at_each_instruction);
    tcase_add_loop_test(tests, integers_go_step_by_step_once_they_could_saturate, 0, 2);
}
