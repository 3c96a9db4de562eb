/* alpha, beta and the formats of C and D, against MPFR. */
#include "support/exact.h"
#include "support/product.h"

#include <math.h>

typedef struct variant {
    const char *arch, *instruction;
    softmma_format accumulator, c, d;
} variant;

static const variant variants[] = {
    {"gfx942", "v_mfma_f32_16x16x16_bf16", SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_F32},
    {"gfx942", "v_mfma_f32_16x16x16_bf16", SOFTMMA_F32, SOFTMMA_BF16, SOFTMMA_BF16},
    {"gfx90a", "v_mfma_f32_16x16x16f16", SOFTMMA_F32, SOFTMMA_F16, SOFTMMA_F16},
    {"gfx90a", "v_mfma_f32_16x16x16f16", SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F16},
    {"gfx90a", "v_mfma_f64_16x16x4f64", SOFTMMA_F64, SOFTMMA_F64, SOFTMMA_F64},
    {"gfx90a", "v_mfma_f64_16x16x4f64", SOFTMMA_F64, SOFTMMA_F32, SOFTMMA_F16},
    {"gfx1201", "v_wmma_bf16_16x16x16_bf16", SOFTMMA_BF16, SOFTMMA_F32, SOFTMMA_F32},
    {"gfx1201", "v_wmma_f32_16x16x16_fp8_fp8", SOFTMMA_F32, SOFTMMA_F64, SOFTMMA_E4M3},
    {"sm_90", "mma.m16n8k16.f16.f16.f16.f16", SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F16},
    {"sm_90", "mma.m16n8k16.f32.f16.f16.f32", SOFTMMA_F32, SOFTMMA_I32, SOFTMMA_I8},
};

static const double scalars[][2] = {{1, 0},    {-1, 0},      {0.1, -0.0}, {1, 1},        {0, 1},
                                    {1.7, -3}, {1e-30, 0.3}, {1e30, 1e9}, {INFINITY, 2}, {2, NAN}};

/* x y + z, rounded once. The precision spans every sum of doubles and their products. */
static double fused(softmma_format format, double x, double y, double z) {
    MPFR_DECL_INIT(sum, 4400);
    mpfr_set_d(sum, x, MPFR_RNDN);
    mpfr_mul_d(sum, sum, y, MPFR_RNDN);
    mpfr_add_d(sum, sum, z, MPFR_RNDN);
    return exact_round(format, sum, 0);
}

static double defined_result(const product *p, double chain, double c) {
    softmma_format format = p->desc.accumulator;
    double alpha = exact_round_double(format, p->desc.alpha, 0);
    double beta = exact_round_double(format, p->desc.beta, 0);
    if (alpha == 1 && beta == 0) return chain;
    double beta_c = beta == 0 ? 0 : fused(format, beta, exact_round_double(format, c, 0), -0.0);
    return fused(format, alpha, chain, beta_c);
}

static void expect_definition(const product *p, const grid *chains) {
    softmma_format format = p->d.view.format;
    bool untouched = p->desc.alpha == 1 && p->desc.beta == 0;
    for (int i = 0; i < p->d.rows; i++)
        for (int j = 0; j < p->d.cols; j++) {
            uint64_t chain = grid_get(chains, 0, i, j), got = grid_get(&p->d, 0, i, j);
            double c = exact_value(p->c.view.format, grid_get(&p->c, 0, i, j));
            double result = defined_result(p, exact_value(chains->view.format, chain), c);
            double expected = exact_round_double(format, result, 0);
            EXPECT(same_double(exact_value(format, got), expected),
                   "alpha %g, beta %g: [%d][%d] is %a, not %a", p->desc.alpha, p->desc.beta, i, j,
                   exact_value(format, got), expected);
            EXPECT(untouched || !isnan(result) || got == softmma_encode(format, NAN, 0),
                   "[%d][%d] is not the plain NaN", i, j);
        }
    grid_expect(&p->d, &p->d, "D");
}

START_TEST(the_result_is_one_fma_in_the_format_of_the_accumulator) {
    const variant *v = &variants[_i];
    const softmma_context *contexts[] = {test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), NULL};
    rng r = {_i};
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        softmma_op_desc op = {.instruction = test_instruction(v->arch, v->instruction)};
        product p = product_new(
            &r, (product_plan){op, 2, 70, 5, 1, kind, GRID_STYLES, v->accumulator, v->c, v->d});
        grid chains = product_chains(&p);
        for (int i = 0; i < 2 * COUNT(scalars); i++) {
            p.desc.alpha = scalars[i % COUNT(scalars)][0];
            p.desc.beta = scalars[i % COUNT(scalars)][1];
            p.desc.c.data = p.desc.beta == 0 ? NULL : p.c.view.data;
            OK(softmma_gemm(contexts[i / COUNT(scalars)], &p.desc));
            expect_definition(&p, &chains);
        }
    }
}
END_TEST

START_TEST(accumulating_rounds_c_to_the_accumulator_and_the_chain_to_d) {
    const variant *v = &variants[_i];
    softmma_op_desc op = {.instruction = test_instruction(v->arch, v->instruction)};
    product p = product_new(&(rng){_i}, (product_plan){op, 2, 70, 20, 1, INPUT_NORMAL, GRID_STYLES,
                                                       v->accumulator, v->c, v->d});
    p.desc.flags = SOFTMMA_ACCUMULATE;
    grid chains = product_chains(&p);
    OK(softmma_gemm(NULL, &p.desc));
    expect_definition(&p, &chains);
}
END_TEST

START_TEST(integer_scaling_wraps_and_a_narrow_d_saturates) {
    softmma_format format = _i ? SOFTMMA_I8 : SOFTMMA_I32;
    softmma_op_desc op = {.instruction = test_instruction("gfx942", "v_mfma_i32_16x16x32_i8")};
    product p = product_new(&(rng){1}, (product_plan){op, 3, 70, 40, 1, .d = format});
    grid chains = product_chains(&p);
    p.desc.alpha = -70000;
    p.desc.beta = 3;
    OK(softmma_gemm(NULL, &p.desc));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 70; j++) {
            uint64_t sum = 3 * grid_get(&p.c, 0, i, j) - 70000 * grid_get(&chains, 0, i, j);
            ck_assert_double_eq(exact_value(format, grid_get(&p.d, 0, i, j)),
                                exact_round_double(format, exact_value(SOFTMMA_I32, sum), 0));
        }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_result_is_one_fma_in_the_format_of_the_accumulator, 0,
                        COUNT(variants));
    tcase_add_loop_test(tests, accumulating_rounds_c_to_the_accumulator_and_the_chain_to_d, 0,
                        COUNT(variants));
    tcase_add_loop_test(tests, integer_scaling_wraps_and_a_narrow_d_saturates, 0, 2);
}
