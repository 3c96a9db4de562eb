/* Register layouts against lists of bits.
 *
 * A list names the coordinate bit that each bit of the slot carries, then after "|" each bit of
 * the lane, low to high. i, j and k are as usual, s counts a sparse row's stored values, b the
 * blocks and c the copies. x is a bit of mma.sp's selector, and "-" must be 0.
 *
 * The lists for gfx950 are from AMD's CDNA4 ISA guide, the other AMD ones from its matrix
 * instruction calculator, and NVIDIA's from the PTX manual, confirmed on an H200. */
#include "support/objects.h"

typedef struct inputs {
    const char *archs; /* how their names begin */
    int wave, m, k, blocks, bits;
    const char *a, *b;
    const char *index; /* only for a sparse instruction */
} inputs;

typedef struct outputs {
    const char *archs;
    int wave, m, blocks;
    const char *d, *f64;
} outputs;

static const char as_a[] = "";

// clang-format off
static const inputs input_lists[] = {
    /* Every shape that is new in gfx950 */
    {"gfx9", 64, 16,  32, 1, 16, "k0 k1 k2 | i0 i1 i2 i3 k3 k4", as_a},
    {"gfx9", 64, 32,  16, 1, 16, "k0 k1 k2 | i0 i1 i2 i3 i4 k3", as_a},
    {"gfx9", 64, 16,  64, 1,  8, "k0 k1 k2 k3 | i0 i1 i2 i3 k4 k5", as_a},
    {"gfx9", 64, 32,  32, 1,  8, "k0 k1 k2 k3 | i0 i1 i2 i3 i4 k4", as_a},
    {"gfx9", 64, 16, 128, 1,  8, "k0 k1 k2 k3 k6 | i0 i1 i2 i3 k4 k5", as_a},
    {"gfx9", 64, 16, 128, 1,  6, "k0 k1 k2 k3 k4 | i0 i1 i2 i3 k5 k6", as_a},
    {"gfx9", 64, 16, 128, 1,  4, "k0 k1 k2 k3 k4 | i0 i1 i2 i3 k5 k6", as_a},
    {"gfx9", 64, 32,  64, 1,  8, "k0 k1 k2 k3 k5 | i0 i1 i2 i3 i4 k4", as_a},
    {"gfx9", 64, 32,  64, 1,  6, "k0 k1 k2 k3 k4 | i0 i1 i2 i3 i4 k5", as_a},
    {"gfx9", 64, 32,  64, 1,  4, "k0 k1 k2 k3 k4 | i0 i1 i2 i3 i4 k5", as_a},
    {"gfx9", 64, 16,  64, 1, 16, "s0 s1 s2 | i0 i1 i2 i3 s3 s4",    "k0 k1 k2 k5 | j0 j1 j2 j3 k3 k4",    as_a},
    {"gfx9", 64, 32,  32, 1, 16, "s0 s1 s2 | i0 i1 i2 i3 i4 s3",    "k0 k1 k2 k4 | j0 j1 j2 j3 j4 k3",    as_a},
    {"gfx9", 64, 16, 128, 1,  8, "s0 s1 s2 s3 | i0 i1 i2 i3 s4 s5", "k0 k1 k2 k3 k6 | j0 j1 j2 j3 k4 k5", as_a},
    {"gfx9", 64, 32,  64, 1,  8, "s0 s1 s2 s3 | i0 i1 i2 i3 i4 s4", "k0 k1 k2 k3 k5 | j0 j1 j2 j3 j4 k4", as_a},

    /* A sample of AMD's others */
    {"gfx9",  64,  4,  4, 16, 16, "k0 k1 | i0 i1 b0 b1 b2 b3", as_a},
    {"gfx9",  64,  4,  4,  4, 64, "| i0 i1 b0 b1 k0 k1", as_a},
    {"gfx9",  64, 16,  1,  4, 32, "| i0 i1 i2 i3 b0 b1", as_a},
    {"gfx9",  64, 16, 16,  1, 16, "k0 k1 | i0 i1 i2 i3 k2 k3", as_a},
    {"gfx9",  64, 32,  4,  2,  8, "k0 k1 | i0 i1 i2 i3 i4 b0", as_a},
    {"gfx9",  64, 32, 16,  1,  8, "k0 k1 k2 | i0 i1 i2 i3 i4 k3", as_a},
    {"gfx9",  64, 16, 32,  1, 16, "s0 s1 | i0 i1 i2 i3 s2 s3", "k0 k1 k2 | j0 j1 j2 j3 k3 k4", as_a},
    {"gfx11", 32, 16, 16,  1, 16, "k0 k1 k2 k3 | i0 i1 i2 i3 c0", as_a},
    {"gfx11", 64, 16, 16,  1,  4, "k0 k1 k2 k3 | i0 i1 i2 i3 c0 c1", as_a},
    {"gfx12", 32, 16, 16,  1, 16, "k0 k1 k3 | i0 i1 i2 i3 k2", as_a},
    {"gfx12", 64, 16, 16,  1, 16, "k0 k1 | i0 i1 i2 i3 k2 k3", as_a},
    {"gfx12", 32, 16, 16,  1,  8, "k0 k1 k2 | i0 i1 i2 i3 k3", as_a},
    {"gfx12", 64, 16, 16,  1,  8, "k0 k1 | i0 i1 i2 i3 k3 k2", as_a},
    {"gfx12", 64, 16, 16,  1,  4, "k0 k1 k2 | i0 i1 i2 i3 k3 -", as_a},
    {"gfx12", 32, 16, 32,  1, 16, "s0 s1 s3 | i0 i1 i2 i3 s2",    "k0 k1 k2 k4 | j0 j1 j2 j3 k3",    as_a},
    {"gfx12", 64, 16, 32,  1,  4, "s0 s1 s2 | i0 i1 i2 i3 s3 -",  "k0 k1 k2 | j0 j1 j2 j3 k4 k3",    as_a},
    {"gfx12", 64, 16, 64,  1,  4, "s0 s1 s2 | i0 i1 i2 i3 s4 s3", "k0 k1 k2 k3 | j0 j1 j2 j3 k5 k4", as_a},

    /* All of NVIDIA's */
    {"sm", 32,  8, 16, 1,  8, "k0 k1 | k2 k3 i0 i1 i2",       "k0 k1 | k2 k3 j0 j1 j2"},
    {"sm", 32, 16, 16, 1,  8, "k0 k1 i3 | k2 k3 i0 i1 i2",    "k0 k1 | k2 k3 j0 j1 j2"},
    {"sm", 32, 16, 32, 1,  8, "k0 k1 i3 k4 | k2 k3 i0 i1 i2", "k0 k1 k4 | k2 k3 j0 j1 j2"},
    {"sm", 32, 16,  8, 1, 16, "k0 i3 | k1 k2 i0 i1 i2",       "k0 | k1 k2 j0 j1 j2"},
    {"sm", 32, 16, 16, 1, 16, "k0 i3 k3 | k1 k2 i0 i1 i2",    "k0 k3 | k1 k2 j0 j1 j2"},
    {"sm", 32, 16,  4, 1, 32, "i3 | k0 k1 i0 i1 i2",          "| k0 k1 j0 j1 j2"},
    {"sm", 32, 16,  8, 1, 32, "i3 k2 | k0 k1 i0 i1 i2",       "k2 | k0 k1 j0 j1 j2"},
    {"sm", 32,  8,  4, 1, 64, "| k0 k1 i0 i1 i2",             "| k0 k1 j0 j1 j2"},
    {"sm", 32, 16,  4, 1, 64, "i3 | k0 k1 i0 i1 i2",          "| k0 k1 j0 j1 j2"},
    {"sm", 32, 16,  8, 1, 64, "i3 k2 | k0 k1 i0 i1 i2",       "k2 | k0 k1 j0 j1 j2"},
    {"sm", 32, 16, 16, 1, 64, "i3 k2 k3 | k0 k1 i0 i1 i2",    "k2 k3 | k0 k1 j0 j1 j2"},
    {"sm", 32, 16, 32, 1,  8, "s0 s1 i3 | s2 s3 i0 i1 i2",    "k0 k1 k4 | k2 k3 j0 j1 j2",    "s0 s1 s2 s3 | i3 x0 i0 i1 i2"},
    {"sm", 32, 16, 64, 1,  8, "s0 s1 i3 s4 | s2 s3 i0 i1 i2", "k0 k1 k4 k5 | k2 k3 j0 j1 j2", "s0 s1 s2 s3 | i3 s4 i0 i1 i2"},
    {"sm", 32, 16, 16, 1, 16, "s0 i3 | s1 s2 i0 i1 i2",       "k0 k3 | k1 k2 j0 j1 j2",       "s0 s1 s2 i3 | x0 x1 i0 i1 i2"},
    {"sm", 32, 16, 32, 1, 16, "s0 i3 s3 | s1 s2 i0 i1 i2",    "k0 k3 k4 | k1 k2 j0 j1 j2",    "s0 s1 s2 i3 | s3 x0 i0 i1 i2"},
};

