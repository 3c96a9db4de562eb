/* VOP1, VOP2, VOPC and VOP3, and the words of SDWA and DPP that may follow them. */
#include "reader.h"

enum { DST_BIT = 8 }; /* of op_sel */

static bool has_wide_operand(const smx_form *form) {
    return form->dst.dwords > 1 || form->src[0].dwords > 1 || form->src[1].dwords > 1;
}

/* ---- DPP ---- */

static bool is_dpp(const smx_reader *r, unsigned code) {
    return code == SMX_CODE_DPP16 ||
           (smx_is_rdna(r->family) && (code == SMX_CODE_DPP8 || code == SMX_CODE_DPP8_FI));
}

static bool is_dpp_control(const smx_reader *r, unsigned control) {
    unsigned amount = control & 15;
    bool rdna = smx_is_rdna(r->family);
    if (has_wide_operand(r->form)) return smx_has_unified_file(r->family) && control >> 4 == 0x15;
    switch (control >> 4) {
    case 0x10:                                  /* row_shl */
    case 0x11:                                  /* row_shr */
    case 0x12: return amount != 0;              /* row_ror */
    case 0x13: return !rdna && amount % 4 == 0; /* shifts and rotations of the wave */
    case 0x14: return amount < (rdna ? 2 : 4);  /* mirrors, and row_bcast */
    case 0x15: return r->family != SMX_GFX908;  /* row_newbcast or row_share */
    case 0x16: return rdna;                     /* row_xmask */
    default: return control < 0x100;            /* quad_perm */
    }
}

/* Returns the VGPR of src[0]. */
static unsigned read_dpp(smx_reader *r, unsigned code) {
    smx_alu_modifiers *alu = &r->out->alu;
    int at = 32 * r->words++;
    r->may_have_literal = false;
    if (code == SMX_CODE_DPP16) {
        alu->extension = SMX_DPP16;
        alu->dpp.control = smx_take(r, at + 16, at + 8);
        alu->dpp.fetch_inactive = smx_is_rdna(r->family) && smx_take_bit(r, at + 18);
        alu->dpp.bound_ctrl = smx_take_bit(r, at + 19);
        alu->dpp.bank_mask = smx_take(r, at + 27, at + 24);
        alu->dpp.row_mask = smx_take(r, at + 31, at + 28);
        smx_require(r, is_dpp_control(r, alu->dpp.control));
    } else {
        alu->extension = SMX_DPP8;
        alu->dpp.control = smx_take(r, at + 31, at + 8);
        alu->dpp.fetch_inactive = code == SMX_CODE_DPP8_FI;
        smx_require(r, !has_wide_operand(r->form));
    }
    return smx_take(r, at + 7, at);
}

/* ---- The forms of one word ---- */

/* On RDNA, the top bit of a 16-bit operand's number chooses the half. */
static smx_operand short_register(smx_reader *r, smx_slot slot, unsigned number, int op_sel_bit) {
    if (slot.half && smx_is_rdna(r->family) && number >= 128) {
        r->out->alu.op_sel |= op_sel_bit;
        number -= 128;
    }
    return smx_register(r, slot, number, false);
}

static smx_operand vcc(smx_reader *r) {
    return (smx_operand){SMX_SCALAR, r->lanes / 32, SMX_VCC};
}

/* All but src[0]. SDWA may make a scalar of the second field. */
static void read_short_operands(smx_reader *r, bool second_is_scalar) {
    const smx_form *form = r->form;
    smx_instruction *out = r->out;
    if (form->dst.allowed & SMX_LANE_MASK)
        out->dst = vcc(r);
    else if (form->dst.allowed)
        out->dst = short_register(r, form->dst, smx_take(r, 24, 17), DST_BIT);
    if (form->carry.allowed) out->carry = vcc(r);

    for (int i = 1; i < 3 && form->src[i].allowed; i++) {
        smx_slot slot = form->src[i];
        if (slot.allowed & SMX_LANE_MASK)
            out->src[i] = vcc(r);
        else if (slot.allowed & SMX_ONLY_LITERAL || second_is_scalar)
            out->src[i] = smx_take_source(r, slot, 16, 9);
        else
            out->src[i] = short_register(r, slot, smx_take(r, 16, 9), 1 << i);
    }
}

/* Two bits, if the source is a float. */
static void read_neg_and_abs(smx_reader *r, int source, int low) {
    if (!(r->form->neg >> source & 1)) return;
    r->out->alu.neg |= smx_take_bit(r, low) << source;
    r->out->alu.abs |= smx_take_bit(r, low + 1) << source;
}

static unsigned take_select(smx_reader *r, int low) {
    unsigned select = smx_take(r, low + 2, low);
    smx_require(r, select <= SMX_DWORD);
    return select;
}

