/* Arithmetic in f32 and f16. A sum or a product of two f16 can be rounded to f32 first without
 * changing what it rounds to, so the f32 loops serve for both. */
#include "../halves.h"
#include "lanewise.h"

typedef f32 real;
typedef u32 word;
enum {
    FRACTION_BITS = 23,
    BIAS = 127,
    DIVISION_SCALE = 64,
    DIVISION_GAP = 96,
    TINY_NUMERATOR = 24
};
#include "real.h"

/* Rounding to odd leaves the final rounding, to two bits fewer or less, as if it were the only one.
 */
static inline f32 odd_f32(f64 value) {
    f32 near = (f32)value;
    return from_bits((bits(near) - (fabs(near) > fabs(value))) | (near != value));
}

/* Each of a, b and c is an f16, so the f64 sum is exact wherever that could matter. */
static inline f32 fma_for_f16(f32 a, f32 b, f32 c) {
    return odd_f32((f64)a * b + c);
}

/* The product is exact in f64, and the sum is rounded to odd there. */
static inline f64 odd_fma(f32 a, f32 b, f32 c) {
    f64 product = (f64)a * b, sum = product + c;
    f64 error = fabs(product) > fabs(c) ? product - sum + c : c - sum + product;
    return f64_of_bits((bits_of_f64(sum) - (error * sum < 0)) | (fabs(error) > 0));
}

static inline f32 scaled_fma(f32 a, f32 b, f32 c, int power) {
    return (f32)ldexp(odd_fma(a, b, c), power);
}

/* Flushing judges a result by its full precision, so one that is the least normal only on the
 * denormals' coarser grid becomes zero. When MODE flushes, the sources are still there to ask. */
static inline void flush_near_misses(const smx_rows *rows, bool has_addend) {
    if (smx_denormals_of(rows->mode, true) & SMX_DENORMAL_RESULTS) return;
    u32 is_least[SMX_MOST_LANES];
    EVERY_LANE (lane, rows->lanes)
        is_least[lane] = (rows->out[lane] & ~SIGN) == 1 << FRACTION_BITS;
    EACH_LANE (lane, mask_of_row(is_least, rows->lanes)) {
        f32 a = from_bits(rows->in[0][lane]), b = from_bits(rows->in[1][lane]);
        f32 doubled = scaled_fma(a, b, has_addend ? from_bits(rows->in[2][lane]) : 0, 1);
        if (exponent(doubled) < 2) rows->out[lane] &= SIGN;
    }
}

static void multiply_f32(const smx_rows *rows) {
    multiply(rows);
    flush_near_misses(rows, false);
}

static void fused_f32(const smx_rows *rows) {
    fused(rows);
    flush_near_misses(rows, true);
}

static inline f32 flushed(f32 x) {
    return exponent(x) ? x : from_bits(bits(x) & SIGN);
}

static inline f32 product_in_f16(f32 a, f32 b, uint32_t mode) {
    u32 half = f16_of_f32(a * b, smx_rounding_of(mode, false));
    return f32_of_f16(f16_under_mode(half, a * b, mode & ~SMX_DENORMALS));
}

/* Exact in f64, so it is rounded once. */
static inline f32 times_power(f32 x, i32 power) {
    return (f32)(x * f64_of_bits((u64)(CLAMP(power, -300, 300) + 1023) << 52));
}

/* ---- Graphics' own: zero times anything is zero; and the face of a cube that a vector meets ----
 */

static inline bool has_zero(f32 a, f32 b) {
    return (a == 0) | (b == 0);
}

#define ON_FACE(x_face, y_face, z_face)                                                            \
    (fabs(c) >= fabs(a) && fabs(c) >= fabs(b) ? (z_face) : fabs(b) >= fabs(a) ? (y_face) : (x_face))

static inline f32 for_lighting(f32 a, f32 b, f32 c) {
    return !(b > -0x1.fffffep127f) | !(c > 0) ? -0x1.fffffep127f : has_zero(a, b) ? 0 : a * b;
}

/* clang-format off */
FUSED(fused_f16,       fma_for_f16(a, b, c))
FUSED(mixed_to_f16,    odd_f32(odd_fma(a, b, c)))
FUSED(unfused,         flushed(a * b) + c)
FUSED(unfused_f16,     product_in_f16(a, b, rows.mode) + c)
UNARY(fract_f16,       fraction(a, 1 - 0x1p-11f))
BINARY(dx9_multiply,   has_zero(a, b) ? 0 : a * b)
FUSED(dx9_fused,       has_zero(a, b) ? 0 + c : fma(a, b, c))
FUSED(dx9_unfused,     (has_zero(a, b) ? 0 : flushed(a * b)) + c)

