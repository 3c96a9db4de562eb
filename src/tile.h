/* Tiles and fragments.
 *
 * A fragment is its instructions' images, one after another. Since an image is a list of
 * registers, that is itself one tall image. */
#ifndef SMM_TILE_H
#define SMM_TILE_H

#include "op.h"

#include <softmma/fragment.h>

/* Where an element's first bit is: 32 * its word's index in the fragment, plus the bit. */
typedef uint32_t smm_bit_address;

/* The element that a slot of a lane holds. Lanes that hold nothing have SMM_NO_ELEMENT. */
typedef struct smm_cell {
    uint16_t row, col;
} smm_cell;

enum { SMM_NO_ELEMENT = UINT16_MAX };

typedef struct smm_tile_operand {
    softmma_layout shape;       /* of the whole fragment */
    int image_slots;            /* of one instruction */
    int image_registers, pitch; /* likewise */
    smm_cell *cells;            /* [slot][lane] */
    smm_bit_address *addresses; /* [copy][row][col] */
} smm_tile_operand;

struct softmma_tile {
    softmma_op *op;
    int rows, cols, depth; /* of the grid of instructions */
    bool narrowed;         /* the accumulator is narrower than the instruction's D */
    smm_tile_operand operands[SMM_OPERANDS];
};

/* An accumulator has room for its registers twice over; softmma_mma works in the second half. */
struct softmma_fragment {
    const softmma_tile *tile;
    softmma_operand operand;
    uint32_t words[];
};

static inline const smm_tile_operand *smm_operand_of(const softmma_fragment *fragment) {
    return &fragment->tile->operands[fragment->operand];
}

static inline size_t smm_fragment_words(const smm_tile_operand *x) {
    return (size_t)x->shape.registers * x->shape.wave;
}

static inline smm_bit_address smm_slot_address(const smm_tile_operand *x, int lane, int slot) {
    int bit = slot / x->image_slots * x->image_registers * 32 + slot % x->image_slots * x->pitch;
    return (smm_bit_address)((bit / 32 * x->shape.wave + lane) * 32 + bit % 32);
}

static inline uint64_t smm_fragment_read(const softmma_fragment *fragment, smm_bit_address at) {
    const softmma_layout *shape = &smm_operand_of(fragment)->shape;
    return smm_register_read(shape, fragment->words + at / 32, (int)(at % 32));
}

static inline void smm_fragment_write(softmma_fragment *fragment, smm_bit_address at,
                                      uint64_t bits) {
    const softmma_layout *shape = &smm_operand_of(fragment)->shape;
    smm_register_write(shape, fragment->words + at / 32, (int)(at % 32), bits);
}

#endif
