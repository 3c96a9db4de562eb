/* Multiplying fragments: each block of the accumulator is a chain of the tile's instruction. */
#include "status.h"
#include "tile.h"

enum { MAX_D_WORDS = 32 * 32 };

typedef const softmma_fragment *operand_list[SMM_OPERANDS];

static softmma_status check_fragment(const softmma_fragment *fragment, const softmma_tile *tile,
                                     softmma_operand operand) {
    const char *name = softmma_tile_instruction(tile)->name;
    if (!smm_wave_has(&tile->op->wave, operand))
        return fragment ? SMM_INVALID("%s takes no %s", name, smm_operand_name(operand))
                        : SOFTMMA_OK;
    if (!fragment)
        return SMM_INVALID("%s needs a fragment for %s", name, smm_operand_name(operand));
    if (fragment->tile != tile) return SMM_INVALID("the fragments belong to different tiles");
    if (fragment->operand != operand)
        return SMM_INVALID("a fragment of %s stands where %s belongs",
                           smm_operand_name(fragment->operand), smm_operand_name(operand));
    return SOFTMMA_OK;
}

static size_t image_words(const softmma_tile *tile, softmma_operand operand) {
    return (size_t)tile->operands[operand].image_registers * tile->operands[operand].shape.wave;
}

static const uint32_t *image(const softmma_fragment *fragment, int index) {
    return fragment ? fragment->words + index * image_words(fragment->tile, fragment->operand)
                    : NULL;
}

/* A narrowed accumulator has D's layout with two elements to a register. */
static void widen(const softmma_tile *tile, uint32_t *wide, const uint32_t *narrow) {
    const smm_tile_operand *d = &tile->operands[SOFTMMA_D];
    int wave = d->shape.wave;
    uint16_t halves[MAX_D_WORDS];
    for (int slot = 0; slot < d->image_slots; slot++)
        for (int lane = 0; lane < wave; lane++)
            halves[slot * wave + lane] =
                (uint16_t)(narrow[slot / 2 * wave + lane] >> slot % 2 * 16);
    smm_convert(wide, SOFTMMA_F32, halves, d->shape.format, d->image_slots * wave, 0);
}

static void narrow(const softmma_tile *tile, uint32_t *narrow, const uint32_t *wide) {
    const smm_tile_operand *d = &tile->operands[SOFTMMA_D];
    int wave = d->shape.wave;
    uint16_t halves[MAX_D_WORDS];
    smm_convert(halves, d->shape.format, wide, SOFTMMA_F32, d->image_slots * wave, 0);
    for (int r = 0; r < d->image_registers; r++)
        for (int lane = 0; lane < wave; lane++)
            narrow[r * wave + lane] =
                halves[2 * r * wave + lane] | (uint32_t)halves[(2 * r + 1) * wave + lane] << 16;
}

static softmma_status execute(const softmma_tile *tile, softmma_images images) {
    const softmma_op *op = tile->op;
    SMM_TRY(smm_check_images(&op->wave, &images));
    if (!tile->narrowed) return op->context->backend->execute(op, &images);

    uint32_t wide[MAX_D_WORDS], *result = images.d;
    widen(tile, wide, images.c);
    images.c = images.d = wide;
    SMM_TRY(op->context->backend->execute(op, &images));
    narrow(tile, result, wide);
    return SOFTMMA_OK;
}

static softmma_status multiply(softmma_fragment *d, const operand_list in) {
    SMM_REQUIRE(d);
    const softmma_tile *tile = d->tile;
    SMM_TRY(check_fragment(d, tile, SOFTMMA_D));
    for (softmma_operand operand = SOFTMMA_A; smm_is_operand(operand); operand++)
        SMM_TRY(check_fragment(in[operand], tile, operand));

    /* One instruction fails before it writes. Several work aside, so that d stays whole. */
    size_t words = smm_fragment_words(smm_operand_of(d));
    bool aside = tile->rows * tile->cols * tile->depth > 1;
    uint32_t *result = aside ? d->words + words : d->words;
    for (int block = 0; block < tile->rows * tile->cols; block++) {
        uint32_t *sum = result + block * image_words(tile, SOFTMMA_D);
        for (int k = 0; k < tile->depth; k++) {
            int of_a = block / tile->cols * tile->depth + k;
            int of_b = block % tile->cols * tile->depth + k;
            SMM_TRY(execute(tile, (softmma_images){.size = sizeof(softmma_images),
                                                   .count = 1,
                                                   .a = image(in[SOFTMMA_A], of_a),
                                                   .b = image(in[SOFTMMA_B], of_b),
                                                   .c = k ? sum : image(in[SOFTMMA_D], block),
                                                   .d = sum,
                                                   .index = image(in[SOFTMMA_INDEX], of_a),
                                                   .scale_a = image(in[SOFTMMA_SCALE_A], of_a),
                                                   .scale_b = image(in[SOFTMMA_SCALE_B], of_b)}));
        }
    }
    if (aside) memcpy(d->words, result, words * sizeof *result);
    return SOFTMMA_OK;
}

softmma_status softmma_mma(softmma_fragment *d, const softmma_fragment *a,
                           const softmma_fragment *b, const softmma_fragment *c) {
    return multiply(d, (operand_list){a, b, c});
}

softmma_status softmma_mma_sparse(softmma_fragment *d, const softmma_fragment *a,
                                  const softmma_fragment *index, const softmma_fragment *b,
                                  const softmma_fragment *c) {
    return multiply(d, (operand_list){a, b, c, index});
}

softmma_status softmma_mma_scaled(softmma_fragment *d, const softmma_fragment *a,
                                  const softmma_fragment *scale_a, const softmma_fragment *b,
                                  const softmma_fragment *scale_b, const softmma_fragment *c) {
    return multiply(d, (operand_list){a, b, c, NULL, scale_a, scale_b});
}
