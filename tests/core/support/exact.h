/* The number formats as their specifications define them, and rounding to them by MPFR. Nothing
 * here calls the library. */
#ifndef SOFTMMA_TEST_EXACT_H
#define SOFTMMA_TEST_EXACT_H

#include <softmma/format.h>
#include <stdbool.h>

/* After <stdint.h>, so that it declares its functions for intmax_t. */
#include <mpfr.h>

/* The value of a bit pattern. */
double exact_value(softmma_format format, uint64_t bits);

/* The value that x takes in a format, under softmma_convert's flags. */
double exact_round(softmma_format format, const mpfr_t x, uint32_t flags);
double exact_round_double(softmma_format format, double x, uint32_t flags);

/* Tells the zeros apart, and takes all NaNs as one. */
bool same_double(double x, double y);

#endif
