#include "inputs.h"

#include <math.h>
#include <string.h>

/* SplitMix64. */
uint64_t rng_bits(rng *r) {
    uint64_t z = r->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

int64_t rng_between(rng *r, int64_t least, int64_t most) {
    return least + (int64_t)(rng_bits(r) % (uint64_t)(most - least + 1));
}

static int one_in(rng *r, int n) {
    return rng_between(r, 1, n) == 1;
}

/* In (0, 1]. */
static double uniform(rng *r) {
    return ((double)(rng_bits(r) >> 11) + 1) * 0x1p-53;
}

double rng_normal(rng *r) {
    double radius = sqrt(-2 * log(uniform(r)));
    return radius * cos(6.283185307179586 * uniform(r));
}

const char *input_class_name(input_class kind) {
    static const char *const names[INPUT_CLASSES] = {"normal", "wide",      "cancellation",
                                                     "ties",   "subnormal", "overflow",
                                                     "zeros",  "specials",  "random-bits"};
    return names[kind];
}

static uint64_t any_bits(rng *r, const softmma_format_info *info) {
    return rng_bits(r) >> (64 - info->bits);
}

/* A random significand, times a power of two in a range. */
static double between_exponents(rng *r, int least, int most) {
    double significand = 1 + uniform(r);
    return ldexp(significand, (int)rng_between(r, least, most));
}

static double few_bits(rng *r, const softmma_format_info *info) {
    double significand = 1;
    if (one_in(r, 2)) significand += ldexp(1, -(int)rng_between(r, 0, info->fraction_bits));
    int gap = info->bits == 64 ? 27 : info->bias < 15 ? info->bias - 1 : 13;
    return one_in(r, 2)
               ? 0
               : ldexp(significand, one_in(r, 2) ? 0 : -(int)rng_between(r, gap - 3, gap + 3));
}

static double magnitude(rng *r, const softmma_format_info *info, input_class kind) {
    int least = 1 - info->bias, most = info->bias, fraction = info->fraction_bits;
    int wide = most < 31 ? most : 31;
    switch (kind) {
    case INPUT_WIDE: return between_exponents(r, -wide, wide);
    case INPUT_CANCELLATION:
        if (one_in(r, 6)) return between_exponents(r, -12, -3);
        return 1 + ldexp((double)rng_between(r, 0, 3), -fraction);
    case INPUT_TIES: return few_bits(r, info);
    case INPUT_SUBNORMAL:
        if (one_in(r, 3)) return one_in(r, 2) ? 0 : between_exponents(r, -1, 1);
        if (one_in(r, 2)) return between_exponents(r, least - fraction, least + 1);
        return between_exponents(r, (least - fraction) / 2 - 6, least / 2 + 1);
    case INPUT_OVERFLOW:
        if (one_in(r, 2)) return between_exponents(r, -2, 0);
        return one_in(r, 4) ? between_exponents(r, most - 1, most + 1)
                            : between_exponents(r, most / 2 - 1, most / 2 + 1);
    case INPUT_ZEROS: return one_in(r, 10) ? rng_normal(r) : 0;
    case INPUT_SPECIALS:
        if (one_in(r, 16)) return between_exponents(r, least - fraction, least);
        return one_in(r, 8) ? 0 : rng_normal(r);
    default: return rng_normal(r);
    }
}

static uint64_t draw_integer(rng *r, softmma_format format, input_class kind) {
    const softmma_format_info *info = softmma_format_describe(format);
    if (kind == INPUT_ZEROS && !one_in(r, 10)) return 0;
    if (kind == INPUT_OVERFLOW || kind == INPUT_CANCELLATION) {
        double limit =
            softmma_decode(format, softmma_encode(format, one_in(r, 2) ? 1e10 : -1e10, 0));
        double inward = (double)rng_between(r, 0, (1 << rng_between(r, 0, info->bits / 2)) - 1);
        return softmma_encode(format, limit > 0 ? limit - inward : limit + inward, 0);
    }
    return any_bits(r, info);
}

uint64_t input_draw(rng *r, softmma_format format, input_class kind) {
    const softmma_format_info *info = softmma_format_describe(format);
    if (info->kind != SOFTMMA_FLOATING) return draw_integer(r, format, kind);
    if (kind == INPUT_RANDOM_BITS) return any_bits(r, info);

    double sign = format != SOFTMMA_E8M0 && one_in(r, 2) ? -1 : 1;
    if (kind == INPUT_SPECIALS && one_in(r, 24)) {
        uint64_t infinity = softmma_encode(format, sign * INFINITY, 0);
        uint64_t payload = any_bits(r, info) >> (info->exponent_bits + 1);
        return info->bits > 8 && one_in(r, 3) ? infinity | payload
               : one_in(r, 4)                 ? softmma_encode(format, NAN, 0)
                                              : infinity;
    }
    double value = fabs(magnitude(r, info, kind));
    if (format == SOFTMMA_E8M0 && value == 0) value = 1;
    return softmma_encode(format, sign * value, SOFTMMA_SATURATE);
}

void input_fill(rng *r, void *elements, int64_t count, softmma_format format, input_class kind) {
    int bytes = softmma_format_describe(format)->bytes;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = input_draw(r, format, kind);
        memcpy((char *)elements + i * bytes, &bits, bytes);
    }
}
