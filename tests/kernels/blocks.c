/* How GEMM cuts up its work changes no bit: blocks, storage orders, k orders, a packed B, threads
 * and the caller's floating-point state. Each kind of kernel takes its turn. */
#include "problem.h"

#include <fenv.h>

static const char *const instructions[][2] = {
    {"gfx942", "v_mfma_f32_16x16x16_f16"},       {"gfx908", "v_mfma_f32_16x16x8bf16"},
    {"gfx90a", "v_mfma_f32_16x16x16f16"},        {"gfx942", "v_mfma_f32_16x16x4_f32"},
    {"gfx942", "v_mfma_i32_16x16x32_i8"},        {"gfx942", "v_mfma_f32_16x16x32_fp8_bf8"},
    {"gfx1201", "v_wmma_f16_16x16x16_f16"},      {"gfx942", "v_mfma_f64_16x16x4_f64"},
    {"sm_90", "mma.m16n8k32.f32.e4m3.e5m2.f32"}, {"gfx942", "v_smfmac_f32_16x16x32_f16"},
    {"gfx942", "v_smfmac_i32_16x16x64_i8"},      {"gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4"},
};

enum { IN_ROCWMMA = 8 }; /* the first of those */

static softmma_gemm_desc problem(int which, int64_t m, int64_t n, int64_t k) {
    rng r = {test_seed(which) + m};
    arithmetic x = arithmetic_of(instructions[which][0], instructions[which][1]);
    softmma_gemm_desc desc = make_problem(&r, &x, m, n, k);
    sprinkle(&r, &desc, SOFTMMA_A, INPUT_WIDE, 40);
    sprinkle(&r, &desc, SOFTMMA_B, INPUT_SUBNORMAL, 400);
    return desc;
}

static const void *reference_for(const softmma_gemm_desc *desc) {
    return run_problem(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), *desc, NULL);
}

START_TEST(each_extent_may_pass_a_block) {
    int64_t shapes[][3] = {{1030, 3, 5}, {2, 1030, 5}, {3, 35, 550}, {100, 35, 3}, {1, 1, 1100}};
    for (int i = 0; i < COUNT(shapes); i++) {
        softmma_gemm_desc desc = problem(_i, shapes[i][0], shapes[i][1], shapes[i][2]);
        check_kernels(&desc, "past a block");
    }
}

/* Another matrix of the same shape, in the same memory. */
static void read_by_columns(softmma_matrix *x, int64_t rows) {
    x->row_stride = 1;
    x->col_stride = rows;
}

START_TEST(any_matrix_may_be_stored_by_columns) {
    for (int which = 1; which < 8; which++) {
        softmma_gemm_desc desc = problem(_i, which & 1 ? 37 : 6, which & 1 ? 5 : 135, 21);
        if (which & 1 && !desc.a_index.data) read_by_columns(&desc.a, desc.m);
        if (which & 2) read_by_columns(&desc.b, desc.k);
        if (which & 4) read_by_columns(&desc.c, desc.m);
        if (which & 4) read_by_columns(&desc.d, desc.m + 1);
        check_kernels(&desc, "by columns");
    }
}

START_TEST(k_may_be_in_rocwmmas_order) {
    for (softmma_k_order order = SOFTMMA_K_ROCWMMA_2; order <= SOFTMMA_K_ROCWMMA_1_6; order++) {
        softmma_gemm_desc desc = problem(_i, 3, 35, 300);
        desc.k_order = order;
        desc.tile_m = 16;
        desc.tile_k = 64;
        check_kernels(&desc, "in rocWMMA's order");
    }
}

static void destroy_packed(void *packed) {
    softmma_packed_destroy(packed);
}

START_TEST(a_packed_b_stands_for_b) {
    for (int wide = 0; wide < 2; wide++) {
        softmma_gemm_desc desc = wide ? problem(_i, 1, 1100, 20) : problem(_i, 2, 70, 600);
        const void *expected = reference_for(&desc);
        const char *kernel;
        for (size_t i = 0; (kernel = softmma_cpu_kernel(i)); i++) {
            const softmma_context *context = test_context(SOFTMMA_BACKEND_CPU, kernel, 3);
            softmma_packed *packed;
            OK(softmma_packed_create(&packed, context, &desc));
            softmma_gemm_desc with = desc;
            with.packed_b = test_defer(destroy_packed, packed);
            with.b = with.b_scale = (softmma_matrix){0};
            expect_same(&desc, expected, run_problem(context, with, NULL), kernel);
            with.k--;
            with.d.data = test_alloc(desc.m * desc.d.row_stride * sizeof(double));
            FAILS(softmma_gemm(context, &with), SOFTMMA_INVALID, "packed B");
        }
    }
}

/* Too large for the reference, which the other tests hold one thread to. */
START_TEST(threads_and_kernels_agree_on_many_blocks) {
    softmma_gemm_desc desc = problem(_i, 150, 270, 530);
    const void *expected = run_problem(test_context(SOFTMMA_BACKEND_CPU, NULL, 1), desc, NULL);
    const char *kernel;
    for (int i = 0; (kernel = softmma_cpu_kernel(i)); i++) {
        const softmma_context *context = test_context(SOFTMMA_BACKEND_CPU, kernel, 2 + 5 * i);
        expect_same(&desc, expected, run_problem(context, desc, NULL), kernel);
    }
}

START_TEST(the_last_large_blocks_go_in_quarters) {
    softmma_gemm_desc desc = problem(_i, 1301, 1155, 5);
    const void *expected = run_problem(test_context(SOFTMMA_BACKEND_CPU, NULL, 1), desc, NULL);
    expect_same(&desc, expected,
                run_problem(test_context(SOFTMMA_BACKEND_CPU, NULL, 2), desc, NULL), "in quarters");
}

START_TEST(every_kernel_keeps_the_callers_mode_and_flags) {
    softmma_gemm_desc desc = problem(_i, 5, 70, 40);
    const void *expected = reference_for(&desc);
    const char *kernel;
    for (size_t i = 0; (kernel = softmma_cpu_kernel(i)); i++) {
        const softmma_context *context = test_context(SOFTMMA_BACKEND_CPU, kernel, 1);
        fesetround(FE_UPWARD);
        feclearexcept(FE_ALL_EXCEPT);
        feraiseexcept(FE_DIVBYZERO);
        const void *actual = run_problem(context, desc, NULL);
        bool kept = fegetround() == FE_UPWARD && fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO;
        fesetenv(FE_DFL_ENV);
        EXPECT(kept, "%s changed the caller's floating-point state", kernel);
        expect_same(&desc, expected, actual, kernel);
    }
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_extent_may_pass_a_block, 0, COUNT(instructions));
    tcase_add_loop_test(tests, any_matrix_may_be_stored_by_columns, 0, COUNT(instructions));
    tcase_add_loop_test(tests, k_may_be_in_rocwmmas_order, 0, IN_ROCWMMA);
    tcase_add_loop_test(tests, a_packed_b_stands_for_b, 0, COUNT(instructions));
    tcase_add_loop_test(tests, threads_and_kernels_agree_on_many_blocks, 0, COUNT(instructions));
    tcase_add_loop_test(tests, the_last_large_blocks_go_in_quarters, 0, 3);
    tcase_add_loop_test(tests, every_kernel_keeps_the_callers_mode_and_flags, 0,
                        COUNT(instructions));
}
