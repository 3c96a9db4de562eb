/* smm_recode for arrays: the formats are looked up once, and a value that is finite before and
 * after takes a few 64-bit operations. Other values are left to the emulator. */
#ifndef SMM_RECODER_H
#define SMM_RECODER_H

#include "emulator/format.h"

/* An integer is treated as a sign and a magnitude, like a float that is always subnormal. */
typedef struct smm_codec {
    bool floating;
    int fraction_bits, padding;
    int least;           /* the exponent of the subnormals */
    uint64_t mask, sign; /* the second is 0 if there is none */
    uint64_t largest[2]; /* finite magnitudes without padding: positive, and negative */
    uint64_t minus_zero; /* what -0 becomes */
} smm_codec;

typedef struct smm_recoder {
    smm_codec to, from;
    bool truncates, ties_away;
} smm_recoder;

static inline smm_codec smm_codec_of(softmma_format format) {
    const smm_format *f = &smm_formats[format];
    bool floating = smm_is_floating(format), is_signed = f->info.kind != SOFTMMA_UNSIGNED;
    uint64_t largest = smm_encode(format, smm_infinity(false), SOFTMMA_SATURATE) >> f->padding;
    return (smm_codec){.floating = floating,
                       .fraction_bits = f->info.fraction_bits,
                       .padding = f->padding,
                       .least = floating ? 1 - f->info.bias : 0,
                       .mask = smm_mask(f->info.bits),
                       .sign = is_signed ? smm_sign_bit(format) : 0,
                       .largest = {largest, is_signed ? largest + !floating : 0},
                       .minus_zero = smm_encode(format, smm_zero(true), 0)};
}

/* False for E8M0, which has neither a sign nor a zero. */
static inline bool smm_recoder_init(smm_recoder *r, softmma_format to, softmma_format from,
                                    uint32_t flags) {
    *r = (smm_recoder){smm_codec_of(to), smm_codec_of(from), flags & SOFTMMA_TOWARD_ZERO,
                       flags & SOFTMMA_TIES_AWAY};
    return to != SOFTMMA_E8M0 && from != SOFTMMA_E8M0;
}

/* Signs come in no order, so this takes no branch on them. */
static inline uint64_t smm_negated_if(bool negative, uint64_t x) {
    return (x ^ -(uint64_t)negative) + negative;
}

/* False if the value is not finite, overflows or has the pattern of -0, which is a NaN in FNUZ. */
static inline bool smm_recode_ordinary(const smm_recoder *r, uint64_t bits, uint64_t *result,
                                       bool *inexact) {
    enum { TOP = 61 }; /* the significand's leading bit, with room above it for the rounding */
    const smm_codec *from = &r->from, *to = &r->to;
    bool negative = bits & from->sign;
    uint64_t magnitude = from->floating ? (bits & (from->sign - 1)) >> from->padding
                                        : smm_negated_if(negative, bits) & from->mask;
    *result = 0;
    *inexact = false;
    if (!magnitude) return !negative;
    if (magnitude > from->largest[negative]) return false;

    int binade = from->floating ? smm_max((int)(magnitude >> from->fraction_bits) - 1, 0) : 0;
    uint64_t significand = magnitude - ((uint64_t)binade << from->fraction_bits);
    int leading = 63 - __builtin_clzll(significand);
    int exponent = from->least + binade - from->fraction_bits + leading;
    significand <<= TOP - leading;

    binade = to->floating ? smm_max(exponent - to->least, 0) : 0;
    int shift = smm_min(TOP - exponent + to->least + binade - to->fraction_bits, 63);
    if (shift < 1) return false;
    uint64_t below = smm_mask(shift),
             nudge = below / 2 + ((significand >> shift | r->ties_away) & 1);
    uint64_t code = ((uint64_t)binade << to->fraction_bits) +
                    ((significand + (r->truncates ? 0 : nudge)) >> shift);

    uint64_t sign = (code ? to->sign : to->minus_zero) & -(uint64_t)negative;
    *result = to->floating ? sign | code << to->padding : smm_negated_if(negative, code) & to->mask;
    *inexact = significand & below;
    return code <= to->largest[negative];
}

#endif
