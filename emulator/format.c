#include "format.h"

// clang-format off
const smm_format smm_formats[SMM_FORMAT_END] = {
    /*                       name         kind         bytes bits  exp frac  bias */
    [SOFTMMA_F64]       = {{"f64",       SOFTMMA_FLOATING, 8, 64,  11,  52, 1023}, SMM_IEEE_SPECIALS},
    [SOFTMMA_F32]       = {{"f32",       SOFTMMA_FLOATING, 4, 32,   8,  23,  127}, SMM_IEEE_SPECIALS},
    [SOFTMMA_XF32]      = {{"xf32",      SOFTMMA_FLOATING, 4, 32,   8,  10,  127}, SMM_IEEE_SPECIALS, 13},
    [SOFTMMA_F16]       = {{"f16",       SOFTMMA_FLOATING, 2, 16,   5,  10,   15}, SMM_IEEE_SPECIALS},
    [SOFTMMA_BF16]      = {{"bf16",      SOFTMMA_FLOATING, 2, 16,   8,   7,  127}, SMM_IEEE_SPECIALS},
    [SOFTMMA_E4M3]      = {{"e4m3",      SOFTMMA_FLOATING, 1,  8,   4,   3,    7}, SMM_NAN_ALL_ONES},
    [SOFTMMA_E5M2]      = {{"e5m2",      SOFTMMA_FLOATING, 1,  8,   5,   2,   15}, SMM_IEEE_SPECIALS},
    [SOFTMMA_E4M3_FNUZ] = {{"e4m3_fnuz", SOFTMMA_FLOATING, 1,  8,   4,   3,    8}, SMM_NAN_FOR_MINUS_ZERO},
    [SOFTMMA_E5M2_FNUZ] = {{"e5m2_fnuz", SOFTMMA_FLOATING, 1,  8,   5,   2,   16}, SMM_NAN_FOR_MINUS_ZERO},
    [SOFTMMA_E2M3]      = {{"e2m3",      SOFTMMA_FLOATING, 1,  6,   2,   3,    1}, SMM_NO_SPECIALS},
    [SOFTMMA_E3M2]      = {{"e3m2",      SOFTMMA_FLOATING, 1,  6,   3,   2,    3}, SMM_NO_SPECIALS},
    [SOFTMMA_E2M1]      = {{"e2m1",      SOFTMMA_FLOATING, 1,  4,   2,   1,    1}, SMM_NO_SPECIALS},
    [SOFTMMA_E8M0]      = {{"e8m0",      SOFTMMA_FLOATING, 1,  8,   8,   0,  127}, SMM_NAN_ALL_ONES},
    [SOFTMMA_I32]       = {{"i32",       SOFTMMA_SIGNED,   4, 32}},
    [SOFTMMA_I8]        = {{"i8",        SOFTMMA_SIGNED,   1,  8}},
    [SOFTMMA_U8]        = {{"u8",        SOFTMMA_UNSIGNED, 1,  8}},
    [SOFTMMA_I4]        = {{"i4",        SOFTMMA_SIGNED,   1,  4}},
    [SOFTMMA_U4]        = {{"u4",        SOFTMMA_UNSIGNED, 1,  4}},
};
// clang-format on

/* A floating format's "code" is its exponent and fraction fields together. */
static int code_bits(const smm_format *f) {
    return f->info.exponent_bits + f->info.fraction_bits;
}

static uint64_t infinity_code(const smm_format *f) {
    return smm_mask(f->info.exponent_bits) << f->info.fraction_bits;
}

static uint64_t largest_code(const smm_format *f) {
    if (f->specials == SMM_IEEE_SPECIALS) return infinity_code(f) - 1;
    return smm_mask(code_bits(f)) - (f->specials == SMM_NAN_ALL_ONES);
}

static smm_number decode_floating(const smm_format *f, uint64_t bits) {
    int precision = f->info.fraction_bits;
    bits >>= f->padding;
    uint64_t code = bits & smm_mask(code_bits(f)), fraction = code & smm_mask(precision);
    int field = (int)(code >> precision);
    smm_number x = {.negative = bits >> code_bits(f) & 1};

    if (f->specials == SMM_NAN_FOR_MINUS_ZERO && x.negative && code == 0) return smm_nan();
    if (code > largest_code(f)) {
        x.kind = code == infinity_code(f) ? SOFTMMA_INFINITE : SOFTMMA_NAN;
        if (f->specials == SMM_IEEE_SPECIALS) x.magnitude = fraction << (64 - precision);
        return x;
    }
    x.magnitude = fraction | (uint64_t)(field != 0) << precision;
    x.exponent = smm_max(field, 1) - f->info.bias;
    x.unit = x.exponent - precision;
    return x;
}

static smm_number decode_scale(const smm_format *f, uint64_t code) {
    return code > largest_code(f) ? smm_nan() : smm_from_units(1, (int)code - f->info.bias);
}

