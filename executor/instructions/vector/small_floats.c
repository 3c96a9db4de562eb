/* Conversions to and from floats of 8, 6 and 4 bits, and stochastic rounding. Each element goes
 * through f32. The plain 8-bit ones follow what rocjitsu measured on a gfx1201; the scaled ones
 * follow AMD's manual, and the tests that Composable Kernel and Triton run on a gfx950. */
#include "small_floats.h"

typedef enum element { SINGLE, HALF, BRAIN, FP8, BF8, FP6, BF6, FP4 } element;

enum {
    SCALED = 1,    /* the last source is a scale */
    NOISY = 2,     /* the second source is noise, for stochastic rounding */
    TWO_INPUTS = 4 /* the first two sources give the elements in turn */
};

typedef struct conversion {
    const char *name;
    element to, from;
    int count;
    unsigned flags;
} conversion;

/* gfx942 has 8-bit encodings of its own. */
static small_format format_of(element e, smx_family family) {
    switch (e) {
    case HALF: return e5m10;
    case BRAIN: return e8m7;
    case FP8: return family == SMX_GFX942 ? e4m3_fnuz : e4m3;
    case BF8: return family == SMX_GFX942 ? e5m2_fnuz : e5m2;
    case FP6: return e2m3;
    case BF6: return e3m2;
    case FP4: return e2m1;
    default: return (small_format){.bits = 32};
    }
}

static int bits_of(element e) {
    return format_of(e, SMX_GFX950).bits;
}

static bool is_small(element e) {
    return e >= FP8;
}

static inline u32 next_noise(u32 noise) {
    return noise << 1 ^ (noise >> 31 ? 197 : 0);
}

/* ---- Elements in registers. One of six bits may run on into the next register. ---- */

static void take(u32 *row, const u32 *registers, int first, int bits, int lanes) {
    const u32 *low = registers + first / 32 * lanes;
    int shift = first % 32;
    u32 mask = ones(bits);
    EVERY_LANE (lane, lanes)
        row[lane] = low[lane] >> shift & mask;
    if (shift + bits > 32)
        EVERY_LANE (lane, lanes)
            row[lane] |= low[lanes + lane] << (32 - shift) & mask;
}

static void put(u32 *registers, const u32 *row, int first, int bits, int lanes) {
    u32 *low = registers + first / 32 * lanes;
    int shift = first % 32;
    u32 kept = ~(u32)(ones(bits) << shift);
    EVERY_LANE (lane, lanes)
        low[lane] = (low[lane] & kept) | row[lane] << shift;
    if (shift + bits > 32)
        EVERY_LANE (lane, lanes)
            low[lanes + lane] = row[lane] >> (32 - shift);
}

/* ---- Running ---- */

static bool keeps(const smx_wave *wave, element e, unsigned denormals) {
    return e > HALF || smx_denormals_of(wave->mode, e == SINGLE) & denormals;
}

static void to_f32(u32 *row, element from, const smx_wave *wave) {
    int lanes = wave->lanes;
    if (!keeps(wave, from, SMX_DENORMAL_INPUTS))
        flush_rows(row, row, from == HALF ? F16 : F32, lanes);
    if (is_small(from)) widen_row(row, format_of(from, wave->family), lanes);
    if (from == HALF)
        EVERY_LANE (lane, lanes)
            row[lane] = bits_of_f32(f32_of_f16(row[lane]));
    if (from == BRAIN)
        EVERY_LANE (lane, lanes)
            row[lane] <<= 16;
}

/* Under FP16_OVFL an 8-bit infinity saturates too, as the manuals say, except on gfx12. */
static void from_f32(u32 *row, element to, const u32 *noise, const smx_wave *wave) {
    bool saturates = wave->mode & SMX_FP16_OVFL;
    narrowing how = {noise, saturates, saturates && is_small(to) && wave->family != SMX_GFX12};
    if (to != SINGLE) narrow_row(row, format_of(to, wave->family), how, wave->lanes);
    if (!keeps(wave, to, SMX_DENORMAL_RESULTS))
        flush_rows(row, row, to == HALF ? F16 : F32, wave->lanes);
}

/* Where op_sel puts a result that does not fill its register. */
static int first_result_bit(const conversion *c, unsigned op_sel) {
    int bits = c->count * bits_of(c->to);
    return bits == 8 ? 8 * (op_sel >> 2) : bits == 16 ? 16 * (op_sel >> 3) : 0;
}

