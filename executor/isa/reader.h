/* What the readers of all formats share. A reader takes each field that it understands, and an
 * instruction is refused if any set bit is left over, so that none can be dropped unnoticed.
 *
 * Bits are numbered as in AMD's manuals: the second word has 32 to 63. */
#ifndef SMX_READER_H
#define SMX_READER_H

#include "opcodes.h"

enum { SMX_LONGEST = 4 }; /* in words */

enum { SMX_LOAD_SCALES = 0x2c }; /* the opcode with which a scaled MFMA begins */

/* Codes of sources that are neither registers nor constants. */
enum {
    SMX_CODE_DPP8 = 233,
    SMX_CODE_DPP8_FI = 234,
    SMX_CODE_SDWA = 249,
    SMX_CODE_DPP16 = 250,
    SMX_CODE_LITERAL = 255,
    SMX_CODE_VGPR = 256
};

typedef struct smx_reader {
    smx_family family;
    int lanes;
    uint32_t unread[SMX_LONGEST]; /* zero past the end of the code */
    int words;                    /* of the instruction, without its literal */
    bool may_have_literal, has_literal, refused;
    const smx_form *form;
    smx_instruction *out;
} smx_reader;

static inline uint32_t smx_peek(const smx_reader *r, int high, int low) {
    return r->unread[low / 32] >> low % 32 & UINT32_MAX >> (31 - (high - low));
}

static inline uint32_t smx_take(smx_reader *r, int high, int low) {
    uint32_t field = smx_peek(r, high, low);
    r->unread[low / 32] ^= field << low % 32;
    return field;
}

static inline bool smx_take_bit(smx_reader *r, int bit) {
    return smx_take(r, bit, bit);
}

static inline int32_t smx_take_signed(smx_reader *r, int high, int low) {
    int32_t sign = 1 << (high - low);
    return ((int32_t)smx_take(r, high, low) ^ sign) - sign;
}

static inline void smx_require(smx_reader *r, bool condition) {
    r->refused |= !condition;
}

static inline bool smx_has(const smx_reader *r, uint32_t trait) {
    return r->form->traits & trait;
}

/* Whether these GPUs have one file of VGPRs and AGPRs, whose ranges begin at even registers. */
static inline bool smx_has_unified_file(smx_family family) {
    return family >= SMX_GFX90A && family <= SMX_GFX950;
}

/* Makes `r` read this opcode into `out`. Returns false if there is none. */
bool smx_begin(smx_reader *r, smx_instruction *out, smx_encoding encoding, unsigned number);

/* Each refuses what the slot does not allow. */
smx_operand smx_source(smx_reader *r, smx_slot slot, unsigned code);
smx_operand smx_register(smx_reader *r, smx_slot slot, unsigned number, bool accumulator);

/* Each leaves the field unread if there is no such operand. */
smx_operand smx_take_source(smx_reader *r, smx_slot slot, int high, int low);
smx_operand smx_take_register(smx_reader *r, smx_slot slot, int high, int low, bool accumulator);

/* ---- The formats. The prefix and the opcode have been taken. ---- */

typedef void smx_format_reader(smx_reader *r);

smx_format_reader smx_read_sop1, smx_read_sop2, smx_read_sopk, smx_read_sopc, smx_read_sopp;
smx_format_reader smx_read_short_vector, smx_read_vop3, smx_read_vop3p, smx_read_vopd;
smx_format_reader smx_read_smem, smx_read_ds, smx_read_flat, smx_read_buffer;

/* Bits 32 to 58 of VOP3 and VOP3P, with the word of DPP that may follow. */
void smx_read_long_sources(smx_reader *r);

#endif
