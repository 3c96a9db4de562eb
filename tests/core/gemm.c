/* GEMM's chains against the instruction level, and what its options choose. */
#include "support/objects.h"
#include "support/product.h"
#include "support/tensors/tensor.h"

static const softmma_backend backends[] = {SOFTMMA_BACKEND_REFERENCE, SOFTMMA_BACKEND_CPU};

static void expect_on_each_backend(product *p, const grid *expected) {
    for (int i = 0; i < COUNT(backends); i++) {
        p->d = grid_new(p->d.view.format, p->d.rows, p->d.cols, p->d.batch, p->d.style);
        p->desc.d = p->d.view;
        OK(softmma_gemm(test_context(backends[i], NULL, 0), &p->desc));
        grid_expect(&p->d, expected, p->op.instruction->name);
    }
}

static void expect_chains(product *p) {
    grid expected = product_chains(p);
    expect_on_each_backend(p, &expected);
}

static product_plan ragged_plan(rng *r, const softmma_instruction *instruction, input_class kind) {
    product_plan plan = {draw_formats(r, instruction), .kind = kind, .styles = GRID_STYLES};
    plan.m = rng_between(r, 1, 4);
    plan.n = rng_between(r, 1, 5);
    plan.k = rng_between(r, 1, 3 * instruction->k);
    plan.batch = rng_between(r, 1, 2);
    return plan;
}

START_TEST(each_output_is_one_chain) {
    rng r = {_i};
    for (input_class kind = 0; kind < INPUT_CLASSES; kind++) {
        product p = product_new(&r, ragged_plan(&r, instruction_at(_i), kind));
        if (rng_between(&r, 0, 1)) p.desc.flags |= SOFTMMA_ACCUMULATE;
        expect_chains(&p);
    }
}
END_TEST

START_TEST(cdna_narrows_a_16_bit_accumulator_after_each_instruction) {
    rng r = {_i};
    const softmma_instruction *instruction;
    for (size_t i = 0; (instruction = instruction_at(i)); i++) {
        if (!can_narrow(instruction)) continue;
        product_plan plan = ragged_plan(&r, instruction, _i);
        plan.op.flags = 0;
        plan.accumulator = instruction->a;
        product p = product_new(&r, plan);
        if (rng_between(&r, 0, 1)) p.desc.flags |= SOFTMMA_ACCUMULATE;
        expect_chains(&p);
    }
}
END_TEST

START_TEST(long_rows_and_many_threads_change_nothing) {
    product p = product_plain("gfx942", "v_mfma_f32_16x16x16_f16", 19, 150, 40);
    grid expected = product_chains(&p);
    for (int threads = 1; threads <= 4; threads++) {
        OK(softmma_gemm(test_context(backends[_i], NULL, threads), &p.desc));
        grid_expect(&p.d, &expected, "threads");
        grid_fill(&p.d, &(rng){2}, INPUT_ZEROS);
    }
}
END_TEST

START_TEST(a_stride_of_zero_repeats_an_input) {
    softmma_op_desc op = {.instruction = test_instruction("gfx90a", "v_mfma_f32_16x16x16f16")};
    product p = product_new(&(rng){3}, (product_plan){op, 5, 6, 21, 3, INPUT_NORMAL});
    p.desc.flags = SOFTMMA_ACCUMULATE;
    p.desc.a.col_stride = p.a.view.col_stride = 0;
    p.desc.b.batch_stride = p.b.view.batch_stride = 0;
    p.desc.c.row_stride = p.c.view.row_stride = 0;
    expect_chains(&p);
}
END_TEST

START_TEST(d_may_be_c) {
    product p = product_plain("sm_90", "mma.m16n8k16.f32.f16.f16.f32", 7, 70, 33);
    p.desc.flags = SOFTMMA_ACCUMULATE;
    grid expected = product_chains(&p);
    p.desc.d = p.desc.c;
    OK(softmma_gemm(test_context(backends[_i], NULL, 0), &p.desc));
    grid_expect(&p.c, &expected, "in place");
}
END_TEST

START_TEST(k_of_zero_gives_the_start_of_the_chain) {
    product p = product_plain("gfx1100", "v_wmma_f32_16x16x16_f16", 3, 4, 0);
    p.desc.a.data = p.desc.b.data = NULL;
    grid zeros = grid_new(SOFTMMA_F32, 3, 4, 1, 0);
    memset(zeros.view.data, 0, 12 * sizeof(float));
    expect_on_each_backend(&p, &zeros);

    /* No instruction runs, so not even a signalling NaN or a subnormal is touched. */
    grid_set(&p.c, 0, 0, 0, 0x7f800001);
    grid_set(&p.c, 0, 0, 1, 0x80000001);
    p.desc.flags = SOFTMMA_ACCUMULATE;
    expect_on_each_backend(&p, &p.c);
}
END_TEST

