/* Where the elements of an operand live in a wave's registers.
 *
 * Every layout sends each bit of a coordinate to one bit of the lane or of the slot. So an
 * element's place, slot * 64 + lane, is the sum of one term for each of its coordinates. */
#ifndef SMM_LAYOUT_H
#define SMM_LAYOUT_H

#include "table.h"

enum { SMM_OPERANDS = SOFTMMA_SCALE_B + 1, SMM_MAX_LANES = 64, SMM_MAX_COPIES = 4 };

static inline bool smm_is_operand(softmma_operand x) {
    return (unsigned)x < SMM_OPERANDS;
}

typedef struct smm_layout {
    softmma_layout shape; /* its format is SOFTMMA_NO_FORMAT if there is no such operand */
    uint16_t row[SMM_MAX_K], col[SMM_MAX_K], block[32], copy[SMM_MAX_COPIES];
    int first_lane; /* added to every place */
    int first_bit;  /* of slot 0, in a lane's registers */
    int pitch;      /* bits from one slot to the next */
} smm_layout;

/* The layout with no modifier set, for elements of `format`; for the index, that is A's. */
void smm_layout_init(smm_layout *layout, const smm_row *row, int wave, softmma_operand operand,
                     softmma_format format);

static inline int smm_place(const smm_layout *layout, softmma_element element, int copy) {
    return layout->first_lane + layout->row[element.row] + layout->col[element.col] +
           layout->block[element.block] + layout->copy[copy];
}

static inline int smm_place_at(int lane, int slot) {
    return slot * SMM_MAX_LANES + lane;
}

static inline softmma_location smm_location(const smm_layout *layout, int place) {
    int slot = place / SMM_MAX_LANES, bit = layout->first_bit + slot * layout->pitch;
    return (softmma_location){place % SMM_MAX_LANES, slot, bit / 32, bit % 32};
}

/* The inverse of smm_place. False if nothing lives there. */
bool smm_element_at(const smm_layout *layout, int place, softmma_element *element, int *copy);

static inline size_t smm_image_words(const smm_layout *layout) {
    return (size_t)layout->shape.registers * layout->shape.wave;
}

/* The element that begins at `bit` of the register `*word`, in an image. */
static inline uint64_t smm_register_read(const softmma_layout *shape, const uint32_t *word,
                                         int bit) {
    uint64_t bits = word[0];
    if (bit + shape->bits > 32) bits |= (uint64_t)word[shape->wave] << 32;
    return bits >> bit & smm_mask(shape->bits);
}

static inline void smm_register_write(const softmma_layout *shape, uint32_t *word, int bit,
                                      uint64_t value) {
    uint64_t mask = smm_mask(shape->bits) << bit, bits = value << bit & mask;
    if (bit + shape->bits > 32)
        word[shape->wave] = (uint32_t)((word[shape->wave] & ~(mask >> 32)) | bits >> 32);
    word[0] = (uint32_t)((word[0] & ~mask) | bits);
}

static inline uint64_t smm_image_read(const smm_layout *layout, const uint32_t *image, int place) {
    softmma_location at = smm_location(layout, place);
    return smm_register_read(&layout->shape, image + at.reg * layout->shape.wave + at.lane, at.bit);
}

static inline void smm_image_write(const smm_layout *layout, uint32_t *image, int place,
                                   uint64_t value) {
    softmma_location at = smm_location(layout, place);
    smm_register_write(&layout->shape, image + at.reg * layout->shape.wave + at.lane, at.bit,
                       value);
}

/* Writes every copy of an element. */
static inline void smm_image_set(const smm_layout *layout, uint32_t *image, softmma_element element,
                                 uint64_t value) {
    for (int copy = 0; copy < layout->shape.copies; copy++)
        smm_image_write(layout, image, smm_place(layout, element, copy), value);
}

#endif
