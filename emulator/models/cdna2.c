/* CDNA2 (gfx90a): f16 and bf16_1k in steps of 4 products, the older bf16 in steps of 2.
 *
 * A step is a tree of IEEE f32 operations, c + ((p0 + p1) + (p2 + p3)), each rounded to nearest
 * even. Subnormal and zero inputs are read as +0: A, B and the c that enters the instruction.
 * A subnormal product or sum becomes the zero of its sign.
 *
 * Evidence: the tree, the rounding and the flushing are measured. The signs of zeros follow
 * published models, and the NaN's payload is a choice. */
#include "../step.h"

static smm_number read_input(const smm_step *s, const char *subject, int k, smm_number x) {
    if (smm_is_subnormal(x) || (smm_is_zero(x) && x.negative))
        return smm_replace(s, subject, "is read as +0", k, x, smm_zero(false));
    return x;
}

static smm_number round_and_flush(const smm_step *s, const char *subject, smm_number x) {
    x = smm_decode(SOFTMMA_F32, smm_round(s, subject, x, SOFTMMA_F32, SMM_NEAREST_EVEN));
    if (!smm_is_subnormal(x)) return x;
    return smm_replace(s, subject, "is subnormal and flushed", SMM_NO_K, x, smm_zero(x.negative));
}

static smm_number multiply(const smm_step *s, int k) {
    smm_number a = read_input(s, "a", k, s->a[k]), b = read_input(s, "b", k, s->b[k]);
    return round_and_flush(s, "product", smm_product_of(s, k, a, b));
}

static smm_number sum_pair(const smm_step *s, int k) {
    smm_number first = multiply(s, k), second = multiply(s, k + 1);
    return round_and_flush(s, "pair", smm_add(first, second));
}

static uint64_t step(const smm_step *s) {
    smm_number c = s->first == 0 ? read_input(s, "c", SMM_NO_K, s->c) : s->c;
    smm_number products = sum_pair(s, 0);
    if (s->count == 4) products = round_and_flush(s, "pairs", smm_add(products, sum_pair(s, 2)));
    smm_number sum = round_and_flush(s, "sum", smm_add(c, products));
    return smm_is_finite(sum) ? smm_encode(SOFTMMA_F32, sum, 0) : smm_settle(s, sum, 0xffc00000);
}

const smm_model smm_cdna2_2 = {"cdna2-2", SMM_RULE_CDNA2, step, .group = 2};
const smm_model smm_cdna2_4 = {"cdna2-4", SMM_RULE_CDNA2, step, .group = 4};
