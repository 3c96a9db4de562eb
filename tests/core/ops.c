/* Ops: many images at once, strict mode, descriptors, and what they refuse. */
#include "support/grid.h"
#include "support/objects.h"

enum { OPERANDS = SOFTMMA_SCALE_B + 1 };

typedef struct execution {
    const softmma_op *op;
    uint32_t *inputs[OPERANDS];
    grid d;
    softmma_images images;
} execution;

/* A and B are zeros, C is random, and the indices are legal. */
static execution prepare(softmma_op_desc desc, int count) {
    execution e = {new_op(NULL, desc)};
    for (int operand = 0; operand < OPERANDS; operand++) {
        const softmma_layout *layout = softmma_op_layout(e.op, operand);
        size_t bytes = layout ? count * image_words(layout) * sizeof(uint32_t) : 0;
        e.inputs[operand] = memset(test_alloc(bytes), operand == SOFTMMA_INDEX ? 0x44 : 0, bytes);
    }
    int64_t words = (int64_t)image_words(softmma_op_layout(e.op, SOFTMMA_D));
    input_fill(&(rng){1}, e.inputs[SOFTMMA_D], count * words, SOFTMMA_F32, INPUT_NORMAL);
    e.d = grid_new(SOFTMMA_I32, count, words, 1, 0);
    e.images = (softmma_images){
        sizeof e.images,          count,         e.inputs[SOFTMMA_A],     e.inputs[SOFTMMA_B],
        e.inputs[SOFTMMA_D],      e.d.view.data, e.inputs[SOFTMMA_INDEX], e.inputs[SOFTMMA_SCALE_A],
        e.inputs[SOFTMMA_SCALE_B]};
    return e;
}

static softmma_op_desc plain(const char *arch, const char *name) {
    return (softmma_op_desc){sizeof(softmma_op_desc), test_instruction(arch, name)};
}

/* Flips bits of an element in the second image. */
static void flip(const execution *e, softmma_operand operand, softmma_element element, int copy,
                 uint32_t bits) {
    const softmma_layout *layout = softmma_op_layout(e->op, operand);
    softmma_location at;
    OK(softmma_op_locate(e->op, operand, element, copy, &at));
    e->inputs[operand][image_words(layout) + at.reg * layout->wave + at.lane] ^= bits << at.bit;
}

START_TEST(many_images_give_what_each_gives_alone_even_in_place) {
    enum { IMAGES = 40 };
    softmma_op_desc desc = plain("gfx942", "v_smfmac_f32_16x16x32_f16");
    execution e = prepare(desc, IMAGES);
    size_t a_words = 2 * 64, b_words = 4 * 64, d_words = 4 * 64;
    input_fill(&(rng){2}, e.inputs[SOFTMMA_A], 2 * IMAGES * a_words, SOFTMMA_F16, INPUT_NORMAL);
    input_fill(&(rng){3}, e.inputs[SOFTMMA_B], 2 * IMAGES * b_words, SOFTMMA_F16, INPUT_NORMAL);
    e.inputs[SOFTMMA_INDEX][7 * 64] = 0xed;
    OK(softmma_op_execute(new_op(test_context(_i, NULL, 3), desc), &e.images));
    grid_expect(&e.d, &e.d, "D");

    for (size_t i = 0; i < IMAGES; i++) {
        uint32_t *c = e.inputs[SOFTMMA_D] + i * d_words;
        softmma_images one = {sizeof one, 1, e.images.a + i * a_words, e.images.b + i * b_words,
                              c,          c, e.images.index + i * 64};
        OK(softmma_op_execute(e.op, &one));
    }
    ck_assert_mem_eq(e.images.c, e.images.d, IMAGES * d_words * sizeof(uint32_t));
}
END_TEST

static void expect_indices_to_rise(const softmma_instruction *instruction, int wave, rng *r) {
    execution e = prepare((softmma_op_desc){0, instruction, wave}, 2);
    int row = (int)rng_between(r, 0, instruction->m - 1);
    int col = 2 * (int)rng_between(r, 0, instruction->k / 4 - 1);
    for (uint32_t pair = 0; pair < 16; pair++) {
        if (pair % 4 < pair / 4) continue;
        flip(&e, SOFTMMA_INDEX, (softmma_element){row, col}, 0, pair ^ 0x4);
        FAILS(softmma_op_execute(e.op, &e.images), SOFTMMA_INVALID, "do not rise, in image 1");
        flip(&e, SOFTMMA_INDEX, (softmma_element){row, col}, 0, pair ^ 0x4);
    }
    grid_expect_untouched(&e.d);
}

START_TEST(sparse_indices_must_rise) {
    rng r = {1};
    const softmma_instruction *x;
    for (size_t i = 0; (x = instruction_at(i)); i++)
        for (int wave = 32; x->modifiers & SOFTMMA_HAS_INDEX && wave <= 64; wave += 32)
            if (x->waves & wave) expect_indices_to_rise(x, wave, &r);
}
END_TEST

