/* Evidence: measured on gfx1100 and gfx1201, except the f16 NaNs, which their source reports
 * measuring, and bf16's invalid NaN and -0, which follow one published model. */
#include "rdna.h"

smm_rdna_nans smm_rdna_nans_of(const smm_arithmetic *arithmetic) {
    if (arithmetic->d == SOFTMMA_F16) return (smm_rdna_nans){0xfe3d, 0xfe00};
    if (arithmetic->d == SOFTMMA_BF16) return (smm_rdna_nans){0xfffd, 0xffc0};
    return (smm_rdna_nans){0xffc00a3d, arithmetic->model->eight_bit ? 0xffc00a3d : 0xffc00000};
}

bool smm_rdna_settle(const smm_step *s, const smm_number *products, uint64_t *result) {
    smm_number special = smm_step_specials(s, products);
    if (smm_is_finite(special)) return false;

    /* In rising priority. */
    smm_rdna_nans nans = smm_rdna_nans_of(s->arithmetic);
    uint64_t nan = nans.invalid;
    if (s->c.kind == SOFTMMA_NAN) nan = smm_encode(s->arithmetic->d, s->c, 0);
    if (smm_sum_specials(products, s->count).kind == SOFTMMA_NAN) nan = nans.invalid;
    for (int k = 0; k < s->count; k++)
        if (s->a[k].kind == SOFTMMA_NAN || s->b[k].kind == SOFTMMA_NAN) nan = nans.factor;
    *result = smm_settle(s, special, nan);
    return true;
}

uint64_t smm_rdna_round(const smm_step *s, smm_number sum) {
    if (s->arithmetic->d != SOFTMMA_BF16) return smm_round_unsigned_zero(s, sum, SMM_NEAREST_EVEN);
    smm_number f32 =
        smm_decode(SOFTMMA_F32, smm_round(s, "sum", sum, SOFTMMA_F32, SMM_NEAREST_EVEN));
    if (smm_is_zero(f32)) f32.negative = false;
    return smm_round(s, "sum", f32, SOFTMMA_BF16, SMM_TOWARD_ZERO);
}
