/* Every instruction, wave size and modifier, on whole waves, against exact mathematics.
 *
 * The inputs are small whole numbers, so nothing is rounded. They are put straight into the
 * registers, amid random bits. Elements are found by the layouts of the unmodified instruction;
 * what each modifier does to registers and lanes is written out here. */
#include "support/legal.h"
#include "support/objects.h"

#include <math.h>

enum { OPERANDS = SOFTMMA_SCALE_B + 1, MAX_WORDS = 32 * 64, MAX_K = 128, MAX_M = 32 };

typedef struct wave {
    softmma_op_desc desc;
    const softmma_op *plain;
    softmma_format formats[OPERANDS];
    uint32_t images[OPERANDS][MAX_WORDS];
    rng r;
    bool negative; /* on gfx11, the sign of every term */
} wave;

static const softmma_layout *layout_of(const wave *w, softmma_operand operand) {
    return softmma_op_layout(w->plain, operand);
}

/* ---- What the modifiers mean ---- */

static softmma_format input_format(const softmma_op_desc *d, softmma_operand operand) {
    static const softmma_format f8f6f4[] = {SOFTMMA_E4M3, SOFTMMA_E5M2, SOFTMMA_E2M3, SOFTMMA_E3M2,
                                            SOFTMMA_E2M1};
    const softmma_instruction *x = d->instruction;
    bool is_signed = d->neg >> operand & 1;
    if (is_named(x, "f8f6f4")) return f8f6f4[operand == SOFTMMA_A ? d->cbsz : d->blgp];
    if (is_named(x, "iu8")) return is_signed ? SOFTMMA_I8 : SOFTMMA_U8;
    if (is_named(x, "iu4")) return is_signed ? SOFTMMA_I4 : SOFTMMA_U4;
    return operand == SOFTMMA_A ? x->a : x->b;
}

static bool moves_lanes(const softmma_instruction *x) {
    return is_named(x, "v_mfma") && !is_named(x, "f8f6f4") && x->d != SOFTMMA_F64;
}

static int lane_under_blgp(uint32_t blgp, int lane) {
    static const int quarters[8][4] = {{0, 1, 2, 3}, {0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0},
                                       {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}};
    return quarters[blgp][lane / 16] * 16 + lane % 16;
}

static void select_indices(const wave *w, softmma_location *at) {
    const softmma_op_desc *d = &w->desc;
    int set_bits = 2 * layout_of(w, SOFTMMA_INDEX)->slots;
    if (is_on(d->instruction, "sm"))
        at->lane += (int)d->opsel * d->instruction->k / 16;
    else if (is_on(d->instruction, "gfx12"))
        at->bit += (int)d->opsel * set_bits;
    else if (d->cbsz == 0)
        at->bit += (int)d->abid * set_bits;
}

/* Where an element lives, before any broadcast. */
static softmma_location home(const wave *w, softmma_operand operand, softmma_element e, int copy) {
    const softmma_op_desc *d = &w->desc;
    softmma_location at;
    OK(softmma_op_locate(w->plain, operand, e, copy, &at));
    if (operand == SOFTMMA_D && is_on(d->instruction, "gfx11") && d->opsel == 4) at.bit += 16;
    if (operand == SOFTMMA_INDEX) select_indices(w, &at);
    if (operand == SOFTMMA_SCALE_A) at.bit += 8 * (int)(2 * (d->opsel_hi & 1) + (d->opsel & 1));
    if (operand == SOFTMMA_SCALE_B) at.bit += 8 * (int)((d->opsel_hi & 2) + (d->opsel >> 1));
    return at;
}

static softmma_location source(const wave *w, softmma_operand operand, softmma_element e,
                               int copy) {
    const softmma_op_desc *d = &w->desc;
    bool moves = moves_lanes(d->instruction);
    if (moves && operand == SOFTMMA_A) e.block = (e.block >> d->cbsz << d->cbsz) + (int)d->abid;
    softmma_location at = home(w, operand, e, copy);
    if (moves && operand == SOFTMMA_B) at.lane = lane_under_blgp(d->blgp, at.lane);
    return at;
}

