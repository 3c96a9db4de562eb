/* Arithmetics as values: what each constant does, worked out by hand, and the calls that take one.
 */
#include "drawn.h"
#include "support/objects.h"
#include "support/product.h"

#include <math.h>
#include <stdio.h>

enum { LISTED = 8, MOST_PRODUCTS = 128 };

/* Unless a case says otherwise, bf16 goes into f32 and b is all ones. */
typedef struct by_hand {
    const char *claim, *constants;
    double a[LISTED], c, d;
    double b0; /* in place of b's first 1 */
} by_hand;

/* With 4 bits kept below 16, the grid's unit is 1. */
#define ALIGNED "rule aligned\nproduct-bits 4\nrounding nearest-even\n"
#define FOUR ALIGNED "group 4\n"
#define HALVES FOUR "parts 2\n"
#define WIDE "rule aligned\nproduct-bits 40\ngroup 2\n"
#define EXACT "rule exact\ngroup 2\n"
#define TREE "rule tree\ngroup 8\n"

// clang-format off
static const by_hand cases[] = {
    {"products are cut",            FOUR,                                     {16, 2.5, -1.5, 0.75}, 0, 17},
    {"or floored",                  FOUR "product-rounding floor",            {16, 2.5, -1.5, 0.75}, 0, 16},
    {"or rounded to even",          FOUR "product-rounding nearest-even",     {16, 2.5, 0.5, 0.75}, 0, 19},
    {"or away",                     FOUR "product-rounding nearest-away",     {16, 2.5, 0.5, -0.25}, 0, 20},
    {"or complemented against c",   FOUR "product-rounding ones-complement",  {16, -2, -0.5, -0.0}, 1, 12},
    {"a large c coarsens the grid", FOUR,                                     {3, 3}, 32, 36},
    {"unless it keeps more bits",   FOUR "c-bits 5",                          {3, 3}, 32, 38},
    {"c is cut",                    FOUR,                                     {16}, -1.5, 15},
    {"or floored",                  FOUR "c-rounding floor",                  {16}, -0.25, 15},
    {"or dropped",                  FOUR "c-rounding floor\nc-dropped 2",     {16}, -0.25, 16},
    {"but only from there down",    FOUR "c-rounding floor\nc-dropped 2",     {16}, -0.5, 15},
    {"the grid has a least unit",   FOUR "least-unit -1",                     {0.75, 0.25}, 0, 0.5},
    {"a part has its own grid",     HALVES "c-joins parts",                   {16, 0.75, 0.75, 0.75}, 0, 17},
    {"parts may be interleaved",    HALVES "c-joins parts\ninterleaved yes",  {16, 0.75, 0.75, 0.5}, 0, 17},
    {"parts may keep more bits",    HALVES "c-joins parts\npart-bits 5",      {16, 0.75, 0.75, 0.75}, 0, 17.5},
    {"and round in their own way",  HALVES "c-joins parts\npart-rounding floor", {16, 0, -0.25, 0}, 0, 15},
    {"each part meets c",           HALVES "c-joins parts",                   {1, 0, 1, 0}, 32, 32},
    {"or their sum does",           HALVES "c-joins sum",                     {1, 0, 1, 0}, 32, 34},
    {"steps follow one another",    ALIGNED "group 2\nproducts 4",            {0.5, 0.5, 16, 0}, 0, 17},
    {"or are dealt their products", ALIGNED "group 2\nproducts 4\ndeal 1",    {0.5, 0.5, 16, 0}, 0, 16},
    {"c may come last",             FOUR "c-last yes",                        {3, 3}, 32.5, 38.5},
    {"a sum may be shortened",      WIDE "sum-bits 4\nsum-rounding floor\nrounding nearest-even", {-16, -0.25}, 0, -17},
    {"the result is cut",           WIDE "rounding toward-zero",              {1, 0x1.8p-23}, 0, 0x1.000002p0},
    {"or floored",                  WIDE "rounding floor",                    {-1, -0x1p-30}, 0, -0x1.000002p0},
    {"or rounded away",             WIDE "rounding nearest-away",             {1, 0x1p-24}, 0, 0x1.000002p0},
    {"products have no limit",      WIDE "rounding floor",                    {0x1p127, -0x1p127}, 0, 0x1p127, 2},
    {"unless they overflow",        WIDE "rounding floor\nproducts-overflow yes", {0x1p127, -0x1p127}, 0, INFINITY, 2},
    {"a cut result overflows too",  EXACT "rounding toward-zero",             {0x1p127, 0x1p127}, 0, INFINITY},
    {"unless it saturates",         EXACT "rounding toward-zero\nsaturate yes", {0x1p127, 0x1p127}, 0, 0x1.fffffep127},
    {"an exact sum feels any term", EXACT "rounding toward-zero",             {1, -0x1p-120}, 0, 0x1.fffffep-1},
    {"underflow keeps the sign",    EXACT "rounding nearest-even",            {-0x1p-100}, 0, -0.0, 0x1p-100},
    {"or does not",                 EXACT "rounding nearest-even\nunsigned-zero yes", {-0x1p-100}, 0, 0, 0x1p-100},
    {"results may be flushed",      EXACT "rounding floor\nflush-results yes", {-0x1p-126}, 0, -0.0, 0.5},
    {"and inputs",                  EXACT "rounding floor\nsubnormal-inputs zero", {0x1p-127, 0x1p-126}, 0, 0x1p-126},
    {"and c",                       EXACT "rounding floor\nsubnormal-c zero", {0x1p-126}, 0x1p-127, 0x1p-126},
    {"a tree rounds each sum",      TREE "rounding nearest-even",             {1, 0x1p-24, 0x1p-24, 0, 0x1p-24, 0x1p-24}, 0, 0x1.000002p0},
    {"in its own way",              TREE "rounding nearest-away",             {1, 0x1p-24, 0x1p-24, 0, 0x1p-24, 0x1p-24}, 0, 0x1.000006p0},
};
// clang-format on

