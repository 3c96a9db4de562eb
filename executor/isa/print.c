/* Registers and constants as text. */
#include "printer.h"

#include <stdarg.h>
#include <stdio.h>

void smx_put(smx_printer *p, const char *format, ...) {
    size_t room = sizeof p->text.text - p->length;
    va_list arguments;
    va_start(arguments, format);
    size_t wanted = vsnprintf(p->text.text + p->length, room, format, arguments);
    va_end(arguments);
    p->length += wanted < room ? wanted : room - 1;
}

void smx_put_separator(smx_printer *p) {
    smx_put(p, p->operands++ ? ", " : " ");
}

/* ---- Registers ---- */

static void put_range(smx_printer *p, const char *file, int first, int dwords) {
    if (dwords == 1)
        smx_put(p, "%s%d", file, first);
    else
        smx_put(p, "%s[%d:%d]", file, first, first + dwords - 1);
}

static const char *pair_name(smx_family family, int index) {
    switch (index & ~1) {
    case 102: return smx_is_rdna(family) ? NULL : "flat_scratch";
    case 104: return smx_is_rdna(family) ? NULL : "xnack_mask";
    case SMX_VCC: return "vcc";
    case SMX_EXEC: return "exec";
    default: return NULL;
    }
}

static void put_scalar_register(smx_printer *p, smx_operand operand) {
    const char *pair = pair_name(p->family, operand.index);
    if (pair)
        smx_put(p, "%s%s", pair, operand.dwords == 2 ? "" : operand.index % 2 ? "_hi" : "_lo");
    else if (operand.index == SMX_M0)
        smx_put(p, "m0");
    else if (operand.index >= SMX_FIRST_TTMP)
        put_range(p, "ttmp", operand.index - SMX_FIRST_TTMP, operand.dwords);
    else
        put_range(p, "s", operand.index, operand.dwords);
}

static const char *special_name(int index) {
    switch (index) {
    case SMX_SHARED_BASE: return "shared_base";
    case SMX_SHARED_LIMIT: return "shared_limit";
    case SMX_PRIVATE_BASE: return "private_base";
    case SMX_PRIVATE_LIMIT: return "private_limit";
    case SMX_POPS_EXITING_WAVE: return "pops_exiting_wave_id";
    case SMX_VCCZ: return "vccz";
    case SMX_EXECZ: return "execz";
    case SMX_SCC: return "scc";
    default: return "lds_direct";
    }
}

/* ---- Constants ---- */

enum { FIRST_FLOAT = 240, INVERSE_2PI = 248 };

static const struct {
    const char *text;
    uint32_t f32, f16, bf16, f64_high;
} floats[] = {
    {"0.5", 0x3f000000, 0x3800, 0x3f00, 0x3fe00000},
    {"-0.5", 0xbf000000, 0xb800, 0xbf00, 0xbfe00000},
    {"1.0", 0x3f800000, 0x3c00, 0x3f80, 0x3ff00000},
    {"-1.0", 0xbf800000, 0xbc00, 0xbf80, 0xbff00000},
    {"2.0", 0x40000000, 0x4000, 0x4000, 0x40000000},
    {"-2.0", 0xc0000000, 0xc000, 0xc000, 0xc0000000},
    {"4.0", 0x40800000, 0x4400, 0x4080, 0x40100000},
    {"-4.0", 0xc0800000, 0xc400, 0xc080, 0xc0100000},
    {"0.15915494", 0x3e22f983, 0x3118, 0x3e22, 0},
};

static bool is_small(int32_t value) {
    return value >= -16 && value <= 64;
}

/* The inline float that has these bits, if any. */
static const char *float_text(smx_notation notation, uint32_t bits) {
    for (size_t i = 0; bits && i < SMX_COUNT(floats); i++) {
        uint32_t own = notation == SMX_AS_F16    ? floats[i].f16
                       : notation == SMX_AS_BF16 ? floats[i].bf16
                       : notation == SMX_AS_F64  ? floats[i].f64_high
                                                 : floats[i].f32;
        if (own == bits) return floats[i].text;
    }
    return NULL;
}

void smx_put_number(smx_printer *p, uint32_t number) {
    if (is_small((int32_t)number))
        smx_put(p, "%d", (int32_t)number);
    else if (float_text(SMX_AS_B32, number))
        smx_put(p, "%s", float_text(SMX_AS_B32, number));
    else
        smx_put(p, "0x%x", number);
}