/* `upper` says that the value is in a register's upper half or, for a sparse instruction's B,
 * that the value of A which selects it is. */
static bool negates(const softmma_op_desc *d, softmma_operand operand, bool upper) {
    if (d->instruction->d == SOFTMMA_I32) return false;
    if (d->instruction->d == SOFTMMA_F64) return d->blgp >> operand & 1;
    return (upper && operand != SOFTMMA_D ? d->neg_hi : d->neg) >> operand & 1;
}

static bool takes_abs_of_c(const softmma_op_desc *d) {
    return d->neg_hi & 4;
}

/* ---- Registers ---- */

static uint64_t get(const wave *w, softmma_operand operand, softmma_location at) {
    int bits = layout_of(w, operand)->bits;
    const uint32_t *word = &w->images[operand][at.reg * w->desc.wave + at.lane];
    uint64_t pair = word[0] | (at.bit + bits > 32 ? (uint64_t)word[w->desc.wave] << 32 : 0);
    return pair >> at.bit & UINT64_MAX >> (64 - bits);
}

static void put(wave *w, softmma_operand operand, softmma_location at, uint64_t bits) {
    uint64_t change = (get(w, operand, at) ^ bits) << at.bit;
    uint32_t *word = &w->images[operand][at.reg * w->desc.wave + at.lane];
    word[0] ^= (uint32_t)change;
    if (change >> 32) word[w->desc.wave] ^= (uint32_t)(change >> 32);
}

static double value(const wave *w, softmma_operand operand, softmma_location at) {
    return softmma_decode(w->formats[operand], get(w, operand, at));
}

/* ---- Inputs ---- */

/* gfx11 is exact only if the products and c have one sign once they are modified. */
static bool draw_sign(wave *w, softmma_operand operand, softmma_location at) {
    bool any = operand == SOFTMMA_D && takes_abs_of_c(&w->desc);
    if (any || !is_on(w->desc.instruction, "gfx11")) return rng_between(&w->r, 0, 1);
    return (operand != SOFTMMA_B && w->negative) != negates(&w->desc, operand, at.bit >= 16);
}

static uint64_t draw(wave *w, softmma_operand operand, softmma_location at) {
    softmma_format format = w->formats[operand];
    if (format == SOFTMMA_E8M0) return rng_between(&w->r, 126, 129);
    if (format == SOFTMMA_I32) return (uint32_t)rng_between(&w->r, -1000000, 1000000);
    if (softmma_format_describe(format)->kind != SOFTMMA_FLOATING)
        return input_draw(&w->r, format, INPUT_RANDOM_BITS);
    double magnitude = (double)rng_between(&w->r, 1, operand == SOFTMMA_D ? 100 : 3);
    return softmma_encode(format, draw_sign(w, operand, at) ? -magnitude : magnitude, 0);
}

static void draw_element(wave *w, softmma_operand operand, softmma_element e) {
    if (operand == SOFTMMA_INDEX) {
        softmma_element before = {e.row, e.col - 1};
        int64_t least = e.col % 2 ? (int64_t)get(w, operand, home(w, operand, before, 0)) + 1 : 0;
        put(w, operand, home(w, operand, e, 0), rng_between(&w->r, least, 2 + e.col % 2));
        return;
    }
    uint64_t bits = 0;
    for (int copy = 0; copy < layout_of(w, operand)->copies; copy++) {
        softmma_location at = home(w, operand, e, copy);
        if (copy == 0 || w->desc.flags & SOFTMMA_OWN_COPY) bits = draw(w, operand, at);
        put(w, operand, at, bits);
    }
}

static void draw_operand(wave *w, softmma_operand operand) {
    const softmma_layout *layout = layout_of(w, operand);
    if (!layout) return;
    w->formats[operand] = operand <= SOFTMMA_B ? input_format(&w->desc, operand) : layout->format;
    for (size_t i = 0; i < image_words(layout); i++)
        w->images[operand][i] = (uint32_t)rng_bits(&w->r);
    for (softmma_element e = {0}; e.block < layout->blocks; e.block++)
        for (e.row = 0; e.row < layout->rows; e.row++)
            for (e.col = 0; e.col < layout->cols; e.col++)
                draw_element(w, operand, e);
}