static void read_sdwa_result(smx_reader *r) {
    smx_alu_modifiers *alu = &r->out->alu;
    if (r->out->encoding == SMX_VOPC) {
        if (smx_take_bit(r, 47)) r->out->dst = smx_take_register(r, r->form->dst, 46, 40, false);
        return;
    }
    alu->sdwa.dst_sel = take_select(r, 40);
    alu->sdwa.dst_unused = smx_take(r, 44, 43);
    alu->clamp = smx_take_bit(r, 45);
    if (smx_has(r, SMX_SDWA_OMOD)) alu->omod = smx_take(r, 47, 46);
    smx_require(r, alu->sdwa.dst_unused <= SMX_UNUSED_PRESERVE);
    if (!smx_has(r, SMX_SDWA_DST)) smx_require(r, alu->sdwa.dst_sel == SMX_DWORD);
}

static void read_sdwa(smx_reader *r) {
    smx_alu_modifiers *alu = &r->out->alu;
    r->words++;
    r->may_have_literal = false;
    alu->extension = SMX_SDWA;
    alu->sdwa = (smx_sdwa){.src_sel = {SMX_DWORD, SMX_DWORD}, .dst_sel = SMX_DWORD};

    unsigned file = smx_take_bit(r, 55) ? 0 : SMX_CODE_VGPR;
    r->out->src[0] = smx_source(r, r->form->src[0], file + smx_take(r, 39, 32));
    read_short_operands(r, r->form->src[1].allowed && smx_take_bit(r, 63));
    for (int i = 0; i < 2 && r->form->src[i].allowed; i++) {
        int low = 48 + 8 * i;
        alu->sdwa.src_sel[i] = take_select(r, low);
        if (!(r->form->neg >> i & 1)) alu->sdwa.sext |= smx_take_bit(r, low + 3) << i;
        read_neg_and_abs(r, i, low + 4);
    }
    read_sdwa_result(r);
}

void smx_read_short_vector(smx_reader *r) {
    smx_slot first = r->form->src[0];
    if (!first.allowed) return;

    unsigned code = smx_take(r, 8, 0);
    if (code == SMX_CODE_SDWA) {
        smx_require(r, !smx_is_rdna(r->family) && smx_has(r, SMX_HAS_SDWA));
        read_sdwa(r);
        return;
    }
    if (is_dpp(r, code)) {
        smx_require(r, smx_has(r, SMX_DPP));
        smx_require(r, smx_is_rdna(r->family) || r->out->encoding != SMX_VOPC);
        code = SMX_CODE_VGPR + read_dpp(r, code);
        for (int i = 0; i < 2 && r->out->alu.extension == SMX_DPP16; i++)
            read_neg_and_abs(r, i, 52 + 2 * i);
    }
    r->out->src[0] = code >= SMX_CODE_VGPR ? short_register(r, first, code - SMX_CODE_VGPR, 1)
                                           : smx_source(r, first, code);
    read_short_operands(r, false);
}

/* ---- VOP3 ---- */

void smx_read_long_sources(smx_reader *r) {
    r->may_have_literal = smx_is_rdna(r->family);
    for (int i = 0; i < 3; i++) {
        smx_slot slot = r->form->src[i];
        unsigned code = smx_take(r, 40 + 9 * i, 32 + 9 * i);
        if (!slot.allowed) {
            smx_require(r, code == 0 || code == 128); /* assemblers fill it with s0 or with 0 */
            continue;
        }
        if (i == 0 && is_dpp(r, code)) {
            smx_require(r, smx_is_rdna(r->family) && smx_has(r, SMX_LONG_DPP));
            code = SMX_CODE_VGPR + read_dpp(r, code);
        }
        r->out->src[i] = smx_source(r, slot, code);
    }
}

/* CDNA's VOP1, VOP2 and VOPC have no halves to choose among. */
static unsigned allowed_op_sel(const smx_reader *r) {
    bool has_halves = smx_is_rdna(r->family) || !smx_has(r, SMX_LONG) || smx_has(r, SMX_SWAPS);
    return has_halves ? r->form->op_sel : 0;
}

void smx_read_vop3(smx_reader *r) {
    const smx_form *form = r->form;
    smx_instruction *out = r->out;
    out->dst = smx_take_register(r, form->dst, 7, 0, false);
    if (form->encoding == SMX_VOPC && !form->dst.allowed) {
        unsigned unused = smx_take(r, 7, 0);
        smx_require(r, unused == SMX_EXEC || unused == 0);
    }
    out->carry = smx_take_register(r, form->carry, 14, 8, false);
    smx_read_long_sources(r);

    out->alu.abs = smx_take(r, 10, 8);
    out->alu.op_sel = smx_take(r, 14, 11);
    out->alu.clamp = smx_has(r, SMX_CLAMP) && smx_take_bit(r, 15);
    if (smx_has(r, SMX_OMOD)) out->alu.omod = smx_take(r, 60, 59);
    out->alu.neg = smx_take(r, 63, 61);
    smx_require(r, !(out->alu.neg & ~form->neg) && !(out->alu.abs & ~form->abs));
    smx_require(r, !(out->alu.op_sel & ~allowed_op_sel(r)));
}