START_TEST(the_copies_of_gfx11_must_agree) {
    const softmma_arch *arch;
    OK(softmma_arch_find("gfx1100", &arch));
    for (size_t i = 0; i < arch->instruction_count; i++)
        for (int copy = 0; arch->instructions[i]->blocks == 1 && copy < _i * 2; copy++)
            for (softmma_operand operand = SOFTMMA_A; operand <= SOFTMMA_B; operand++) {
                execution e = prepare((softmma_op_desc){0, arch->instructions[i], _i * 32}, 2);
                flip(&e, operand, (softmma_element){15, 13}, copy, 1);
                FAILS(softmma_op_execute(e.op, &e.images), SOFTMMA_INVALID,
                      operand == SOFTMMA_A ? "A[15][13] differ" : "B[15][13] differ");
                grid_expect_untouched(&e.d);
            }
}
END_TEST

START_TEST(strict_mode_refuses_exactly_what_is_assumed) {
    softmma_context *strict;
    softmma_context_desc strictness = {sizeof strictness, .flags = SOFTMMA_STRICT};
    OK(softmma_context_create(&strict, &strictness));
    const softmma_instruction *x;
    for (size_t i = 0; (x = instruction_at(i)); i++) {
        softmma_op *op = NULL;
        softmma_status status =
            softmma_op_create(&op, strict, &(softmma_op_desc){sizeof(softmma_op_desc), x});
        ck_assert_int_eq(status, x->evidence == SOFTMMA_ASSUMED ? SOFTMMA_UNSUPPORTED : SOFTMMA_OK);
        softmma_op_destroy(op);
    }

    softmma_op *op;
    softmma_op_desc desc = plain("gfx1100", "v_wmma_f16_16x16x16_f16");
    desc.flags = SOFTMMA_FP16_OVFL;
    OK(softmma_op_create(&op, strict, &desc));
    softmma_op_destroy(op);
    desc.flags = SOFTMMA_OWN_COPY;
    FAILS(softmma_op_create(&op, strict, &desc), SOFTMMA_UNSUPPORTED, "assumed");
    desc = plain("gfx942", "v_mfma_f32_16x16x16_f16");
    desc.flags = SOFTMMA_FP16_OVFL;
    FAILS(softmma_op_create(&op, strict, &desc), SOFTMMA_UNSUPPORTED, "assumed");

    softmma_tile *tile;
    FAILS(softmma_tile_create(&tile, strict, "gfx950", 16, 16, 16, SOFTMMA_F16, SOFTMMA_F16,
                              SOFTMMA_F32),
          SOFTMMA_UNSUPPORTED, "assumed");
    softmma_gemm_desc gemm = SOFTMMA_GEMM_DESC_INIT;
    gemm.arch = "gfx1200";
    gemm.a.format = gemm.b.format = gemm.d.format = SOFTMMA_F16;
    FAILS(softmma_gemm(strict, &gemm), SOFTMMA_UNSUPPORTED, "assumed");
    softmma_context_destroy(strict);
}
END_TEST

START_TEST(bad_images_are_refused) {
    execution e = prepare(plain("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4"), 2);
    softmma_images bad = e.images;
    bad.scale_b = NULL;
    FAILS(softmma_op_execute(e.op, &bad), SOFTMMA_INVALID, "B's scale is NULL");
    bad = e.images;
    bad.c = e.images.d + 1;
    FAILS(softmma_op_execute(e.op, &bad), SOFTMMA_INVALID, "D and C overlap");
    bad.a = e.images.d;
    FAILS(softmma_op_execute(e.op, &bad), SOFTMMA_INVALID, "D and A overlap");
    bad.count = -1;
    FAILS(softmma_op_execute(e.op, &bad), SOFTMMA_INVALID, "-1 images");
    FAILS(softmma_op_execute(NULL, &e.images), SOFTMMA_INVALID, "op is NULL");
    FAILS(softmma_op_execute(e.op, NULL), SOFTMMA_INVALID, "is NULL");
    OK(softmma_op_execute(e.op, &(softmma_images){sizeof bad}));
    grid_expect_untouched(&e.d);
}
END_TEST

