/* The fma rule: a step is one IEEE 754 fused multiply-add, to nearest even, with subnormals and
 * signed zeros. */
#include "../step.h"

static uint64_t nan_result(const smm_step *s) {
    smm_number operands[] = {s->b[0], s->c, s->a[0]};
    for (int i = 0; s->arithmetic->payloads && i < 3; i++)
        if (operands[i].kind == SOFTMMA_NAN) return smm_encode(s->arithmetic->d, operands[i], 0);
    return s->arithmetic->nan;
}

uint64_t smm_fma_step(const smm_step *s) {
    smm_number sum = smm_add(smm_product(s, 0), s->c);
    if (!smm_is_finite(sum)) return smm_settle(s, sum, nan_result(s));
    return smm_round(s, "sum", sum, SOFTMMA_ROUND_EVEN);
}