/* ---- The mathematics ---- */

/* A row of A written out to k values, or a column of B, scaled and negated. */
static void read_vector(const wave *w, softmma_operand operand, int outer, int block, int copy,
                        double vector[MAX_K]) {
    bool is_a = operand == SOFTMMA_A, sparse = is_sparse(w->desc.instruction);
    softmma_operand scales = is_a ? SOFTMMA_SCALE_A : SOFTMMA_SCALE_B;
    memset(vector, 0, MAX_K * sizeof *vector);
    for (int s = 0; s < (is_a ? layout_of(w, operand)->cols : layout_of(w, operand)->rows); s++) {
        softmma_element e = {is_a ? outer : s, is_a ? s : outer, block};
        softmma_location at = source(w, operand, e, copy);
        double x = value(w, operand, at);
        if (layout_of(w, scales)) {
            softmma_element of_scale = {is_a ? outer : s / 32, is_a ? s / 32 : outer};
            x *= value(w, scales, home(w, scales, of_scale, 0));
        }
        if ((is_a || !sparse) && negates(&w->desc, operand, at.bit >= 16)) x = -x;
        if (is_a && sparse && negates(&w->desc, SOFTMMA_B, at.bit >= 16)) x = -x;
        int k = s;
        if (is_a && sparse)
            k = s / 2 * 4 + (int)get(w, SOFTMMA_INDEX, home(w, SOFTMMA_INDEX, e, 0));
        vector[k] = x;
    }
}

/* Replaces C by D, in the outputs of one block that use one copy of A and B: on gfx11, those in
 * that group of 16 lanes. */
static void multiply(wave *w, int block, int copy) {
    const softmma_instruction *x = w->desc.instruction;
    static double a[MAX_M][MAX_K], b[MAX_M][MAX_K];
    for (int i = 0; i < x->m; i++)
        read_vector(w, SOFTMMA_A, i, block, copy, a[i]);
    for (int j = 0; j < x->n; j++)
        read_vector(w, SOFTMMA_B, j, block, copy, b[j]);

    for (softmma_element e = {.block = block}; e.row < x->m; e.row++)
        for (e.col = 0; e.col < x->n; e.col++) {
            softmma_location at = home(w, SOFTMMA_D, e, 0);
            if (layout_of(w, SOFTMMA_A)->copies > 1 && at.lane / 16 != copy) continue;
            double sum = value(w, SOFTMMA_D, at);
            if (takes_abs_of_c(&w->desc)) sum = fabs(sum);
            if (negates(&w->desc, SOFTMMA_D, false)) sum = -sum;
            for (int k = 0; k < x->k; k++)
                sum += a[e.row][k] * b[e.col][k];
            put(w, SOFTMMA_D, at, softmma_encode(x->d, sum, 0));
        }
}

/* ---- The walk ---- */

static void expect_sources(const wave *w, const softmma_op *op, softmma_operand operand) {
    const softmma_layout *layout = softmma_op_layout(op, operand);
    if (!layout) return;
    EXPECT(layout->format == w->formats[operand], "%s: wrong format", describe_op(&w->desc));
    softmma_element last = {layout->rows - 1, layout->cols - 1, layout->blocks - 1};
    softmma_location got, expected = source(w, operand, last, 0);
    OK(softmma_op_source(op, operand, last, &got));
    EXPECT(memcmp(&got, &expected, sizeof got) == 0, "%s: wrong source", describe_op(&w->desc));
}

