/* Sources that are no register. */
#include "step.h"

enum { ZERO = 128, LAST_POSITIVE = 192, FIRST_FLOAT = 240 };

static const struct {
    uint16_t f16, bf16;
    uint32_t f32;
    uint64_t f64;
} inline_floats[] = {
    {0x3800, 0x3f00, 0x3f000000, 0x3fe0000000000000}, /* 0.5 */
    {0xb800, 0xbf00, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f80, 0x3f800000, 0x3ff0000000000000}, /* 1 */
    {0xbc00, 0xbf80, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x4000, 0x40000000, 0x4000000000000000}, /* 2 */
    {0xc000, 0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x4080, 0x40800000, 0x4010000000000000}, /* 4 */
    {0xc400, 0xc080, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882}, /* 1 / 2 pi */
};

/* An integer operand takes the bits of an f32, or of an f64 if it is that wide. */
static uint64_t inline_float(unsigned number, smx_type type) {
    switch (type) {
    case F16:
    case F16X2: return inline_floats[number].f16;
    case BF16:
    case BF16X2: return inline_floats[number].bf16;
    case U64:
    case I64:
    case F64: return inline_floats[number].f64;
    default: return inline_floats[number].f32;
    }
}

uint64_t smx_constant(smx_operand operand, uint32_t literal, smx_type type) {
    if (operand.place == SMX_LITERAL) {
        if (type == F64) return (uint64_t)literal << 32;
        return type == I64 ? (uint64_t)(int32_t)literal : literal;
    }
    if (operand.place != SMX_INLINE) return 0;
    if (operand.index >= FIRST_FLOAT) return inline_float(operand.index - FIRST_FLOAT, type);
    int64_t value =
        operand.index <= LAST_POSITIVE ? operand.index - ZERO : LAST_POSITIVE - operand.index;
    return operand.dwords > 1 ? (uint64_t)value : (uint32_t)value;
}

void smx_bind_source(smx_step *step, int i, smx_type type) {
    step->types[i] = type;
    step->constants[i] = smx_constant(step->instruction.src[i], step->instruction.literal, type);
}

/* An aperture is a 64-bit address, of which a narrower operand gets the low half. */
static uint64_t aperture(smx_operand operand, uint64_t high, uint32_t low) {
    return operand.dwords > 1 ? high << 32 | low : low;
}

uint64_t smx_special(const smx_wave *wave, smx_operand operand) {
    switch (operand.index) {
    case SMX_SHARED_BASE: return aperture(operand, SMX_SHARED_APERTURE, 0);
    case SMX_SHARED_LIMIT: return aperture(operand, SMX_SHARED_APERTURE, UINT32_MAX);
    case SMX_PRIVATE_BASE: return aperture(operand, SMX_PRIVATE_APERTURE, 0);
    case SMX_PRIVATE_LIMIT: return aperture(operand, SMX_PRIVATE_APERTURE, UINT32_MAX);
    case SMX_VCCZ: return !smx_vcc(wave);
    case SMX_EXECZ: return !smx_exec(wave);
    case SMX_SCC: return wave->scc;
    default:
        smx_fault(wave, SMX_WHOLE_WAVE, SMX_UNSUPPORTED,
                  "%s reads a source that belongs to graphics, which is not modelled",
                  wave->step->instruction.name);
    }
}