static const outputs output_lists[] = {
    {"gfx9",  64,  4, 16, "i0 i1 | j0 j1 b0 b1 b2 b3"},
    {"gfx9",  64,  4,  4, NULL,                           "| j0 j1 b0 b1 i0 i1"},
    {"gfx9",  64, 16,  1, "i0 i1 | j0 j1 j2 j3 i2 i3",    "i2 i3 | j0 j1 j2 j3 i0 i1"},
    {"gfx9",  64, 16,  4, "i0 i1 b0 b1 | j0 j1 j2 j3 i2 i3"},
    {"gfx9",  64, 32,  1, "i0 i1 i3 i4 | j0 j1 j2 j3 j4 i2"},
    {"gfx9",  64, 32,  2, "i0 i1 i3 i4 b0 | j0 j1 j2 j3 j4 i2"},
    {"gfx11", 32, 16,  1, "i1 i2 i3 | j0 j1 j2 j3 i0"},
    {"gfx11", 64, 16,  1, "i2 i3 | j0 j1 j2 j3 i0 i1"},
    {"gfx12", 32, 16,  1, "i0 i1 i2 | j0 j1 j2 j3 i3"},
    {"gfx12", 64, 16,  1, "i0 i1 | j0 j1 j2 j3 i3 i2"},
    {"gfx1",  32,  1, 32, "| b0 b1 b2 b3 b4"},
    {"sm",    32,  8,  1, "j0 | j1 j2 i0 i1 i2",          "j0 | j1 j2 i0 i1 i2"},
    {"sm",    32, 16,  1, "j0 i3 | j1 j2 i0 i1 i2",       "j0 i3 | j1 j2 i0 i1 i2"},
};
// clang-format on