/* Likewise for the source. gfx12 numbers its bytes with the two bits swapped. */
static int first_source_bit(const conversion *c, unsigned op_sel, smx_family family) {
    int bits = c->count * bits_of(c->from);
    if (bits == 8 && family == SMX_GFX12) return 16 * (op_sel & 1) + 8 * (op_sel >> 1 & 1);
    return bits == 8 ? 8 * (op_sel & 3) : bits == 16 ? 16 * (op_sel & 1) : 0;
}

static int source_count(const conversion *c) {
    return 1 + !!(c->flags & (NOISY | TWO_INPUTS)) + !!(c->flags & SCALED);
}

/* To the stages of lanewise.h, every operand is plain bits. neg and abs are an f32's. */
static const smx_lanewise as_bits = {.result = RAW, .flags = OWN_DENORMALS};
static const smx_lanewise as_f32 = {.result = F32, .flags = OWN_DENORMALS};

static bool gives_one_f32(const conversion *c) {
    return c->to == SINGLE && c->count == 1;
}

static void convert(smx_wave *wave, const smx_step *step) {
    _Alignas(64) u32 space[3][2 * SMX_MOST_LANES], row[SMX_MOST_LANES], noise[SMX_MOST_LANES];
    _Alignas(64) u32 result[SMX_WIDEST_RESULT * SMX_MOST_LANES];
    const conversion *c = step->operation;
    const smx_instruction *instruction = &step->instruction;
    smx_pass pass = {wave, step, gives_one_f32(c) ? &as_f32 : &as_bits, .written = smx_exec(wave)};
    int lanes = wave->lanes, sources = source_count(c), inputs = c->flags & TWO_INPUTS ? 2 : 1;

    const u32 *in[3] = {space[0], space[1], space[2]};
    for (int i = 0; i < sources; i++)
        in[i] = smx_read_source(&pass, i, space[i]);
    if (c->flags & NOISY) memcpy(noise, in[1], lanes * sizeof *noise);
    memcpy(result, smx_row(wave, instruction->dst.index),
           instruction->dst.dwords * lanes * sizeof *result);

    int from = first_source_bit(c, instruction->alu.op_sel, wave->family),
        from_bits = bits_of(c->from);
    int to = first_result_bit(c, instruction->alu.op_sel), to_bits = bits_of(c->to);
    u32 limit = F32_INFINITY - (c->to != SINGLE); /* FP16_OVFL must see that it was finite */
    for (int i = 0; i < c->count; i++) {
        take(row, in[i % inputs], from + i / inputs * from_bits, from_bits, lanes);
        to_f32(row, c->from, wave);
        if (c->flags & SCALED) scale_row(row, in[sources - 1], is_small(c->to), limit, lanes);
        from_f32(row, c->to, c->flags & NOISY ? noise : NULL, wave);
        put(result, row, to + i * to_bits, to_bits, lanes);
        if (c->flags & NOISY)
            EVERY_LANE (lane, lanes)
                noise[lane] = next_noise(noise[lane]);
    }
    smx_finish_result(&pass, result);
    smx_write_result(&pass, result);
}

/* ---- Binding ---- */

static int registers_for(int count, element e) {
    return (count * bits_of(e) + 31) / 32;
}

/* It decides what a constant is. */
static smx_type type_of(element e) {
    return e == HALF ? F16X2 : e == BRAIN ? BF16X2 : e == SINGLE ? F32 : U32;
}

static const char *check_modifiers(const conversion *c, const smx_alu_modifiers *alu, int inputs) {
    unsigned signed_sources = c->flags & SCALED ? 1u << (source_count(c) - 1) : 0;
    if (c->from == SINGLE && c->count == inputs) signed_sources |= ones(inputs);
    if ((alu->neg | alu->abs) & ~signed_sources) return "neg or abs of that source";
    return (alu->omod || alu->clamp) && !gives_one_f32(c) ? "its omod or clamp" : NULL;
}

static const char *bind(smx_step *step, const smx_machine *machine) {
    const conversion *c = step->operation;
    const smx_instruction *instruction = &step->instruction;
    int inputs = c->flags & TWO_INPUTS ? 2 : 1;
    for (int i = 0; i < source_count(c); i++) {
        smx_operand operand = instruction->src[i];
        if (operand.dwords != (i < inputs ? registers_for(c->count / inputs, c->from) : 1) ||
            (operand.dwords > 2 && operand.place != SMX_VECTOR))
            return "its sources";
        smx_bind_source(step, i, i < inputs ? type_of(c->from) : F32);
    }
    if (instruction->dst.place != SMX_VECTOR ||
        instruction->dst.dwords != registers_for(c->count, c->to))
        return "its destination";
    step->run = convert;
    bool is_part = c->count * bits_of(c->to) < 32;
    const char *refusal = check_modifiers(c, &instruction->alu, inputs);
    return refusal ? refusal
                   : smx_bind_lanes(step, machine, SMX_COMPUTES | (is_part ? SMX_MERGES : 0));
}

