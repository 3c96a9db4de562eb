/* Checks that the files of the instruction and fragment levels share. */
#ifndef SMM_OP_H
#define SMM_OP_H

#include "backend.h"

/* "A", "the index", ... whatever the value. */
const char *smm_operand_name(softmma_operand operand);

/* smm_wave_check on every set of images, with a message. */
softmma_status smm_check_images(const smm_wave *wave, const softmma_images *images);

/* Fails if `bits` has more bits than an element. */
softmma_status smm_check_bits(const softmma_layout *shape, softmma_operand operand, uint64_t bits);

softmma_status smm_check_element(const softmma_layout *shape, softmma_element element);
softmma_status smm_check_slot(const softmma_layout *shape, int lane, int slot);

softmma_status smm_check_has_layout(const softmma_instruction *instruction);

/* A copy of the caller's, with its count and pointers checked. */
softmma_status smm_read_dots(softmma_dots *dots, const softmma_dots *given);

#endif
