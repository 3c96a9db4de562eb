/* Vector ALU and matrix instructions as text. */
#include "printer.h"

enum { DST_BIT = 3 }; /* of op_sel */

static bool has(const smx_printer *p, uint32_t trait) {
    return p->form->traits & trait;
}

static bool is_long(const smx_printer *p) {
    return p->instruction->encoding == SMX_VOP3 || p->instruction->encoding == SMX_VOP3P;
}

static const char *suffix(const smx_printer *p) {
    smx_extension extension = p->instruction->alu.extension;
    if (extension == SMX_SDWA) return "_sdwa";
    if (extension != SMX_PLAIN)
        return is_long(p) ? "_e64_dpp" : p->form->encoding == SMX_VOPC ? "" : "_dpp";
    if (is_long(p)) return has(p, SMX_LONG) && !has(p, SMX_BARE) ? "_e64" : "";
    return has(p, SMX_BARE) ? "" : "_e32";
}

/* ---- Operands ---- */

static const char *half(const smx_printer *p, smx_slot slot, int op_sel_bit) {
    if (!slot.half || !smx_is_rdna(p->family)) return "";
    return p->instruction->alu.op_sel >> op_sel_bit & 1 ? ".h" : ".l";
}

static void put_source(smx_printer *p, int i) {
    const smx_alu_modifiers *alu = &p->instruction->alu;
    smx_operand source = p->instruction->src[i];
    bool signs =
        p->instruction->encoding == SMX_VOP3P ? has(p, SMX_MIXED) : !has(p, SMX_TRUTH_TABLE);
    bool neg = signs && alu->neg >> i & 1, abs = signs && alu->abs >> i & 1;
    bool is_number = source.place == SMX_INLINE ||
                     (source.place == SMX_LITERAL &&
                      !smx_could_be_inline(p->form->src[i].notation, p->instruction->literal));
    const char *call = alu->sdwa.sext >> i & 1 ? "sext" : neg && !abs && is_number ? "neg" : NULL;

    smx_put_separator(p);
    if (call)
        smx_put(p, "%s(", call);
    else
        smx_put(p, "%s%s", neg ? "-" : "", abs ? "|" : "");
    smx_put_value(p, source, p->form->src[i], half(p, p->form->src[i], i));
    smx_put(p, "%s", call ? ")" : abs ? "|" : "");
}

static int put_operands(smx_printer *p) {
    const smx_instruction *instruction = p->instruction;
    if (instruction->dst.place) {
        smx_put_separator(p);
        smx_put_value(p, instruction->dst, p->form->dst, half(p, p->form->dst, DST_BIT));
    }
    smx_put_operand(p, instruction->carry, p->form->carry);
    int sources = 0;
    for (; sources < SMX_SOURCES && instruction->src[sources].place; sources++)
        if (instruction->encoding != SMX_VOPD || !(p->form->src[sources].allowed & SMX_LANE_MASK))
            put_source(p, sources);
    return sources;
}

/* ---- Modifiers ---- */

static void put_list(smx_printer *p, const char *name, unsigned bits, int count, int width) {
    smx_put(p, " %s:[", name);
    for (int i = 0; i < count; i++)
        smx_put(p, "%u%s", bits >> i * width & ((1u << width) - 1), i + 1 < count ? "," : "]");
}

static void put_flags(smx_printer *p, const char *name, unsigned bits, int count) {
    if (bits) put_list(p, name, bits, count, 1);
}

static void put_unless_zero(smx_printer *p, const char *name, unsigned value) {
    if (value) smx_put(p, " %s:%u", name, value);
}

static void put_output_modifiers(smx_printer *p) {
    static const char *const factors[] = {"", " mul:2", " mul:4", " div:2"};
    const smx_alu_modifiers *alu = &p->instruction->alu;
    smx_put(p, "%s%s", alu->clamp ? " clamp" : "", factors[alu->omod]);
}

static void put_op_sel(smx_printer *p) {
    unsigned bits = p->instruction->alu.op_sel;
    int shown = p->form->op_sel_shown;
    if (shown && p->form->encoding == SMX_VOPC && p->instruction->alu.extension) shown = 2;
    if (has(p, SMX_BYTE_SEL)) {
        /* The source's two bits are in the other order than the destination's. */
        put_unless_zero(p, "byte_sel", bits >> 2 | (bits & 1) << 1 | (bits >> 1 & 1));
    } else if (has(p, SMX_SWAPS)) {
        put_unless_zero(p, "bound_ctrl", bits >> 1);
        put_unless_zero(p, "fi", bits & 1);
    } else if (bits && shown) {
        put_list(p, "op_sel", (bits & 7) | (bits >> DST_BIT) << (shown - 1), shown, 1);
    }
}

