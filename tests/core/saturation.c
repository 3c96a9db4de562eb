/* Where an instruction saturates, nothing after it wraps or overflows. */
#include "harness.h"

#include <float.h>
#include <math.h>

/* A row of equal values by a column of them. Each quarter of the sum fits the accumulator. */
typedef struct overflowing {
    const char *arch;
    softmma_format input, accumulator;
    uint32_t flag;
    int64_t k;
    double value, largest;
} overflowing;

static const overflowing products[] = {
    {"h100", SOFTMMA_I8, SOFTMMA_I32, SOFTMMA_CLAMP, 300000, 127, INT32_MAX},
    {"gfx1100", SOFTMMA_I8, SOFTMMA_I32, SOFTMMA_CLAMP, 300000, 127, INT32_MAX},
    {"gfx942", SOFTMMA_I8, SOFTMMA_I32, SOFTMMA_FP16_OVFL, 300000, 127, INT32_MAX},
    {"gfx1201", SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_FP16_OVFL, 128, 32, 65504},
    {"gfx942", SOFTMMA_BF16, SOFTMMA_F32, SOFTMMA_FP16_OVFL, 128, 0x1p61, FLT_MAX},
    {"gfx942", SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_FP16_OVFL, 128, 0x1p61, FLT_MAX},
};

static softmma_matrix constant(softmma_format format, double value) {
    uint64_t *bits = test_alloc(sizeof *bits);
    *bits = softmma_encode(format, value, 0);
    return (softmma_matrix){bits, format};
}

static softmma_gemm_desc product_of(const overflowing *x, double sign) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = x->arch;
    desc.accumulator = x->accumulator;
    desc.flags = x->flag;
    desc.m = desc.n = 1;
    desc.k = x->k;
    desc.a = constant(x->input, sign * x->value);
    desc.b = constant(x->input, x->value);
    desc.d = constant(x->accumulator, 0);
    return desc;
}

/* A trace must agree. */
static double result_of(const softmma_gemm_desc *desc) {
    uint64_t traced;
    OK(softmma_gemm(NULL, desc));
    OK(softmma_gemm_trace(desc, (softmma_position){0}, &traced, NULL, NULL));
    ck_assert_uint_eq(traced, *(uint64_t *)desc->d.data);
    return softmma_decode(desc->d.format, traced);
}

START_TEST(across_a_split) {
    const overflowing *x = &products[_i];
    for (softmma_reduction reduction = 0; reduction <= SOFTMMA_REDUCE_IN_PLACE; reduction++) {
        double sign = reduction % 2 ? -1 : 1;
        softmma_gemm_desc desc = product_of(x, sign);
        desc.split_k = 4;
        desc.reduction = reduction;
        bool has_one_more = sign < 0 && x->accumulator == SOFTMMA_I32;
        ck_assert_double_eq(result_of(&desc), sign * (x->largest + has_one_more));
    }
}
END_TEST

START_TEST(through_alpha_and_beta) {
    const overflowing *x = &products[_i];
    softmma_gemm_desc desc = product_of(x, 1);
    desc.k /= 4;
    desc.alpha = 4;
    ck_assert_double_eq(result_of(&desc), x->largest);
    desc.alpha = 1;
    desc.beta = 2;
    desc.c = constant(x->accumulator, x->largest);
    ck_assert_double_eq(result_of(&desc), x->largest);
}
END_TEST

START_TEST(into_a_narrower_output_unless_a_term_is_infinite) {
    softmma_gemm_desc desc = product_of(&products[4], 1);
    desc.split_k = _i;
    desc.d = constant(SOFTMMA_F16, 0);
    ck_assert_double_eq(result_of(&desc), 65504);
    desc.a = constant(SOFTMMA_BF16, INFINITY);
    ck_assert_double_eq(result_of(&desc), INFINITY);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, across_a_split, 0, COUNT(products));
    tcase_add_loop_test(tests, through_alpha_and_beta, 0, COUNT(products));
    tcase_add_loop_test(tests, into_a_narrower_output_unless_a_term_is_infinite, 1, 3);
}
