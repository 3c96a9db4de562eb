/* The library's arithmetics by value, as starting points and as the most plausible answers. */
#ifndef SOFTMMA_FIT_BUILTINS_H
#define SOFTMMA_FIT_BUILTINS_H

#include "constants.h"

enum { FIT_FORMATS = SOFTMMA_U4 + 1, FIT_MAX_BUILTINS = 256 };

typedef struct builtin {
    softmma_arithmetic x;
    uint32_t b_with[FIT_FORMATS]; /* for each format of A, a bit for each of B that it takes */
    uint32_t products;            /* the instructions' numbers of them, which are single bits */
    const softmma_arch *arch;     /* one with the best evidence for it */
    softmma_evidence evidence;
} builtin;

typedef struct builtins {
    builtin at[FIT_MAX_BUILTINS];
    int count;
} builtins;

softmma_status builtins_list(builtins *all);

/* Whether some instruction applies it to this shape's formats. */
bool builtin_takes(const builtin *known, const softmma_arithmetic *shape);

/* Its constants with this shape's formats and products. False if that is not valid. */
bool builtin_reshaped(const builtin *known, const softmma_arithmetic *shape, softmma_arithmetic *x);

/* The most plausible that takes the formats of all the kinds and explains their set, or NULL. */
const builtin *builtins_explaining(const builtins *all, fit_kind *const *kinds, int count,
                                   fit_set *set);

/* One with x's constants, whatever its inputs, or NULL. */
const builtin *builtins_equal_to(const builtins *all, const softmma_arithmetic *x);

#endif
