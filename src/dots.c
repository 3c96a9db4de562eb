/* Single outputs: each case takes a place on the diagonal of a set of register images. */
#include "op.h"
#include "outputs.h"
#include "sparse.h"
#include "status.h"

#include <stdlib.h>

enum { MAX_CASES = 1 << 24 };

/* Zeroed images for every operand, in one allocation that starts at operands[0]. */
typedef struct workspace {
    const smm_wave *wave;
    uint32_t *operands[SMM_OPERANDS];
    softmma_images images;
    int diagonal, per_image; /* cases in a block and in a set of images */
} workspace;

static uint32_t *image_of(const workspace *w, softmma_operand operand, int64_t i) {
    return w->operands[operand] + i / w->per_image * smm_image_words(&w->wave->layouts[operand]);
}

static softmma_element output_of(const workspace *w, int64_t i) {
    int place = (int)(i % w->per_image);
    return (softmma_element){place % w->diagonal, place % w->diagonal, place / w->diagonal};
}

static softmma_status allocate(workspace *w, const smm_wave *wave, int64_t cases) {
    const softmma_instruction *instruction = wave->desc.instruction;
    *w = (workspace){.wave = wave, .diagonal = smm_min(instruction->m, instruction->n)};
    w->per_image = w->diagonal * instruction->blocks;
    int64_t count = (cases + w->per_image - 1) / w->per_image;

    size_t offsets[SMM_OPERANDS + 1] = {0};
    for (int operand = 0; operand < SMM_OPERANDS; operand++)
        offsets[operand + 1] = offsets[operand] + count * smm_image_words(&wave->layouts[operand]);
    uint32_t *words = calloc(offsets[SMM_OPERANDS], sizeof *words);
    if (!words) return SMM_NO_MEMORY("register images");
    for (int operand = 0; operand < SMM_OPERANDS; operand++)
        w->operands[operand] = words + offsets[operand];

    /* Rows that hold no case need legal indices too: 0x4 is places 0 and 1. */
    for (size_t i = offsets[SOFTMMA_INDEX]; i < offsets[SOFTMMA_INDEX + 1]; i++)
        words[i] = 0x44444444;
    uint32_t **at = w->operands;
    w->images =
        (softmma_images){sizeof w->images,   count,         at[SOFTMMA_A],     at[SOFTMMA_B],
                         at[SOFTMMA_D],      at[SOFTMMA_D], at[SOFTMMA_INDEX], at[SOFTMMA_SCALE_A],
                         at[SOFTMMA_SCALE_B]};
    return SOFTMMA_OK;
}

/* Sets position k of case i's row of A (or the like), or column of B. */
static softmma_status put(const workspace *w, softmma_operand operand, int64_t i, int k,
                          uint64_t bits) {
    const smm_layout *layout = &w->wave->layouts[operand];
    SMM_TRY(smm_check_bits(&layout->shape, operand, bits));
    softmma_element element = output_of(w, i);
    if (operand == SOFTMMA_B || operand == SOFTMMA_SCALE_B)
        element.row = k;
    else if (operand != SOFTMMA_D)
        element.col = k;
    smm_image_set(layout, image_of(w, operand, i), element, bits);
    return SOFTMMA_OK;
}

/* `four` is A from k, and `given` is NULL or the caller's two indices for it. */
static softmma_status put_sparse_group(const workspace *w, int64_t i, int k, const uint64_t *four,
                                       const uint64_t *given) {
    unsigned occupied = 0;
    for (int p = 0; p < 4; p++)
        occupied |= (unsigned)(four[p] != 0) << p;
    if (given && (given[0] >= given[1] || given[1] > 3))
        return SMM_INVALID("the indices for k = %d to %d must rise within 0 to 3", k, k + 3);
    if (given) occupied |= 1U << given[0] | 1U << given[1];

    int places[2];
    if (!smm_sparse_places(occupied, places))
        return SMM_INVALID("A is not 2:4 sparse at k = %d to %d: two values must be pruned to +0",
                           k, k + 3);
    for (int s = 0; s < 2; s++) {
        SMM_TRY(put(w, SOFTMMA_A, i, k / 2 + s, four[places[s]]));
        SMM_TRY(put(w, SOFTMMA_INDEX, i, k / 2 + s, places[s]));
    }
    return SOFTMMA_OK;
}

