/* Seeded inputs, in classes aimed at what matrix arithmetic gets wrong. */
#ifndef SOFTMMA_INPUTS_H
#define SOFTMMA_INPUTS_H

#include <softmma/format.h>

/* Any value seeds it. The sequence is the same on every machine. */
typedef struct rng {
    uint64_t state;
} rng;

uint64_t rng_bits(rng *r);
int64_t rng_between(rng *r, int64_t least, int64_t most);
double rng_normal(rng *r);

typedef enum input_class {
    INPUT_NORMAL,       /* N(0,1); for integers, any value */
    INPUT_WIDE,         /* exponents over the format's range, up to 2^+-31 */
    INPUT_CANCELLATION, /* nearly equal magnitudes of both signs, and small values to be left over
                         */
    INPUT_TIES,         /* few set bits, far enough apart for sums to fall on ties */
    INPUT_SUBNORMAL,    /* subnormal values, and values whose products are */
    INPUT_OVERFLOW,     /* the largest values, and values whose products are */
    INPUT_ZEROS,        /* nine in ten are a zero of either sign */
    INPUT_SPECIALS,     /* some infinities, NaNs, zeros and subnormals among normal values */
    INPUT_RANDOM_BITS,
    INPUT_CLASSES
} input_class;

const char *input_class_name(input_class kind);

/* One bit pattern. */
uint64_t input_draw(rng *r, softmma_format format, input_class kind);

/* `count` adjacent elements. */
void input_fill(rng *r, void *elements, int64_t count, softmma_format format, input_class kind);

#endif
