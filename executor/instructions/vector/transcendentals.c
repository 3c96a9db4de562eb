/* Reciprocals, roots, exponentials, logarithms, sines and cosines. No CDNA card has been measured,
 * so those are assumed to give RDNA's bits. MODE's rounding has no effect. */
#include "cubics.h"
#include "lanewise.h"

static inline u32 unless_nan(u32 x, u32 y, uint32_t mode) {
    return blend(size_of(x) > INFINITE, x | (mode & SMX_IEEE ? 0x400000 : 0), y);
}

/* An f16 result is the f32 one, rounded. FP16_OVFL takes a pole for an overflow. */
static inline u32 for_f16(u32 x, u32 y) {
    bool is_infinite = size_of(y) == INFINITE, was_finite = size_of(x) < INFINITE;
    return y - (is_infinite & was_finite);
}

#define F32_LOOP(name, function) LOOP1(name, u32, u32, unless_nan(a, function(a), rows.mode))
#define F16_LOOP(name, function)                                                                   \
    LOOP1(name, u32, u32, unless_nan(a, for_f16(a, function(a)), rows.mode))

/* clang-format off */
F32_LOOP(rcp_f32,  smx_rcp)   F16_LOOP(rcp_f16, smx_rcp)
F32_LOOP(rsq_f32,  smx_rsq)   F16_LOOP(rsq_f16, smx_rsq)
F32_LOOP(exp_f32,  smx_exp)   F16_LOOP(exp_f16, smx_exp_for_f16)
F32_LOOP(root,     smx_sqrt)
F32_LOOP(sine,     smx_sin)
F32_LOOP(cosine,   smx_cos)
F32_LOOP(far_log,  smx_log)
    /* clang-format on */

    static void log_f32(const smx_rows *rows) {
    u32 x[SMX_MOST_LANES], is_near[SMX_MOST_LANES];
    int lanes = rows->lanes;
    EVERY_LANE (lane, lanes) {
        x[lane] = rows->in[0][lane];
        is_near[lane] = smx_is_near_one(x[lane]);
    }
    far_log(rows);
    EACH_LANE (lane, mask_of_row(is_near, lanes))
        rows->out[lane] = smx_log_near_one(x[lane]);
}

static void log_f16(const smx_rows *rows) {
    log_f32(rows);
    EVERY_LANE (lane, rows->lanes) {
        u32 y = rows->out[lane];
        rows->out[lane] = y == (SIGN_BIT | INFINITE) ? y - 1 : y;
    }
}

/* ---- f64. The hardware's results are good to 2^29 units of the last place; these are exact. ----
 */

static inline f64 settled(f64 x, f64 y, uint32_t mode) {
    u64 quiet = mode & SMX_IEEE ? UINT64_C(1) << 51 : 0;
    return y == y ? y : f64_of_bits(x != x ? bits_of_f64(x) | quiet : UINT64_C(0xfff8) << 48);
}

/* clang-format off */
LOOP1(rcp_f64,  f64, f64, settled(a, 1 / a, rows.mode))
LOOP1(rsq_f64,  f64, f64, settled(a, 1 / sqrt(a), rows.mode))
LOOP1(sqrt_f64, f64, f64, settled(a, sqrt(a), rows.mode))

/* The hardware holds 1,184 bits of 2 / pi, as GoC (bjacob/goc) found on a gfx1201. */
static const u64 two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x5603304600000000, 0};
/* clang-format on */

/* 53 bits of 2 / pi, from the first that can matter to the sine of x. Those of a huge x are scaled
 * up, and a denormal is truncated. */
static inline f64 part_of_two_over_pi(f64 x, u32 part) {
    enum { WORDS = sizeof two_over_pi / sizeof *two_over_pi };
    int exponent = (int)field(bits_of_f64(x), 52, 11);
    int first = 53 * (int)(part & 31) + MAX(exponent - 1077, 0);
    if (first / 64 >= WORDS - 1) return 0;

    const u64 *words = two_over_pi + first / 64;
    u64 bits = (words[0] << first % 64 | words[1] >> 1 >> (63 - first % 64)) >> 11;
    int power = (exponent >= 1968 ? 128 : 0) - 53 - first;
    return ldexp((f64)(bits & ~ones(MAX(-1074 - power, 0))), power);
}

LOOP2(trig_preop, f64, f64, u32, part_of_two_over_pi(a, b))

/* These flush f32's denormals, whatever MODE says. */
#define FLUSHING (NEAREST | OWN_DENORMALS)

/* clang-format off */
static const smx_lanewise operations[] = {
    {"v_rcp_f32 v_s_rcp_f32 v_rcp_iflag_f32",  rcp_f32,    F32, {F32},      FLUSHING},
    {"v_rsq_f32 v_s_rsq_f32",                  rsq_f32,    F32, {F32},      FLUSHING},
    {"v_sqrt_f32 v_s_sqrt_f32",                root,       F32, {F32},      FLUSHING},
    {"v_exp_f32 v_s_exp_f32 v_exp_legacy_f32", exp_f32,    F32, {F32},      FLUSHING},
    {"v_log_f32 v_s_log_f32 v_log_legacy_f32", log_f32,    F32, {F32},      FLUSHING},
    {"v_sin_f32",                              sine,       F32, {F32},      NEAREST},
    {"v_cos_f32",                              cosine,     F32, {F32},      NEAREST},
    {"v_rcp_f16 v_s_rcp_f16",                  rcp_f16,    F16, {F16},      NEAREST},
    {"v_rsq_f16 v_s_rsq_f16",                  rsq_f16,    F16, {F16},      NEAREST},
    {"v_sqrt_f16 v_s_sqrt_f16",                root,       F16, {F16},      NEAREST},
    {"v_exp_f16 v_s_exp_f16",                  exp_f16,    F16, {F16},      NEAREST},
    {"v_log_f16 v_s_log_f16",                  log_f16,    F16, {F16},      NEAREST},
    {"v_sin_f16",                              sine,       F16, {F16},      NEAREST},
    {"v_cos_f16",                              cosine,     F16, {F16},      NEAREST},
    {"v_rcp_f64",                              rcp_f64,    F64, {F64},      NEAREST},
    {"v_rsq_f64",                              rsq_f64,    F64, {F64},      NEAREST},
    {"v_sqrt_f64",                             sqrt_f64,   F64, {F64},      NEAREST},
    {"v_trig_preop_f64",                       trig_preop, F64, {F64, U32}, NEAREST | OWN_DENORMALS},
};
/* clang-format on */

LANEWISE_TABLE(smx_transcendentals, operations);