LOOP2(load_exponent,   f32, f32, i32,      settled(times_power(a, b), a, a, rows.mode))
LOOP2(ldexp_f16,       f32, f32, i32,      settled(times_power(a, CLAMP(b, -60, 60)), a, a, rows.mode))
LOOP3(div_fixup_f16,   f32, f32, f32, f32, fix_quotient(is_finite(a) ? a : 0x1p20f, b, c, rows.mode))
LOOP3(lighting,        f32, f32, f32, f32, for_lighting(a, b, c))
LOOP3(cube_face,       f32, f32, f32, f32, ON_FACE(0 + (a < 0), 2 + (b < 0), 4 + (c < 0)))
LOOP3(cube_s,          f32, f32, f32, f32, ON_FACE(a < 0 ? c : -c, a, c < 0 ? -a : a))
LOOP3(cube_t,          f32, f32, f32, f32, ON_FACE(-b, b < 0 ? -c : c, -b))
LOOP3(cube_axis,       f32, f32, f32, f32, 2 * ON_FACE(a, b, c))

#define F16S {F16, F16, F16}
#define F32S {F32, F32, F32}

static const smx_lanewise operations[] = {
    {"?_add_f32",                            add,            F32, {F32, F32}},
    {"?_add_f16",                            add,            F16, {F16, F16}},
    {"v_pk_add_f32",                         add,            F32, {F32, F32}, PACKED},
    {"v_pk_add_f16",                         add,            F16, {F16, F16}, PACKED},
    {"?_sub_f32",                            subtract,       F32, {F32, F32}},
    {"?_sub_f16",                            subtract,       F16, {F16, F16}},
    {"v_subrev_f32",                         subtract_from,  F32, {F32, F32}},
    {"v_subrev_f16",                         subtract_from,  F16, {F16, F16}},
    {"?_mul_f32",                            multiply_f32,   F32, {F32, F32}},
    {"?_mul_f16",                            multiply,       F16, {F16, F16}},
    {"v_pk_mul_f32",                         multiply_f32,   F32, {F32, F32}, PACKED},
    {"v_pk_mul_f16",                         multiply,       F16, {F16, F16}, PACKED},

    {"v_fma_f32 ?_fmaak_f32 ?_fmamk_f32",    fused_f32,      F32, F32S},
    {"?_fmac_f32",                           fused_f32,      F32, F32S,       ACCUMULATES},
    {"v_pk_fma_f32",                         fused_f32,      F32, F32S,       PACKED},
    {"v_fma_f16 v_fmaak_f16 v_fmamk_f16",    fused_f16,      F16, F16S,       KEEPS_HALF},
    {"v_fma_legacy_f16",                     fused_f16,      F16, F16S},
    {"?_fmac_f16",                           fused_f16,      F16, F16S,       ACCUMULATES},
    {"v_pk_fma_f16",                         fused_f16,      F16, F16S,       PACKED},
    {"v_pk_fmac_f16",                        fused_f16,      F16, F16S,       PACKED | ACCUMULATES},
    {"v_fma_mix_f32",                        fused_f32,      F32, F32S,       MIXED},
    {"v_fma_mixlo_f16",                      mixed_to_f16,   F16, F32S,       MIXED | KEEPS_HALF},
    {"v_fma_mixhi_f16",                      mixed_to_f16,   F16, F32S,       MIXED | TO_HIGH},
    {"v_mad_f32 v_madak_f32 v_madmk_f32",    unfused,        F32, F32S,       FLUSHES},
    {"v_mac_f32",                            unfused,        F32, F32S,       FLUSHES | ACCUMULATES},
    {"v_mad_f16",                            unfused_f16,    F16, F16S,       FLUSHES | KEEPS_HALF},
    {"v_mad_legacy_f16 v_mad?k_f16",         unfused_f16,    F16, F16S,       FLUSHES},
    {"v_mac_f16",                            unfused_f16,    F16, F16S,       FLUSHES | ACCUMULATES},

    {"?_min_f32 ?_min_num_f32",              min,            F32, {F32, F32}, SELECTS},
    {"?_min_f16 ?_min_num_f16",              min,            F16, {F16, F16}, SELECTS},
    {"v_pk_min_f16 v_pk_min_num_f16",        min,            F16, {F16, F16}, PACKED},
    {"?_max_f32 ?_max_num_f32",              max,            F32, {F32, F32}, SELECTS},
    {"?_max_f16 ?_max_num_f16",              max,            F16, {F16, F16}, SELECTS},
    {"v_pk_max_f16 v_pk_max_num_f16",        max,            F16, {F16, F16}, PACKED},
    {"v_min3_*f32",                          min3,           F32, F32S,       SELECTS},
    {"v_min3_*f16",                          min3,           F16, F16S,       KEEPS_HALF | SELECTS},
    {"v_max3_*f32",                          max3,           F32, F32S,       SELECTS},
    {"v_max3_*f16",                          max3,           F16, F16S,       KEEPS_HALF | SELECTS},
    {"v_med3_*f32",                          med3,           F32, F32S,       SELECTS},
    {"v_med3_*f16",                          med3,           F16, F16S,       KEEPS_HALF | SELECTS},
    {"v_minmax_*f32",                        minmax,         F32, F32S,       SELECTS},
    {"v_minmax_*f16",                        minmax,         F16, F16S,       SELECTS},
    {"v_maxmin_*f32",                        maxmin,         F32, F32S,       SELECTS},
    {"v_maxmin_*f16",                        maxmin,         F16, F16S,       SELECTS},
    {"?_minimum_f32",                        minimum,        F32, {F32, F32}, SELECTS},
    {"?_minimum_f16",                        minimum,        F16, {F16, F16}, SELECTS},
    {"v_pk_minimum_f16",                     minimum,        F16, {F16, F16}, PACKED},
    {"?_maximum_f32",                        maximum,        F32, {F32, F32}, SELECTS},
    {"?_maximum_f16",                        maximum,        F16, {F16, F16}, SELECTS},
    {"v_pk_maximum_f16",                     maximum,        F16, {F16, F16}, PACKED},
    {"v_minimum3_f32",                       minimum3,       F32, F32S,       SELECTS},
    {"v_minimum3_f16",                       minimum3,       F16, F16S,       SELECTS},
    {"v_pk_minimum3_f16",                    minimum3,       F16, F16S,       PACKED},
    {"v_maximum3_f32",                       maximum3,       F32, F32S,       SELECTS},
    {"v_maximum3_f16",                       maximum3,       F16, F16S,       SELECTS},
    {"v_pk_maximum3_f16",                    maximum3,       F16, F16S,       PACKED},
    {"v_minimummaximum_f32",                 minimummaximum, F32, F32S,       SELECTS},
    {"v_minimummaximum_f16",                 minimummaximum, F16, F16S,       SELECTS},
    {"v_maximumminimum_f32",                 maximumminimum, F32, F32S,       SELECTS},
    {"v_maximumminimum_f16",                 maximumminimum, F16, F16S,       SELECTS},

    {"?_floor_f32",                          round_down,     F32, {F32},      NEAREST},
    {"?_floor_f16",                          round_down,     F16, {F16},      NEAREST},
    {"?_ceil_f32",                           round_up,       F32, {F32},      NEAREST},
    {"?_ceil_f16",                           round_up,       F16, {F16},      NEAREST},
    {"?_trunc_f32",                          round_inward,   F32, {F32},      NEAREST},
    {"?_trunc_f16",                          round_inward,   F16, {F16},      NEAREST},
    {"?_rndne_f32",                          round_nearest,  F32, {F32},      NEAREST},
    {"?_rndne_f16",                          round_nearest,  F16, {F16},      NEAREST},
    {"v_fract_f32",                          fract,          F32, {F32}},
    {"v_fract_f16",                          fract_f16,      F16, {F16}},
    {"v_frexp_mant_f32",                     frexp_mant,     F32, {F32}},
    {"v_frexp_mant_f16",                     frexp_mant,     F16, {F16}},
    {"v_frexp_exp_i32_f32",                  frexp_exp,      I32, {F32}},
    {"v_frexp_exp_i16_f16",                  frexp_exp,      I16, {F16}},
    {"v_ldexp_f32",                          load_exponent,  F32, {F32, I32}},
    {"v_ldexp_f16",                          ldexp_f16,      F16, {F16, I16}},

    {"v_div_scale_f32",                      first_division_step, F32, F32S},
    {"v_div_fmas_f32",                       last_division_step,  F32, F32S,  READS_VCC | KEEPS_INPUTS},
    {"v_div_fixup_f32",                      div_fixup,      F32, F32S,       SELECTS | KEEPS_FIRST},
    {"v_div_fixup_f16",                      div_fixup_f16,  F16, F16S,       KEEPS_HALF | SELECTS | KEEPS_FIRST},
    {"v_div_fixup_legacy_f16",               div_fixup_f16,  F16, F16S,       SELECTS | KEEPS_FIRST},

    {"v_mul_legacy_f32 v_mul_dx9_zero_f32",  dx9_multiply,   F32, {F32, F32}},
    {"v_fma_dx9_zero_f32",                   dx9_fused,      F32, F32S,       FLUSHES},
    {"v_fmac_dx9_zero_f32",                  dx9_fused,      F32, F32S,       FLUSHES | ACCUMULATES},
    {"v_mad_legacy_f32",                     dx9_unfused,    F32, F32S,       FLUSHES},
    {"v_mullit_f32",                         lighting,       F32, F32S},
    {"v_cubeid_f32",                         cube_face,      F32, F32S},
    {"v_cubesc_f32",                         cube_s,         F32, F32S},
    {"v_cubetc_f32",                         cube_t,         F32, F32S},
    {"v_cubema_f32",                         cube_axis,      F32, F32S},
};
/* clang-format on */

LANEWISE_TABLE(smx_floats, operations);
