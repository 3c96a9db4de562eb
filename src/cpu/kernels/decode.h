/* Raw bit patterns of any floating input format, to the f32 values that hold them exactly. */
#ifndef SMM_DECODE_H
#define SMM_DECODE_H

#include "../kernel.h"
#include "vector.h"

typedef struct decoder {
    bool is_f16;                   /* which most processors convert themselves */
    bool like_f32;                 /* it has f32's exponent, so a shift is all it takes */
    int shift;                     /* moves the exponent and fraction to where f32 has them */
    int sign_shift;                /* and the sign */
    uint32_t code_mask;            /* the exponent and fraction */
    int32_t least_normal, largest; /* codes */
    uint32_t lone_nan;             /* FNUZ's, as a sign alone; or no such word */
    uint32_t rebias;
    float subnormal_unit;
    uint32_t least_field; /* the f32 exponent field of the least normal value */
} decoder;

INLINE float power_of_two(int exponent) {
    return float_of((uint32_t)(exponent + 127) << 23);
}

INLINE decoder decoder_for(softmma_format format) {
    const smm_format *f = &smm_formats[format];
    int fraction = f->info.fraction_bits, code_bits = f->info.exponent_bits + fraction;
    int32_t all_ones = (int32_t)smm_mask(code_bits);
    int32_t specials =
        f->specials == SMM_IEEE_SPECIALS ? 1 << fraction : f->specials == SMM_NAN_ALL_ONES;
    return (decoder){.is_f16 = format == SOFTMMA_F16,
                     .like_f32 = f->info.exponent_bits == 8,
                     .shift = 23 - fraction - f->padding,
                     .sign_shift = 32 - f->info.bits,
                     .code_mask = (uint32_t)all_ones << f->padding,
                     .least_normal = 1 << fraction,
                     .largest = all_ones - specials,
                     .lone_nan = f->specials == SMM_NAN_FOR_MINUS_ZERO ? F32_SIGN : 1,
                     .rebias = (uint32_t)(127 - f->info.bias) << 23,
                     .subnormal_unit = power_of_two(smm_max(1 - f->info.bias - fraction, -126)),
                     .least_field = 128 - f->info.bias};
}

/* NaNs stay NaNs, but not their payloads: no rule passes those on from a narrow input. */
INLINE floats decode(const decoder *d, const uint32_t *raw) {
#ifdef CONVERTS_F16
    if (d->is_f16) return from_f16(*(const words *)raw);
#endif
    words bits = *(const words *)raw, top = bits << d->sign_shift;
    ints code = (ints)(bits & d->code_mask);
    words value = (words)code << d->shift;
    if (!d->like_f32) {
        words subnormal = (words)(to_float(code) * d->subnormal_unit);
        value = SELECT(code < d->least_normal, subnormal, value + d->rebias);
        value |= ((words)(code > d->largest) & F32_EXPONENT) | (words)(top == d->lone_nan);
    }
    return (floats)(value | (top & F32_SIGN));
}

INLINE words field_of(floats x) {
    return (words)x << 1 >> 24;
}

/* Which values are subnormal or zero in their own format. */
INLINE ints is_below_normal(const decoder *d, floats x) {
    return (ints)field_of(x) < (int32_t)d->least_field;
}

/* Fast paths take nonzero inputs whose exponents lie in a window, where f32 neither overflows
 * nor underflows. It holds every value of f16 and of the 8-bit formats. */
enum { WINDOW = 36 };

INLINE ints is_outside_window(words field) {
    return (ints)absolute((ints)field - 127) > WINDOW;
}

/* For kernels whose arithmetic is at home with NaNs and infinities. */
INLINE ints is_finite_outside_window(floats x) {
    return is_outside_window(field_of(x)) & (x != 0) & ~is_special(x);
}

#endif
