/* Checking, pruning and compressing 2:4 matrices. */
#include "support/product.h"

#include <math.h>

static const softmma_format formats[] = {SOFTMMA_F16,       SOFTMMA_BF16, SOFTMMA_F32, SOFTMMA_F64,
                                         SOFTMMA_E4M3_FNUZ, SOFTMMA_I8,   SOFTMMA_I4};

static softmma_matrix floats(const float *data) {
    return softmma_matrix_view(data, SOFTMMA_F32, 4, SOFTMMA_ROW_MAJOR);
}

static int64_t violations(const softmma_matrix *x, int64_t rows, int64_t cols) {
    int64_t count;
    OK(softmma_sparse_check(x, rows, cols, 1, &count));
    return count;
}

START_TEST(check_counts_groups_of_more_than_two_nonzeros) {
    const float x[] = {1, 2, 0, -0.0F, 1, 0, NAN, 0x1p-149F, 1, 2, 3, 4, 0, 1, 2, 3};
    softmma_matrix view = floats(x);
    ck_assert_int_eq(violations(&view, 1, 4), 0);
    ck_assert_int_eq(violations(&view, 4, 4), 3);
    ck_assert_int_eq(violations(&view, 4, 3), 1);
    ck_assert_int_eq(violations(&view, 1, 15), 2);
    ck_assert_int_eq(violations(&view, 0, 4), 0);
}
END_TEST

START_TEST(a_strip_keeps_the_first_best_pair) {
    static const float cases[][2][4] = {
        {{1, -4, 3, 2}, {0, -4, 3, 0}},
        {{1, 1, -1, 1}, {1, 1, 0, 0}},
        {{1, 1, 1, -2}, {1, 0, 0, -2}},
        {{-0.0F, -0.0F, -0.0F, 5}, {-0.0F, 0, 0, 5}},
        {{NAN, 1, 2, 3}, {0, 0, 2, 3}},
        {{1, 2, 3, INFINITY}, {1, 0, 0, INFINITY}},
        {{NAN, NAN, NAN, 3}, {NAN, 0, 0, 0}},
        {{0x1p30F, 1, 2, 0}, {0x1p30F, 1, 0, 0}}, /* equal sums, in f32 */
    };
    for (int i = 0; i < COUNT(cases); i++) {
        float pruned[4] = {0};
        softmma_matrix from = floats(cases[i][0]), to = floats(pruned);
        OK(softmma_sparse_prune(&to, &from, 1, 4, 1, SOFTMMA_PRUNE_STRIP));
        ck_assert_mem_eq(pruned, cases[i][1], sizeof pruned);
    }
}
END_TEST

/* Sixteen magnitudes and the places that hipSPARSELt's kernel keeps, row by row. */
START_TEST(a_tile_breaks_ties_as_hipsparselt_does) {
    static const char *const cases[][2] = {
        {"1111111111111111", "xx....xxxx....xx"}, {"1121111112111111", "x.x.x..x.x.x.xx."},
        {"2122121111122112", "x.x..xx..x.xx..x"}, {"1111211211121111", "x.x.x..x.x.x.xx."},
        {"2111212211112211", "x.x...xx.x.xxx.."}, {"1221112212121111", "x.x...xx.x.xxx.."},
        {"1212121222122222", ".xx..x.xx..xx.x."}, {"2221221212221222", "x.x.x..x.x.x.xx."},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        float x[16];
        for (int e = 0; e < 16; e++)
            x[e] = (float)(cases[i][0][e] - '0');
        softmma_matrix view = floats(x);
        OK(softmma_sparse_prune(&view, &view, 4, 4, 1, SOFTMMA_PRUNE_TILE));
        for (int e = 0; e < 16; e++)
            EXPECT((x[e] != 0) == (cases[i][1][e] == 'x'), "case %d differs at %d", i, e);
    }
}
END_TEST

static double magnitude(const grid *x, int64_t i, int64_t j) {
    if (i >= x->rows || j >= x->cols) return 0;
    return fabs(softmma_decode(x->view.format, grid_get(x, 0, i, j)));
}

/* `mask` has a bit for each element of the tile at (row, col). */
static double kept(const grid *x, int64_t row, int64_t col, unsigned mask) {
    double sum = 0;
    for (int e = 0; e < 16; e++)
        if (mask >> e & 1) sum += magnitude(x, row + e / 4, col + e % 4);
    return sum;
}

static double best_possible(const grid *x, int64_t row, int64_t col, softmma_prune_mode mode) {
    double best = 0;
    for (unsigned mask = 0; mask <= 0xffff; mask++) {
        bool allowed = true;
        for (int i = 0; allowed && i < 4; i++)
            allowed = __builtin_popcount(mask >> 4 * i & 0xf) == 2 &&
                      (mode == SOFTMMA_PRUNE_STRIP || __builtin_popcount(mask >> i & 0x1111) == 2);
        if (allowed) best = fmax(best, kept(x, row, col, mask));
    }
    return best;
}