static softmma_arithmetic parsed(const char *constants) {
    char text[512];
    (void)snprintf(text, sizeof text, "arithmetic test\na bf16\nb bf16\nd f32\n%s", constants);
    softmma_arithmetic x = {.size = sizeof x};
    size_t count;
    OK(softmma_arithmetic_parse(&x, 1, &count, text));
    return x;
}

START_TEST(a_constant_does_what_it_says) {
    const by_hand *one = &cases[_i];
    softmma_arithmetic x = parsed(one->constants);
    uint64_t a[LISTED], b[LISTED], c = softmma_encode(x.d, one->c, 0), d;
    for (int k = 0; k < LISTED; k++) {
        a[k] = softmma_encode(x.a, one->a[k], 0);
        b[k] = softmma_encode(x.b, k == 0 && one->b0 ? one->b0 : 1, 0);
    }
    OK(softmma_arithmetic_dots(&x, &(softmma_dots){sizeof(softmma_dots), 1, a, b, &c, &d}));
    EXPECT(d == softmma_encode(x.d, one->d, 0), "%s: %a, not %a", one->claim,
           softmma_decode(x.d, d), one->d);
}
END_TEST

/* The product is given no architecture, and so cannot lean on one. */
START_TEST(a_built_in_arithmetic_stands_for_its_instruction) {
    rng r = {_i};
    product p = product_new(
        &r, (product_plan){draw_formats(&r, instruction_at(_i)), 2, 3, 150, 1, _i % INPUT_CLASSES});
    grid expected = product_chains(&p);
    softmma_arithmetic x = {.size = sizeof x};
    softmma_gemm_report report = {.size = sizeof report};
    p.desc.report = &report;
    OK(softmma_gemm_plan(NULL, &p.desc, &x));
    ck_assert_ptr_eq(report.instruction, p.op.instruction);
    grid_expect_untouched(&p.d);

    p.desc.arch = p.desc.instruction = NULL;
    p.desc.flags = 0;
    p.desc.arithmetic = &x;
    OK(softmma_gemm(NULL, &p.desc));
    grid_expect(&p.d, &expected, x.name);
    ck_assert(!report.instruction && !report.evidence);
}
END_TEST

START_TEST(an_edit_in_c_is_an_edit_of_the_file) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = "h100";
    desc.a.format = desc.b.format = SOFTMMA_F16;
    desc.d.format = SOFTMMA_F32;
    softmma_arithmetic x = {.size = sizeof x};
    OK(softmma_gemm_plan(NULL, &desc, &x));
    x.group = 32;
    x.product_bits = 22;
    x.nan = 0x7fc00001;
    OK(softmma_arithmetic_check(&x));
    ck_assert(x.products == 32 && x.part_bits == 22 && x.c_bits == 22);
    ck_assert_uint_eq(x.factor_nan, 0x7fc00001);
}
END_TEST

START_TEST(a_tile_without_a_layout_is_refused_for_that) {
    softmma_tile *tile;
    FAILS(
        softmma_tile_create(&tile, NULL, "v100", 16, 16, 16, SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F32),
        SOFTMMA_UNSUPPORTED, "layout");
}
END_TEST

