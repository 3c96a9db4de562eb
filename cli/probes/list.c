#include "list.h"

#include <stdio.h>
#include <string.h>

enum {
    GFX908 = 1 << SMX_GFX908,
    GFX90A = 1 << SMX_GFX90A,
    GFX942 = 1 << SMX_GFX942,
    GFX950 = 1 << SMX_GFX950,
    GFX11 = 1 << SMX_GFX11,
    GFX12 = 1 << SMX_GFX12,
    OLD_CDNA = GFX908 | GFX90A,
    NEW_CDNA = GFX942 | GFX950,
    CDNA = OLD_CDNA | NEW_CDNA,
    RDNA = GFX11 | GFX12,
    ALL = CDNA | RDNA
};

// clang-format off
#define F16 {SOFTMMA_F16, 1}
#define F32 {SOFTMMA_F32, 1}
#define F64 {SOFTMMA_F64, 1}
#define BF16 {SOFTMMA_BF16, 1}
#define MANY(count, format) {SOFTMMA_##format, count}
#define F16X2 MANY(2, F16)
#define BF16X2 MANY(2, BF16)
#define F32X2 MANY(2, F32)
#define BITS MANY(1, I32)
#define SIXES MANY(6, I32) /* 32 floats of six bits */

/* An operation whose sources and result are of one format. */
#define UNARY(name, families, basis, type) {name, families, basis, type, {type}}
#define BINARY(name, families, basis, type) {name, families, basis, type, {type, type}}
#define TERNARY(name, families, basis, type) {name, families, basis, type, {type, type, type}}

#define F16_F32(SHAPE, stem, families, basis) \
    SHAPE(stem "_f16", families, basis, F16), SHAPE(stem "_f32", families, basis, F32)
#define EACH_WIDTH(SHAPE, stem, families, basis) \
    F16_F32(SHAPE, stem, families, basis), SHAPE(stem "_f64", families, basis, F64)

/* gfx950's conversions, for each narrow format of a size. The last source is the scale. */
#define SCALED(name, result, ...) {"v_cvt_scalef32_" name, GFX950, FROM_GUESSES, result, {__VA_ARGS__, F32}}
#define SCALED_8(x) \
    SCALED("f32_" x, F32, BITS),          SCALED("f16_" x, F16, BITS), \
    SCALED("pk_f32_" x, F32X2, BITS),     SCALED("pk_f16_" x, F16X2, BITS), \
    SCALED("pk_bf16_" x, BF16X2, BITS),   SCALED("pk_" x "_f32", BITS, F32, F32), \
    SCALED("pk_" x "_f16", BITS, F16X2),  SCALED("pk_" x "_bf16", BITS, BF16X2), \
    SCALED("sr_" x "_f32", BITS, F32, BITS), SCALED("sr_" x "_f16", BITS, F16, BITS), \
    SCALED("sr_" x "_bf16", BITS, BF16, BITS)
#define SCALED_6(x) \
    SCALED("pk32_f32_" x, MANY(32, F32), SIXES),   SCALED("pk32_f16_" x, MANY(32, F16), SIXES), \
    SCALED("pk32_bf16_" x, MANY(32, BF16), SIXES), \
    SCALED("2xpk16_" x "_f32", SIXES, MANY(16, F32), MANY(16, F32)), \
    SCALED("pk32_" x "_f16", SIXES, MANY(32, F16)), SCALED("pk32_" x "_bf16", SIXES, MANY(32, BF16)), \
    SCALED("sr_pk32_" x "_f32", SIXES, MANY(32, F32), BITS), \
    SCALED("sr_pk32_" x "_f16", SIXES, MANY(32, F16), BITS), \
    SCALED("sr_pk32_" x "_bf16", SIXES, MANY(32, BF16), BITS)
#define PLAIN_8(x) \
    {"v_cvt_f32_" x,        NEW_CDNA | GFX12, FROM_REPORTS, F32,   {BITS}}, \
    {"v_cvt_pk_f32_" x,     NEW_CDNA | GFX12, FROM_REPORTS, F32X2, {BITS}}, \
    {"v_cvt_pk_" x "_f32",  NEW_CDNA | GFX12, FROM_REPORTS, BITS,  {F32, F32}}, \
    {"v_cvt_sr_" x "_f32",  NEW_CDNA | GFX12, FROM_REPORTS, BITS,  {F32, BITS}}

