/* The constants that a fit looks for: their values, the moves among them, and what is plausible. */
#ifndef SOFTMMA_FIT_CONSTANTS_H
#define SOFTMMA_FIT_CONSTANTS_H

#include "analysis/inputs.h"
#include "judge.h"

typedef enum constant {
    FIT_RULE,
    FIT_GROUP,
    FIT_DEAL,
    FIT_C_LAST,
    FIT_SUBNORMAL_INPUTS,
    FIT_SUBNORMAL_C,
    FIT_C_JOINS,
    FIT_PARTS,
    FIT_INTERLEAVED,
    FIT_EXPONENTS,
    FIT_PRODUCT_BITS,
    FIT_PRODUCT_ROUNDING,
    FIT_PART_BITS,
    FIT_PART_ROUNDING,
    FIT_C_BITS,
    FIT_C_ROUNDING,
    FIT_LEAST_UNIT,
    FIT_C_DROPPED,
    FIT_PRODUCTS_OVERFLOW,
    FIT_SUM_BITS,
    FIT_SUM_ROUNDING,
    FIT_ROUNDING,
    FIT_SATURATE,
    FIT_FLUSH_RESULTS,
    FIT_UNSIGNED_ZERO,
    FIT_PAYLOADS,
    FIT_NAN,
    FIT_FACTOR_NAN,
    FIT_CONSTANTS,

    /* These set several of the above alike. */
    FIT_ALL_BITS = FIT_CONSTANTS,
    FIT_GRID_BITS, /* all three, keeping their differences */
    FIT_ALL_ROUNDINGS,
    FIT_CHOICES
} constant;

enum { FIT_NO_LEAST_UNIT = -400, FIT_WORD_BYTES = 24 };

/* Its word in an arithmetic file. */
const char *constant_word(constant which);

/* Its value in x, as a file may spell it. Empty if x's rule has no such constant. */
const char *constant_text(char text[FIT_WORD_BYTES], const softmma_arithmetic *x, constant which);

/* Whether neighbouring values act much alike. */
bool constant_is_number(constant which);

/* A constant's values are numbered from 0. */
int constant_values(const fit_set *set, constant which);
int constant_number(const fit_set *set, const softmma_arithmetic *x, constant which);

/* Also changes what could not stay as it is. The result may still be invalid. */
void constant_set(const fit_set *set, softmma_arithmetic *x, constant which, int number);

/* Calls `visit` with every valid change of *x in a few constants that act together, for each such
 * few. It may replace *x, and returns false to stop. */
typedef bool change_visitor(void *user, const softmma_arithmetic *changed);
void constants_sweep(const fit_set *set, const softmma_arithmetic *x, rng *r, change_visitor *visit,
                     void *user);

/* Makes `count` valid changes at random. */
void constants_shake(const fit_set *set, softmma_arithmetic *x, int count, rng *r);

/* The plainest valid arithmetic of a rule for the set. False if the rule has none. */
bool plain_arithmetic(const fit_set *set, softmma_rule rule, softmma_arithmetic *x);

/* Lower for an arithmetic that takes fewer words to describe, and so is more plausible. */
int oddness(const softmma_arithmetic *x);

/* Whether the constant is a number that x has only because the cases refuse the plain one. */
bool is_unusual_number(const softmma_arithmetic *x, constant which);

bool same_constants(const softmma_arithmetic *x, const softmma_arithmetic *y);

#endif
