/* The tree rule: a step is c + ((p0 + p1) + (p2 + p3)), and so on for other sizes. Each product and
 * each sum is rounded to f32 as a result is, and zeros have the signs that rounding to nearest
 * gives them in IEEE 754. */
#include "../step.h"

static smm_number rounded(const smm_step *s, const char *subject, smm_number x) {
    return smm_is_finite(x) ? smm_decode(SOFTMMA_F32, smm_finish(s, subject, x)) : x;
}

static smm_number sum_products(const smm_step *s, int first, int count) {
    if (count == 1) return rounded(s, "product", smm_product(s, first));
    smm_number low = sum_products(s, first, count / 2);
    smm_number high = sum_products(s, first + count / 2, count / 2);
    return rounded(s, count == 2 ? "pair" : "pairs", smm_add(low, high));
}

uint64_t smm_tree_step(const smm_step *s) {
    smm_number sum = smm_add(s->c, sum_products(s, 0, s->arithmetic->group));
    return smm_is_finite(sum) ? smm_finish(s, "sum", sum) : smm_settle(s, sum, s->arithmetic->nan);
}
