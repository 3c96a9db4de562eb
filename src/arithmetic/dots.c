/* Single outputs of an arithmetic alone, with no instruction and no registers. */
#include "../op.h"
#include "../status.h"
#include "check.h"

static softmma_status check_patterns(const uint64_t *patterns, int count, softmma_format format,
                                     softmma_operand operand) {
    uint64_t all = 0;
    for (int i = 0; i < count; i++)
        all |= patterns[i];
    const softmma_layout shape = {.bits = smm_bits(format)};
    for (int i = 0; all & ~smm_mask(shape.bits) && i < count; i++)
        SMM_TRY(smm_check_bits(&shape, operand, patterns[i]));
    return SOFTMMA_OK;
}

static smm_factors factors_of(const softmma_arithmetic *x, const softmma_dots *dots, int64_t i,
                              const uint64_t *ones) {
    return (smm_factors){.a = dots->a + i * x->products,
                         .b = dots->b + i * x->products,
                         .scale_a = dots->scale_a ? dots->scale_a + i * smm_scale_count(x) : ones,
                         .scale_b = dots->scale_b ? dots->scale_b + i * smm_scale_count(x) : ones};
}

static softmma_status check_case(const softmma_arithmetic *x, smm_factors factors, uint64_t c) {
    SMM_TRY(check_patterns(factors.a, x->products, x->a, SOFTMMA_A));
    SMM_TRY(check_patterns(factors.b, x->products, x->b, SOFTMMA_B));
    SMM_TRY(check_patterns(&c, 1, x->d, SOFTMMA_D));
    if (!x->scale) return SOFTMMA_OK;
    SMM_TRY(check_patterns(factors.scale_a, smm_scale_count(x), x->scale, SOFTMMA_SCALE_A));
    return check_patterns(factors.scale_b, smm_scale_count(x), x->scale, SOFTMMA_SCALE_B);
}

softmma_status softmma_arithmetic_dots(const softmma_arithmetic *arithmetic,
                                       const softmma_dots *given) {
    softmma_arithmetic x;
    softmma_dots dots;
    SMM_TRY(smm_arithmetic_read(&x, arithmetic));
    SMM_TRY(smm_read_dots(&dots, given));
    if (dots.index)
        return SMM_INVALID("an arithmetic takes its products as they are, with no index");
    uint64_t ones[SMM_MAX_SCALES];
    for (int i = 0; i < smm_scale_count(&x); i++)
        ones[i] = smm_scale_one(&x);

    for (int64_t i = 0; i < dots.count; i++) {
        if (check_case(&x, factors_of(&x, &dots, i, ones), dots.c[i]) == SOFTMMA_OK) continue;
        if (dots.refused) *dots.refused = i;
        return SOFTMMA_INVALID;
    }
    for (int64_t i = 0; i < dots.count; i++) {
        smm_factors factors = factors_of(&x, &dots, i, ones);
        dots.d[i] = smm_dot(&x, &factors, dots.c[i], NULL);
    }
    return SOFTMMA_OK;
}
