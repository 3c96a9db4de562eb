#include "disguise.h"

#include "values.h"

/* Real data has values from 2^-64 to 2^64. */
enum { PLAUSIBLE_EXPONENT = 64 };

typedef struct census {
    int64_t nonzero, plausible; /* as bit patterns of the format */
    int64_t too_wide;           /* to be such patterns */
    int64_t inexact;            /* as values, in the format */
} census;

static uint64_t bits_at(const integers *x, int64_t i) {
    switch (x->bytes) {
    case 1: return ((const uint8_t *)x->at)[i];
    case 2: return ((const uint16_t *)x->at)[i];
    case 4: return ((const uint32_t *)x->at)[i];
    default: return ((const uint64_t *)x->at)[i];
    }
}

static census take_census(const integers *x, softmma_format format) {
    int width = softmma_format_describe(format)->bits;
    census c = {0};
    for (int64_t i = 0; i < x->count; i++) {
        uint64_t bits = bits_at(x, i);
        if (!bits) continue;
        double as_pattern = softmma_decode(format, bits);
        c.nonzero++;
        c.plausible += isnormal(as_pattern) && !is_subnormal_in(format, as_pattern) &&
                       fabs(logb(as_pattern)) <= PLAUSIBLE_EXPONENT;
        if (x->bytes > 1) continue;
        double value = softmma_decode(x->is_signed ? SOFTMMA_I8 : SOFTMMA_U8, bits);
        c.too_wide += bits >> width != 0;
        c.inexact += rounded_to(format, value) != value;
    }
    return c;
}

static bool nearly_all_are(const integers *x, softmma_format format) {
    census c = take_census(x, format);
    return 10 * c.plausible > 9 * c.nonzero;
}

/* Small numbers would be absurd as bit patterns. A byte has no room to tell by, so there the sign
 * is that the type cannot hold the numbers. Unsigned bytes that are too wide may be packed. */
bool look_like_patterns(const integers *x, softmma_format wanted) {
    if (!is_floating(wanted)) return false;
    if (x->bytes == bytes_of(wanted)) {
        census c = take_census(x, wanted);
        return c.plausible && (x->bytes > 1 || (c.inexact && !(c.too_wide && x->is_signed)));
    }
    if (x->bytes == 2) return nearly_all_are(x, SOFTMMA_BF16) || nearly_all_are(x, SOFTMMA_F16);
    return x->bytes == 4 && nearly_all_are(x, SOFTMMA_F32);
}

int absurd_scale_code(const uint8_t *codes, int64_t count) {
    int largest = 0;
    for (int64_t i = 0; i < count; i++)
        if (codes[i] > largest) largest = codes[i];
    return largest <= SOFTMMA_SCALE_ONE - (PLAUSIBLE_EXPONENT - 1) ? largest : 0;
}
