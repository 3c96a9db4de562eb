/* The fields that name registers and constants. */
#include "reader.h"

enum { CDNA_SGPRS = 102, VGPRS = 256, RDNA_NULL = 124, RDNA_M0 = 125, CDNA_NULL = 125 };

bool smx_begin(smx_reader *r, smx_instruction *out, smx_encoding encoding, unsigned number) {
    smx_entry entry = smx_find_opcode(r->family, r->lanes, encoding, number);
    *out = (smx_instruction){.name = entry.name, .encoding = encoding, .opcode = number};
    r->out = out;
    r->form = entry.form;
    smx_require(r, entry.form);
    return entry.form;
}

/* A range cannot leave the SGPRs, the trap's registers, or one of the named pairs. */
static unsigned end_of_group(smx_family family, unsigned number) {
    unsigned sgprs = smx_is_rdna(family) ? SMX_VCC : CDNA_SGPRS;
    if (number < sgprs) return sgprs;
    if (number >= SMX_FIRST_TTMP && number < SMX_M0) return SMX_M0;
    return number == SMX_M0 ? SMX_M0 + 1 : (number | 1) + 1;
}

static smx_operand scalar_register(smx_reader *r, unsigned dwords, unsigned number) {
    if (smx_is_rdna(r->family)) {
        if (number == RDNA_NULL) return (smx_operand){SMX_NULL, dwords};
        if (number == RDNA_M0) number = SMX_M0;
    } else {
        smx_require(r, number != CDNA_NULL);
    }
    unsigned alignment = dwords > 2 ? 4 : dwords;
    smx_require(r, number < SMX_SCALAR_REGISTERS && number % alignment == 0);
    smx_require(r, number + dwords <= end_of_group(r->family, number));
    return (smx_operand){SMX_SCALAR, dwords, number};
}

static unsigned width(const smx_reader *r, smx_slot slot) {
    return slot.allowed & SMX_LANE_MASK ? r->lanes / 32 : slot.dwords;
}

smx_operand smx_register(smx_reader *r, smx_slot slot, unsigned number, bool accumulator) {
    if (!(slot.allowed & (SMX_VGPRS | SMX_AGPRS)))
        return scalar_register(r, width(r, slot), number);

    smx_require(r, number + slot.dwords <= VGPRS);
    if (smx_has_unified_file(r->family) && slot.dwords > 1 && !slot.unaligned)
        smx_require(r, number % 2 == 0);
    if (accumulator || slot.allowed & SMX_AGPRS) number += SMX_FIRST_AGPR;
    return (smx_operand){SMX_VECTOR, slot.dwords, number};
}

static bool is_inline(unsigned code) {
    return (code >= 128 && code <= 208) || (code >= 240 && code <= 248);
}

static bool is_special(smx_family family, unsigned code) {
    switch (code) {
    case SMX_SHARED_BASE:
    case SMX_SHARED_LIMIT:
    case SMX_PRIVATE_BASE:
    case SMX_PRIVATE_LIMIT:
    case SMX_SCC: return true;
    case SMX_POPS_EXITING_WAVE:
    case SMX_VCCZ:
    case SMX_EXECZ: return !smx_is_rdna(family);
    default: return false;
    }
}

static smx_operand literal(smx_reader *r, unsigned dwords) {
    smx_require(r, r->may_have_literal);
    r->has_literal = true;
    return (smx_operand){SMX_LITERAL, dwords};
}

smx_operand smx_source(smx_reader *r, smx_slot slot, unsigned code) {
    unsigned dwords = width(r, slot);
    if (code >= SMX_CODE_VGPR) {
        smx_require(r, slot.allowed & (SMX_VGPRS | SMX_AGPRS));
        return smx_register(r, slot, code - SMX_CODE_VGPR, false);
    }
    if (is_inline(code)) {
        smx_require(r, slot.allowed & SMX_CONSTANTS);
        return (smx_operand){SMX_INLINE, dwords, code};
    }
    if (code == SMX_LDS_DIRECT) {
        smx_require(r, r->family == SMX_GFX908 && dwords == 1 && slot.allowed & SMX_VGPRS &&
                           slot.allowed & SMX_SGPRS);
        return (smx_operand){SMX_SPECIAL, dwords, code};
    }

    smx_require(r, slot.allowed & (SMX_SGPRS | SMX_LANE_MASK));
    if (code == SMX_CODE_LITERAL) {
        smx_require(r, slot.allowed & SMX_CONSTANTS);
        return literal(r, dwords);
    }
    if (is_special(r->family, code)) return (smx_operand){SMX_SPECIAL, dwords, code};
    return scalar_register(r, dwords, code);
}

smx_operand smx_take_source(smx_reader *r, smx_slot slot, int high, int low) {
    if (slot.allowed & SMX_ONLY_LITERAL) return literal(r, 1);
    return slot.allowed ? smx_source(r, slot, smx_take(r, high, low)) : (smx_operand){0};
}

smx_operand smx_take_register(smx_reader *r, smx_slot slot, int high, int low, bool accumulator) {
    if (!slot.allowed) return (smx_operand){0};
    return smx_register(r, slot, smx_take(r, high, low), accumulator);
}