static void put_vop3_modifiers(smx_printer *p) {
    const smx_alu_modifiers *alu = &p->instruction->alu;
    unsigned table = alu->omod << 6 | alu->abs << 3 | alu->neg;
    if (has(p, SMX_TRUTH_TABLE) && table)
        smx_put(p, table <= 10 ? " bitop3:%u" : " bitop3:0x%x", table);
    put_op_sel(p);
    if (!has(p, SMX_TRUTH_TABLE)) put_output_modifiers(p);
}

static void put_mfma_modifiers(smx_printer *p) {
    const smx_alu_modifiers *alu = &p->instruction->alu;
    if (p->instruction->src[3].place) {
        put_flags(p, "op_sel", alu->op_sel, 3);
        put_list(p, "op_sel_hi", alu->op_sel_hi, 3, 1);
    }
    put_unless_zero(p, "cbsz", alu->cbsz);
    put_unless_zero(p, "abid", alu->abid);
    if (has(p, SMX_BLGP_NEGATES))
        put_flags(p, "neg", alu->blgp, 3);
    else
        put_unless_zero(p, "blgp", alu->blgp);
}

static void put_packed_modifiers(smx_printer *p, int sources) {
    const smx_alu_modifiers *alu = &p->instruction->alu;
    unsigned all = (1u << sources) - 1, usual_hi = has(p, SMX_MIXED) ? 0 : all;
    if (has(p, SMX_SPARSE))
        put_unless_zero(p, "index_key", alu->op_sel);
    else
        put_flags(p, "op_sel", alu->op_sel, sources);
    if (has(p, SMX_OP_SEL_HI) && (alu->op_sel_hi & all) != usual_hi)
        put_list(p, "op_sel_hi", alu->op_sel_hi, sources, 1);
    if (!has(p, SMX_MIXED)) {
        put_flags(p, "neg_lo", alu->neg, sources);
        put_flags(p, "neg_hi", alu->abs, sources);
    }
    put_output_modifiers(p);
}

static void put_sdwa(smx_printer *p, int sources) {
    static const char *const selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3",
                                          "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const smx_sdwa *sdwa = &p->instruction->alu.sdwa;
    put_output_modifiers(p);
    if (has(p, SMX_SDWA_DST))
        smx_put(p, " dst_sel:%s dst_unused:UNUSED_%s", selects[sdwa->dst_sel],
                unused[sdwa->dst_unused]);
    for (int i = 0; i < sources && i < 2; i++)
        smx_put(p, " src%d_sel:%s", i, selects[sdwa->src_sel[i]]);
}

static void put_dpp_control(smx_printer *p, unsigned control) {
    static const char *const of_wave[] = {"shl", "rol", "shr", "ror"};
    static const char *const of_rows[] = {"mirror", "half_mirror", "bcast:15", "bcast:31"};
    unsigned amount = control & 15;
    switch (control >> 4) {
    case 0x10: smx_put(p, " row_shl:%u", amount); break;
    case 0x11: smx_put(p, " row_shr:%u", amount); break;
    case 0x12: smx_put(p, " row_ror:%u", amount); break;
    case 0x13: smx_put(p, " wave_%s:1", of_wave[amount / 4]); break;
    case 0x14: smx_put(p, " row_%s", of_rows[amount % 4]); break;
    case 0x15:
        smx_put(p, " row_%s:%u", smx_is_rdna(p->family) ? "share" : "newbcast", amount);
        break;
    case 0x16: smx_put(p, " row_xmask:%u", amount); break;
    default: put_list(p, "quad_perm", control, 4, 2);
    }
}

static void put_dpp(smx_printer *p) {
    const smx_dpp *dpp = &p->instruction->alu.dpp;
    if (p->instruction->alu.extension == SMX_DPP8) {
        put_list(p, "dpp8", dpp->control, 8, 3);
    } else {
        put_dpp_control(p, dpp->control);
        smx_put(p, " row_mask:0x%x bank_mask:0x%x", dpp->row_mask, dpp->bank_mask);
    }
    put_unless_zero(p, "bound_ctrl", dpp->bound_ctrl);
    put_unless_zero(p, "fi", dpp->fetch_inactive);
}

void smx_print_vector(smx_printer *p) {
    const smx_instruction *instruction = p->instruction;
    if (instruction->encoding == SMX_VOPD)
        smx_put(p, "v_dual%s", instruction->name + 1);
    else
        smx_put(p, "%s%s", instruction->name, suffix(p));
    int sources = put_operands(p);

    if (instruction->encoding == SMX_VOP3) put_vop3_modifiers(p);
    if (instruction->encoding == SMX_VOP3P) {
        if (has(p, SMX_MFMA))
            put_mfma_modifiers(p);
        else
            put_packed_modifiers(p, sources);
    }
    if (instruction->alu.extension == SMX_SDWA)
        put_sdwa(p, sources);
    else if (instruction->alu.extension != SMX_PLAIN)
        put_dpp(p);
}