START_TEST(bad_single_outputs_are_refused) {
    uint64_t a[32] = {1, 1, 1}, b[32] = {0}, c = 0, d = 7, index[16] = {2, 1};
    softmma_dots dots = {sizeof dots, 1, a, b, &c, &d};
    const softmma_op *op = new_op(NULL, plain("gfx1201", "v_swmmac_f32_16x16x32_f16"));
    FAILS(softmma_op_dots(op, &dots), SOFTMMA_INVALID, "not 2:4 sparse at k = 0");
    a[2] = 0;
    b[5] = 0x10000;
    FAILS(softmma_op_dots(op, &dots), SOFTMMA_INVALID, "does not fit the 16 bits");
    dots.index = index;
    FAILS(softmma_op_dots(op, &dots), SOFTMMA_INVALID, "must rise");

    int64_t refused = -1;
    uint64_t zeros[3 * 32] = {0}, three_c[] = {0, 0, UINT64_MAX}, three_d[] = {7, 7, 7};
    softmma_dots three = {sizeof three, 3, zeros, zeros, three_c, three_d, .refused = &refused};
    FAILS(softmma_op_dots(op, &three), SOFTMMA_INVALID, "does not fit the 32 bits");
    ck_assert(refused == 2 && three_d[0] == 7);
    dots.count = (1 << 24) + 1;
    FAILS(softmma_op_dots(op, &dots), SOFTMMA_INVALID, "2^24");

    softmma_op_desc desc = plain("gfx90a", "v_mfma_f32_16x16x16f16");
    desc.blgp = 1;
    dots.count = 1;
    FAILS(softmma_op_dots(new_op(NULL, desc), &dots), SOFTMMA_UNSUPPORTED, "broadcasts");
    ck_assert_uint_eq(d, 7);
}
END_TEST

START_TEST(lookups_outside_a_layout_are_refused) {
    const softmma_op *op = new_op(NULL, plain("gfx942", "v_mfma_f32_4x4x4_16b_f16"));
    softmma_location at;
    softmma_element e = {0};
    ck_assert(!softmma_op_layout(op, SOFTMMA_INDEX) && !softmma_op_layout(NULL, SOFTMMA_A));
    FAILS(softmma_op_locate(op, SOFTMMA_INDEX, e, 0, &at), SOFTMMA_INVALID, "has no index");
    FAILS(softmma_op_locate(op, 99, e, 0, &at), SOFTMMA_INVALID, "no such operand");
    FAILS(softmma_op_locate(op, SOFTMMA_A, e, 1, &at), SOFTMMA_INVALID, "copy 1");
    FAILS(softmma_op_source(op, SOFTMMA_A, (softmma_element){4}, &at), SOFTMMA_INVALID, "[4][0]");
    FAILS(softmma_op_source(op, SOFTMMA_B, (softmma_element){0, 0, 16}, &at), SOFTMMA_INVALID,
          "block 16");
    FAILS(softmma_op_element_at(op, SOFTMMA_D, 64, 0, &e), SOFTMMA_INVALID, "lane 64");
    FAILS(softmma_op_element_at(op, SOFTMMA_D, 0, -1, &e), SOFTMMA_INVALID, "slot -1");
}
END_TEST

START_TEST(descriptors_may_be_older_or_newer) {
    struct {
        softmma_op_desc desc;
        uint64_t later_field;
    } newer = {plain("gfx1100", "v_wmma_f32_16x16x16_f16")};
    softmma_op *op;
    newer.desc.wave = 64;
    newer.desc.size = offsetof(softmma_op_desc, wave);
    OK(softmma_op_create(&op, NULL, &newer.desc));
    ck_assert_int_eq(softmma_op_layout(op, SOFTMMA_D)->wave, 32);
    softmma_op_destroy(op);

    newer.desc.size = sizeof newer;
    OK(softmma_op_create(&op, NULL, &newer.desc));
    softmma_op_destroy(op);
    newer.later_field = 1;
    FAILS(softmma_op_create(&op, NULL, &newer.desc), SOFTMMA_UNSUPPORTED, "this version");
    newer.desc.size = 0;
    FAILS(softmma_op_create(&op, NULL, &newer.desc), SOFTMMA_INVALID, "sizeof(softmma_op_desc)");
}
END_TEST

START_TEST(bad_contexts_are_refused) {
    static const struct {
        softmma_context_desc desc;
        const char *words;
    } cases[] = {{{.backend = 3}, "no backend 3"},
                 {{.flags = 2}, "flags"},
                 {{.threads = 1025}, "1025 threads"},
                 {{.kernel = "z80"}, "z80"},
                 {{.backend = SOFTMMA_BACKEND_REFERENCE, .kernel = "avx2"}, "no kernels"}};
    for (int i = 0; i < COUNT(cases); i++) {
        softmma_context *context = NULL;
        softmma_context_desc desc = cases[i].desc;
        desc.size = sizeof desc;
        ck_assert(softmma_context_create(&context, &desc) != SOFTMMA_OK && !context);
        ck_assert_ptr_nonnull(strstr(softmma_last_error(), cases[i].words));
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, many_images_give_what_each_gives_alone_even_in_place,
                        SOFTMMA_BACKEND_CPU, SOFTMMA_BACKEND_REFERENCE + 1);
    tcase_add_test(tests, sparse_indices_must_rise);
    tcase_add_loop_test(tests, the_copies_of_gfx11_must_agree, 1, 3);
    tcase_add_test(tests, strict_mode_refuses_exactly_what_is_assumed);
    tcase_add_test(tests, bad_images_are_refused);
    tcase_add_test(tests, bad_single_outputs_are_refused);
    tcase_add_test(tests, lookups_outside_a_layout_are_refused);
    tcase_add_test(tests, descriptors_may_be_older_or_newer);
    tcase_add_test(tests, bad_contexts_are_refused);
}
