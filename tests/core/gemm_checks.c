/* What GEMM refuses, and that it then writes nothing. */
#include "support/product.h"

#include <math.h>
#include <stdlib.h>

static product dense(void) {
    return product_plain("gfx942", "v_mfma_f32_16x16x16_f16", 4, 5, 6);
}

/* Changes one thing in p's descriptor. */
#define REFUSES(p, change, status, words)                                                          \
    do {                                                                                           \
        softmma_gemm_desc desc = (p).desc;                                                         \
        desc.change;                                                                               \
        FAILS(softmma_gemm(NULL, &desc), status, words);                                           \
        grid_expect_untouched(&(p).d);                                                             \
    } while (0)

START_TEST(sizes_and_strides_have_limits) {
    product p = dense();
    REFUSES(p, m = -1, SOFTMMA_INVALID, "m is -1");
    REFUSES(p, n = INT64_MAX, SOFTMMA_INVALID, "2^40");
    REFUSES(p, k = (1LL << 40) + 1, SOFTMMA_INVALID, "2^40");
    REFUSES(p, batch = INT64_MIN, SOFTMMA_INVALID, "batch is");
    REFUSES(p, a.row_stride = INT64_MAX, SOFTMMA_INVALID, "A's strides");
    REFUSES(p, b.col_stride = INT64_MIN, SOFTMMA_INVALID, "B's strides");
    REFUSES(p, d.row_stride = -(1LL << 55), SOFTMMA_INVALID, "D's strides");

    p.desc.m = p.desc.n = p.desc.k = p.desc.batch = 1LL << 40;
    p.desc.a = p.desc.b = (softmma_matrix){p.a.view.data, SOFTMMA_F16};
    REFUSES(p, d.row_stride = 1LL << 40, SOFTMMA_INVALID, "D's strides");
}
END_TEST

START_TEST(a_stride_along_one_element_is_never_used) {
    product p = product_plain("gfx1100", "v_wmma_f32_16x16x16_f16", 1, 1, 20);
    p.desc.flags = SOFTMMA_ACCUMULATE;
    grid expected = product_chains(&p);
    p.desc.a.row_stride = p.desc.b.col_stride = p.desc.a.batch_stride = INT64_MAX;
    p.desc.c.row_stride = p.desc.c.col_stride = p.desc.d.col_stride = INT64_MIN;
    p.desc.d.row_stride = 0;
    OK(softmma_gemm(test_context(_i, NULL, 0), &p.desc));
    grid_expect(&p.d, &expected, "D");
}
END_TEST

START_TEST(matrices_need_data_and_formats) {
    product p = dense();
    REFUSES(p, a.data = NULL, SOFTMMA_INVALID, "A's data is NULL");
    REFUSES(p, d.data = NULL, SOFTMMA_INVALID, "D's data is NULL");
    REFUSES(p, b.format = 0, SOFTMMA_INVALID, "B has no known format");
    REFUSES(p, d.format = 99, SOFTMMA_INVALID, "D has no known format");
    p.desc.beta = 1;
    REFUSES(p, c.data = NULL, SOFTMMA_INVALID, "C's data is NULL");
    FAILS(softmma_gemm(NULL, NULL), SOFTMMA_INVALID, "NULL");
}
END_TEST

START_TEST(options_must_suit_the_instruction) {
    product p = dense();
    REFUSES(p, size = 8, SOFTMMA_INVALID, "sizeof(softmma_gemm_desc)");
    REFUSES(p, arch = "gfx1030", SOFTMMA_INVALID, "unknown architecture");
    REFUSES(p, a.format = SOFTMMA_BF16, SOFTMMA_INVALID, "not bf16 and f16");
    REFUSES(p, flags = SOFTMMA_CLAMP, SOFTMMA_INVALID, "no CLAMP");
    REFUSES(p, flags = SOFTMMA_OWN_COPY, SOFTMMA_INVALID, "flags");
    REFUSES(p, tile_k = 24, SOFTMMA_INVALID, "whole number");
    REFUSES(p, tile_k = 512, SOFTMMA_INVALID, "256");
    REFUSES(p, k_order = 4, SOFTMMA_INVALID, "no k order 4");
    REFUSES(p, a_index.format = SOFTMMA_U8, SOFTMMA_INVALID, "not sparse");
    REFUSES(p, a_scale.format = SOFTMMA_E8M0, SOFTMMA_INVALID, "no scales");
    REFUSES(p, report = &(softmma_gemm_report){0}, SOFTMMA_INVALID, "report");

    p.desc.instruction = NULL;
    REFUSES(p, b.format = SOFTMMA_BF16, SOFTMMA_UNSUPPORTED, "gfx942 has no product");
    REFUSES(p, accumulator = SOFTMMA_BF16, SOFTMMA_UNSUPPORTED, "into bf16");
    p.desc.accumulator = SOFTMMA_F16;
    REFUSES(p, flags = SOFTMMA_FP16_OVFL, SOFTMMA_UNSUPPORTED, "16-bit accumulator");
    p.desc.arch = "sm_90";
    REFUSES(p, k_order = SOFTMMA_K_ROCWMMA_2, SOFTMMA_UNSUPPORTED, "rocWMMA");
    p.desc.arch = "gfx942";
    p.desc.accumulator = 0;
    p.desc.a.format = SOFTMMA_E4M3;
    REFUSES(p, b.format = SOFTMMA_E4M3, SOFTMMA_UNSUPPORTED, "e4m3 and e4m3");
}
END_TEST