static void execute(const wave *w, softmma_backend backend, uint32_t *d) {
    const softmma_op *op = new_op(test_context(backend, NULL, 1), w->desc);
    const uint32_t (*in)[MAX_WORDS] = w->images;
    softmma_images images = {sizeof images,      1, in[SOFTMMA_A],     in[SOFTMMA_B],
                             in[SOFTMMA_D],      d, in[SOFTMMA_INDEX], in[SOFTMMA_SCALE_A],
                             in[SOFTMMA_SCALE_B]};
    OK(softmma_op_execute(op, &images));
    for (int operand = 0; operand < OPERANDS; operand++)
        expect_sources(w, op, operand);
}

static void check(const softmma_op_desc *desc, uint64_t seed) {
    static wave w;
    softmma_op_desc plain = {0, desc->instruction, desc->wave};
    if (is_named(desc->instruction, "f8f6f4")) {
        plain.cbsz = desc->cbsz;
        plain.blgp = desc->blgp;
    }
    w = (wave){*desc, new_op(NULL, plain), .r = {seed}};
    w.negative = takes_abs_of_c(desc) ? negates(desc, SOFTMMA_D, false) : seed & 1;
    for (int operand = 0; operand < OPERANDS; operand++)
        draw_operand(&w, operand);

    uint32_t reference[MAX_WORDS], cpu[MAX_WORDS];
    execute(&w, SOFTMMA_BACKEND_REFERENCE, reference);
    execute(&w, SOFTMMA_BACKEND_CPU, cpu);
    for (int block = 0; block < desc->instruction->blocks; block++)
        for (int copy = 0; copy < layout_of(&w, SOFTMMA_A)->copies; copy++)
            multiply(&w, block, copy);

    const uint32_t *expected = w.images[SOFTMMA_D];
    for (int i = 0; i < (int)image_words(layout_of(&w, SOFTMMA_D)); i++)
        EXPECT(reference[i] == expected[i] && cpu[i] == expected[i],
               "%s: register %d of lane %d is %08x (reference) and %08x (cpu), not %08x",
               describe_op(desc), i / desc->wave, i % desc->wave, reference[i], cpu[i],
               expected[i]);
}

static softmma_op_desc with_random_modifiers(rng *r, softmma_op_desc desc) {
    for (field f = 0; f < FIELDS; f++) {
        softmma_op_desc drawn;
        do
            drawn = with_field(desc, f, (uint32_t)rng_between(r, 0, field_values(f) - 1));
        while (!is_legal(&drawn));
        desc = drawn;
    }
    return desc;
}

/* Each legal value of each field has a turn, while the other fields are drawn at random. */
START_TEST(every_modifier_gives_the_exact_product) {
    if (!instruction_at(_i)->has_layout) return; /* opaque.c has those */
    rng r = {_i};
    int checked = 0;
    for (int lanes = 32; lanes <= 64; lanes += 32) {
        softmma_op_desc plain = {sizeof plain, instruction_at(_i), lanes};
        if (!is_legal(&plain)) continue;
        check(&plain, rng_bits(&r));
        checked++;
        for (field f = 0; f < FIELDS; f++)
            for (uint32_t value = 1; value < field_values(f); value++) {
                softmma_op_desc desc = with_field(plain, f, value);
                if (!is_legal(&desc)) continue;
                desc = with_field(with_random_modifiers(&r, plain), f, value);
                check(&desc, rng_bits(&r));
            }
    }
    ck_assert_int_gt(checked, 0);
}
END_TEST

START_TEST(every_other_modifier_is_refused) {
    for (int lanes = 16; lanes <= 96; lanes += 16)
        for (field f = 0; f < FIELDS; f++)
            for (uint32_t value = 0; value < field_values(f); value++) {
                softmma_op_desc plain = {sizeof plain, instruction_at(_i), lanes};
                softmma_op_desc desc = with_field(plain, f, value);
                if (is_legal(&desc)) continue;
                softmma_op *op = NULL;
                EXPECT(softmma_op_create(&op, NULL, &desc) == SOFTMMA_INVALID && !op &&
                           strstr(softmma_last_error(), desc.instruction->name),
                       "%s is not refused", describe_op(&desc));
            }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_modifier_gives_the_exact_product, 0, instruction_count());
    tcase_add_loop_test(tests, every_other_modifier_is_refused, 0, instruction_count());
}