static grid draw_small_values(rng *r, softmma_format format, int64_t rows, int64_t cols) {
    grid x = grid_new(format, rows, cols, 1, (int)rng_between(r, 0, GRID_STYLES - 1));
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < cols; j++)
            grid_set(&x, 0, i, j, softmma_encode(format, (double)rng_between(r, -7, 7), 0));
    return x;
}

START_TEST(pruning_keeps_the_most_that_the_pattern_allows) {
    rng r = {_i};
    softmma_prune_mode mode = _i % 2;
    grid x = draw_small_values(&r, formats[_i / 2], rng_between(&r, 5, 8), rng_between(&r, 5, 12));
    grid pruned = draw_small_values(&r, x.view.format, x.rows, x.cols);
    OK(softmma_sparse_prune(&pruned.view, &x.view, x.rows, x.cols, 1, mode));

    softmma_matrix v = pruned.view, transposed = {v.data, v.format, v.col_stride, v.row_stride};
    ck_assert_int_eq(violations(&v, x.rows, x.cols), 0);
    if (mode == SOFTMMA_PRUNE_TILE) ck_assert_int_eq(violations(&transposed, x.cols, x.rows), 0);
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t j = 0; j < x.cols; j++) {
            uint64_t bits = grid_get(&pruned, 0, i, j);
            ck_assert(bits == 0 || bits == grid_get(&x, 0, i, j));
            if (i % 4 == 0 && j % 4 == 0)
                ck_assert_double_eq(kept(&pruned, i, j, 0xffff), best_possible(&x, i, j, mode));
        }

    OK(softmma_sparse_prune(&x.view, &x.view, x.rows, x.cols, 1, mode));
    grid_expect(&pruned, &x, "pruning in place");
}
END_TEST

START_TEST(short_groups_are_stored_as_hipsparselt_stores_them) {
    const float x[][4] = {
        {-0.0F, 0, -0.0F, 0}, {5, 0, 0, -0.0F}, {0, 0, 5, 0}, {0, 0, 0, 5}, {0, 5, 6, 0}};
    const float expected_values[] = {0, 0, 5, 0, 5, 0, 0, 5, 5, 6};
    const uint8_t expected_places[] = {2, 3, 0, 3, 2, 3, 2, 3, 1, 2};
    float values[COUNT(expected_values)] = {0};
    uint8_t places[COUNT(expected_places)] = {0};
    softmma_matrix from = floats(*x), to = {values, SOFTMMA_F32, 2, 1};
    OK(softmma_sparse_compress(&to, &(softmma_matrix){places, SOFTMMA_U8, 2, 1}, &from, 5, 4, 1));
    for (int i = 0; i < COUNT(values); i++)
        EXPECT(values[i] == expected_values[i] && !signbit(values[i]), "value %d is %g", i,
               values[i]);
    ck_assert_mem_eq(places, expected_places, sizeof places);
}
END_TEST

/* With small whole numbers both products are exact. */
START_TEST(the_sparse_product_of_a_compressed_matrix_is_the_dense_one) {
    static const char *const cases[][2] = {{"gfx942", "v_smfmac_f32_16x16x32_f16"},
                                           {"gfx950", "v_smfmac_i32_16x16x128_i8"},
                                           {"gfx1201", "v_swmmac_f32_16x16x32_fp8_bf8"},
                                           {"sm_90", "mma.sp.m16n8k32.f32.bf16.bf16.f32"}};
    rng r = {_i};
    int m = 7, n = 9, k = 141 + _i;
    product p = product_plain(cases[_i][0], cases[_i][1], m, n, k);
    grid a = draw_small_values(&r, p.a.view.format, m, k);
    p.desc.b = draw_small_values(&r, p.b.view.format, k, n).view;
    OK(softmma_sparse_prune(&a.view, &a.view, m, k, 1, SOFTMMA_PRUNE_TILE));
    OK(softmma_sparse_compress(&p.a.view, &p.index.view, &a.view, m, k, 1));
    grid_expect(&p.a, &p.a, "the values");
    grid_expect(&p.index, &p.index, "the places");
    p.desc.instruction = NULL;
    OK(softmma_gemm(NULL, &p.desc));

    p.desc.a = a.view;
    p.desc.a_index = (softmma_matrix){0};
    p.desc.d = p.c.view;
    OK(softmma_gemm(NULL, &p.desc));
    grid_expect(&p.d, &p.c, "the sparse product");
}
END_TEST

static softmma_matrix one_of(const grid *x, int64_t batch) {
    softmma_matrix view = x->view;
    view.data = grid_address(x, batch, 0, 0);
    return view;
}