/* v_div_scale's first source is always one of the others. v_div_fmas takes VCC from the noise. */
#define DIVISION(x, type) \
    {"v_div_scale_" x ".denominator", ALL, FROM_REPORTS, type, {type, type}, "v_div_scale_" x " %0, VCC, %1, %1, %2"}, \
    {"v_div_scale_" x ".numerator",   ALL, FROM_REPORTS, type, {type, type}, "v_div_scale_" x " %0, VCC, %2, %1, %2"}, \
    {"v_div_scale_" x ".vcc",         ALL, FROM_REPORTS, BITS, {type, type}, \
     "v_div_scale_" x " %1, VCC, %2, %1, %2; v_cndmask_b32_e64 %0, 0, 1, VCC"}, \
    {"v_div_fmas_" x, ALL, FROM_REPORTS, type, {type, type, type}, \
     "v_cmp_lt_" x " VCC, 0, %0; v_div_fmas_" x " %0, %1, %2, %3"}

const probe all_probes[] = {
    F16_F32(UNARY, "v_exp", ALL, FROM_CAPTURES),
    F16_F32(UNARY, "v_log", ALL, FROM_CAPTURES),
    UNARY("v_rcp_f32",        ALL,      FROM_CAPTURES, F32),
    UNARY("v_rsq_f32",        ALL,      FROM_CAPTURES, F32),
    UNARY("v_sqrt_f32",       ALL,      FROM_CAPTURES, F32),
    UNARY("v_sin_f32",        ALL,      FROM_CAPTURES, F32),
    UNARY("v_cos_f32",        ALL,      FROM_CAPTURES, F32),
    UNARY("v_rcp_f16",        ALL,      FROM_REPORTS,  F16),
    UNARY("v_rsq_f16",        ALL,      FROM_REPORTS,  F16),
    UNARY("v_sqrt_f16",       ALL,      FROM_REPORTS,  F16),
    UNARY("v_sin_f16",        ALL,      FROM_REPORTS,  F16),
    UNARY("v_cos_f16",        ALL,      FROM_REPORTS,  F16),
    UNARY("v_rcp_iflag_f32",  ALL,      FROM_GUESSES,  F32),
    UNARY("v_exp_legacy_f32", OLD_CDNA, FROM_GUESSES,  F32),
    UNARY("v_log_legacy_f32", OLD_CDNA, FROM_GUESSES,  F32),
    UNARY("v_rcp_f64",        ALL,      FROM_BOUNDS,   F64),
    UNARY("v_rsq_f64",        ALL,      FROM_BOUNDS,   F64),
    UNARY("v_sqrt_f64",       ALL,      FROM_BOUNDS,   F64),
    {"v_trig_preop_f64", ALL, FROM_REPORTS, F64, {F64, BITS}},

    DIVISION("f32", F32),
    DIVISION("f64", F64),
    EACH_WIDTH(TERNARY, "v_div_fixup", ALL, FROM_REPORTS),

    /* The catalogue has RDNA's other dot products. */
    {"v_dot2_f32_f16",       CDNA,   FROM_GUESSES,  F32,  {F16X2, F16X2, F32}},
    {"v_dot2c_f32_f16",      CDNA,   FROM_GUESSES,  F32,  {F16X2, F16X2}},
    {"v_dot2_f32_bf16",      GFX950, FROM_GUESSES,  F32,  {BF16X2, BF16X2, F32}},
    {"v_dot2c_f32_bf16",     GFX950, FROM_GUESSES,  F32,  {BF16X2, BF16X2}},
    {"v_dot2acc_f32_f16",    GFX11,  FROM_REPORTS,  F32,  {F16X2, F16X2}},
    {"v_dot2_bf16_bf16",     RDNA,   FROM_REPORTS,  BF16, {BF16X2, BF16X2, BF16}},
    {"v_dot4_f32_fp8_fp8",   GFX12,  FROM_CAPTURES, F32,  {BITS, BITS, F32}},
    {"v_dot4_f32_fp8_bf8",   GFX12,  FROM_CAPTURES, F32,  {BITS, BITS, F32}},
    {"v_dot4_f32_bf8_fp8",   GFX12,  FROM_CAPTURES, F32,  {BITS, BITS, F32}},
    {"v_dot4_f32_bf8_bf8",   GFX12,  FROM_CAPTURES, F32,  {BITS, BITS, F32}},

    PLAIN_8("fp8"), PLAIN_8("bf8"),
    SCALED_8("fp8"), SCALED_8("bf8"),
    SCALED_6("fp6"), SCALED_6("bf6"),
    SCALED("pk_f32_fp4",     F32X2,  BITS),
    SCALED("pk_f16_fp4",     F16X2,  BITS),
    SCALED("pk_bf16_fp4",    BF16X2, BITS),
    SCALED("pk_fp4_f32",     BITS,   F32, F32),
    SCALED("pk_fp4_f16",     BITS,   F16X2),
    SCALED("pk_fp4_bf16",    BITS,   BF16X2),
    SCALED("sr_pk_fp4_f32",  BITS,   F32X2, BITS),
    SCALED("sr_pk_fp4_f16",  BITS,   F16X2, BITS),
    SCALED("sr_pk_fp4_bf16", BITS,   BF16X2, BITS),
    {"v_cvt_sr_f16_f32",  GFX950, FROM_GUESSES, F16,  {F32, BITS}},
    {"v_cvt_sr_bf16_f32", GFX950, FROM_GUESSES, BF16, {F32, BITS}},

    {"v_cvt_f16_f32",          ALL,    FROM_MANUALS, F16,    {F32}},
    {"v_cvt_f32_f16",          ALL,    FROM_MANUALS, F32,    {F16}},
    {"v_cvt_f32_f64",          ALL,    FROM_MANUALS, F32,    {F64}},
    {"v_cvt_f64_f32",          ALL,    FROM_MANUALS, F64,    {F32}},
    {"v_cvt_f32_bf16",         GFX950, FROM_MANUALS, F32,    {BF16}},
    {"v_cvt_pk_f16_f32",       GFX950, FROM_MANUALS, F16X2,  {F32, F32}},
    {"v_cvt_pk_bf16_f32",      GFX950, FROM_MANUALS, BF16X2, {F32, F32}},
    {"v_cvt_pkrtz_f16_f32",    CDNA,   FROM_MANUALS, F16X2,  {F32, F32}},
    {"v_cvt_pk_rtz_f16_f32",   RDNA,   FROM_MANUALS, F16X2,  {F32, F32}},
    {"v_pack_b32_f16",         ALL,    FROM_REPORTS, F16X2,  {F16, F16}},
    {"v_cvt_f16_i16",          ALL,    FROM_MANUALS, F16,    {BITS}},
    {"v_cvt_f16_u16",          ALL,    FROM_MANUALS, F16,    {BITS}},
    {"v_cvt_f32_i32",          ALL,    FROM_MANUALS, F32,    {BITS}},
    {"v_cvt_f32_u32",          ALL,    FROM_MANUALS, F32,    {BITS}},
    {"v_cvt_i16_f16",          ALL,    FROM_MANUALS, BITS,   {F16}},
    {"v_cvt_u16_f16",          ALL,    FROM_MANUALS, BITS,   {F16}},
    {"v_cvt_i32_f32",          ALL,    FROM_MANUALS, BITS,   {F32}},
    {"v_cvt_u32_f32",          ALL,    FROM_MANUALS, BITS,   {F32}},
    {"v_cvt_i32_f64",          ALL,    FROM_MANUALS, BITS,   {F64}},
    {"v_cvt_u32_f64",          ALL,    FROM_MANUALS, BITS,   {F64}},
    {"v_cvt_flr_i32_f32",      CDNA,   FROM_REPORTS, BITS,   {F32}},
    {"v_cvt_rpi_i32_f32",      CDNA,   FROM_REPORTS, BITS,   {F32}},
    {"v_cvt_floor_i32_f32",    RDNA,   FROM_REPORTS, BITS,   {F32}},
    {"v_cvt_nearest_i32_f32",  RDNA,   FROM_REPORTS, BITS,   {F32}},
    {"v_cvt_pk_u8_f32",        ALL,    FROM_REPORTS, BITS,   {F32, BITS, BITS}},
    {"v_cvt_pknorm_i16_f32",   CDNA,   FROM_MANUALS, BITS,   {F32, F32}},
    {"v_cvt_pknorm_u16_f32",   CDNA,   FROM_MANUALS, BITS,   {F32, F32}},
    {"v_cvt_pk_norm_i16_f32",  RDNA,   FROM_MANUALS, BITS,   {F32, F32}},
    {"v_cvt_pk_norm_u16_f32",  RDNA,   FROM_MANUALS, BITS,   {F32, F32}},

    EACH_WIDTH(BINARY,  "v_add", ALL, FROM_MANUALS),
    F16_F32(BINARY,     "v_sub", ALL, FROM_MANUALS),
    EACH_WIDTH(BINARY,  "v_mul", ALL, FROM_MANUALS),
    EACH_WIDTH(TERNARY, "v_fma", ALL, FROM_MANUALS),
    BINARY("v_fmac_f32",           ALL,      FROM_MANUALS, F32),
    TERNARY("v_mad_f16",           CDNA,     FROM_MANUALS, F16),
    TERNARY("v_mad_f32",           OLD_CDNA, FROM_MANUALS, F32),
    BINARY("v_mul_legacy_f32",     CDNA,     FROM_MANUALS, F32),
    BINARY("v_mul_dx9_zero_f32",   RDNA,     FROM_REPORTS, F32),
    TERNARY("v_fma_dx9_zero_f32",  RDNA,     FROM_REPORTS, F32),
    {"v_add_f32.clamp", ALL, FROM_REPORTS, F32, {F32, F32}, "clamp"},
    {"v_add_f16.clamp", ALL, FROM_REPORTS, F16, {F16, F16}, "clamp"},
    {"v_mul_f32.omod",  ALL, FROM_REPORTS, F32, {F32, F32}, "div:2"},
    {"v_mul_f16.omod",  ALL, FROM_REPORTS, F16, {F16, F16}, "mul:4"},
    {"v_fma_mix_f32",   ALL, FROM_MANUALS, F32, {F16, F16, F32}, "op_sel_hi:[1,1,0]"},
    {"v_fma_mixlo_f16", ALL, FROM_MANUALS, F16, {F32, F32, F32}},
    BINARY("v_pk_add_f16",  ALL,               FROM_MANUALS, F16X2),
    BINARY("v_pk_mul_f16",  ALL,               FROM_MANUALS, F16X2),
    TERNARY("v_pk_fma_f16", ALL,               FROM_MANUALS, F16X2),
    BINARY("v_pk_add_f32",  GFX90A | NEW_CDNA, FROM_MANUALS, F32X2),
    BINARY("v_pk_mul_f32",  GFX90A | NEW_CDNA, FROM_MANUALS, F32X2),
    TERNARY("v_pk_fma_f32", GFX90A | NEW_CDNA, FROM_MANUALS, F32X2),

    EACH_WIDTH(BINARY, "v_min",      CDNA | GFX11, FROM_MANUALS),
    EACH_WIDTH(BINARY, "v_max",      CDNA | GFX11, FROM_MANUALS),
    F16_F32(TERNARY,   "v_max3",     CDNA | GFX11, FROM_MANUALS),
    F16_F32(TERNARY,   "v_med3",     CDNA | GFX11, FROM_REPORTS),
    EACH_WIDTH(BINARY, "v_min_num",  GFX12,        FROM_REPORTS),
    EACH_WIDTH(BINARY, "v_max_num",  GFX12,        FROM_REPORTS),
    F16_F32(TERNARY,   "v_max3_num", GFX12,        FROM_REPORTS),
    F16_F32(TERNARY,   "v_med3_num", GFX12,        FROM_REPORTS),
    EACH_WIDTH(BINARY, "v_minimum",  GFX12,        FROM_REPORTS),
    EACH_WIDTH(BINARY, "v_maximum",  GFX12,        FROM_REPORTS),
    TERNARY("v_maximum3_f32", GFX950 | GFX12, FROM_REPORTS, F32),
    BINARY("v_pk_max_f16",     CDNA | GFX11, FROM_MANUALS, F16X2),
    BINARY("v_pk_max_num_f16", GFX12,        FROM_MANUALS, F16X2),

    EACH_WIDTH(UNARY, "v_floor",      ALL, FROM_MANUALS),
    EACH_WIDTH(UNARY, "v_ceil",       ALL, FROM_MANUALS),
    EACH_WIDTH(UNARY, "v_trunc",      ALL, FROM_MANUALS),
    EACH_WIDTH(UNARY, "v_rndne",      ALL, FROM_MANUALS),
    EACH_WIDTH(UNARY, "v_fract",      ALL, FROM_MANUALS),
    EACH_WIDTH(UNARY, "v_frexp_mant", ALL, FROM_MANUALS),
    {"v_frexp_exp_i16_f16", ALL, FROM_MANUALS, BITS, {F16}},
    {"v_frexp_exp_i32_f32", ALL, FROM_MANUALS, BITS, {F32}},
    {"v_frexp_exp_i32_f64", ALL, FROM_MANUALS, BITS, {F64}},
    {"v_ldexp_f16",         ALL, FROM_MANUALS, F16,  {F16, BITS}},
    {"v_ldexp_f32",         ALL, FROM_MANUALS, F32,  {F32, BITS}},
    {"v_ldexp_f64",         ALL, FROM_MANUALS, F64,  {F64, BITS}},
    {0},
};
// clang-format on

int probe_operand_bits(probe_operand operand) {
    if (operand.format == SOFTMMA_F16 || operand.format == SOFTMMA_BF16) return 16;
    return operand.format == SOFTMMA_F64 ? 64 : 32;
}

int probe_operand_words(probe_operand operand) {
    return (operand.count * probe_operand_bits(operand) + 31) / 32;
}

int probe_case_words(const probe *p) {
    int words = 1 + probe_operand_words(p->result);
    for (int i = 0; i < PROBE_SOURCES; i++)
        words += probe_operand_words(p->sources[i]);
    return words;
}

const char *probe_kernel_name(char name[PROBE_NAME_BYTES], const probe *p) {
    snprintf(name, PROBE_NAME_BYTES, "probe_%s", p->name);
    char *dot = strchr(name, '.');
    if (dot) *dot = '_';
    return name;
}
