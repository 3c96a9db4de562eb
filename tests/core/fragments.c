/* Tiles and fragments: choosing, loading, storing and working on elements. */
#include "support/grid.h"
#include "support/objects.h"

enum { OPERANDS = SOFTMMA_SCALE_B + 1 };

#define HALVES SOFTMMA_F16, SOFTMMA_F16

/* Between them, every width of element and every way of leaving bits or lanes unused. */
static const softmma_tile_desc tiles[] = {
    {0, "gfx942", 16, 16, 16, HALVES, SOFTMMA_F32},
    {0, "gfx942", 32, 32, 64, HALVES, SOFTMMA_F32},
    {0, "gfx942", 32, 16, 32, SOFTMMA_BF16, SOFTMMA_BF16, SOFTMMA_BF16},
    {0, "gfx942", 32, 32, 4, SOFTMMA_XF32, SOFTMMA_XF32, SOFTMMA_F32},
    {0, "gfx942", 48, 16, 32, SOFTMMA_E4M3_FNUZ, SOFTMMA_E5M2_FNUZ, SOFTMMA_F32},
    {0, "gfx942", 32, 16, 64, HALVES, SOFTMMA_F32, "v_smfmac_f32_16x16x32_f16"},
    {0, "gfx90a", 16, 32, 12, SOFTMMA_F64, SOFTMMA_F64, SOFTMMA_F64},
    {0, "gfx908", 32, 32, 2, SOFTMMA_F32, SOFTMMA_F32, SOFTMMA_F32},
    {0, "gfx950", 32, 16, 256, SOFTMMA_E2M3, SOFTMMA_E2M1, SOFTMMA_F32,
     "v_mfma_scale_f32_16x16x128_f8f6f4"},
    {0, "gfx950", 32, 32, 64, SOFTMMA_E4M3, SOFTMMA_E3M2, SOFTMMA_F32},
    {0, "gfx1100", 16, 32, 32, HALVES, SOFTMMA_F16},
    {0, "gfx1100", 16, 16, 16, SOFTMMA_I8, SOFTMMA_U8, SOFTMMA_I32, .wave = 64},
    {0, "gfx1100", 16, 16, 32, HALVES, SOFTMMA_F32, .k_order = SOFTMMA_K_ROCWMMA_1_6},
    {0, "gfx1201", 32, 16, 16, SOFTMMA_I4, SOFTMMA_U4, SOFTMMA_I32, .wave = 64},
    {0, "gfx1201", 16, 16, 32, SOFTMMA_E5M2, SOFTMMA_E4M3, SOFTMMA_F32,
     "v_swmmac_f32_16x16x32_bf8_fp8"},
    {0, "sm_90", 32, 24, 32, HALVES, SOFTMMA_F16, "mma.sp.m16n8k16.f16.f16.f16.f16"},
};

/* A fragment of one of those tiles, and a matrix of its shape with random elements. */
typedef struct subject {
    const softmma_tile *tile;
    softmma_operand operand;
    const softmma_layout *shape;
    softmma_fragment *fragment;
    grid values;
    rng *r;
} subject;

static grid draw_values(const subject *s) {
    int style = (int)rng_between(s->r, 0, GRID_FRAGMENT_STYLES - 1);
    grid x = grid_new(s->shape->format, s->shape->rows, s->shape->cols, 1, style);
    if (s->operand == SOFTMMA_INDEX)
        grid_fill_indices(&x, s->r);
    else
        grid_fill(&x, s->r, INPUT_RANDOM_BITS);
    return x;
}

static void for_each_operand(int tile, void (*test)(const subject *)) {
    subject s = {new_tile(NULL, tiles[tile]), .r = &(rng){tile}};
    for (s.operand = SOFTMMA_A; (int)s.operand < OPERANDS; s.operand++) {
        s.shape = softmma_tile_layout(s.tile, s.operand);
        for (int round = 0; s.shape && round < 4; round++) {
            s.fragment = new_fragment(s.tile, s.operand);
            s.values = draw_values(&s);
            test(&s);
        }
    }
}

static void load(softmma_fragment *fragment, const grid *x) {
    OK(softmma_fragment_load(fragment, x->view.data, grid_ld(x), grid_order(x)));
}

static uint64_t element(const softmma_fragment *fragment, int row, int col) {
    uint64_t bits;
    OK(softmma_fragment_get(fragment, row, col, &bits));
    return bits;
}

