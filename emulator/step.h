/* What a model is written with. Everything that loses information goes through these
 * functions, which report it to the observer, so the models themselves never mention tracing. */
#ifndef SMM_STEP_H
#define SMM_STEP_H

#include "model.h"

struct smm_step {
    const smm_arithmetic *arithmetic;
    const smm_trace *trace;
    int first, count; /* the instruction's products that this step takes */
    const smm_number *a, *b;
    smm_number c;
};

/* In place of a product's index, for c and for sums. */
enum { SMM_NO_K = -1 };

void smm_report(const smm_step *step, softmma_stage stage, const char *subject, const char *rule,
                int k, smm_number before, smm_number after);

void smm_report_product(const smm_step *step, int k, smm_number x, smm_number y);

/* The exact product x y, as the step's kth. */
static inline smm_number smm_product_of(const smm_step *step, int k, smm_number x, smm_number y) {
    if (step->trace) smm_report_product(step, k, x, y);
    return smm_multiply(x, y);
}

static inline void smm_products(const smm_step *step, smm_number *products) {
    for (int k = 0; k < step->count; k++)
        products[k] = smm_product_of(step, k, step->a[k], step->b[k]);
}

/* The largest exponent of the nonzero terms, taking every `stride`th. */
static inline int smm_largest_exponent(const smm_number *terms, int count, int stride) {
    int largest = SMM_NO_EXPONENT;
    for (int k = 0; k < count; k += stride)
        if (!smm_is_zero(terms[k])) largest = smm_max(largest, terms[k].exponent);
    return largest;
}

/* x as a whole number of 2^unit. */
static inline int64_t smm_align(const smm_step *step, const char *subject, int k, smm_number x,
                                int unit, smm_rounding rounding) {
    static const char *const rules[] = {[SMM_NEAREST_EVEN] = "rounded to nearest even",
                                        [SMM_TOWARD_ZERO] = "cut toward zero",
                                        [SMM_FLOOR] = "floored"};
    int64_t count = smm_to_units(x, unit, rounding);
    if (step->trace)
        smm_report(step, SOFTMMA_STAGE_ALIGN, subject, rules[rounding], k, x,
                   smm_from_units(count, unit));
    return count;
}

/* Returns `after`, which `rule` puts in the place of `before`. */
static inline smm_number smm_replace(const smm_step *step, const char *subject, const char *rule,
                                     int k, smm_number before, smm_number after) {
    if (step->trace) smm_report(step, SOFTMMA_STAGE_FLUSH, subject, rule, k, before, after);
    return after;
}

/* x in `format`. A finite x that overflows is infinite, or the largest value if the arithmetic
 * saturates. */
uint64_t smm_round(const smm_step *step, const char *subject, smm_number x, softmma_format format,
                   smm_rounding rounding);

/* The same into D's format, for models whose zero results are all +0. */
uint64_t smm_round_unsigned_zero(const smm_step *step, smm_number sum, smm_rounding rounding);

/* The result of a step that a NaN or an infinity settles: `special`, or `nan` if it is a NaN. */
uint64_t smm_settle(const smm_step *step, smm_number special, uint64_t nan);

/* The sum of whichever of the products and c are not finite, or zero. */
smm_number smm_step_specials(const smm_step *step, const smm_number *products);

#endif
