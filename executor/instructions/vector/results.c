/* From the rows that a loop gave to an instruction's destination. A float is rounded to its format,
 * then scaled by omod, then clamped. */
#include "../halves.h"
#include "lanewise.h"

#include <math.h>

#ifdef __F16C__
#include <immintrin.h>
#endif

static void narrow_to_f16(uint32_t *row, uint32_t mode, int lanes) {
    unsigned rounding = smx_rounding_of(mode, false);
#ifdef __F16C__
    if (rounding == SMX_NEAREST && smx_denormals_of(mode, false) & SMX_DENORMAL_RESULTS &&
        !(mode & SMX_FP16_OVFL)) {
        for (__m256i *eight = (__m256i *)row; eight < (__m256i *)(row + lanes); eight++) {
            __m256 values = _mm256_castsi256_ps(_mm256_loadu_si256(eight));
            __m128i halves = _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT);
            _mm256_storeu_si256(eight, _mm256_cvtepu16_epi32(halves));
        }
        return;
    }
#endif
    EVERY_LANE (lane, lanes) {
        float value = f32_of_bits(row[lane]);
        row[lane] = f16_under_mode(f16_of_f32(value, rounding), value, mode);
    }
}

/* The hardware ignores omod in the modes that compilers choose, until gfx12. */
static bool is_scaled(const smx_pass *pass, smx_type type) {
    const smx_wave *wave = pass->wave;
    if (!pass->step->instruction.alu.omod) return false;
    return wave->family == SMX_GFX12 ||
           !(wave->mode & SMX_IEEE ||
             smx_denormals_of(wave->mode, type == F32) & SMX_DENORMAL_RESULTS);
}

/* Scaling knows no denormals, and makes any zero positive. */
static double scaled(double value, unsigned omod, double least_normal) {
    double product = value * (omod == 3 ? 0.5 : 2 * omod);
    if (fabs(value) < least_normal) return 0;
    return fabs(product) < least_normal ? copysign(0, value) : product;
}

static void scale(const smx_pass *pass, uint32_t *rows, smx_type type) {
    unsigned omod = pass->step->instruction.alu.omod;
    int lanes = pass->wave->lanes;
    for (int lane = 0; lane < lanes; lane++)
        if (type == F64)
            put_f64(rows, lane, lanes, scaled(get_f64(rows, lane, lanes), omod, 0x1p-1022));
        else if (type == F32)
            put_f32(rows, lane, lanes, (float)scaled(f32_of_bits(rows[lane]), omod, 0x1p-126));
        else
            put_f32(rows, lane, lanes, (float)scaled(f32_of_f16(rows[lane]), omod, 0x1p-14));
    if (type == F16) narrow_to_f16(rows, pass->wave->mode, lanes);
}

/* To [0, 1]. Floats that are not negative rise with their bits. */
static void clamp(const smx_pass *pass, uint32_t *rows, smx_type type) {
    int lanes = pass->wave->lanes;
    bool keeps_nan = pass->wave->family != SMX_GFX12 && !(pass->wave->mode & SMX_DX10_CLAMP);
    uint64_t sign = UINT64_C(1) << (type == F16 ? 15 : type == F32 ? 31 : 63);
    uint64_t one = type == F16 ? 0x3c00 : type == F32 ? bits_of_f32(1) : bits_of_f64(1);
    uint64_t infinity = one | sign >> 1;
    for (int lane = 0; lane < lanes; lane++) {
        uint64_t bits = type == F64 ? get_u64(rows, lane, lanes) : rows[lane];
        if ((bits & ~sign) > infinity)
            bits = keeps_nan ? bits : 0;
        else
            bits = bits & sign ? 0 : MIN(bits, one);
        if (type == F64)
            put_u64(rows, lane, lanes, bits);
        else
            rows[lane] = bits;
    }
}