static void expect_elements(const softmma_fragment *fragment, const grid *expected) {
    grid got = grid_new(expected->view.format, expected->rows, expected->cols, 1, 0);
    for (int i = 0; i < got.rows; i++)
        for (int j = 0; j < got.cols; j++)
            grid_set(&got, 0, i, j, element(fragment, i, j));
    grid_expect(&got, expected, "the fragment");
}

static void expect_registers(const subject *s, softmma_fragment *other) {
    ck_assert_mem_eq(softmma_fragment_registers(s->fragment), softmma_fragment_registers(other),
                     image_words(s->shape) * sizeof(uint32_t));
}

static void round_trip(const subject *s) {
    load(s->fragment, &s->values);
    expect_elements(s->fragment, &s->values);
    grid stored = draw_values(s);
    OK(softmma_fragment_store(stored.view.data, s->fragment, grid_ld(&stored),
                              grid_order(&stored)));
    grid_expect(&stored, &s->values, "store");

    softmma_fragment *by_hand = new_fragment(s->tile, s->operand);
    for (int i = 0; i < s->shape->rows; i++)
        for (int j = 0; j < s->shape->cols; j++)
            OK(softmma_fragment_set(by_hand, i, j, grid_get(&s->values, 0, i, j)));
    expect_registers(s, by_hand);
}

START_TEST(load_store_get_and_set_agree) {
    for_each_operand(_i, round_trip);
}
END_TEST

static void move_part(const subject *s) {
    int rows = (int)rng_between(s->r, 0, s->shape->rows);
    int cols = 2 * (int)rng_between(s->r, 0, s->shape->cols / 2);
    grid part = s->values, expected = draw_values(s);
    load(s->fragment, &expected);
    OK(softmma_fragment_load_partial(s->fragment, part.view.data, grid_ld(&part), grid_order(&part),
                                     rows, cols));
    bool is_scale = s->shape->format == SOFTMMA_E8M0;
    for (int i = 0; i < expected.rows; i++)
        for (int j = 0; j < expected.cols; j++) {
            uint64_t padding = is_scale ? 127 : s->operand == SOFTMMA_INDEX ? j % 2 : 0;
            grid_set(&expected, 0, i, j, i < rows && j < cols ? grid_get(&part, 0, i, j) : padding);
        }
    expect_elements(s->fragment, &expected);

    grid stored = grid_new(s->shape->format, rows, cols, 1, part.style);
    OK(softmma_fragment_store_partial(stored.view.data, s->fragment, grid_ld(&stored),
                                      grid_order(&stored), rows, cols));
    grid_expect(&stored, &part, "a clipped store");
}

START_TEST(partial_loads_pad_and_stores_clip) {
    for_each_operand(_i, move_part);
}
END_TEST

/* Each wave has a fragment of its own, which starts with other values. */
static void cooperate(const subject *s) {
    int waves = (int)rng_between(s->r, 1, 7);
    const grid *from = &s->values;
    grid to = draw_values(s), others = draw_values(s);
    for (int wave = waves - 1; wave >= 0; wave--) {
        softmma_fragment *own = new_fragment(s->tile, s->operand);
        load(own, &others);
        for (int i = 0; i < 2; i++)
            OK(softmma_fragment_load_coop(i ? own : s->fragment, from->view.data, grid_ld(from),
                                          grid_order(from), wave, waves));
        OK(softmma_fragment_store_coop(to.view.data, own, grid_ld(&to), grid_order(&to), wave,
                                       waves));
    }
    grid_expect(&to, from, "a cooperative store");
    expect_elements(s->fragment, from);
}

START_TEST(cooperating_waves_move_disjoint_shares_of_the_whole) {
    for_each_operand(_i, cooperate);
}
END_TEST

static void copy_by_lane(const subject *s) {
    load(s->fragment, &s->values);
    softmma_fragment *copy = new_fragment(s->tile, s->operand);
    for (int lane = 0; lane < s->shape->wave; lane++)
        for (int slot = 0; slot < s->shape->slots; slot++) {
            uint64_t bits;
            OK(softmma_fragment_get_lane(s->fragment, lane, slot, &bits));
            OK(softmma_fragment_set_lane(copy, lane, slot, bits));
        }
    expect_registers(s, copy);
}

START_TEST(lanes_and_slots_reach_every_element) {
    for_each_operand(_i, copy_by_lane);
}
END_TEST

