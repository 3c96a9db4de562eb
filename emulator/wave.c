#include "wave.h"

#include <string.h>

/* The lane that BLGP makes the instruction read in place of `lane`. */
static int b_source_lane(int pattern, int lane) {
    switch (pattern) {
    case 0: return lane;
    case 1: return lane % 32;
    case 2: return lane % 32 + 32;
    case 3: return (lane + 16) % 64;
    default: return lane % 16 + 16 * (pattern - 4);
    }
}

int smm_wave_source(const smm_wave *w, softmma_operand operand, softmma_element element, int copy) {
    if (operand == SOFTMMA_A) element.block = (element.block & ~w->a_block_mask) | w->a_block;
    int place = smm_place(&w->layouts[operand], element, copy), lane = place % SMM_MAX_LANES;
    return operand == SOFTMMA_B ? place - lane + b_source_lane(w->b_lane_pattern, lane) : place;
}

static const uint32_t *image_at(const smm_wave *w, softmma_operand operand, const uint32_t *first,
                                int64_t i) {
    return smm_wave_has(w, operand) ? first + i * smm_image_words(&w->layouts[operand]) : NULL;
}

softmma_images smm_images_at(const smm_wave *w, const softmma_images *images, int64_t i) {
    return (softmma_images){.size = sizeof *images,
                            .count = 1,
                            .a = image_at(w, SOFTMMA_A, images->a, i),
                            .b = image_at(w, SOFTMMA_B, images->b, i),
                            .c = image_at(w, SOFTMMA_D, images->c, i),
                            .d = images->d + i * smm_image_words(&w->layouts[SOFTMMA_D]),
                            .index = image_at(w, SOFTMMA_INDEX, images->index, i),
                            .scale_a = image_at(w, SOFTMMA_SCALE_A, images->scale_a, i),
                            .scale_b = image_at(w, SOFTMMA_SCALE_B, images->scale_b, i)};
}

/* Copies are whole groups of lanes, so they agree if those lanes' registers do. */
static bool copies_agree(const smm_layout *layout, const uint32_t *image) {
    int lanes = layout->shape.wave / layout->shape.copies;
    for (int r = 0; r < layout->shape.registers; r++, image += layout->shape.wave)
        if (memcmp(image, image + lanes, (layout->shape.wave - lanes) * sizeof *image) != 0)
            return false;
    return true;
}

static smm_fault check_copies(const smm_wave *w, softmma_operand operand, const uint32_t *image) {
    const smm_layout *layout = &w->layouts[operand];
    if (copies_agree(layout, image)) return (smm_fault){SMM_NO_FAULT};
    for (softmma_element e = {0}; e.row < layout->shape.rows; e.row++)
        for (e.col = 0; e.col < layout->shape.cols; e.col++)
            for (int copy = 1; copy < layout->shape.copies; copy++)
                if (smm_image_read(layout, image, smm_place(layout, e, copy)) !=
                    smm_image_read(layout, image, smm_place(layout, e, 0)))
                    return (smm_fault){SMM_COPIES_DIFFER, operand, e};
    return (smm_fault){SMM_NO_FAULT};
}

static smm_fault check_indices(const smm_layout *layout, const uint32_t *image) {
    for (softmma_element e = {0}; e.row < layout->shape.rows; e.row++)
        for (e.col = 0; e.col < layout->shape.cols; e.col += 2) {
            softmma_element second = {e.row, e.col + 1, 0};
            if (smm_image_read(layout, image, smm_place(layout, e, 0)) >=
                smm_image_read(layout, image, smm_place(layout, second, 0)))
                return (smm_fault){SMM_INDICES_FALL, SOFTMMA_INDEX, e};
        }
    return (smm_fault){SMM_NO_FAULT};
}

smm_fault smm_wave_check(const smm_wave *w, const softmma_images *images) {
    if (w->sparse) return check_indices(&w->layouts[SOFTMMA_INDEX], images->index);
    if (w->layouts[SOFTMMA_A].shape.copies == 1 || w->desc.flags & SOFTMMA_OWN_COPY)
        return (smm_fault){SMM_NO_FAULT};
    smm_fault fault = check_copies(w, SOFTMMA_A, images->a);
    return fault.kind ? fault : check_copies(w, SOFTMMA_B, images->b);
}

static uint64_t fetch(const smm_wave *w, softmma_operand operand, const uint32_t *image,
                      softmma_element element, int copy) {
    return smm_image_read(&w->layouts[operand], image, smm_wave_source(w, operand, element, copy));
}

uint64_t smm_wave_output(const smm_wave *w, const softmma_images *in, softmma_element output,
                         const smm_trace *trace) {
    int copy = smm_wave_copy(w, output.row);
    uint64_t a[SMM_MAX_K], b[SMM_MAX_K];
    for (int s = 0; s < w->arithmetic.products; s++) {
        softmma_element of_a = {output.row, s, output.block};
        int k = w->sparse ? smm_sparse_k(s, (int)fetch(w, SOFTMMA_INDEX, in->index, of_a, 0)) : s;
        a[s] = fetch(w, SOFTMMA_A, in->a, of_a, copy) ^ w->a_flip[s % 2];
        b[s] = fetch(w, SOFTMMA_B, in->b, (softmma_element){k, output.col, output.block}, copy);
    }

    uint64_t scale_a[SMM_MAX_SCALES], scale_b[SMM_MAX_SCALES];
    for (int s = 0; s < smm_scale_count(&w->arithmetic); s++) {
        scale_a[s] = fetch(w, SOFTMMA_SCALE_A, in->scale_a, (softmma_element){output.row, s, 0}, 0);
        scale_b[s] = fetch(w, SOFTMMA_SCALE_B, in->scale_b, (softmma_element){s, output.col, 0}, 0);
    }

    smm_factors factors = {a, b, scale_a, scale_b};
    uint64_t c = (fetch(w, SOFTMMA_D, in->c, output, 0) & ~w->c_clear) ^ w->c_flip;
    return smm_dot(&w->arithmetic, &factors, c, trace);
}

void smm_wave_execute(const smm_wave *w, const softmma_images *images) {
    const smm_layout *d = &w->layouts[SOFTMMA_D];
    memmove(images->d, images->c, smm_image_words(d) * sizeof *images->d);
    for (softmma_element e = {0}; e.block < d->shape.blocks; e.block++)
        for (e.row = 0; e.row < d->shape.rows; e.row++)
            for (e.col = 0; e.col < d->shape.cols; e.col++)
                smm_image_set(d, images->d, e, smm_wave_output(w, images, e, NULL));
}
