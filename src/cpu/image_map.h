/* Between an operand's register image and the raw rows that kernels take. */
#ifndef SMM_IMAGE_MAP_H
#define SMM_IMAGE_MAP_H

#include "emulator/wave.h"
#include "kernel.h"

/* An instruction runs in parts: its blocks or, with OWN_COPY, the rows that share a copy. */
int smm_copies_used(const smm_wave *wave);

static inline int smm_parts_of(const smm_wave *wave) {
    return wave->desc.instruction->blocks * smm_copies_used(wave);
}

/* A part's elements in lines that run across lanes. Those are the rows of B and D, and the
 * columns of A. Each address is 32 * a word's index, plus the bit. */
typedef struct smm_image_map {
    uint16_t *addresses; /* [part][line][i] */
    softmma_layout shape;
    int lines, length;
    bool transposed; /* lines are columns */
    bool in_runs;    /* each 16 elements are at the same bit of adjacent lanes */
} smm_image_map;

/* The most addresses that the map needs. */
size_t smm_image_map_size(const smm_wave *wave, softmma_operand operand);

/* `addresses` has been set. Reads follow CBSZ and BLGP. */
void smm_image_map_init(smm_image_map *map, const smm_wave *wave, softmma_operand operand);

void smm_image_map_read(const smm_image_map *map, const smm_isa *isa, int part,
                        const uint32_t *image, uint32_t *raw, int pitch);

/* For D. Other bits of the image stay as they are. */
void smm_image_map_write(const smm_image_map *map, int part, uint32_t *image, const uint32_t *raw,
                         int pitch);

#endif