static void fill(const subject *s) {
    load(s->fragment, &s->values);
    OK(softmma_fragment_fill(s->fragment, 2));
    for (int i = 0; i < s->shape->rows; i++)
        for (int j = 0; j < s->shape->cols; j++)
            grid_set(&s->values, 0, i, j, softmma_encode(s->shape->format, 2, 0));
    softmma_fragment *loaded = new_fragment(s->tile, s->operand);
    load(loaded, &s->values);
    expect_registers(s, loaded);
}

START_TEST(fill_sets_every_copy_of_every_element) {
    for_each_operand(_i, fill);
}
END_TEST

/* Three times any narrower value is exact in a double, so the expected value is rounded once. */
static void scale(const subject *s) {
    if (s->operand == SOFTMMA_INDEX) return;
    softmma_format format = s->shape->format;
    grid_fill(&s->values, s->r, INPUT_WIDE);
    load(s->fragment, &s->values);
    OK(softmma_fragment_scale(s->fragment, 0.75));
    for (int i = 0; i < s->shape->rows; i++)
        for (int j = 0; j < s->shape->cols; j++) {
            double value = softmma_decode(format, grid_get(&s->values, 0, i, j));
            grid_set(&s->values, 0, i, j, softmma_encode(format, value * 0.75, 0));
        }
    softmma_fragment *loaded = new_fragment(s->tile, s->operand);
    load(loaded, &s->values);
    expect_registers(s, loaded);
}

START_TEST(scale_multiplies_every_element) {
    for_each_operand(_i, scale);
}
END_TEST

START_TEST(scale_rounds_once) {
    softmma_fragment *d = new_fragment(new_tile(NULL, tiles[0]), SOFTMMA_D);
    OK(softmma_fragment_fill(d, 3));
    /* The product is 2^-54 above a tie of f32, and a double would round it onto that tie. */
    OK(softmma_fragment_scale(d, 0x1.555556aaaaaabp-2));
    ck_assert_uint_eq(element(d, 0, 0), 0x3f800001);
}
END_TEST

START_TEST(an_accumulator_converts_into_the_next_input) {
    softmma_fragment *from = new_fragment(new_tile(NULL, tiles[0]), SOFTMMA_D);
    softmma_tile_desc next = {0, "gfx1201", 16, 16, 16, SOFTMMA_E4M3, SOFTMMA_E4M3, SOFTMMA_F32};
    softmma_fragment *to = new_fragment(new_tile(NULL, next), SOFTMMA_A);
    grid wide = grid_new(SOFTMMA_F32, 16, 16, 1, 0), narrow = grid_new(SOFTMMA_E4M3, 16, 16, 1, 0);
    grid_fill(&wide, &(rng){1}, INPUT_WIDE);
    load(from, &wide);
    for (int set = 0; set < 4; set++) {
        uint32_t flags = (set & 1 ? SOFTMMA_SATURATE : 0) | (set & 2 ? SOFTMMA_TOWARD_ZERO : 0);
        OK(softmma_convert(narrow.view.data, SOFTMMA_E4M3, wide.view.data, SOFTMMA_F32, 256, flags,
                           NULL));
        OK(softmma_fragment_convert(to, from, flags));
        expect_elements(to, &narrow);
    }
}
END_TEST

static grid transposed(grid x) {
    softmma_matrix v = x.view;
    return (grid){{v.data, v.format, v.col_stride, v.row_stride}, x.cols, x.rows, 1};
}

START_TEST(transpose_keeps_bits_even_in_place) {
    const softmma_tile *tile = new_tile(NULL, tiles[1]);
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B);
    softmma_fragment *d = new_fragment(tile, SOFTMMA_D);
    grid values[] = {grid_new(SOFTMMA_F16, 32, 64, 1, 0), grid_new(SOFTMMA_F32, 32, 32, 1, 0)};
    softmma_fragment *from[] = {a, d}, *to[] = {b, d};
    for (int i = 0; i < 2; i++) {
        grid_fill(&values[i], &(rng){1}, INPUT_RANDOM_BITS);
        load(from[i], &values[i]);
        OK(softmma_fragment_transpose(to[i], from[i]));
        grid expected = transposed(values[i]);
        expect_elements(to[i], &expected);
    }
}
END_TEST

