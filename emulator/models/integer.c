/* Integers, on every architecture.
 *
 * A step adds its products to c exactly, and then wraps modulo 2^32 or saturates. Only
 * saturation can tell the size of a step.
 *
 * Evidence: measured on gfx1100 (with CLAMP), gfx1201 and sm_90. AMD documents gfx942's
 * wrapping; gfx908's and gfx90a's is assumed, and so is the step under FP16_OVFL on CDNA. */
#include "../step.h"

static uint64_t step(const smm_step *s) {
    int64_t total = smm_to_units(s->c, 0, SMM_TOWARD_ZERO);
    for (int k = 0; k < s->count; k++)
        total += smm_to_units(smm_product_of(s, k, s->a[k], s->b[k]), 0, SMM_TOWARD_ZERO);

    smm_number sum = smm_from_units(total, 0);
    bool saturate = s->arithmetic->saturate;
    uint64_t bits = saturate ? smm_encode(SOFTMMA_I32, sum, 0) : (uint32_t)total;
    if ((int32_t)bits != total)
        smm_replace(s, "sum", saturate ? "saturates" : "wraps", SMM_NO_K, sum,
                    smm_decode(SOFTMMA_I32, bits));
    return bits;
}

const smm_model smm_integer_2 = {"integer-2", SMM_RULE_INTEGER, step, .group = 2};
const smm_model smm_integer_4 = {"integer-4", SMM_RULE_INTEGER, step, .group = 4};
const smm_model smm_integer_8 = {"integer-8", SMM_RULE_INTEGER, step, .group = 8};
const smm_model smm_integer_16 = {"integer-16", SMM_RULE_INTEGER, step, .group = 16};
const smm_model smm_integer_64 = {"integer-64", SMM_RULE_INTEGER, step, .group = 64};