smm_number smm_decode(softmma_format format, uint64_t bits) {
    const smm_format *f = &smm_formats[format];
    bits &= smm_mask(f->info.bits);
    if (format == SOFTMMA_E8M0) return decode_scale(f, bits);
    if (f->info.kind == SOFTMMA_FLOATING) return decode_floating(f, bits);
    int64_t sign = f->info.kind == SOFTMMA_SIGNED ? (int64_t)smm_sign_bit(format) : 0;
    return smm_from_units(((int64_t)bits ^ sign) - sign, 0);
}

static softmma_rounding rounding_of(uint32_t flags) {
    if (flags & SOFTMMA_TOWARD_ZERO) return SOFTMMA_ROUND_CUT;
    return flags & SOFTMMA_TIES_AWAY ? SOFTMMA_ROUND_AWAY : SOFTMMA_ROUND_EVEN;
}

static uint64_t with_sign(const smm_format *f, bool negative, uint64_t code) {
    if (f->specials == SMM_NAN_FOR_MINUS_ZERO && code == 0) return 0;
    return ((uint64_t)negative << code_bits(f) | code) << f->padding;
}

static uint64_t encode_nan(const smm_format *f, smm_number x) {
    uint64_t payload = ((uint64_t)x.magnitude | (uint64_t)1 << 63) >> (64 - f->info.fraction_bits);
    switch (f->specials) {
    case SMM_IEEE_SPECIALS: return with_sign(f, x.negative, infinity_code(f) | payload);
    case SMM_NAN_ALL_ONES: return with_sign(f, x.negative, smm_mask(code_bits(f)));
    case SMM_NAN_FOR_MINUS_ZERO: return (uint64_t)1 << code_bits(f);
    default: return 0;
    }
}

static uint64_t encode_overflow(const smm_format *f, bool negative, bool saturate) {
    if (saturate || f->specials == SMM_NO_SPECIALS) return with_sign(f, negative, largest_code(f));
    if (f->specials == SMM_IEEE_SPECIALS) return with_sign(f, negative, infinity_code(f));
    return encode_nan(f, (smm_number){.negative = negative});
}

static uint64_t encode_floating(const smm_format *f, smm_number x, uint32_t flags) {
    bool negative = x.negative;
    if (x.kind == SOFTMMA_NAN) return encode_nan(f, x);
    if (x.kind == SOFTMMA_INFINITE) return encode_overflow(f, negative, flags & SOFTMMA_SATURATE);

    /* The significand's hidden bit, and any carry out of it, add to the exponent field. */
    int least = 1 - f->info.bias, exponent = smm_max(smm_leading_bit(x), least);
    x.negative = false;
    smm_u128 code = ((smm_u128)(exponent - least) << f->info.fraction_bits) +
                    (uint64_t)smm_to_units(x, exponent - f->info.fraction_bits, rounding_of(flags));
    if (code > largest_code(f))
        return encode_overflow(f, negative, flags & (SOFTMMA_SATURATE | SOFTMMA_TOWARD_ZERO));
    return with_sign(f, negative, (uint64_t)code);
}

static uint64_t encode_scale(const smm_format *f, smm_number x, uint32_t flags) {
    int largest = (int)largest_code(f), nan = largest + 1;
    if (smm_is_zero(x)) return 0;
    if (x.kind == SOFTMMA_NAN || x.negative) return nan;
    if (x.kind == SOFTMMA_INFINITE) return flags & SOFTMMA_SATURATE ? largest : nan;
    int exponent = smm_leading_bit(x);
    int code = exponent + f->info.bias + (int)smm_to_units(x, exponent, rounding_of(flags)) - 1;
    if (code > largest) return flags & (SOFTMMA_SATURATE | SOFTMMA_TOWARD_ZERO) ? largest : nan;
    return smm_max(code, 0);
}

static uint64_t encode_integer(const softmma_format_info *info, smm_number x, uint32_t flags) {
    if (x.kind == SOFTMMA_NAN) return 0;
    bool is_signed = info->kind == SOFTMMA_SIGNED;
    int64_t most = (int64_t)smm_mask(info->bits - is_signed), least = is_signed ? -most - 1 : 0;
    int64_t value = x.negative ? least : most;
    if (smm_is_finite(x) && smm_leading_bit(x) < info->bits)
        value = smm_to_units(x, 0, rounding_of(flags));
    return (uint64_t)(value < least ? least : value > most ? most : value) & smm_mask(info->bits);
}

uint64_t smm_encode(softmma_format format, smm_number x, uint32_t flags) {
    const smm_format *f = &smm_formats[format];
    if (format == SOFTMMA_E8M0) return encode_scale(f, x, flags);
    if (f->info.kind == SOFTMMA_FLOATING) return encode_floating(f, x, flags);
    return encode_integer(&f->info, x, flags);
}
