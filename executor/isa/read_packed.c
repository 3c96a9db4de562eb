/* VOP3P, which holds the matrix instructions too, and VOPD. */
#include "reader.h"

enum { VOP3P_PREFIX = 0x1a7 };

/* ---- MFMA and SMFMAC ---- */

static smx_slot in_format(smx_reader *r, smx_slot slot, unsigned format) {
    static const uint8_t dwords[] = {8, 8, 6, 6, 4}; /* fp8, bf8, fp6, bf6, fp4 */
    smx_require(r, format < sizeof dwords);
    if (format < sizeof dwords) slot.dwords = dwords[format];
    return slot;
}

static smx_operand matrix_source(smx_reader *r, smx_slot slot, int low, bool accumulator) {
    unsigned code = smx_take(r, low + 8, low);
    if (code < SMX_CODE_VGPR) return smx_source(r, slot, code);
    return smx_register(r, slot, code - SMX_CODE_VGPR, accumulator);
}

/* Two words, from bit `at`. */
static void read_mfma(smx_reader *r, int at) {
    const smx_form *form = r->form;
    smx_instruction *out = r->out;
    smx_slot a = form->src[0], b = form->src[1];
    out->alu.cbsz = smx_take(r, at + 10, at + 8);
    if (smx_has(r, SMX_BLGP)) out->alu.blgp = smx_take(r, at + 63, at + 61);
    if (smx_has(r, SMX_FORMATS)) {
        a = in_format(r, a, out->alu.cbsz);
        b = in_format(r, b, out->alu.blgp);
    } else {
        out->alu.abid = smx_take(r, at + 14, at + 11);
    }

    bool sums_in_agprs = smx_take_bit(r, at + 15) || r->family == SMX_GFX908;
    out->dst = smx_take_register(r, form->dst, at + 7, at, sums_in_agprs);
    out->src[0] = matrix_source(r, a, at + 32, smx_take_bit(r, at + 59));
    out->src[1] = matrix_source(r, b, at + 41, smx_take_bit(r, at + 60));
    out->src[2] = matrix_source(r, form->src[2], at + 50, sums_in_agprs && !smx_has(r, SMX_SPARSE));
}

/* A scaled MFMA is v_mfma_ld_scale_b32, and then an MFMA whose abid is 1. */
static bool begins_scaled_mfma(const smx_reader *r) {
    return r->family == SMX_GFX950 && r->out->opcode == SMX_LOAD_SCALES &&
           smx_peek(r, 95, 87) == VOP3P_PREFIX && smx_peek(r, 78, 75) == 1 &&
           smx_find_opcode(r->family, r->lanes, SMX_VOP3P, SMX_SCALED_OPCODES + smx_peek(r, 86, 80))
               .form;
}

static void read_scaled_mfma(smx_reader *r) {
    smx_take(r, 95, 87);
    smx_take(r, 78, 75);
    smx_begin(r, r->out, SMX_VOP3P, SMX_SCALED_OPCODES + smx_take(r, 86, 80));
    r->words = 4;
    r->out->alu.op_sel = smx_take(r, 12, 11);
    r->out->alu.op_sel_hi = smx_take(r, 60, 59);
    r->out->src[3] = smx_take_source(r, r->form->src[3], 40, 32);
    r->out->src[4] = smx_take_source(r, r->form->src[4], 49, 41);
    /* Assemblers differ in what they write for the third source, which it lacks. */
    smx_take(r, 14, 13);
    smx_take(r, 58, 50);
    read_mfma(r, 64);
}

/* ---- Packed arithmetic, dot products and WMMA ---- */

static void read_packed(smx_reader *r) {
    const smx_form *form = r->form;
    smx_alu_modifiers *alu = &r->out->alu;
    r->out->dst = smx_take_register(r, form->dst, 7, 0, false);
    smx_read_long_sources(r);

    alu->abs = smx_take(r, 10, 8);
    alu->op_sel = smx_take(r, 13, 11);
    alu->op_sel_hi = smx_take_bit(r, 14) << 2 | smx_take(r, 60, 59);
    alu->clamp = smx_has(r, SMX_CLAMP) && smx_take_bit(r, 15);
    alu->neg = smx_take(r, 63, 61);
    smx_require(r, !(alu->neg & ~form->neg) && !(alu->abs & ~form->abs));
    smx_require(r, !(alu->op_sel & ~form->op_sel));
    if (r->family == SMX_GFX12 && !smx_has(r, SMX_OP_SEL_HI)) smx_require(r, alu->op_sel_hi == 7);
}

void smx_read_vop3p(smx_reader *r) {
    r->may_have_literal = false;
    if (begins_scaled_mfma(r))
        read_scaled_mfma(r);
    else if (smx_has(r, SMX_MFMA))
        read_mfma(r, 0);
    else
        read_packed(r);
}

/* ---- VOPD ---- */

static void read_half(smx_reader *r, int low, unsigned dst) {
    r->out->dst = smx_register(r, r->form->dst, dst, false);
    r->out->src[0] = smx_take_source(r, r->form->src[0], low + 8, low);
    for (int i = 1; i < 3; i++) {
        smx_slot slot = r->form->src[i];
        if (slot.allowed & SMX_LANE_MASK)
            r->out->src[i] = smx_source(r, slot, SMX_VCC);
        else if (slot.allowed & SMX_ONLY_LITERAL)
            r->out->src[i] = smx_take_source(r, slot, 0, 0);
        else
            r->out->src[i] = smx_take_register(r, slot, low + 16, low + 9, false);
    }
    smx_take(r, low + 16, low + 9); /* a move has no second source, and ignores that field */
}

/* The format's opcode is Y's, since Y has them all. One destination is even, and one odd. */
void smx_read_vopd(smx_reader *r) {
    smx_instruction *pair = r->out;
    unsigned y = pair->opcode, x_dst = smx_take(r, 63, 56);
    if (!smx_begin(r, &pair[0], SMX_VOPD, smx_take(r, 25, 22))) return;
    read_half(r, 0, x_dst);
    smx_begin(r, &pair[1], SMX_VOPD, y);
    read_half(r, 32, smx_take(r, 55, 49) << 1 | !(x_dst & 1));
}
