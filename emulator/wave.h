/* One instruction with its modifiers, executed on a whole wave's registers. */
#ifndef SMM_WAVE_H
#define SMM_WAVE_H

#include "layout.h"

typedef struct smm_wave {
    softmma_op_desc desc; /* with the wave size filled in */
    softmma_arithmetic arithmetic;
    smm_layout layouts[SMM_OPERANDS];
    bool sparse, scaled;
    softmma_evidence evidence; /* the instruction's, unless a modifier's effect is a guess */

    /* What the modifiers come to. Negating B is negating A, since only products count. */
    int a_block_mask, a_block; /* block b reads A's block (b & ~mask) | a_block */
    int b_lane_pattern;        /* BLGP, where it moves lanes */
    uint64_t a_flip[2];        /* XORed into A's even and odd stored values */
    uint64_t c_clear, c_flip;
} smm_wave;

/* Returns NULL, or why the modifiers are illegal. The descriptor's own arithmetic is not read. */
const char *smm_wave_init(smm_wave *wave, const softmma_op_desc *desc);

/* softmma_op_desc_next, unchecked. */
bool smm_next_modifiers(softmma_op_desc *desc);

static inline bool smm_wave_has(const smm_wave *wave, softmma_operand operand) {
    return smm_is_operand(operand) && wave->layouts[operand].shape.format;
}

static inline int smm_wave_products(const smm_wave *wave) {
    const softmma_layout *d = &wave->layouts[SOFTMMA_D].shape;
    return d->blocks * d->rows * d->cols * wave->arithmetic.products;
}

/* Whether some outputs read another's A or B. */
static inline bool smm_wave_broadcasts(const smm_wave *wave) {
    return wave->a_block_mask || wave->b_lane_pattern;
}

/* The place from which the instruction reads an element, after CBSZ, ABID and BLGP. */
int smm_wave_source(const smm_wave *wave, softmma_operand operand, softmma_element element,
                    int copy);

/* The copy of A and B that a row of D uses: that of the lanes it lives in. */
static inline int smm_wave_copy(const smm_wave *wave, int row) {
    return row % wave->layouts[SOFTMMA_A].shape.copies;
}

/* The k that stored value s of a sparse row multiplies. */
static inline int smm_sparse_k(int s, int index) {
    return s / 2 * 4 + index;
}

/* The images of one execution out of many. */
softmma_images smm_images_at(const smm_wave *wave, const softmma_images *images, int64_t i);

typedef struct smm_fault {
    enum { SMM_NO_FAULT, SMM_COPIES_DIFFER, SMM_INDICES_FALL } kind;
    softmma_operand operand;
    softmma_element element;
} smm_fault;

/* Looks in the first set of images for what the hardware leaves undefined. */
smm_fault smm_wave_check(const smm_wave *wave, const softmma_images *images);

/* One output of the first set of images. */
uint64_t smm_wave_output(const smm_wave *wave, const softmma_images *images, softmma_element output,
                         const smm_trace *trace);

/* Every output of the first set of images. */
void smm_wave_execute(const smm_wave *wave, const softmma_images *images);

/* The formats that CBSZ and BLGP choose in f8f6f4. */
enum { SMM_F8F6F4_FORMATS = 5 };
extern const softmma_format smm_f8f6f4_formats[SMM_F8F6F4_FORMATS];

#endif