static softmma_status put_case(const workspace *w, const softmma_dots *dots, int64_t i) {
    int depth = w->wave->desc.instruction->k;
    for (int k = 0; k < depth; k++) {
        int64_t at = i * depth + k;
        SMM_TRY(put(w, SOFTMMA_B, i, k, dots->b[at]));
        if (!w->wave->sparse)
            SMM_TRY(put(w, SOFTMMA_A, i, k, dots->a[at]));
        else if (k % 4 == 0)
            SMM_TRY(
                put_sparse_group(w, i, k, dots->a + at, dots->index ? dots->index + at / 2 : NULL));
    }
    int scales = smm_scale_count(&w->wave->arithmetic);
    for (int s = 0; s < scales; s++) {
        int64_t at = i * scales + s;
        uint64_t one = smm_scale_one(&w->wave->arithmetic);
        SMM_TRY(put(w, SOFTMMA_SCALE_A, i, s, dots->scale_a ? dots->scale_a[at] : one));
        SMM_TRY(put(w, SOFTMMA_SCALE_B, i, s, dots->scale_b ? dots->scale_b[at] : one));
    }
    return put(w, SOFTMMA_D, i, 0, dots->c[i]);
}

static softmma_status compute(const softmma_op *op, const workspace *w, const softmma_dots *dots,
                              const smm_trace *trace) {
    for (int64_t i = 0; i < dots->count; i++) {
        if (put_case(w, dots, i) == SOFTMMA_OK) continue;
        if (dots->refused) *dots->refused = i;
        return SOFTMMA_INVALID;
    }
    if (!trace) SMM_TRY(op->context->backend->execute(op, &w->images));

    const smm_layout *d = &op->wave.layouts[SOFTMMA_D];
    for (int64_t i = 0; i < dots->count; i++) {
        softmma_images one = smm_images_at(&op->wave, &w->images, i / w->per_image);
        dots->d[i] = trace ? smm_wave_output(&op->wave, &one, output_of(w, i), trace)
                           : smm_image_read(d, one.d, smm_place(d, output_of(w, i), 0));
    }
    return SOFTMMA_OK;
}

softmma_status smm_read_dots(softmma_dots *dots, const softmma_dots *given) {
    SMM_TRY(SMM_READ(softmma_dots, dots, given, index));
    if (dots->count < 0 || dots->count > MAX_CASES)
        return SMM_INVALID("%lld cases is not from 0 to 2^24", (long long)dots->count);
    if (dots->count && (!dots->a || !dots->b || !dots->c || !dots->d))
        return SMM_INVALID("a, b, c or d is NULL");
    return SOFTMMA_OK;
}

static softmma_status run(const softmma_op *op, const softmma_dots *given, const smm_trace *trace) {
    SMM_REQUIRE(op);
    softmma_dots dots;
    SMM_TRY(smm_read_dots(&dots, given));
    if (smm_wave_broadcasts(&op->wave))
        return SMM_UNSUPPORTED("single outputs cannot be run while CBSZ or BLGP broadcasts lanes");
    if (dots.count == 0) return SOFTMMA_OK;

    smm_announce_output(dots.d);
    workspace w;
    SMM_TRY(allocate(&w, &op->wave, dots.count));
    softmma_status status = compute(op, &w, &dots, trace);
    free(w.operands[0]);
    return status;
}

softmma_status softmma_op_dots(const softmma_op *op, const softmma_dots *dots) {
    return run(op, dots, NULL);
}

softmma_status softmma_op_trace(const softmma_op *op, const softmma_dots *dots,
                                softmma_observer *observer, void *user) {
    SMM_REQUIRE(observer);
    return run(op, dots, &(smm_trace){observer, user});
}
