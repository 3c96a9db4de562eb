/* Trials of one instruction on register images. */
#include "images.h"

#include "analysis/modifiers.h"

#include <inttypes.h>
#include <string.h>

/* Of any one image. */
enum { MAX_VALUES = 2048, MAX_WORDS = 2048 };

enum { GUARD_WORDS = GUARD_BYTES / 4 };

static const softmma_layout *layout_of(const image_batch *batch, softmma_operand operand) {
    return softmma_op_layout(batch->ops[TRUSTED], operand);
}

static size_t words_of(const image_batch *batch, softmma_operand operand) {
    const softmma_layout *layout = layout_of(batch, operand);
    return layout ? (size_t)layout->registers * layout->wave : 0;
}

static size_t bytes_of_all(const image_batch *batch, softmma_operand operand) {
    return batch->trial->images * words_of(batch, operand) * sizeof(uint32_t);
}

static uint32_t *result_of(const image_batch *batch, int side, int64_t image) {
    return batch->guarded[side] + GUARD_WORDS + image * words_of(batch, SOFTMMA_D);
}

int outputs_per_image(const softmma_instruction *instruction) {
    return instruction->blocks * instruction->m * instruction->n;
}

/* ---- Drawing and running ---- */

/* Sets the bits of an image that belong to its elements. */
static void find_used_bits(const image_batch *batch, softmma_operand operand, uint32_t *used) {
    const softmma_layout *layout = layout_of(batch, operand);
    uint64_t values[MAX_VALUES];
    for (int i = 0; i < layout->blocks * layout->rows * layout->cols; i++)
        values[i] = UINT64_MAX >> (64 - layout->bits);
    softmma_op_pack(batch->ops[TRUSTED], operand, used, values);
}

static void draw_values(const image_batch *batch, rng *r, softmma_operand operand,
                        uint32_t *image) {
    const softmma_layout *layout = layout_of(batch, operand);
    uint64_t values[MAX_VALUES];
    for (int i = 0; i < layout->blocks * layout->rows * layout->cols; i++)
        values[i] = input_draw(r, layout->format, batch->trial->kind);
    softmma_op_pack(batch->ops[TRUSTED], operand, image, values);
}

/* Gives each later group of lanes a copy with values of its own. */
static void draw_copies(const image_batch *batch, rng *r, softmma_operand operand,
                        uint32_t *image) {
    const softmma_layout *layout = layout_of(batch, operand);
    int lanes = layout->wave / layout->copies;
    for (int copy = 1; copy < layout->copies; copy++) {
        uint32_t other[MAX_WORDS];
        draw_values(batch, r, operand, other);
        for (size_t at = copy * lanes; at < words_of(batch, operand); at += layout->wave)
            memcpy(image + at, other + at, lanes * sizeof *image);
    }
}

/* Bits that hold no element get noise, which the instruction must ignore. */
static void draw_images(const image_batch *batch, rng *r, softmma_operand operand) {
    size_t words = words_of(batch, operand);
    uint32_t used[MAX_WORDS];
    find_used_bits(batch, operand, used);
    for (int64_t i = 0; i < batch->trial->images; i++) {
        uint32_t *image = batch->inputs[operand] + i * words;
        draw_values(batch, r, operand, image);
        if (batch->trial->op.flags & SOFTMMA_OWN_COPY) draw_copies(batch, r, operand, image);
        for (size_t at = 0; at < words; at++)
            if (~used[at]) image[at] |= (uint32_t)rng_bits(r) & ~used[at];
    }
}

/* The sets that the modifiers do not select get legal indices too. */
static void draw_indices(const image_batch *batch, rng *r) {
    uint8_t *bytes = (uint8_t *)batch->inputs[SOFTMMA_INDEX];
    for (size_t i = 0; i < bytes_of_all(batch, SOFTMMA_INDEX); i++) {
        uint32_t low = draw_index_pair(r);
        bytes[i] = (uint8_t)(low | draw_index_pair(r) << 4);
    }
}

static softmma_status draw_inputs(image_batch *batch) {
    rng r = {batch->trial->seed};
    for (softmma_operand x = SOFTMMA_A; (int)x < OPERANDS; x++) {
        size_t bytes = bytes_of_all(batch, x);
        if (!bytes) continue;
        ALLOCATE(batch->trial->session, batch->inputs[x], bytes / sizeof(uint32_t));
        if (x == SOFTMMA_INDEX)
            draw_indices(batch, &r);
        else
            draw_images(batch, &r, x);
    }
    return SOFTMMA_OK;
}

