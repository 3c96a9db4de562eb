/* What a rule is written with. Everything that loses information goes through these functions,
 * which report it to the observer, so the rules themselves never mention tracing. */
#ifndef SMM_STEP_H
#define SMM_STEP_H

#include "arithmetic.h"

/* It has the arithmetic's `group` of factors, part after part. */
typedef struct smm_step {
    const softmma_arithmetic *arithmetic;
    const smm_trace *trace;
    const int *places; /* of its products, in the instruction */
    const smm_number *a, *b;
    smm_number c;
} smm_step;

/* One for each file in rules/. They return the bits of the next c. */
uint64_t smm_aligned_step(const smm_step *step);
uint64_t smm_exact_step(const smm_step *step);
uint64_t smm_fma_step(const smm_step *step);
uint64_t smm_integer_step(const smm_step *step);
uint64_t smm_tree_step(const smm_step *step);

/* In place of a product's index, for c and for sums. */
enum { SMM_NO_K = -1 };

void smm_report(const smm_step *step, softmma_stage stage, const char *subject, const char *rule,
                int k, smm_number before, smm_number after);

void smm_report_product(const smm_step *step, int k);

/* The step's kth product, exactly. */
static inline smm_number smm_product(const smm_step *step, int k) {
    if (step->trace) smm_report_product(step, k);
    return smm_multiply(step->a[k], step->b[k]);
}

static inline void smm_products(const smm_step *step, smm_number *products) {
    for (int k = 0; k < step->arithmetic->group; k++)
        products[k] = smm_product(step, k);
}

/* x as a whole number of 2^unit. */
static inline int64_t smm_align(const smm_step *step, const char *subject, int k, smm_number x,
                                int unit, softmma_rounding rounding) {
    static const char *const rules[] = {[SOFTMMA_ROUND_CUT] = "cut toward zero",
                                        [SOFTMMA_ROUND_EVEN] = "rounded to nearest even",
                                        [SOFTMMA_ROUND_AWAY] = "rounded to nearest, ties away",
                                        [SOFTMMA_ROUND_FLOOR] = "floored"};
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

/* A finite x in the format d, as IEEE 754 rounds. What overflows is infinite, or the largest value
 * if the arithmetic saturates. */
uint64_t smm_round(const smm_step *step, const char *subject, smm_number x,
                   softmma_rounding rounding);

/* A finite x as a result: rounded, flushed and signed as the arithmetic says. */
uint64_t smm_finish(const smm_step *step, const char *subject, smm_number x);

/* The result of a step that a NaN or an infinity settles: `special`, or `nan` if it is a NaN. */
uint64_t smm_settle(const smm_step *step, smm_number special, uint64_t nan);

/* Whether a NaN or an infinity among the products and c settles the step, and if so its result. */
bool smm_specials_settle(const smm_step *step, const smm_number *products, uint64_t *result);

#endif