START_TEST(no_outputs_need_no_memory) {
    for (int empty = 0; empty < 3; empty++) {
        product p = product_plain("gfx942", "v_mfma_f32_16x16x16_f16", 2, 2, 2);
        *(int64_t *[]){&p.desc.m, &p.desc.n, &p.desc.batch}[empty] = 0;
        p.desc.a.data = p.desc.b.data = p.desc.d.data = NULL;
        OK(softmma_gemm(test_context(backends[_i], NULL, 0), &p.desc));
    }
}
END_TEST

START_TEST(a_missing_scale_is_one) {
    product p = product_plain("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4", 3, 4, 170);
    *(_i ? &p.scale_a : &p.scale_b) = (grid){0};
    *(_i ? &p.desc.a_scale : &p.desc.b_scale) = (softmma_matrix){0};
    p.desc.instruction = NULL;
    expect_chains(&p);
}
END_TEST

/* Padding shows in a chain of FMAs, where it turns -0 into +0. */
START_TEST(k_is_padded_with_plus_zero_to_the_instruction_or_the_tile) {
    static const struct {
        int k, tile_k;
        uint64_t expected;
    } cases[] = {{4, 0, 0x80000000}, {3, 0, 0}, {4, 8, 0}, {8, 8, 0x80000000}};
    product p = product_plain("gfx942", "v_mfma_f32_16x16x4_f32", 1, 1, cases[_i].k);
    for (int k = 0; k < cases[_i].k; k++) {
        grid_set(&p.a, 0, 0, k, 0x80000000);
        grid_set(&p.b, 0, k, 0, 0x3f800000);
    }
    grid_set(&p.c, 0, 0, 0, 0x80000000);
    p.desc.flags = SOFTMMA_ACCUMULATE;
    p.desc.tile_k = cases[_i].tile_k;
    grid expected = grid_new(SOFTMMA_F32, 1, 1, 1, 0);
    grid_set(&expected, 0, 0, 0, cases[_i].expected);
    expect_on_each_backend(&p, &expected);
}
END_TEST

static void release_array(void *x) {
    array_free(x);
}

static grid read_matrix(const char *path) {
    array *x = test_defer(release_array, test_alloc(sizeof *x));
    EXPECT(tensor_read(x, path) == 0, "cannot read %s", path);
    return (grid){array_view(x), x->rows, x->cols, 1};
}

START_TEST(the_product_that_cublas_gave_on_an_h200_is_reproduced) {
    grid a = read_matrix(CUBLAS_PRODUCT "/a.npy"), b = read_matrix(CUBLAS_PRODUCT "/b.npy");
    grid expected = read_matrix(CUBLAS_PRODUCT "/d.npy");
    grid d = grid_new(SOFTMMA_F32, a.rows, b.cols, 1, GRID_BY_COLUMNS);
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = "H200";
    desc.m = a.rows;
    desc.n = b.cols;
    desc.k = a.cols;
    desc.a = a.view;
    desc.b = b.view;
    desc.d = d.view;
    OK(softmma_gemm(test_context(backends[_i], NULL, 0), &desc));
    grid_expect(&d, &expected, "cuBLAS's product");
}
END_TEST

typedef struct choice {
    const char *arch;
    softmma_format a, b;
    const char *expected;
    softmma_format accumulator, index, scale;
    int tile_m, tile_k;
} choice;