START_TEST(a_batch_is_its_matrices_one_by_one) {
    enum { ROWS = 6, COLS = 11, STORED = 6, BATCH = 3 };
    rng r = {_i};
    grid x = grid_new(SOFTMMA_F16, ROWS, COLS, BATCH, (int)rng_between(&r, 0, GRID_STYLES - 1));
    grid_fill(&x, &r, INPUT_NORMAL);
    grid pruned[2], values[2], index[2];
    for (int i = 0; i < 2; i++) {
        pruned[i] = grid_new(SOFTMMA_F16, ROWS, COLS, BATCH, x.style);
        values[i] = grid_new(SOFTMMA_F16, ROWS, STORED, BATCH, GRID_PADDED);
        index[i] = grid_new(SOFTMMA_U8, ROWS, STORED, BATCH, GRID_BATCH_REVERSED);
    }
    int64_t total;
    OK(softmma_sparse_check(&x.view, ROWS, COLS, BATCH, &total));
    OK(softmma_sparse_prune(&pruned->view, &x.view, ROWS, COLS, BATCH, _i % 2));
    OK(softmma_sparse_compress(&values->view, &index->view, &pruned->view, ROWS, COLS, BATCH));
    for (int b = 0; b < BATCH; b++) {
        softmma_matrix from = one_of(&x, b), p = one_of(&pruned[1], b);
        softmma_matrix v = one_of(&values[1], b), i = one_of(&index[1], b);
        total -= violations(&from, ROWS, COLS);
        OK(softmma_sparse_prune(&p, &from, ROWS, COLS, 1, _i % 2));
        OK(softmma_sparse_compress(&v, &i, &p, ROWS, COLS, 1));
    }
    ck_assert_int_eq(total, 0);
    grid_expect(&pruned[0], &pruned[1], "the pruned batch");
    grid_expect(&values[0], &values[1], "the values");
    grid_expect(&index[0], &index[1], "the places");

    for (int j = 4; j < 8; j++)
        grid_set(&pruned[0], 2, 5, j, 0x3c00);
    FAILS(softmma_sparse_compress(&values->view, &index->view, &pruned->view, ROWS, COLS, BATCH),
          SOFTMMA_INVALID, "matrix 2 is not 2:4 sparse: row 5");
}
END_TEST

START_TEST(bad_arguments_write_nothing) {
    const float x[] = {1, 0, 0, 0, 1, 2, 3, 0};
    softmma_matrix from = floats(x), scales = {(void *)x, SOFTMMA_E8M0, 4, 1};
    grid values = grid_new(SOFTMMA_F32, 2, 4, 1, 0), index = grid_new(SOFTMMA_U8, 2, 2, 1, 0);
    const softmma_matrix *v = &values.view, *i = &index.view;
    FAILS(softmma_sparse_compress(v, i, &from, 2, 4, 1), SOFTMMA_INVALID,
          "row 1 has more than two");
    FAILS(softmma_sparse_compress(v, v, &from, 1, 4, 1), SOFTMMA_INVALID, "index must be u8");
    FAILS(softmma_sparse_compress(v, i, v, 1, 4, 1), SOFTMMA_INVALID, "overlaps");
    FAILS(softmma_sparse_compress(v, NULL, &from, 1, 4, 1), SOFTMMA_INVALID, "index is NULL");
    FAILS(softmma_sparse_prune(i, &from, 1, 2, 1, 0), SOFTMMA_INVALID, "must be f32");
    FAILS(softmma_sparse_prune(v, &from, 2, 4, 1, 2), SOFTMMA_INVALID, "no prune mode 2");
    FAILS(softmma_sparse_prune(v, &from, -2, 4, 1, 0), SOFTMMA_INVALID, "2^40");
    FAILS(softmma_sparse_prune(v, &scales, 2, 4, 1, 0), SOFTMMA_INVALID, "no zero");
    FAILS(softmma_sparse_check(&from, 2, 4, 1, NULL), SOFTMMA_INVALID, "violations is NULL");
    grid_expect_untouched(&values);
    grid_expect_untouched(&index);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, check_counts_groups_of_more_than_two_nonzeros);
    tcase_add_test(tests, a_strip_keeps_the_first_best_pair);
    tcase_add_test(tests, a_tile_breaks_ties_as_hipsparselt_does);
    tcase_add_loop_test(tests, pruning_keeps_the_most_that_the_pattern_allows, 0,
                        2 * COUNT(formats));
    tcase_add_test(tests, short_groups_are_stored_as_hipsparselt_stores_them);
    tcase_add_loop_test(tests, the_sparse_product_of_a_compressed_matrix_is_the_dense_one, 0, 4);
    tcase_add_loop_test(tests, a_batch_is_its_matrices_one_by_one, 0, 4);
    tcase_add_test(tests, bad_arguments_write_nothing);
}
