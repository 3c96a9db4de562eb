/* Every opcode of a family, for stating coverage and for tests. */
#ifndef SMX_CATALOGUE_H
#define SMX_CATALOGUE_H

#include "instruction.h"

typedef struct smx_sample {
    uint32_t words[4];       /* a valid instruction, and then zeros */
    smx_instruction decoded; /* of VOPD, the second half; the first is a v_mov_b32 */
} smx_sample;

/* Calls `visit` with a sample of each opcode in each of its encodings, so v_add_f32 comes as VOP2,
 * as VOP3 and perhaps as VOPD. Its sources are VGPRs where they can be, and an atomic returns the
 * old value if it can. Returns how many there were. */
int smx_each_opcode(smx_family family, int lanes, void (*visit)(void *user, const smx_sample *),
                    void *user);

#endif