static const choice choices[] = {
    {"gfx908", SOFTMMA_F16, SOFTMMA_F16, "v_mfma_f32_16x16x16f16"},
    {"gfx908", SOFTMMA_BF16, SOFTMMA_BF16, "v_mfma_f32_16x16x8bf16"},
    {"gfx90a", SOFTMMA_BF16, SOFTMMA_BF16, "v_mfma_f32_16x16x16bf16_1k"},
    {"gfx90a", SOFTMMA_BF16, SOFTMMA_BF16, "v_mfma_f32_16x16x8bf16", .tile_k = 8},
    {"gfx90a", SOFTMMA_F64, SOFTMMA_F64, "v_mfma_f64_16x16x4f64"},
    {"gfx942", SOFTMMA_F32, SOFTMMA_F32, "v_mfma_f32_16x16x4_f32"},
    {"gfx942", SOFTMMA_XF32, SOFTMMA_XF32, "v_mfma_f32_16x16x8_xf32"},
    {"gfx942", SOFTMMA_I8, SOFTMMA_I8, "v_mfma_i32_16x16x32_i8"},
    {"gfx942", SOFTMMA_E4M3_FNUZ, SOFTMMA_E5M2_FNUZ, "v_mfma_f32_16x16x32_fp8_bf8"},
    {"gfx942", SOFTMMA_F16, SOFTMMA_F16, "v_mfma_f32_16x16x16_f16", SOFTMMA_F16},
    {"gfx942", SOFTMMA_F16, SOFTMMA_F16, "v_mfma_f32_32x32x8_f16", .tile_m = 32, .tile_k = 8},
    {"gfx942", SOFTMMA_F16, SOFTMMA_F16, "v_smfmac_f32_16x16x32_f16", .index = SOFTMMA_U8},
    {"gfx950", SOFTMMA_F16, SOFTMMA_F16, "v_mfma_f32_16x16x32_f16"},
    {"gfx950", SOFTMMA_E4M3, SOFTMMA_E4M3, "v_mfma_f32_16x16x128_f8f6f4"},
    {"gfx950", SOFTMMA_E2M1, SOFTMMA_E3M2, "v_mfma_scale_f32_16x16x128_f8f6f4",
     .scale = SOFTMMA_E8M0},
    {"gfx1100", SOFTMMA_F16, SOFTMMA_F16, "v_wmma_f32_16x16x16_f16"},
    {"gfx1100", SOFTMMA_BF16, SOFTMMA_BF16, "v_wmma_bf16_16x16x16_bf16", SOFTMMA_BF16},
    {"gfx1100", SOFTMMA_I8, SOFTMMA_U8, "v_wmma_i32_16x16x16_iu8"},
    {"gfx1201", SOFTMMA_U4, SOFTMMA_I4, "v_wmma_i32_16x16x32_iu4"},
    {"gfx1201", SOFTMMA_I4, SOFTMMA_I4, "v_swmmac_i32_16x16x64_iu4", .index = SOFTMMA_U8},
    {"sm_80", SOFTMMA_F64, SOFTMMA_F64, "mma.m8n8k4.f64.f64.f64.f64"},
    {"sm_90", SOFTMMA_F16, SOFTMMA_F16, "mma.m16n8k16.f32.f16.f16.f32"},
    {"sm_90", SOFTMMA_TF32, SOFTMMA_TF32, "mma.m16n8k8.f32.tf32.tf32.f32"},
    {"sm_90", SOFTMMA_U8, SOFTMMA_I8, "mma.m16n8k32.s32.u8.s8.s32"},
};

START_TEST(the_default_instruction_is_the_deepest_of_16_rows) {
    const choice *c = &choices[_i];
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = c->arch;
    desc.a.format = c->a;
    desc.b.format = c->b;
    desc.accumulator = c->accumulator;
    desc.a_index.format = c->index;
    desc.a_scale.format = c->scale;
    desc.tile_m = c->tile_m;
    desc.tile_k = c->tile_k;
    const softmma_instruction *chosen;
    OK(softmma_gemm_instruction(&desc, &chosen));
    ck_assert_str_eq(chosen->name, c->expected);

    softmma_gemm_report report = {sizeof report};
    desc.report = &report;
    desc.d.format = chosen->d;
    OK(softmma_gemm(NULL, &desc));
    ck_assert_ptr_eq(report.instruction, chosen);
}
END_TEST

typedef struct watch {
    int calls, stop_at;
    double latest;
} watch;

static int watch_progress(void *user, double done) {
    watch *w = user;
    EXPECT(done >= w->latest && done <= 1, "progress went from %g to %g", w->latest, done);
    w->latest = done;
    return ++w->calls == w->stop_at;
}

START_TEST(progress_rises_and_can_cancel) {
    product p = product_plain("gfx1100", "v_wmma_f32_16x16x16_f16", 40, 70, 32);
    const softmma_context *context = test_context(backends[_i % 2], NULL, 1);
    p.desc.k_order = _i / 2 ? SOFTMMA_K_ROCWMMA_2 : SOFTMMA_K_RISING;
    p.desc.progress = watch_progress;
    watch w = {0};
    p.desc.progress_user = &w;
    OK(softmma_gemm(context, &p.desc));
    ck_assert_int_gt(w.calls, 0);

    w = (watch){.stop_at = 1};
    FAILS(softmma_gemm(context, &p.desc), SOFTMMA_CANCELLED, "progress");
    ck_assert_int_eq(w.calls, 1);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_output_is_one_chain, 0, instruction_count());
    tcase_add_loop_test(tests, cdna_narrows_a_16_bit_accumulator_after_each_instruction, 0,
                        INPUT_CLASSES);
    tcase_add_loop_test(tests, long_rows_and_many_threads_change_nothing, 0, COUNT(backends));
    tcase_add_test(tests, a_stride_of_zero_repeats_an_input);
    tcase_add_loop_test(tests, d_may_be_c, 0, COUNT(backends));
    tcase_add_test(tests, k_of_zero_gives_the_start_of_the_chain);
    tcase_add_loop_test(tests, no_outputs_need_no_memory, 0, COUNT(backends));
    tcase_add_loop_test(tests, a_missing_scale_is_one, 0, 2);
    tcase_add_loop_test(tests, k_is_padded_with_plus_zero_to_the_instruction_or_the_tile, 0, 4);
    tcase_add_loop_test(tests, the_product_that_cublas_gave_on_an_h200_is_reproduced, 0,
                        COUNT(backends));
    tcase_add_loop_test(tests, the_default_instruction_is_the_deepest_of_16_rows, 0,
                        COUNT(choices));
    tcase_add_loop_test(tests, progress_rises_and_can_cancel, 0, 2 * COUNT(backends));
}