START_TEST(fp8_means_what_the_libraries_use) {
    static const char *const defaults[][2] = {{"sm_89", "mma.m16n8k32.f32.e4m3.e4m3.f32"},
                                              {"h100", "wgmma.m64n8k32.f32.e4m3.e4m3"},
                                              {"b200", "tcgen05.k32.f32.f8f6f4"}};
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.a.format = desc.b.format = SOFTMMA_E4M3;
    for (int i = 0; i < 2 * COUNT(defaults); i++) {
        const softmma_instruction *instruction;
        desc.arch = defaults[i / 2][0];
        desc.tile_k = i % 2 * 128;
        OK(softmma_gemm_instruction(&desc, &instruction));
        ck_assert_str_eq(instruction->name, defaults[i / 2][1]);
    }
    softmma_tile_desc tile = {
        .arch = "h100", .m = 64, .n = 64, .k = 32, .a = SOFTMMA_E4M3, .b = SOFTMMA_E4M3};
    ck_assert_str_eq(softmma_tile_instruction(new_tile(NULL, tile))->name,
                     "mma.m16n8k32.f32.e4m3.e4m3.f32");
}
END_TEST

START_TEST(a_plain_chain_is_the_hosts_fma) {
    enum { K = 37 };
    float a[K], b[K], expected = 0, d;
    input_fill(&(rng){1}, a, K, SOFTMMA_F32, INPUT_WIDE);
    input_fill(&(rng){2}, b, K, SOFTMMA_F32, INPUT_NORMAL);
    for (int k = 0; k < K; k++)
        expected = fmaf(a[k], b[k], expected);

    softmma_arithmetic x = {.size = sizeof x};
    OK(softmma_arithmetic_plain(&x, SOFTMMA_F32, SOFTMMA_F32));
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arithmetic = &x;
    desc.m = desc.n = 1;
    desc.k = K;
    desc.a = softmma_matrix_view(a, SOFTMMA_F32, K, SOFTMMA_ROW_MAJOR);
    desc.b = softmma_matrix_view(b, SOFTMMA_F32, 1, SOFTMMA_ROW_MAJOR);
    desc.d = softmma_matrix_view(&d, SOFTMMA_F32, 1, SOFTMMA_ROW_MAJOR);
    OK(softmma_gemm(NULL, &desc));
    ck_assert_float_eq(d, expected);
    FAILS(softmma_arithmetic_plain(&x, SOFTMMA_F16, SOFTMMA_F16), SOFTMMA_UNSUPPORTED, "f16");
}
END_TEST

/* softmma_convert, which MPFR vouches for, rounds the other product's inputs beforehand. */
START_TEST(xf32_inputs_are_rounded_on_request) {
    static const uint32_t flags[] = {[SOFTMMA_ROUND_EVEN] = 0,
                                     [SOFTMMA_ROUND_AWAY] = SOFTMMA_TIES_AWAY};
    softmma_op_desc op = {.instruction = test_instruction("gfx942", "v_mfma_f32_16x16x8_xf32")};
    rng r = {_i};
    product p = product_new(&r, (product_plan){op, 5, 40, 9, 1, _i / 2});
    product rounded = product_new(&r, (product_plan){op, 5, 40, 9, 1, INPUT_NORMAL});
    p.desc.input_rounding = _i % 2 ? SOFTMMA_ROUND_AWAY : SOFTMMA_ROUND_EVEN;
    for (int side = 0; side < 2; side++) {
        const grid *from = side ? &p.b : &p.a, *to = side ? &rounded.b : &rounded.a;
        for (int64_t i = 0; i < from->rows; i++)
            for (int64_t j = 0; j < from->cols; j++) {
                uint32_t *word = grid_address(from, 0, i, j);
                *word = (*word & ~0x1fffU) |
                        (rng_between(&r, 0, 1) ? 0x1000 : (uint32_t)rng_between(&r, 0, 0x1fff));
                OK(softmma_convert(grid_address(to, 0, i, j), SOFTMMA_XF32, word, SOFTMMA_F32, 1,
                                   flags[p.desc.input_rounding], NULL));
            }
    }
    grid expected = product_chains(&rounded);
    for (softmma_backend backend = SOFTMMA_BACKEND_CPU; backend <= SOFTMMA_BACKEND_REFERENCE;
         backend++) {
        OK(softmma_gemm(test_context(backend, NULL, 1), &p.desc));
        grid_expect(&p.d, &expected, "rounded inputs");
    }
}
END_TEST