static void clamp_pair(const smx_pass *pass, uint32_t *row) {
    _Alignas(64) uint32_t high[SMX_MOST_LANES];
    int lanes = pass->wave->lanes;
    EVERY_LANE (lane, lanes) {
        high[lane] = row[lane] >> 16;
        row[lane] &= 0xffff;
    }
    clamp(pass, row, F16);
    clamp(pass, high, F16);
    EVERY_LANE (lane, lanes)
        row[lane] |= high[lane] << 16;
}

void smx_finish_result(const smx_pass *pass, uint32_t *result) {
    const smx_lanewise *operation = pass->operation;
    smx_type type = operation->result;
    int lanes = pass->wave->lanes;
    bool flushes = !(denormals_kept(pass, type) & SMX_DENORMAL_RESULTS);

    if (type == F16) {
        uint32_t mode = (pass->wave->mode & ~SMX_DENORMALS) | (flushes ? 0 : SMX_DENORMALS);
        narrow_to_f16(result, operation->flags & NEAREST ? mode & ~SMX_ROUNDING : mode, lanes);
    } else if (flushes) {
        flush_rows(result, result, type, lanes);
    }
    if (operation->flags & OWN_MODIFIERS) return;
    bool clamps = pass->step->instruction.alu.clamp;
    if (is_float(type) && is_scaled(pass, type)) scale(pass, result, type);
    if (is_float(type) && clamps) clamp(pass, result, type);
    if (type == F16X2 && clamps) clamp_pair(pass, result);
}

/* Moves a result into its part of the register. Returns the bits that are to be written. */
static uint32_t place(const smx_pass *pass, uint32_t *row) {
    const smx_alu_modifiers *alu = &pass->step->instruction.alu;
    const smx_lanewise *operation = pass->operation;
    bool is_half = is_16_bits(operation->result) && !(operation->flags & PACKED);
    smx_part part = {0, 32};
    unsigned unused = SMX_UNUSED_PAD;

    if (alu->extension == SMX_SDWA && alu->sdwa.dst_sel != SMX_DWORD) {
        part = sdwa_part(alu->sdwa.dst_sel);
        unused = alu->sdwa.dst_unused;
    } else if (is_half) {
        part = (smx_part){alu->op_sel & 8 ? 16 : 0, 16};
        if (part.first || smx_is_rdna(pass->wave->family) || operation->flags & KEEPS_HALF)
            unused = SMX_UNUSED_PRESERVE;
    } else {
        return UINT32_MAX;
    }
    unsigned spare = 32 - part.count;
    uint32_t own = UINT32_MAX >> spare << part.first;
    uint32_t kept = unused == SMX_UNUSED_SEXT ? UINT32_MAX : own;
    EVERY_LANE (lane, pass->wave->lanes)
        row[lane] = (uint32_t)((int32_t)(row[lane] << spare) >> (spare - part.first)) & kept;
    return unused == SMX_UNUSED_PRESERVE ? own : UINT32_MAX;
}

void smx_write_result(const smx_pass *pass, uint32_t *result) {
    smx_wave *wave = pass->wave;
    const smx_instruction *instruction = &pass->step->instruction;
    smx_operand dst = instruction->dst;
    smx_type type = pass->operation->result;
    int lanes = wave->lanes;

    if (instruction->encoding == SMX_SOPC) {
        wave->scc = result[0];
    } else if (type == MASK) {
        uint64_t mask = mask_of_row(result, lanes) & pass->written;
        smx_set_scalar(wave, dst, mask);
        smx_set_scalar(wave, instruction->carry, mask);
    } else if (dst.place != SMX_VECTOR) {
        smx_set_scalar(wave, dst, is_16_bits(type) ? (uint16_t)result[0] : result[0]);
    } else {
        uint32_t bits = place(pass, result);
        for (int i = 0; i < dst.dwords; i++)
            merge_row(smx_row(wave, dst.index + i), result + i * lanes, bits, pass->written, lanes);
    }
}
