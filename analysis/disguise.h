/* Floats in disguise: bit patterns that were saved as integers, for want of a type in NumPy. */
#ifndef SOFTMMA_DISGUISE_H
#define SOFTMMA_DISGUISE_H

#include <softmma/format.h>
#include <stdbool.h>

typedef struct integers {
    const void *at; /* adjacent and aligned */
    int64_t count;
    int bytes;
    bool is_signed;
} integers;

/* Whether they may well be bit patterns, and so must not be rounded to `wanted` unasked. */
bool look_like_patterns(const integers *x, softmma_format wanted);

/* The largest of these E8M0 codes, if so small that they must be numbers instead; or else 0. */
int absurd_scale_code(const uint8_t *codes, int64_t count);

#endif
