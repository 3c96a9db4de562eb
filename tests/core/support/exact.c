#include "exact.h"

#include <float.h>
#include <math.h>

typedef struct definition {
    int bits, exponent_bits, precision; /* the precision counts the hidden bit */
    int least_exponent;                 /* of a normal value */
    double least, largest;              /* the least is given for integers alone */
    bool has_infinity, has_nan, one_zero;
} definition;

static const definition definitions[] = {
    [SOFTMMA_F64] = {64, 11, 53, -1022, 0, DBL_MAX, true, true},
    [SOFTMMA_F32] = {32, 8, 24, -126, 0, FLT_MAX, true, true},
    [SOFTMMA_XF32] = {32, 8, 11, -126, 0, 0x1.ffcp127, true, true},
    [SOFTMMA_F16] = {16, 5, 11, -14, 0, 65504, true, true},
    [SOFTMMA_BF16] = {16, 8, 8, -126, 0, 0x1.fep127, true, true},
    [SOFTMMA_E4M3] = {8, 4, 4, -6, 0, 448, false, true},
    [SOFTMMA_E5M2] = {8, 5, 3, -14, 0, 57344, true, true},
    [SOFTMMA_E4M3_FNUZ] = {8, 4, 4, -7, 0, 240, false, true, true},
    [SOFTMMA_E5M2_FNUZ] = {8, 5, 3, -15, 0, 57344, false, true, true},
    [SOFTMMA_E2M3] = {6, 2, 4, 0, 0, 7.5},
    [SOFTMMA_E3M2] = {6, 3, 3, -2, 0, 28},
    [SOFTMMA_E2M1] = {4, 2, 2, 0, 0, 6},
    [SOFTMMA_E8M0] = {8, 8, 1, -127, 0, 0x1p127, false, true},
    [SOFTMMA_I32] = {32, .least = INT32_MIN, .largest = INT32_MAX},
    [SOFTMMA_I8] = {8, .least = -128, .largest = 127},
    [SOFTMMA_U8] = {8, .largest = 255},
    [SOFTMMA_I4] = {4, .least = -8, .largest = 7},
    [SOFTMMA_U4] = {4, .largest = 15},
};

static uint64_t field(uint64_t bits, int first, int count) {
    return bits >> first & UINT64_MAX >> (64 - count);
}

static double floating_value(const definition *f, uint64_t bits) {
    int exponent_at = f->bits - 1 - f->exponent_bits, fraction_bits = f->precision - 1;
    int exponent = (int)field(bits, exponent_at, f->exponent_bits);
    double fraction = (double)field(bits, exponent_at - fraction_bits, fraction_bits);
    double significand = ldexp(fraction, -fraction_bits);
    double value = exponent ? ldexp(1 + significand, f->least_exponent + exponent - 1)
                            : ldexp(significand, f->least_exponent);
    bool negative = field(bits, f->bits - 1, 1);
    if (f->one_zero && negative && value == 0) return NAN;
    if (value > f->largest) value = f->has_infinity && fraction == 0 ? INFINITY : NAN;
    return negative ? -value : value;
}

double exact_value(softmma_format format, uint64_t bits) {
    const definition *f = &definitions[format];
    double whole = (double)field(bits, 0, f->bits);
    if (format == SOFTMMA_E8M0) return whole == 255 ? NAN : ldexp(1, (int)whole - 127);
    if (f->precision) return floating_value(f, bits);
    return whole > f->largest ? whole - ldexp(1, f->bits) : whole;
}

static double round_to_integer(const definition *f, const mpfr_t x, mpfr_rnd_t mode) {
    if (mpfr_nan_p(x)) return 0;
    return fmin(fmax((double)mpfr_get_sj(x, mode), f->least), f->largest);
}

/* With subnormals, but with no largest value. */
static double round_to_precision(const definition *f, const mpfr_t x, mpfr_rnd_t mode) {
    mpfr_t y;
    mpfr_init2(y, f->precision);
    int inexact = mpfr_set(y, x, mode);
    mpfr_exp_t saved = mpfr_get_emin();
    mpfr_set_emin(f->least_exponent - f->precision + 2);
    mpfr_subnormalize(y, mpfr_check_range(y, inexact, mode), mode);
    mpfr_set_emin(saved);
    double value = mpfr_get_d(y, MPFR_RNDN);
    mpfr_clear(y);
    return value;
}

double exact_round(softmma_format format, const mpfr_t x, uint32_t flags) {
    const definition *f = &definitions[format];
    mpfr_rnd_t mode = flags & SOFTMMA_TOWARD_ZERO ? MPFR_RNDZ : MPFR_RNDN;
    if (!f->precision) return round_to_integer(f, x, mode);
    if (mpfr_nan_p(x)) return f->has_nan ? NAN : 0;
    if (format == SOFTMMA_E8M0 && mpfr_cmp_d(x, 0) < 0) return NAN;

    double value = round_to_precision(f, x, mode);
    if (format == SOFTMMA_E8M0 && value == 0) return 0x1p-127;
    if (f->one_zero && value == 0) return 0;
    if (fabs(value) <= f->largest) return value;

    bool saturates = flags & SOFTMMA_SATURATE || (mode == MPFR_RNDZ && mpfr_number_p(x));
    if (saturates || !f->has_nan) return copysign(f->largest, value);
    return f->has_infinity ? copysign(INFINITY, value) : NAN;
}

double exact_round_double(softmma_format format, double x, uint32_t flags) {
    MPFR_DECL_INIT(exact, 2 * DBL_MANT_DIG);
    mpfr_set_d(exact, x, MPFR_RNDN);
    /* MPFR has no such mode, but so small a step away from zero decides nothing but ties. */
    if (flags & SOFTMMA_TIES_AWAY && mpfr_regular_p(exact))
        (x > 0 ? mpfr_nextabove : mpfr_nextbelow)(exact);
    return exact_round(format, exact, flags);
}

bool same_double(double x, double y) {
    return isnan(x) ? isnan(y) : x == y && !signbit(x) == !signbit(y);
}
