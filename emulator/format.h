/* Bit patterns to and from exact numbers. */
#ifndef SMM_FORMAT_H
#define SMM_FORMAT_H

#include "number.h"

/* Which codes of a floating format are not finite. */
typedef enum smm_specials {
    SMM_NO_SPECIALS,
    SMM_IEEE_SPECIALS, /* the largest exponent: infinity, or NaN with a payload */
    SMM_NAN_ALL_ONES,  /* the largest magnitude is NaN */
    SMM_NAN_FOR_MINUS_ZERO
} smm_specials;

typedef struct smm_format {
    softmma_format_info info;
    smm_specials specials;
    int padding; /* ignored bits below the fraction */
} smm_format;

enum { SMM_FORMAT_END = SOFTMMA_U4 + 1 };
extern const smm_format smm_formats[SMM_FORMAT_END];

static inline bool smm_format_exists(softmma_format format) {
    return format != SOFTMMA_NO_FORMAT && (unsigned)format < SMM_FORMAT_END;
}

static inline int smm_bytes(softmma_format format) {
    return smm_formats[format].info.bytes;
}
static inline int smm_bits(softmma_format format) {
    return smm_formats[format].info.bits;
}

static inline bool smm_is_floating(softmma_format format) {
    return smm_formats[format].info.kind == SOFTMMA_FLOATING;
}

static inline bool smm_is_16_bit(softmma_format format) {
    return format == SOFTMMA_F16 || format == SOFTMMA_BF16;
}

/* The low `bits` bits, for 1 to 64 of them. */
static inline uint64_t smm_mask(int bits) {
    return UINT64_MAX >> (64 - bits);
}

static inline uint64_t smm_sign_bit(softmma_format format) {
    return (uint64_t)1 << (smm_bits(format) - 1);
}

/* Ignores bits above the format's. */
smm_number smm_decode(softmma_format format, uint64_t bits);

/* Rounds as softmma_convert does, with the same flags. */
uint64_t smm_encode(softmma_format format, smm_number x, uint32_t flags);

static inline uint64_t smm_recode(softmma_format to, softmma_format from, uint64_t bits,
                                  uint32_t flags) {
    return smm_encode(to, smm_decode(from, bits), flags);
}

/* Whether a number that smm_decode gave for a floating format is subnormal. */
static inline bool smm_is_subnormal(smm_number x) {
    return smm_is_finite(x) && x.magnitude && smm_leading_bit(x) < x.exponent;
}

#endif
