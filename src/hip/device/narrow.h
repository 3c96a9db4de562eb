/* Rounding an f32 accumulator to the values of a 16-bit format, as softmma_convert would round it
 * there and back. A GPU's own conversions depend on its modes and treat NaNs in their own way. */
#ifndef SMM_NARROW_H
#define SMM_NARROW_H

#include <stdint.h>

enum { SMM_F32_INFINITY = 0x7f800000, SMM_F32_QUIET = 0x00400000 };

/* To the nearest multiple of 2^dropped, and to the even one of two. */
static inline uint32_t smm_drop_bits(uint32_t bits, int dropped) {
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped << dropped;
}

static inline uint32_t smm_narrow_to_bf16(uint32_t bits) {
    if ((bits & INT32_MAX) > SMM_F32_INFINITY) return (bits | SMM_F32_QUIET) >> 16 << 16;
    return smm_drop_bits(bits, 16);
}

static inline uint32_t smm_narrow_to_f16(uint32_t bits) {
    enum { LEAST_NORMAL = 0x38800000, LARGEST = 0x477fe000 };
    union {
        uint32_t bits;
        float value;
    } size = {bits & INT32_MAX};
    uint32_t sign = bits ^ size.bits;
    if (size.bits > SMM_F32_INFINITY) return (bits | SMM_F32_QUIET) >> 13 << 13;

    /* The last place of 0.5 in f32 is that of f16's subnormals. */
    if (size.bits < LEAST_NORMAL) size.value = size.value + 0.5F - 0.5F;
    uint32_t rounded = smm_drop_bits(size.bits, 13);
    return sign | (rounded > LARGEST ? (uint32_t)SMM_F32_INFINITY : rounded);
}

#endif