START_TEST(what_does_not_suit_an_arithmetic_is_refused) {
    softmma_arithmetic x = parsed(FOUR), bad = x;
    product p = product_plain("gfx942", "v_mfma_f32_16x16x16_bf16", 2, 2, 8);
    p.desc.arithmetic = &x;
    FAILS(softmma_gemm(NULL, &p.desc), SOFTMMA_INVALID, "in place of arch");
    p.desc.arch = p.desc.instruction = NULL;

    softmma_gemm_desc desc = p.desc;
    desc.b.format = SOFTMMA_F16;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "not bf16 and f16");
    desc = p.desc, desc.tile_k = 6;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "tile_k");
    desc = p.desc, desc.flags = SOFTMMA_CLAMP;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "CLAMP");
    desc = p.desc, desc.a_scale.format = SOFTMMA_E8M0;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "no scales");
    desc = p.desc, desc.input_rounding = SOFTMMA_ROUND_EVEN;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "xf32");
    desc = p.desc, desc.arithmetic = &bad, bad.product_bits = 41;
    FAILS(softmma_gemm(NULL, &desc), SOFTMMA_INVALID, "product-bits is 41");
    grid_expect_untouched(&p.d);

    softmma_op *op;
    softmma_op_desc other = {sizeof other, test_instruction("gfx942", "v_mfma_f32_16x16x16_f16"),
                             .arithmetic = &x};
    FAILS(softmma_op_create(&op, NULL, &other), SOFTMMA_INVALID, "multiplies f16 and f16");
    uint64_t wide[4] = {0x10000}, d = 7;
    FAILS(softmma_arithmetic_dots(&x, &(softmma_dots){sizeof(softmma_dots), 1, wide, wide, &d, &d}),
          SOFTMMA_INVALID, "does not fit");
    ck_assert_uint_eq(d, 7);
}
END_TEST

START_TEST(a_negative_nvfp4_scale_is_refused) {
    product p = product_plain("b200", "tcgen05.k64.f32.nvf4", 2, 3, 40);
    grid_set(&p.scale_b, 0, 2, 1, softmma_encode(SOFTMMA_E4M3, -1, 0));
    FAILS(softmma_gemm(NULL, &p.desc), SOFTMMA_INVALID, "b_scale is negative at row 2, column 1");
    grid_expect_untouched(&p.d);
}
END_TEST

/* Whatever its bytes are, an arithmetic is refused or else can be computed with. */
START_TEST(no_value_of_a_field_does_harm) {
    static const int32_t values[] = {INT32_MIN, -401, -1, 0, 1, 3, 5, 19, 64, 128, 256, INT32_MAX};
    static const uint64_t zeros[MOST_PRODUCTS];
    rng r = {_i};
    int accepted = 0, refused = 0;
    for (size_t at = offsetof(softmma_arithmetic, rule); at < sizeof(softmma_arithmetic); at += 4)
        for (int i = 0; i < COUNT(values); i++) {
            softmma_arithmetic x = draw_arithmetic(&r);
            memcpy((char *)&x + at, &values[i], 4);
            uint64_t d;
            softmma_status status = softmma_arithmetic_dots(
                &x, &(softmma_dots){sizeof(softmma_dots), 1, zeros, zeros, zeros, &d});
            ck_assert_int_eq(status, softmma_arithmetic_check(&x));
            ++*(status == SOFTMMA_OK ? &accepted : &refused);
            if (status == SOFTMMA_OK)
                EXPECT(softmma_decode(x.d, d) == 0, "%s", arithmetic_text(&x));
        }
    ck_assert(accepted > 20 && refused > 200);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_constant_does_what_it_says, 0, COUNT(cases));
    tcase_add_loop_test(tests, a_built_in_arithmetic_stands_for_its_instruction, 0,
                        instruction_count());
    tcase_add_test(tests, an_edit_in_c_is_an_edit_of_the_file);
    tcase_add_test(tests, a_tile_without_a_layout_is_refused_for_that);
    tcase_add_test(tests, fp8_means_what_the_libraries_use);
    tcase_add_test(tests, a_plain_chain_is_the_hosts_fma);
    tcase_add_loop_test(tests, xf32_inputs_are_rounded_on_request, 0, 2 * INPUT_CLASSES);
    tcase_add_test(tests, what_does_not_suit_an_arithmetic_is_refused);
    tcase_add_test(tests, a_negative_nvfp4_scale_is_refused);
    tcase_add_loop_test(tests, no_value_of_a_field_does_harm, 0, 4);
}