typedef struct meaning {
    int slots;
    int of[128]; /* each letter's value */
} meaning;

static meaning read_place(const char *list, int lane, int slot) {
    meaning m = {.slots = 1};
    bool in_lane = false;
    for (const char *at = list; *at; at++) {
        if (*at == '|') in_lane = true;
        if (*at == '|' || *at == ' ') continue;
        int *place = in_lane ? &lane : &slot, letter = (unsigned char)*at;
        m.of[letter] |= (*place & 1) << (letter == '-' ? 0 : *++at - '0');
        *place >>= 1;
        if (!in_lane) m.slots *= 2;
    }
    return m;
}

static softmma_element element_of(const meaning *m, softmma_operand operand) {
    int across = m->of['i'] + m->of['j'], along = m->of['k'] + m->of['s'];
    if (operand == SOFTMMA_D) return (softmma_element){m->of['i'], m->of['j'], m->of['b']};
    if (operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B)
        return (softmma_element){along, across, m->of['b']};
    return (softmma_element){across, along, m->of['b']};
}

/* Slots are packed tightly, except that 16-bit results take a register each before gfx12. */
static int pitch_of(const softmma_instruction *instruction, const softmma_layout *layout,
                    softmma_operand operand) {
    bool loose = strstr(instruction->arch->name, "gfx11") || strstr(instruction->name, "dot2");
    return operand == SOFTMMA_D && loose ? 32 : layout->bits;
}

