/* Which kernel runs an instruction with given modifiers. The generator of the kernels and the
 * backend both ask here. */
#ifndef SMM_HIP_NAMING_H
#define SMM_HIP_NAMING_H

#include "emulator/wave.h"
#include "modules.h"

#include <stdio.h>
#include <string.h>

enum { SMM_KERNEL_NAME_BYTES = 64 };

/* Four waves execute a wgmma together, so it takes a whole block of threads. */
static inline bool smm_is_wgmma(const softmma_instruction *instruction) {
    return strncmp(instruction->name, "wgmma.", strlen("wgmma.")) == 0;
}

/* A kernel must know where the hardware wants each element. */
static inline bool smm_has_kernel(const softmma_instruction *instruction) {
    return instruction->has_layout || smm_is_wgmma(instruction);
}

static inline smm_part smm_part_of(const softmma_op_desc *desc) {
    const softmma_instruction *x = desc->instruction;
    if (smm_row_of(x)->scheme == SMM_MMA_SYNC && smm_bits(x->a) == 8 && x->d == SOFTMMA_F16)
        return SMM_PART_PTX87;
    return desc->wave == 64 ? SMM_PART_W64 : SMM_PART_W32;
}

/* `role`, then the mnemonic as an identifier: "chain_mma_m16n8k8_f32_f16_f16_f32". */
static inline void smm_kernel_name(char name[SMM_KERNEL_NAME_BYTES], const char *role,
                                   const softmma_instruction *instruction) {
    (void)snprintf(name, SMM_KERNEL_NAME_BYTES, "%s_%s", role, instruction->name);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
}

/* Modifiers are bits of the instruction's encoding, so a kernel holds the instruction once for
 * each combination, and switches on this number: a hexadecimal digit for each field. */
static inline uint32_t smm_variant(const softmma_op_desc *desc) {
    return desc->cbsz << 28 | desc->abid << 24 | desc->blgp << 20 | desc->neg << 16 |
           desc->neg_hi << 12 | desc->opsel << 8 | desc->opsel_hi << 4 |
           (desc->flags & SOFTMMA_CLAMP);
}

/* No builtin sets NEG or NEG_HI on a floating instruction. */
static inline bool smm_needs_assembly(const softmma_op_desc *desc) {
    return desc->instruction->modifiers & SOFTMMA_HAS_NEG_AB && (desc->neg || desc->neg_hi);
}

/* Only the usual instructions of large products have a tiled kernel, since it is ten times the
 * size. The others' time goes to packing and copies as it is. */
static inline bool smm_has_tiled_kernel(const smm_wave *wave) {
    const softmma_instruction *instruction = wave->desc.instruction;
    return instruction->m == 16 && instruction->blocks == 1 && !wave->sparse &&
           smm_bits(instruction->a) == 16 && instruction->d == SOFTMMA_F32 &&
           wave->desc.wave == instruction->arch->wave && !smm_variant(&wave->desc);
}

#endif
