/* The values that a conversion does not round but loses. */
#ifndef SOFTMMA_RANGE_H
#define SOFTMMA_RANGE_H

#include <softmma/format.h>
#include <stdbool.h>

typedef struct range {
    softmma_format format;
    uint32_t flags;
    double lowest, largest;
} range;

/* `flags` are the conversion's, of which only the way of rounding matters. */
range range_of(softmma_format format, uint32_t flags);

/* Whether x rounds to beyond the finite values, or is an infinity or a NaN that the format lacks.
 */
bool is_beyond(const range *r, double x);

/* Counts such values among adjacent elements. */
int64_t count_beyond(const range *r, const void *elements, softmma_format format, int64_t count);

#endif