static void expect_list(softmma_op_desc desc, softmma_operand operand, const char *list) {
    const char *name = desc.instruction->name;
    const softmma_op *op = new_op(NULL, desc);
    const softmma_layout *layout = softmma_op_layout(op, operand);
    int pitch = pitch_of(desc.instruction, layout, operand), found = 0;
    EXPECT(layout->slots == read_place(list, 0, 0).slots, "%s has other slots than %s", name, list);
    ck_assert_int_eq(layout->registers, (layout->slots * pitch + 31) / 32);

    for (int lane = 0; lane < layout->wave; lane++)
        for (int slot = 0; slot < layout->slots; slot++) {
            meaning m = read_place(list, lane, slot);
            bool used = !m.of['-'] && m.of['x'] == (int)desc.opsel;
            softmma_element got, expected = {-1, -1, -1};
            if (used) expected = element_of(&m, operand);
            OK(softmma_op_element_at(op, operand, lane, slot, &got));
            EXPECT(memcmp(&got, &expected, sizeof got) == 0,
                   "%s: lane %d, slot %d does not follow %s", name, lane, slot, list);
            if (!used) continue;

            softmma_location at, here = {lane, slot, slot * pitch / 32, slot * pitch % 32};
            OK(softmma_op_locate(op, operand, expected, m.of['c'], &at));
            EXPECT(memcmp(&at, &here, sizeof at) == 0, "%s: [%d][%d] is not where %s puts it", name,
                   expected.row, expected.col, list);
            found++;
        }
    ck_assert_int_eq(found, layout->blocks * layout->rows * layout->cols * layout->copies);
}

static bool has_shape(const softmma_instruction *x, const char *archs, int m, int blocks) {
    return x->has_layout && strncmp(x->arch->name, archs, strlen(archs)) == 0 && x->m == m &&
           x->blocks == blocks;
}

static bool takes_inputs(const softmma_instruction *x, const inputs *lists) {
    bool sparse = x->modifiers & SOFTMMA_HAS_INDEX;
    bool fits = x->modifiers & SOFTMMA_HAS_FORMATS
                    ? lists->bits <= 8
                    : lists->bits == softmma_format_describe(x->a)->bits;
    return has_shape(x, lists->archs, lists->m, lists->blocks) && x->k == lists->k && fits &&
           sparse == (lists->index != NULL);
}

static void expect_inputs(const softmma_instruction *instruction, const inputs *lists) {
    /* In f8f6f4 an operand's layout follows its own format alone. */
    uint32_t code = lists->bits == 6 ? 2 : lists->bits == 4 ? 4 : 0;
    if (!(instruction->modifiers & SOFTMMA_HAS_FORMATS)) code = 0;
    softmma_op_desc desc = {0, instruction, lists->wave};
    expect_list((softmma_op_desc){0, instruction, lists->wave, .cbsz = code}, SOFTMMA_A, lists->a);
    expect_list((softmma_op_desc){0, instruction, lists->wave, .blgp = code}, SOFTMMA_B,
                lists->b == as_a ? lists->a : lists->b);
    if (!lists->index) return;

    uint32_t selectors = strstr(lists->index, "x1") ? 4 : strstr(lists->index, "x0") ? 2 : 1;
    for (; desc.opsel < selectors; desc.opsel++)
        expect_list(desc, SOFTMMA_INDEX, lists->index == as_a ? lists->a : lists->index);
}

START_TEST(inputs_follow_their_lists) {
    int matches = 0;
    const softmma_instruction *instruction;
    for (size_t i = 0; (instruction = instruction_at(i)); i++) {
        if (!takes_inputs(instruction, &input_lists[_i])) continue;
        expect_inputs(instruction, &input_lists[_i]);
        matches++;
    }
    ck_assert_int_gt(matches, 0);
}
END_TEST

START_TEST(the_lists_cover_nvidia_and_what_is_new_in_gfx950) {
    const softmma_instruction *x, *older;
    for (size_t i = 0; (x = instruction_at(i)); i++) {
        bool is_new = strcmp(x->arch->name, "gfx950") == 0 &&
                      softmma_instruction_find("gfx942", x->name, &older) != SOFTMMA_OK;
        bool covered = (x->builtin && !is_new) || !x->has_layout;
        for (int list = 0; list < COUNT(input_lists); list++)
            covered |= takes_inputs(x, &input_lists[list]);
        EXPECT(covered, "%s has no list", x->name);
    }
}
END_TEST