static void put_inline(smx_printer *p, smx_notation notation, int code) {
    if (code < FIRST_FLOAT)
        smx_put(p, "%d", code <= 192 ? code - 128 : 192 - code);
    else if (notation == SMX_AS_I16)
        smx_put(p, "0x%x", floats[code - FIRST_FLOAT].f16);
    else if (code == INVERSE_2PI && (notation == SMX_AS_B64 || notation == SMX_AS_F64))
        smx_put(p, "0.15915494309189532");
    else
        smx_put(p, "%s", floats[code - FIRST_FLOAT].text);
}

bool smx_could_be_inline(smx_notation notation, uint32_t bits) {
    switch (notation) {
    case SMX_AS_F16:
    case SMX_AS_BF16: return is_small((int16_t)bits) || float_text(notation, bits & 0xffff);
    case SMX_AS_PK_F16: return is_small((int32_t)bits) || float_text(SMX_AS_F16, bits);
    case SMX_AS_PK_BF16: return is_small((int32_t)bits) || float_text(SMX_AS_BF16, bits);
    case SMX_AS_B64: return bits <= 64;
    case SMX_AS_F64: return false;
    default: return is_small((int32_t)bits) || float_text(SMX_AS_B32, bits);
    }
}

static void put_literal(smx_printer *p, smx_slot slot) {
    uint32_t bits = p->instruction->literal;
    if (!(slot.allowed & SMX_ONLY_LITERAL) && smx_could_be_inline(slot.notation, bits))
        smx_put(p, "lit(0x%x)", bits);
    else if (slot.notation == SMX_AS_F64 && (!bits || float_text(SMX_AS_F64, bits)))
        smx_put(p, "%s", bits ? float_text(SMX_AS_F64, bits) : "0");
    else if (slot.notation == SMX_AS_I16 || slot.notation == SMX_AS_F16)
        smx_put(p, "0x%x", bits & 0xffff);
    else
        smx_put(p, "0x%x", bits);
}

/* ---- Operands and instructions ---- */

void smx_put_value(smx_printer *p, smx_operand operand, smx_slot slot, const char *half) {
    switch (operand.place) {
    case SMX_NULL: smx_put(p, "null"); break;
    case SMX_SCALAR: put_scalar_register(p, operand); break;
    case SMX_VECTOR:
        put_range(p, operand.index < SMX_FIRST_AGPR ? "v" : "a", operand.index % SMX_FIRST_AGPR,
                  operand.dwords);
        smx_put(p, "%s", half);
        break;
    case SMX_INLINE: put_inline(p, slot.notation, operand.index); break;
    case SMX_LITERAL: put_literal(p, slot); break;
    case SMX_SPECIAL: smx_put(p, "src_%s", special_name(operand.index)); break;
    default: smx_put(p, "off");
    }
}

void smx_put_operand(smx_printer *p, smx_operand operand, smx_slot slot) {
    if (operand.place == SMX_ABSENT) return;
    smx_put_separator(p);
    smx_put_value(p, operand, slot, "");
}

/* Where the form depends on the size of the wave, the width of the result tells which it was. */
static const smx_form *form_of(smx_family family, const smx_instruction *instruction) {
    const smx_form *narrow =
        smx_find_opcode(family, 32, instruction->encoding, instruction->opcode).form;
    if (!narrow || !(narrow->traits & SMX_WAVE32) || narrow->dst.dwords == instruction->dst.dwords)
        return narrow;
    return smx_find_opcode(family, 64, instruction->encoding, instruction->opcode).form;
}

static void print_one(smx_printer *p, const smx_instruction *instruction) {
    p->form = form_of(p->family, instruction);
    p->instruction = instruction;
    p->operands = 0;
    if (instruction->encoding == SMX_GRAPHICS)
        smx_put(p, "%s", instruction->name);
    else if (instruction->encoding <= SMX_SOPP)
        smx_print_scalar(p);
    else if (instruction->encoding >= SMX_VOP1 && instruction->encoding <= SMX_VOPD)
        smx_print_vector(p);
    else
        smx_print_memory(p);
}

smx_text smx_print(smx_family family, const smx_instruction *decoded, int count) {
    smx_printer p = {.family = family};
    for (int i = 0; i < count; i++) {
        if (i) smx_put(&p, " :: ");
        print_one(&p, &decoded[i]);
    }
    return p.text;
}