/* Without a layout no single element can be found, so each image is unpacked, and only once. */
static softmma_status unpack_results(image_batch *batch, int side) {
    int outputs = outputs_per_image(batch->trial->op.instruction);
    ALLOCATE(batch->trial->session, batch->unpacked[side], batch->trial->images * outputs);
    for (int64_t i = 0; i < batch->trial->images; i++)
        ATTEMPT(softmma_op_unpack(batch->ops[TRUSTED], SOFTMMA_D,
                                  batch->unpacked[side] + i * outputs, result_of(batch, side, i)));
    return SOFTMMA_OK;
}

static softmma_status execute(image_batch *batch, int side) {
    size_t bytes = GUARD_BYTES + bytes_of_all(batch, SOFTMMA_D) + GUARD_BYTES;
    ALLOCATE(batch->trial->session, batch->guarded[side], bytes / sizeof(uint32_t));
    memset(batch->guarded[side], GUARD, bytes);
    softmma_images images = {.size = sizeof images,
                             .count = batch->trial->images,
                             .a = batch->inputs[SOFTMMA_A],
                             .b = batch->inputs[SOFTMMA_B],
                             .c = batch->inputs[SOFTMMA_D],
                             .d = result_of(batch, side, 0),
                             .index = batch->inputs[SOFTMMA_INDEX],
                             .scale_a = batch->inputs[SOFTMMA_SCALE_A],
                             .scale_b = batch->inputs[SOFTMMA_SCALE_B]};
    ATTEMPT(softmma_op_execute(batch->ops[side], &images));
    return batch->trial->op.instruction->has_layout ? SOFTMMA_OK : unpack_results(batch, side);
}

softmma_status image_batch_run(image_batch *batch, const trial *t) {
    *batch = (image_batch){t};
    for (int side = 0; side < SIDES; side++)
        ATTEMPT(softmma_op_create(&batch->ops[side], t->pair->contexts[side], &t->op));
    ATTEMPT(draw_inputs(batch));
    ATTEMPT(execute(batch, TESTED));
    return execute(batch, TRUSTED);
}

void image_batch_free(image_batch *batch) {
    for (int side = 0; side < SIDES; side++)
        softmma_op_destroy(batch->ops[side]);
}

/* ---- Single outputs ---- */

typedef struct output_place {
    const image_batch *batch;
    int64_t image;
    softmma_element element;
    uint64_t (*inputs)[MAX_VALUES]; /* the image's, unpacked, if the instruction has no layout */
} output_place;

static output_place place_of(const image_batch *batch, int64_t output) {
    const softmma_instruction *x = batch->trial->op.instruction;
    int within = (int)(output % outputs_per_image(x));
    return (output_place){batch,
                          output / outputs_per_image(x),
                          {within / x->n % x->m, within % x->n, within / x->n / x->m}};
}

/* `copy` matters only where the lanes hold several. */
static uint64_t read_element(const image_batch *batch, softmma_operand operand,
                             const uint32_t *image, softmma_element element, int copy) {
    const softmma_layout *layout = layout_of(batch, operand);
    softmma_location at;
    if (layout->copies > 1)
        softmma_op_locate(batch->ops[TRUSTED], operand, element, copy % layout->copies, &at);
    else
        softmma_op_source(batch->ops[TRUSTED], operand, element, &at);
    const uint32_t *word = image + at.reg * layout->wave + at.lane;
    uint64_t next = at.bit + layout->bits > 32 ? word[layout->wave] : 0;
    return (next << 32 | *word) >> at.bit & UINT64_MAX >> (64 - layout->bits);
}

static const uint32_t *input_of(const output_place *p, softmma_operand operand) {
    return p->batch->inputs[operand] + p->image * words_of(p->batch, operand);
}

static uint64_t read_input(const void *source, softmma_operand operand, int k) {
    const output_place *p = source;
    softmma_element element = p->element;
    if (operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B)
        element.row = k;
    else if (operand != SOFTMMA_D)
        element.col = k;
    if (p->inputs)
        return p->inputs[operand][element.row * layout_of(p->batch, operand)->cols + element.col];
    return read_element(p->batch, operand, input_of(p, operand), element, p->element.row);
}

