/* The values that a conversion does not round but loses. */
#ifndef SOFTMMA_RANGE_H
#define SOFTMMA_RANGE_H

#include <softmma/format.h>
#include <stdbool.h>

typedef struct range {
    softmma_format format;
    uint32_t flags;
    double lowest, largest;
    double least; /* above zero */
} range;

/* `flags` are the conversion's, of which only the way of rounding matters. */
range range_of(softmma_format format, uint32_t flags);

/* Whether x rounds to beyond the finite values, or is an infinity or a NaN that the format lacks.
 */
bool is_beyond(const range *r, double x);

/* Counts such values among adjacent elements. */
int64_t count_beyond(const range *r, const void *elements, softmma_format format, int64_t count);

/* Whether x is not zero, but rounds to it. */
bool vanishes(const range *r, double x);

/* Counts such values among adjacent elements, if they hold a tenth of the sum of all the squares or
 * more. Otherwise they are ordinary rounding, and the count is 0. */
int64_t count_vanished(const range *r, const void *elements, softmma_format format, int64_t count);

/* Counts the elements that are what an overflow of the range becomes: not finite, or at a limit of
 * a format that has no such value. */
int64_t count_overflowed(const range *r, const void *elements, softmma_format format,
                         int64_t count);

#endif
