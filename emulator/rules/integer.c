/* The integer rule: a step adds its products to c exactly, and then wraps modulo 2^32 or saturates.
 * Only saturation can tell the size of a step. */
#include "../step.h"

uint64_t smm_integer_step(const smm_step *s) {
    int64_t total = smm_to_units(s->c, 0, SOFTMMA_ROUND_CUT);
    for (int k = 0; k < s->arithmetic->group; k++)
        total += smm_to_units(smm_product(s, k), 0, SOFTMMA_ROUND_CUT);

    smm_number sum = smm_from_units(total, 0);
    bool saturate = s->arithmetic->saturate;
    uint64_t bits = saturate ? smm_encode(SOFTMMA_I32, sum, 0) : (uint32_t)total;
    if ((int32_t)bits != total)
        smm_replace(s, "sum", saturate ? "saturates" : "wraps", SMM_NO_K, sum,
                    smm_decode(SOFTMMA_I32, bits));
    return bits;
}
