/* The exact rule: a step adds its products and c with no loss and no limit of range, and rounds
 * once. An exactly zero sum is +0. */
#include "../step.h"

uint64_t smm_exact_step(const smm_step *s) {
    int count = s->arithmetic->group;
    smm_number terms[SMM_MAX_GROUP + 1];
    smm_products(s, terms);
    uint64_t settled;
    if (smm_specials_settle(s, terms, &settled)) return settled;

    terms[count] = s->c;
    return smm_finish(s, "sum", smm_sum(terms, count + 1));
}