START_TEST(lane_17_holds_the_elements_it_does_on_hardware) {
    static const struct {
        const char *arch;
        double element_2;
    } cases[] = {{"gfx1201", 161}, {"gfx1100", 81}};
    float values[256];
    for (int i = 0; i < 256; i++)
        values[i] = (float)i;
    softmma_tile_desc desc = {0, cases[_i].arch, 16, 16, 16, HALVES, SOFTMMA_F32};
    softmma_fragment *d = new_fragment(new_tile(NULL, desc), SOFTMMA_D);
    OK(softmma_fragment_load(d, values, 16, SOFTMMA_ROW_MAJOR));
    uint64_t bits;
    OK(softmma_fragment_get_lane(d, 17, 2, &bits));
    ck_assert_double_eq(softmma_decode(SOFTMMA_F32, bits), cases[_i].element_2);
    ck_assert_uint_eq(softmma_fragment_registers(d)[2 * 32 + 17], bits);
}
END_TEST

/* The images follow one another along k for A and B, and along n for D. */
static void compare_images(const subject *s) {
    const softmma_op *op = new_op(NULL, (softmma_op_desc){0, softmma_tile_instruction(s->tile)});
    const softmma_layout *one = softmma_op_layout(op, s->operand);
    load(s->fragment, &s->values);
    const uint32_t *image = softmma_fragment_registers(s->fragment);
    int down = s->shape->rows / one->rows, across = s->shape->cols / one->cols;
    for (int n = 0; n < down * across; n++, image += image_words(one)) {
        int row = one->rows * (s->operand == SOFTMMA_B ? n % down : n / across);
        int col = one->cols * (s->operand == SOFTMMA_B ? n / down : n % across);
        uint64_t values[16 * 16];
        OK(softmma_op_unpack(op, s->operand, values, image));
        for (int e = 0; e < COUNT(values); e++)
            EXPECT(values[e] == grid_get(&s->values, 0, row + e / 16, col + e % 16),
                   "element %d of image %d of operand %d is misplaced", e, n, s->operand);
    }
}

START_TEST(a_fragment_is_its_instructions_register_images) {
    for_each_operand(1, compare_images);
}
END_TEST

START_TEST(a_fragment_stays_within_its_storage_and_may_move) {
    const softmma_tile *tile = new_tile(NULL, tiles[_i]);
    softmma_fragment *a = new_fragment(tile, SOFTMMA_A), *b = new_fragment(tile, SOFTMMA_B), *d;
    size_t size = softmma_fragment_size(tile, SOFTMMA_D);
    grid storage = grid_new(SOFTMMA_U8, 1, (int64_t)size, 1, 0);
    OK(softmma_fragment_init(&d, tile, SOFTMMA_D, storage.view.data, size));
    OK(softmma_fragment_fill(a, 1));
    OK(softmma_fragment_fill(b, 2));
    OK(softmma_mma(d, a, b, d));
    grid_expect(&storage, &storage, "the storage");

    const softmma_fragment *moved = memcpy(test_alloc(size), d, size);
    memset(d, 0, size);
    ck_assert_double_eq(softmma_decode(tiles[_i].accumulator, element(moved, 15, 15)),
                        2 * tiles[_i].k);
}
END_TEST

START_TEST(a_leading_dimension_of_zero_repeats_a_row) {
    softmma_fragment *d = new_fragment(new_tile(NULL, tiles[0]), SOFTMMA_D);
    grid row = grid_new(SOFTMMA_F32, 1, 16, 1, 0);
    grid_fill(&row, &(rng){1}, INPUT_NORMAL);
    row.rows = 16;
    row.view.row_stride = 0;
    load(d, &row);
    expect_elements(d, &row);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, load_store_get_and_set_agree, 0, COUNT(tiles));
    tcase_add_loop_test(tests, partial_loads_pad_and_stores_clip, 0, COUNT(tiles));
    tcase_add_loop_test(tests, cooperating_waves_move_disjoint_shares_of_the_whole, 0,
                        COUNT(tiles));
    tcase_add_loop_test(tests, lanes_and_slots_reach_every_element, 0, COUNT(tiles));
    tcase_add_loop_test(tests, fill_sets_every_copy_of_every_element, 0, COUNT(tiles));
    tcase_add_loop_test(tests, scale_multiplies_every_element, 0, COUNT(tiles));
    tcase_add_test(tests, scale_rounds_once);
    tcase_add_test(tests, an_accumulator_converts_into_the_next_input);
    tcase_add_test(tests, transpose_keeps_bits_even_in_place);
    tcase_add_loop_test(tests, lane_17_holds_the_elements_it_does_on_hardware, 0, 2);
    tcase_add_test(tests, a_fragment_is_its_instructions_register_images);
    tcase_add_loop_test(tests, a_fragment_stays_within_its_storage_and_may_move, 0, 5);
    tcase_add_test(tests, a_leading_dimension_of_zero_repeats_a_row);
}