START_TEST(outputs_follow_their_lists) {
    const softmma_instruction *x = instruction_at(_i);
    uint32_t waves = 0;
    for (const outputs *lists = output_lists; lists < output_lists + COUNT(output_lists); lists++) {
        if (!has_shape(x, lists->archs, lists->m, lists->blocks)) continue;
        expect_list((softmma_op_desc){0, x, lists->wave}, SOFTMMA_D,
                    x->d == SOFTMMA_F64 ? lists->f64 : lists->d);
        waves |= lists->wave;
    }
    ck_assert_uint_eq(waves, x->has_layout ? x->waves : 0);
}
END_TEST

START_TEST(a_layout_that_is_not_modelled_is_refused) {
    const softmma_instruction *x = instruction_at(_i);
    bool is_opaque = strstr(x->name, "wgmma") || strstr(x->name, "tcgen05") ||
                     (!x->builtin && strstr(x->name, "f4")) || strcmp(x->arch->name, "sm_70") == 0;
    ck_assert_int_eq(x->has_layout, !is_opaque);
    if (!is_opaque) return;
    const softmma_op *op = new_op(NULL, (softmma_op_desc){0, x});
    softmma_location at;
    softmma_element element = {0};
    FAILS(softmma_op_locate(op, SOFTMMA_A, element, 0, &at), SOFTMMA_UNSUPPORTED, x->name);
    FAILS(softmma_op_source(op, SOFTMMA_B, element, &at), SOFTMMA_UNSUPPORTED, x->name);
    FAILS(softmma_op_element_at(op, SOFTMMA_D, 0, 0, &element), SOFTMMA_UNSUPPORTED, x->name);
    softmma_tile *tile;
    softmma_tile_desc desc = {sizeof desc, x->arch->name,         x->m, x->n, x->k, x->a, x->b,
                              x->d,        .instruction = x->name};
    FAILS(softmma_tile_create_from(&tile, NULL, &desc), SOFTMMA_UNSUPPORTED, "not modelled");
}
END_TEST

/* Here k counts blocks of 32. */
START_TEST(scales_follow_their_lists) {
    static const char *const cases[][2] = {
        {"v_mfma_scale_f32_16x16x128_f8f6f4", "| i0 i1 i2 i3 k0 k1"},
        {"v_mfma_scale_f32_32x32x64_f8f6f4", "| i0 i1 i2 i3 i4 k0"}};
    for (uint32_t format = 0; format < 5; format++) {
        softmma_op_desc desc = {0, test_instruction("gfx950", cases[_i][0])};
        desc.cbsz = desc.blgp = format;
        expect_list(desc, SOFTMMA_SCALE_A, cases[_i][1]);
        expect_list(desc, SOFTMMA_SCALE_B, cases[_i][1]);
    }
}
END_TEST

START_TEST(six_bit_elements_run_across_registers) {
    softmma_op_desc desc = {0, test_instruction("gfx950", "v_mfma_f32_16x16x128_f8f6f4")};
    desc.cbsz = 2;
    const softmma_op *op = new_op(NULL, desc);
    uint64_t values[16 * 128] = {[5] = 0x2d}, back[COUNT(values)];
    uint32_t image[6 * 64], expected[COUNT(image)] = {[0] = 0x40000000, [64] = 0xb};
    OK(softmma_op_pack(op, SOFTMMA_A, memset(image, 0xff, sizeof image), values));
    ck_assert_mem_eq(image, expected, sizeof image);
    OK(softmma_op_unpack(op, SOFTMMA_A, back, image));
    ck_assert_mem_eq(back, values, sizeof back);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, inputs_follow_their_lists, 0, COUNT(input_lists));
    tcase_add_test(tests, the_lists_cover_nvidia_and_what_is_new_in_gfx950);
    tcase_add_loop_test(tests, outputs_follow_their_lists, 0, instruction_count());
    tcase_add_loop_test(tests, a_layout_that_is_not_modelled_is_refused, 0, instruction_count());
    tcase_add_loop_test(tests, scales_follow_their_lists, 0, 2);
    tcase_add_test(tests, six_bit_elements_run_across_registers);
}
