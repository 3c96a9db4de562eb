#include "arithmetic.h"

#include <string.h>

void smm_arithmetic_complete(softmma_arithmetic *x) {
    x->size = sizeof *x;
    if (x->rule == SOFTMMA_RULE_FMA && !x->group) x->group = 1;
    if (!x->products) x->products = x->group;
    if (x->scale && !x->scale_block) x->scale_block = SOFTMMA_SCALE_BLOCK;
    if (x->rule == SOFTMMA_RULE_INTEGER) return;
    if (!x->nan) x->nan = smm_encode(x->d, smm_nan(), 0);
    if (!x->factor_nan) x->factor_nan = x->nan;
    if (x->rule != SOFTMMA_RULE_ALIGNED) return;
    if (!x->parts) x->parts = 1;
    if (!x->part_bits) x->part_bits = x->product_bits;
    if (!x->c_bits) x->c_bits = x->part_bits;
    if (!x->least_unit) x->least_unit = SMM_LEAST_UNIT;
}

void smm_arithmetic_set_products(softmma_arithmetic *x, int products) {
    x->products = products;
    if (x->group <= products) return;
    if (x->parts)
        x->parts = x->interleaved ? smm_min(x->parts, products / 2)
                                  : smm_max(1, x->parts * products / x->group);
    if (x->parts == 1) x->interleaved = false;
    x->deal = 0;
    x->group = products;
}

bool smm_same_arithmetic(const softmma_arithmetic *x, const softmma_arithmetic *y) {
    size_t first = offsetof(softmma_arithmetic, rule);
    _Static_assert(offsetof(softmma_arithmetic, nan) ==
                       offsetof(softmma_arithmetic, payloads) + sizeof(softmma_payloads),
                   "there is no padding to compare");
    return memcmp((const char *)x + first, (const char *)y + first, sizeof *x - first) == 0;
}
