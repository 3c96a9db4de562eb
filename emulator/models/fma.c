/* f32 and f64, on every architecture.
 *
 * A step is one IEEE 754 fused multiply-add: to nearest even, with subnormals and zero signs.
 * A NaN result is the quiet one with its sign set, except that NVIDIA passes on the first NaN
 * among b, c and a, quieted.
 *
 * Evidence: measured on sm_90, NaNs included. For AMD two published models agree on the order
 * and the fusing; the NaN is a choice. */
#include "../step.h"

static smm_number nan_result(const smm_step *s) {
    if (s->arithmetic->model->keeps_payloads) {
        smm_number operands[] = {s->b[0], s->c, s->a[0]};
        for (int i = 0; i < 3; i++)
            if (operands[i].kind == SOFTMMA_NAN) return operands[i];
    }
    return (smm_number){.kind = SOFTMMA_NAN, .negative = true};
}

static uint64_t step(const smm_step *s) {
    softmma_format format = s->arithmetic->d;
    smm_number sum = smm_add(smm_product_of(s, 0, s->a[0], s->b[0]), s->c);
    if (!smm_is_finite(sum)) return smm_settle(s, sum, smm_encode(format, nan_result(s), 0));
    return smm_round(s, "sum", sum, format, SMM_NEAREST_EVEN);
}

const smm_model smm_fma_amd = {"fma-amd", SMM_RULE_FMA, step, .group = 1};
const smm_model smm_fma_nvidia = {"fma-nvidia", SMM_RULE_FMA,           step,
                                  .group = 1,   .nan_bits_known = true, .keeps_payloads = true};
