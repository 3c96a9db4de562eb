/* A loop over fragments gives GEMM's bits. */
#include "support/objects.h"
#include "support/product.h"

static void load(softmma_fragment *fragment, const grid *x, int64_t i, int64_t j) {
    OK(softmma_fragment_load_partial(fragment, grid_address(x, 0, i, j), grid_ld(x), grid_order(x),
                                     x->rows - i, x->cols - j));
}

typedef struct fragments {
    softmma_fragment *a, *b, *sum, *index, *scale_a, *scale_b;
} fragments;

static softmma_fragment *fragment_if_any(const softmma_tile *tile, softmma_operand operand) {
    return softmma_tile_layout(tile, operand) ? new_fragment(tile, operand) : NULL;
}

static void multiply(const fragments *f, const product *p, int64_t i, int64_t j, int64_t k) {
    load(f->a, &p->a, i, f->index ? k / 2 : k);
    load(f->b, &p->b, k, j);
    if (f->index) {
        load(f->index, &p->index, i, k / 2);
        OK(softmma_mma_sparse(f->sum, f->a, f->index, f->b, f->sum));
    } else if (f->scale_a) {
        load(f->scale_a, &p->scale_a, i, k / 32);
        load(f->scale_b, &p->scale_b, k / 32, j);
        OK(softmma_mma_scaled(f->sum, f->a, f->scale_a, f->b, f->scale_b, f->sum));
    } else {
        OK(softmma_mma(f->sum, f->a, f->b, f->sum));
    }
}

static void run_loop(const product *p, const softmma_tile_desc *shape) {
    const softmma_tile *tile = new_tile(NULL, *shape);
    fragments f = {new_fragment(tile, SOFTMMA_A),          new_fragment(tile, SOFTMMA_B),
                   new_fragment(tile, SOFTMMA_D),          fragment_if_any(tile, SOFTMMA_INDEX),
                   fragment_if_any(tile, SOFTMMA_SCALE_A), fragment_if_any(tile, SOFTMMA_SCALE_B)};
    const grid *d = &p->d;
    for (int64_t i = 0; i < d->rows; i += shape->m)
        for (int64_t j = 0; j < d->cols; j += shape->n) {
            OK(softmma_fragment_fill(f.sum, 0));
            if (p->desc.flags & SOFTMMA_ACCUMULATE) load(f.sum, &p->c, i, j);
            for (int64_t k = 0; k < p->desc.k; k += shape->k)
                multiply(&f, p, i, j, k);
            OK(softmma_fragment_store_partial(grid_address(d, 0, i, j), f.sum, grid_ld(d),
                                              grid_order(d), d->rows - i, d->cols - j));
        }
}

/* The matrices end inside a tile, in the first or the second along each axis. */
static void expect_gemm(rng *r, product_plan plan, softmma_tile_desc shape) {
    plan.m = rng_between(r, 1, shape.m + 4);
    plan.n = rng_between(r, 1, shape.n + 4);
    plan.k = rng_between(r, shape.k / 2, 2 * shape.k);
    plan.batch = 1;
    plan.styles = GRID_FRAGMENT_STYLES;
    product p = product_new(r, plan);
    if (rng_between(r, 0, 1)) p.desc.flags |= SOFTMMA_ACCUMULATE;

    shape.arch = p.desc.arch;
    shape.instruction = p.desc.instruction;
    shape.a = p.desc.a.format;
    shape.b = p.desc.b.format;
    shape.accumulator = p.desc.accumulator;
    shape.flags = plan.op.flags;
    run_loop(&p, &shape);

    grid expected = grid_new(p.desc.d.format, plan.m, plan.n, 1, 0);
    p.desc.d = expected.view;
    p.desc.tile_m = shape.m;
    p.desc.tile_k = shape.k;
    p.desc.k_order = shape.k_order;
    OK(softmma_gemm(test_context(SOFTMMA_BACKEND_REFERENCE, NULL, 1), &p.desc));
    grid_expect(&p.d, &expected, shape.instruction);
}

/* One instruction, or two along any of the axes. */
static softmma_tile_desc draw_shape(rng *r, const softmma_instruction *instruction) {
    softmma_tile_desc shape = {0};
    shape.m = instruction->m << rng_between(r, 0, 1);
    shape.n = instruction->n << rng_between(r, 0, 1);
    shape.k = instruction->k << rng_between(r, 0, 1);
    return shape;
}

static const input_class kinds[] = {INPUT_NORMAL, INPUT_SPECIALS, INPUT_SUBNORMAL};

START_TEST(on_every_instruction) {
    rng r = {_i};
    const softmma_instruction *instruction;
    for (size_t i = 0; (instruction = instruction_at(i)); i++) {
        if (instruction->blocks > 1 || !instruction->has_layout) continue;
        softmma_tile_desc shape = draw_shape(&r, instruction);
        if (instruction->waves == (32 | 64)) shape.wave = _i % 2 ? 64 : 32;
        expect_gemm(&r, (product_plan){draw_formats(&r, instruction), .kind = kinds[_i]}, shape);
    }
}
END_TEST

START_TEST(with_a_narrowed_accumulator) {
    rng r = {_i};
    const softmma_instruction *instruction;
    for (size_t i = 0; (instruction = instruction_at(i)); i++) {
        if (instruction->blocks > 1 || !can_narrow(instruction)) continue;
        product_plan plan = {
            {.instruction = instruction}, .kind = kinds[_i], .accumulator = instruction->a};
        expect_gemm(&r, plan, draw_shape(&r, instruction));
    }
}
END_TEST

START_TEST(in_the_k_orders_of_rocwmma) {
    static const char *const cases[][2] = {
        {"gfx908", "v_mfma_f32_32x32x8f16"},       {"gfx90a", "v_mfma_f64_16x16x4f64"},
        {"gfx942", "v_mfma_f32_16x16x16_f16"},     {"gfx942", "v_mfma_f32_16x16x32_fp8_fp8"},
        {"gfx1100", "v_wmma_f32_16x16x16_f16"},    {"gfx1100", "v_wmma_bf16_16x16x16_bf16"},
        {"gfx1100", "v_wmma_i32_16x16x16_iu8"},    {"gfx1201", "v_wmma_f32_16x16x16_bf16"},
        {"gfx1201", "v_wmma_f32_16x16x16_bf8_fp8"}};
    rng r = {_i};
    for (int i = 0; i < COUNT(cases); i++)
        for (int depth = 1; depth <= 4; depth *= 2) {
            const softmma_instruction *instruction = test_instruction(cases[i][0], cases[i][1]);
            softmma_tile_desc shape = {
                .m = depth * instruction->m, .n = instruction->n, .k = depth * instruction->k};
            shape.k_order = _i;
            expect_gemm(&r, (product_plan){draw_formats(&r, instruction)}, shape);
        }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, on_every_instruction, 0, COUNT(kinds));
    tcase_add_loop_test(tests, with_a_narrowed_accumulator, 0, COUNT(kinds));
    tcase_add_loop_test(tests, in_the_k_orders_of_rocwmma, SOFTMMA_K_ROCWMMA_2,
                        SOFTMMA_K_ROCWMMA_1_6 + 1);
}
