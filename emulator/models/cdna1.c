/* CDNA1 (gfx908): f16 in steps of 4 products, bf16 in steps of 2.
 *
 * A step adds its products and c exactly, with no limit of range, and rounds once to nearest
 * even. Subnormals are kept, and an exactly zero sum is +0.
 *
 * Evidence: two published models agree; we hold no capture. The NaN's payload is a choice. */
#include "../step.h"

static uint64_t step(const smm_step *s) {
    smm_number terms[SMM_MAX_GROUP + 1];
    smm_products(s, terms);
    smm_number special = smm_step_specials(s, terms);
    if (!smm_is_finite(special)) return smm_settle(s, special, 0xffc00000);

    terms[s->count] = s->c;
    return smm_round(s, "sum", smm_sum(terms, s->count + 1), SOFTMMA_F32, SMM_NEAREST_EVEN);
}

const smm_model smm_cdna1_2 = {"cdna1-2", SMM_RULE_CDNA1, step, .group = 2};
const smm_model smm_cdna1_4 = {"cdna1-4", SMM_RULE_CDNA1, step, .group = 4};