START_TEST(scalars_must_suit_the_product) {
    product p = product_plain("gfx942", "v_mfma_i32_16x16x32_i8", 4, 5, 6);
    REFUSES(p, alpha = 0.5, SOFTMMA_INVALID, "whole number");
    REFUSES(p, beta = 0x1p31, SOFTMMA_INVALID, "whole number");
    REFUSES(p, beta = NAN, SOFTMMA_INVALID, "whole number");
    p.desc.flags = SOFTMMA_ACCUMULATE;
    REFUSES(p, alpha = 2, SOFTMMA_INVALID, "SOFTMMA_ACCUMULATE");
    REFUSES(p, beta = 2, SOFTMMA_INVALID, "SOFTMMA_ACCUMULATE");
}
END_TEST

START_TEST(indices_and_scales_are_checked) {
    product p = product_plain("gfx1201", "v_swmmac_f32_16x16x32_f16", 4, 5, 8);
    REFUSES(p, a_index = (softmma_matrix){0}, SOFTMMA_INVALID, "needs a_index");
    REFUSES(p, a_index.format = SOFTMMA_I8, SOFTMMA_INVALID, "must be u8");
    for (int second = 2; second <= 4; second += 2) {
        grid_set(&p.index, 0, 3, 2, 2);
        grid_set(&p.index, 0, 3, 3, second);
        REFUSES(p, beta = 0, SOFTMMA_INVALID, "at row 3, column 2");
    }
    p = product_plain("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4", 4, 5, 8);
    REFUSES(p, a_scale.format = SOFTMMA_F32, SOFTMMA_INVALID, "must be e8m0");
    REFUSES(p, b_scale.data = NULL, SOFTMMA_INVALID, "b_scale's data");
    REFUSES(p, b_scale.data = p.d.view.data, SOFTMMA_INVALID, "D overlaps b_scale");
}
END_TEST

START_TEST(d_may_not_overlap_itself_or_an_input) {
    product p = dense();
    REFUSES(p, d.row_stride = 4, SOFTMMA_INVALID, "would overlap");
    REFUSES(p, d.col_stride = 0, SOFTMMA_INVALID, "would overlap");
    REFUSES(p, a.data = grid_address(&p.d, 0, 3, 4), SOFTMMA_INVALID, "D overlaps A");
    REFUSES(p, b.data = p.d.view.data, SOFTMMA_INVALID, "D overlaps B");
    p.desc.beta = 1;
    p.desc.c = p.desc.d;
    REFUSES(p, c.data = grid_address(&p.d, 0, 0, 1), SOFTMMA_INVALID, "D overlaps C");
    REFUSES(p, c.row_stride = 0, SOFTMMA_INVALID, "D overlaps C");
    REFUSES(p, c.format = SOFTMMA_F16, SOFTMMA_INVALID, "D overlaps C");
}
END_TEST

/* As the update of a blocked factorisation has them. */
START_TEST(blocks_of_one_matrix_are_apart_unless_they_share_an_element) {
    enum { SIZE = 12, BLOCK = 3 };
    rng r = {_i};
    grid whole = grid_new(SOFTMMA_F32, SIZE, SIZE, 1, _i);
    product p = product_plain("gfx942", "v_mfma_f32_16x16x4_f32", BLOCK, BLOCK, BLOCK);
    p.desc.a = p.desc.d = whole.view;
    for (int round = 0; round < 40; round++) {
        int64_t at[4];
        for (int i = 0; i < 4; i++)
            at[i] = rng_between(&r, 0, SIZE - BLOCK);
        p.desc.a.data = grid_address(&whole, 0, at[0], at[1]);
        p.desc.d.data = grid_address(&whole, 0, at[2], at[3]);
        bool shared = llabs(at[0] - at[2]) < BLOCK && llabs(at[1] - at[3]) < BLOCK;
        ck_assert_int_eq(softmma_gemm(NULL, &p.desc), shared ? SOFTMMA_INVALID : SOFTMMA_OK);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sizes_and_strides_have_limits);
    tcase_add_loop_test(tests, a_stride_along_one_element_is_never_used, SOFTMMA_BACKEND_CPU,
                        SOFTMMA_BACKEND_REFERENCE + 1);
    tcase_add_test(tests, matrices_need_data_and_formats);
    tcase_add_test(tests, options_must_suit_the_instruction);
    tcase_add_test(tests, scalars_must_suit_the_product);
    tcase_add_test(tests, indices_and_scales_are_checked);
    tcase_add_test(tests, d_may_not_overlap_itself_or_an_input);
    tcase_add_loop_test(tests, blocks_of_one_matrix_are_apart_unless_they_share_an_element, 0,
                        GRID_STYLES);
}
