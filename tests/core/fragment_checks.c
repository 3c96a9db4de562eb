/* Which instruction a tile takes, and what tiles and fragments refuse. */
#include "support/grid.h"
#include "support/objects.h"

#define HALVES SOFTMMA_F16, SOFTMMA_F16, SOFTMMA_F32

static const softmma_tile_desc dense = {0, "gfx942", 16, 16, 16, HALVES};

START_TEST(a_tile_takes_its_own_shape_or_the_deepest_of_16_rows) {
    static const struct {
        softmma_tile_desc desc;
        const char *expected;
    } cases[] = {
        {{0, "gfx942", 32, 32, 8, HALVES}, "v_mfma_f32_32x32x8_f16"},
        {{0, "gfx942", 32, 32, 64, HALVES}, "v_mfma_f32_16x16x16_f16"},
        {{0, "gfx942", 64, 32, 24, HALVES}, "v_mfma_f32_32x32x8_f16"},
        {{0, "gfx942", 16, 16, 32, HALVES}, "v_mfma_f32_16x16x16_f16"},
        {{0, "gfx950", 16, 16, 48, HALVES}, "v_mfma_f32_16x16x16_f16"},
        {{0, "gfx950", 16, 16, 64, HALVES}, "v_mfma_f32_16x16x32_f16"},
        {{0, "sm_90", 16, 16, 16, HALVES}, "mma.m16n8k16.f32.f16.f16.f32"},
        {{0, "gfx942", 32, 32, 16, HALVES, .k_order = SOFTMMA_K_ROCWMMA_1_7},
         "v_mfma_f32_32x32x8_f16"},
        {{0, "gfx950", 32, 32, 16, HALVES, .k_order = SOFTMMA_K_ROCWMMA_2},
         "v_mfma_f32_16x16x16_f16"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        ck_assert_str_eq(softmma_tile_instruction(new_tile(NULL, cases[i].desc))->name,
                         cases[i].expected);
}
END_TEST

START_TEST(a_tile_that_no_instruction_fits_is_refused) {
    static const struct {
        softmma_tile_desc desc;
        softmma_status status;
        const char *words;
    } cases[] = {
        {{0, "gfx942", 16, 16, 0, HALVES}, SOFTMMA_INVALID, "from 1 to 256"},
        {{0, "gfx942", 272, 16, 16, HALVES}, SOFTMMA_INVALID, "from 1 to 256"},
        {{0, "gfx942", 16, 16, 20, HALVES}, SOFTMMA_UNSUPPORTED, "16 x 16 x 16 would do"},
        {{0, "gfx942", 16, 16, 16, HALVES, .wave = 32}, SOFTMMA_INVALID, "wave size"},
        {{0, "gfx942", 16, 16, 16, HALVES, "v_mfma_f32_16x16x4_4b_f16"},
         SOFTMMA_UNSUPPORTED,
         "several blocks"},
        {{0, "gfx1100", 16, 16, 16, SOFTMMA_F32, SOFTMMA_F32}, SOFTMMA_UNSUPPORTED, "f32 and f32"},
        {{0, NULL, 16, 16, 16, HALVES}, SOFTMMA_INVALID, "no architecture"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        softmma_tile *tile = NULL;
        softmma_tile_desc desc = cases[i].desc;
        desc.size = sizeof desc;
        ck_assert_int_eq(softmma_tile_create_from(&tile, NULL, &desc), cases[i].status);
        EXPECT(!tile && strstr(softmma_last_error(), cases[i].words), "%s", softmma_last_error());
    }
}
END_TEST

START_TEST(storage_must_fit) {
    const softmma_tile *tile = new_tile(NULL, dense);
    size_t size = softmma_fragment_size(tile, SOFTMMA_A);
    char *storage = test_alloc(size + 1);
    softmma_fragment *a;
    ck_assert_uint_eq(softmma_fragment_size(tile, SOFTMMA_INDEX), 0);
    FAILS(softmma_fragment_create(&a, tile, SOFTMMA_INDEX), SOFTMMA_INVALID, "has no index");
    FAILS(softmma_fragment_init(&a, tile, SOFTMMA_A, storage, size - 1), SOFTMMA_INVALID, "needs");
    FAILS(softmma_fragment_init(&a, tile, SOFTMMA_A, storage + 1, size), SOFTMMA_INVALID,
          "aligned");
}
END_TEST

START_TEST(bad_loads_and_stores_write_nothing) {
    softmma_fragment *d = new_fragment(new_tile(NULL, dense), SOFTMMA_D);
    grid x = grid_new(SOFTMMA_F32, 16, 16, 1, 0);
    void *data = x.view.data;
    softmma_order rows = SOFTMMA_ROW_MAJOR;
    FAILS(softmma_fragment_store(data, d, 15, rows), SOFTMMA_INVALID, "would overlap");
    FAILS(softmma_fragment_store(data, d, -16, rows), SOFTMMA_INVALID, "leading dimension");
    FAILS(softmma_fragment_store(data, d, 16, 2), SOFTMMA_INVALID, "SOFTMMA_ROW_MAJOR");
    FAILS(softmma_fragment_store_partial(data, d, 16, rows, -1, 3), SOFTMMA_INVALID, "negative");
    FAILS(softmma_fragment_store_coop(data, d, 16, rows, 2, 2), SOFTMMA_INVALID, "wave 2");
    FAILS(softmma_fragment_load_coop(d, data, 16, rows, 0, 0), SOFTMMA_INVALID, "one of 0");
    FAILS(softmma_fragment_load(d, NULL, 16, rows), SOFTMMA_INVALID, "data is NULL");
    FAILS(softmma_fragment_load(NULL, data, 16, rows), SOFTMMA_INVALID, "fragment is NULL");
    OK(softmma_fragment_load_partial(d, NULL, 16, rows, 0, 16));
    grid_expect_untouched(&x);
}
END_TEST

START_TEST(elements_must_exist_and_fit) {
    const softmma_tile *tile = new_tile(NULL, (softmma_tile_desc){0, "gfx942", 16, 16, 32, HALVES});
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    uint64_t bits;
    FAILS(softmma_fragment_get(a, 16, 0, &bits), SOFTMMA_INVALID, "outside 16 x 32");
    FAILS(softmma_fragment_set(a, 0, 0, 0x10000), SOFTMMA_INVALID, "16 bits");
    FAILS(softmma_fragment_get_lane(a, 0, 8, &bits), SOFTMMA_INVALID, "slot 8");
    FAILS(softmma_fragment_set_lane(a, 64, 0, 0), SOFTMMA_INVALID, "lane 64");
    FAILS(softmma_fragment_convert(a, b, 0), SOFTMMA_INVALID, "cannot take 32 x 16");
    FAILS(softmma_fragment_transpose(a, a), SOFTMMA_INVALID, "cannot take 32 x 16");
    FAILS(softmma_fragment_convert(a, a, 8), SOFTMMA_INVALID, "flags");
}
END_TEST

START_TEST(mma_takes_each_operand_in_its_place) {
    const softmma_tile *tile = new_tile(NULL, dense);
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    softmma_fragment *d = new_fragment(tile, SOFTMMA_D);
    softmma_fragment *stranger = new_fragment(new_tile(NULL, dense), SOFTMMA_A);
    FAILS(softmma_mma(d, b, a, d), SOFTMMA_INVALID, "B stands where A belongs");
    FAILS(softmma_mma(a, a, b, d), SOFTMMA_INVALID, "A stands where D belongs");
    FAILS(softmma_mma(d, stranger, b, d), SOFTMMA_INVALID, "different tiles");
    FAILS(softmma_mma(d, a, NULL, d), SOFTMMA_INVALID, "needs a fragment for B");
    FAILS(softmma_mma_sparse(d, a, a, b, d), SOFTMMA_INVALID, "takes no index");
}
END_TEST

/* The fault is in the second row of instructions, after the first has run. */
START_TEST(a_failed_mma_leaves_d_as_it_was) {
    softmma_tile_desc desc = {0, "gfx942", 32, 32, 64, HALVES, "v_smfmac_f32_16x16x32_f16"};
    const softmma_tile *tile = new_tile(NULL, desc);
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    softmma_fragment *index = new_fragment(tile, SOFTMMA_INDEX), *d = new_fragment(tile, SOFTMMA_D);
    OK(softmma_fragment_fill(a, 1));
    OK(softmma_fragment_fill(b, 1));
    OK(softmma_fragment_load_partial(index, NULL, 0, SOFTMMA_ROW_MAJOR, 0, 0));
    OK(softmma_fragment_set(index, 31, 31, 0));
    FAILS(softmma_mma(d, a, b, d), SOFTMMA_INVALID, "needs a fragment for index");
    FAILS(softmma_mma_sparse(d, a, index, b, d), SOFTMMA_INVALID, "do not rise");
    uint32_t zeros[32 * 32] = {0};
    ck_assert_mem_eq(softmma_fragment_registers(d), zeros, sizeof zeros);

    uint8_t too_large[] = {0, 4};
    FAILS(softmma_fragment_load_partial(index, too_large, 2, SOFTMMA_ROW_MAJOR, 1, 2),
          SOFTMMA_INVALID, "2 bits");
    FAILS(softmma_fragment_fill(index, 4), SOFTMMA_INVALID, "2 bits");
    FAILS(softmma_fragment_scale(index, 2), SOFTMMA_INVALID, "indices");
}
END_TEST

START_TEST(a_lane_of_gfx11_set_alone_is_an_error) {
    const softmma_tile *tile =
        new_tile(NULL, (softmma_tile_desc){0, "gfx1100", 16, 16, 16, HALVES});
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    softmma_fragment *d = new_fragment(tile, SOFTMMA_D);
    OK(softmma_fragment_set_lane(a, 3, 5, 0x3c00));
    FAILS(softmma_mma(d, a, b, d), SOFTMMA_INVALID, "A[3][5] differ");
    OK(softmma_fragment_set_lane(a, 19, 5, 0x3c00));
    OK(softmma_mma(d, a, b, d));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_tile_takes_its_own_shape_or_the_deepest_of_16_rows);
    tcase_add_test(tests, a_tile_that_no_instruction_fits_is_refused);
    tcase_add_test(tests, storage_must_fit);
    tcase_add_test(tests, bad_loads_and_stores_write_nothing);
    tcase_add_test(tests, elements_must_exist_and_fit);
    tcase_add_test(tests, mma_takes_each_operand_in_its_place);
    tcase_add_test(tests, a_failed_mma_leaves_d_as_it_was);
    tcase_add_test(tests, a_lane_of_gfx11_set_alone_is_an_error);
}