static uint64_t read_result(output_place p, int side) {
    const softmma_instruction *x = p.batch->trial->op.instruction;
    if (!x->has_layout)
        return p.batch->unpacked[side][(p.image * x->m + p.element.row) * x->n + p.element.col];
    return read_element(p.batch, SOFTMMA_D, result_of(p.batch, side, p.image), p.element, 0);
}

bool image_output_agrees(const image_batch *batch, int64_t output) {
    output_place p = place_of(batch, output);
    const softmma_instruction *instruction = batch->trial->op.instruction;
    return results_agree(batch->trial->pair, instruction, instruction->d,
                         (uint64_t[]){read_result(p, TESTED), read_result(p, TRUSTED)});
}

void image_output_case(const image_batch *batch, int64_t output, vector_case *one) {
    output_place p = place_of(batch, output);
    uint64_t inputs[OPERANDS][MAX_VALUES];
    if (!batch->trial->op.instruction->has_layout) p.inputs = inputs;
    for (softmma_operand x = SOFTMMA_A; p.inputs && (int)x < OPERANDS; x++)
        if (batch->inputs[x]) softmma_op_unpack(batch->ops[TRUSTED], x, inputs[x], input_of(&p, x));
    case_gather(one, batch->trial->op.instruction, read_input, &p);
    one->c = read_input(&p, SOFTMMA_D, 0);
    one->d = read_result(p, TESTED);
}

/* ---- Comparing ---- */

/* A case holds the values that were read, so it does without the modifiers that moved them. */
static softmma_op_desc without_lane_moves(softmma_op_desc op) {
    if (op.instruction->modifiers & SOFTMMA_HAS_BLGP) op.cbsz = op.abid = op.blgp = 0;
    op.flags &= ~SOFTMMA_OWN_COPY;
    return op;
}

static void note_output(const image_batch *batch, int64_t output, const char *modifiers,
                        outcome *out) {
    output_place p = place_of(batch, output);
    if (!outcome_note(out, "register images with %s, at row %d, column %d of block %d", modifiers,
                      p.element.row, p.element.col, p.element.block))
        return;
    out->first.has_case = true;
    out->first.op = without_lane_moves(batch->trial->op);
    out->first.trusted_d = read_result(p, TRUSTED);
    image_output_case(batch, output, &out->first.one);
}

static bool spare_bits_agree(const image_batch *batch, int64_t image) {
    uint32_t used[MAX_WORDS], differing = 0;
    find_used_bits(batch, SOFTMMA_D, used);
    const uint32_t *x = result_of(batch, TESTED, image), *y = result_of(batch, TRUSTED, image);
    for (size_t at = 0; at < words_of(batch, SOFTMMA_D); at++)
        differing |= (x[at] ^ y[at]) & ~used[at];
    return !differing;
}

static void compare(const image_batch *batch, outcome *out) {
    const trial *t = batch->trial;
    char text[MODIFIERS_TEXT_BYTES];
    const char *modifiers = *modifiers_format(text, &t->op) ? text : "no modifiers";
    int outputs = outputs_per_image(t->op.instruction);
    out->outputs += t->images * outputs;
    out->evidence = softmma_op_evidence(batch->ops[TRUSTED]);

    for (int64_t image = 0; image < t->images; image++) {
        if (memcmp(result_of(batch, TESTED, image), result_of(batch, TRUSTED, image),
                   words_of(batch, SOFTMMA_D) * sizeof(uint32_t)) == 0)
            continue;
        for (int64_t output = image * outputs; output < (image + 1) * outputs; output++)
            if (!image_output_agrees(batch, output)) note_output(batch, output, modifiers, out);
        if (!spare_bits_agree(batch, image))
            outcome_note(out, "register images with %s, in bits that hold no element", modifiers);
    }
    for (int side = 0; side < SIDES; side++)
        if (!guard_is_whole(batch->guarded[side], GUARD_BYTES) ||
            !guard_is_whole(result_of(batch, side, t->images), GUARD_BYTES))
            outcome_note(out, "register images with %s, in the guard bytes around D", modifiers);
}

softmma_status try_images(const trial *t, outcome *out) {
    image_batch batch;
    softmma_status status = image_batch_run(&batch, t);
    if (status == SOFTMMA_OK) compare(&batch, out);
    image_batch_free(&batch);
    return status;
}
