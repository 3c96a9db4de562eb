/* Arithmetic in f64. */
#include "lanewise.h"

typedef f64 real;
typedef u64 word;
enum {
    FRACTION_BITS = 52,
    BIAS = 1023,
    DIVISION_SCALE = 128,
    DIVISION_GAP = 768,
    TINY_NUMERATOR = 53
};
#include "real.h"

/* Scaling the addend and the larger factor is exact, unless one leaves the normal range. In a
 * division that is the addend, on its way down to a denormal quotient. Then a constant is added
 * that puts the sum's last bit where the denormal's will be, and taken away again. */
static inline f64 scaled_fma(f64 a, f64 b, f64 c, int power) {
    f64 sum = fma(a, b, c), least_normal = ldexp(0x1p-1022, -power);
    if (power > 0 || fabs(sum) >= least_normal || sum == 0) return ldexp(sum, power);

    f64 offset = copysign(least_normal, sum), high = offset + c, low = offset - high + c;
    f64 rest = fma(a, b, low), error = fma(a, b, low - rest);
    f64 odd_rest =
        from_bits((bits(rest) - (error != 0 && (error < 0) != (rest < 0))) | (error != 0));
    return copysign(ldexp(high + odd_rest - offset, power), sum);
}

static inline f64 times_power(f64 x, i32 power) {
    bool is_normal = power > -BIAS && power <= BIAS;
    return is_normal ? x * power_of_two(power) : ldexp(x, power);
}

LOOP2(load_exponent, f64, f64, i32, settled(times_power(a, b), a, a, rows.mode))

/* clang-format off */
static const smx_lanewise operations[] = {
    {"v_add_f64",               add,                 F64, {F64, F64}},
    {"v_mul_f64",               multiply,            F64, {F64, F64}},
    {"v_fma_f64",               fused,               F64, {F64, F64, F64}},
    {"v_fmac_f64",              fused,               F64, {F64, F64, F64}, ACCUMULATES},
    {"v_min_f64 v_min_num_f64", min,                 F64, {F64, F64},      SELECTS},
    {"v_max_f64 v_max_num_f64", max,                 F64, {F64, F64},      SELECTS},
    {"v_minimum_f64",           minimum,             F64, {F64, F64},      SELECTS},
    {"v_maximum_f64",           maximum,             F64, {F64, F64},      SELECTS},
    {"v_floor_f64",             round_down,          F64, {F64},           NEAREST},
    {"v_ceil_f64",              round_up,            F64, {F64},           NEAREST},
    {"v_trunc_f64",             round_inward,        F64, {F64},           NEAREST},
    {"v_rndne_f64",             round_nearest,       F64, {F64},           NEAREST},
    {"v_fract_f64",             fract,               F64, {F64}},
    {"v_frexp_mant_f64",        frexp_mant,          F64, {F64}},
    {"v_frexp_exp_i32_f64",     frexp_exp,           I32, {F64}},
    {"v_ldexp_f64",             load_exponent,       F64, {F64, I32}},
    {"v_div_scale_f64",         first_division_step, F64, {F64, F64, F64}},
    {"v_div_fmas_f64",          last_division_step,  F64, {F64, F64, F64}, READS_VCC | KEEPS_INPUTS},
    {"v_div_fixup_f64",         div_fixup,           F64, {F64, F64, F64}, SELECTS | KEEPS_FIRST},
};
/* clang-format on */

LANEWISE_TABLE(smx_doubles, operations);
