#include "catalogue.h"

#include "formats.h"

#include <assert.h>

#define BIT(n) (UINT64_C(1) << (n))

enum { DUAL_MOV = 8 };

/* For the sources that have a field of nine bits from `low` up. */
static uint64_t vgpr_sources(const smx_form *form, int low, int count) {
    uint64_t bits = 0;
    for (int i = 0; i < count; i++)
        if (form->src[i].allowed & (SMX_VGPRS | SMX_AGPRS)) bits |= BIT(low + 9 * i + 8);
    return bits;
}

static uint64_t returning(smx_family family, const smx_form *form) {
    if (!(form->traits & SMX_ATOMIC && form->dst.allowed)) return 0;
    if (family == SMX_GFX12) return BIT(52);
    return family == SMX_GFX11 || form->encoding == SMX_MUBUF ? BIT(14) : BIT(16);
}

static uint64_t without_saddr(smx_family family, const smx_form *form) {
    if (family == SMX_GFX12) return 124;
    return family == SMX_GFX11           ? UINT64_C(124) << 48
           : form->src[SMX_BASE].allowed ? UINT64_C(127) << 48
                                         : 0;
}

/* What must be set besides the prefix and the opcode. */
static uint64_t operand_bits(smx_family family, smx_encoding encoding, const smx_form *form) {
    if (form->traits & SMX_NAME_ONLY) return 0;
    switch (encoding) {
    case SMX_SOP1: return form->traits & SMX_BARRIER ? 128 : 0;
    case SMX_VOP1:
    case SMX_VOP2:
    case SMX_VOPC: return vgpr_sources(form, 0, 1);
    case SMX_VOP3:
        return vgpr_sources(form, 32, 3) |
               (form->encoding == SMX_VOPC && !form->dst.allowed ? SMX_EXEC : 0);
    case SMX_VOP3P:
        return vgpr_sources(form, 32, 3) |
               (form->traits & SMX_MFMA ? 0 : BIT(14) | BIT(59) | BIT(60));
    case SMX_VOPD: return DUAL_MOV << 22 | BIT(8) | BIT(32) | vgpr_sources(form, 32, 1);
    case SMX_DS: return form->traits & SMX_GDS_ONLY ? BIT(smx_is_rdna(family) ? 17 : 16) : 0;
    case SMX_FLAT:
    case SMX_GLOBAL:
    case SMX_SCRATCH: return returning(family, form) | without_saddr(family, form);
    case SMX_SMEM:
        return returning(family, form) |
               (!smx_is_rdna(family) && form->src[SMX_SOFFSET].allowed ? BIT(17) : 0);
    case SMX_MUBUF: return returning(family, form) | (form->traits & SMX_LDS_ONLY ? BIT(16) : 0);
    default: return 0;
    }
}

static smx_sample sample_of(smx_family family, int lanes, const smx_format *format, unsigned field,
                            const smx_form *form) {
    bool scaled = format->encoding == SMX_VOP3P && field >= SMX_SCALED_OPCODES;
    uint64_t bits = format->prefix | (field - scaled * SMX_SCALED_OPCODES) << format->low |
                    operand_bits(family, format->encoding, form);
    smx_sample sample = {.words = {bits, bits >> 32}};
    if (scaled) {
        uint32_t scales = format->prefix | SMX_LOAD_SCALES << format->low;
        sample = (smx_sample){.words = {scales, BIT(8) | BIT(17), bits | BIT(11), bits >> 32}};
    }
    smx_instruction decoded[2];
    int count = smx_decode(family, lanes, sample.words, SMX_LONGEST, decoded);
    assert(count > 0);
    sample.decoded = decoded[count - 1];
    return sample;
}

int smx_each_opcode(smx_family family, int lanes, void (*visit)(void *user, const smx_sample *),
                    void *user) {
    int count = 0;
    for (const smx_format *format = smx_formats; format->families; format++) {
        if (!(format->families >> family & 1)) continue;
        unsigned fields = format->high ? 2u << (format->high - format->low) : 1;
        if (format->encoding == SMX_VOP3P) fields += SMX_SCALED_OPCODES;
        for (unsigned field = 0; field < fields; field++) {
            unsigned number = format->first_opcode + field;
            const smx_form *form = smx_find_opcode(family, lanes, format->encoding, number).form;
            if (!form) continue;
            smx_sample sample = sample_of(family, lanes, format, field, form);
            visit(user, &sample);
            count++;
        }
    }
    return count;
}