/* clang-format off */
#define EIGHT_BITS(x, X)                                                                           \
    {"v_cvt_f32_" x,                       SINGLE, X,      1},                                     \
    {"v_cvt_pk_f32_" x,                    SINGLE, X,      2},                                     \
    {"v_cvt_pk_" x "_f32",                 X,      SINGLE, 2,  TWO_INPUTS},                        \
    {"v_cvt_sr_" x "_f32",                 X,      SINGLE, 1,  NOISY},                             \
    {"v_cvt_scalef32_f32_" x,              SINGLE, X,      1,  SCALED},                            \
    {"v_cvt_scalef32_f16_" x,              HALF,   X,      1,  SCALED},                            \
    {"v_cvt_scalef32_sr_" x "_f32",        X,      SINGLE, 1,  SCALED | NOISY},                    \
    {"v_cvt_scalef32_sr_" x "_f16",        X,      HALF,   1,  SCALED | NOISY},                    \
    {"v_cvt_scalef32_sr_" x "_bf16",       X,      BRAIN,  1,  SCALED | NOISY}

#define PACKS(pk, x, X, count)                                                                     \
    {"v_cvt_scalef32_" pk "_f32_" x,       SINGLE, X,      count, SCALED},                         \
    {"v_cvt_scalef32_" pk "_f16_" x,       HALF,   X,      count, SCALED},                         \
    {"v_cvt_scalef32_" pk "_bf16_" x,      BRAIN,  X,      count, SCALED},                         \
    {"v_cvt_scalef32_" pk "_" x "_f16",    X,      HALF,   count, SCALED},                         \
    {"v_cvt_scalef32_" pk "_" x "_bf16",   X,      BRAIN,  count, SCALED}

#define NOISY_PACKS(pk, x, X, count)                                                               \
    {"v_cvt_scalef32_sr_" pk "_" x "_f32",  X,     SINGLE, count, SCALED | NOISY},                 \
    {"v_cvt_scalef32_sr_" pk "_" x "_f16",  X,     HALF,   count, SCALED | NOISY},                 \
    {"v_cvt_scalef32_sr_" pk "_" x "_bf16", X,     BRAIN,  count, SCALED | NOISY}

static const conversion conversions[] = {
    EIGHT_BITS("fp8", FP8),         PACKS("pk", "fp8", FP8, 2),
    EIGHT_BITS("bf8", BF8),         PACKS("pk", "bf8", BF8, 2),
    PACKS("pk32", "fp6", FP6, 32),  NOISY_PACKS("pk32", "fp6", FP6, 32),
    PACKS("pk32", "bf6", BF6, 32),  NOISY_PACKS("pk32", "bf6", BF6, 32),
    PACKS("pk", "fp4", FP4, 2),     NOISY_PACKS("pk", "fp4", FP4, 2),
    {"v_cvt_scalef32_pk_fp8_f32",     FP8,   SINGLE, 2,  SCALED | TWO_INPUTS},
    {"v_cvt_scalef32_pk_bf8_f32",     BF8,   SINGLE, 2,  SCALED | TWO_INPUTS},
    {"v_cvt_scalef32_pk_fp4_f32",     FP4,   SINGLE, 2,  SCALED | TWO_INPUTS},
    {"v_cvt_scalef32_2xpk16_fp6_f32", FP6,   SINGLE, 32, SCALED | TWO_INPUTS},
    {"v_cvt_scalef32_2xpk16_bf6_f32", BF6,   SINGLE, 32, SCALED | TWO_INPUTS},
    {"v_cvt_sr_f16_f32",              HALF,  SINGLE, 1,  NOISY},
    {"v_cvt_sr_bf16_f32",             BRAIN, SINGLE, 1,  NOISY},
};
/* clang-format on */

const smx_table FOR_THIS_ISA(smx_small_floats) = SMX_TABLE(conversions, bind);

LOOP1(prng, u32, u32, next_noise(a))
static const smx_lanewise noise_operations[] = {{"v_prng_b32", prng, U32, {U32}}};
LANEWISE_TABLE(smx_noise, noise_operations);
