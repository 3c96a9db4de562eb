/* CDNA3 (gfx942): f16 and bf16 in steps of 8 products, xf32 of 4, fp8 and bf8 of 16.
 *
 * The products are cut toward zero 24 bits below their largest exponent, and summed. That sum
 * and c are floored onto a common grid and added; the total is floored to 32 bits, with no
 * sticky bit, and rounded to nearest even. Subnormals are kept. A product of 2^128 or more is
 * infinite, and every NaN is ffc00000. The 8-bit types sum even and odd k apart, and drop a c
 * that lies over 25 binades below the products.
 *
 * Evidence: measured for gfx942's dense instructions. Its sparse ones and all of gfx950's are
 * assumed to do the same. FP16_OVFL is assumed to saturate each step, and to leave no product
 * infinite that has finite factors. */
#include "../step.h"

enum { KEPT_BITS = 24, SUM_BITS = 32, LEAST_EXPONENT = -126, EIGHT_BIT_C_REACH = 25 };

/* `count` units of 2^(exponent - KEPT_BITS). The exponent stands even if the terms cancel. */
static smm_number aligned_sum(int64_t count, int exponent) {
    smm_number sum = smm_from_units(count, exponent - KEPT_BITS);
    sum.exponent = exponent;
    return sum;
}

static smm_number sum_products(const smm_step *s, const smm_number *p, int first, int stride) {
    int exponent = smm_largest_exponent(p + first, s->count - first, stride);
    int64_t sum = 0;
    for (int k = first; k < s->count; k += stride)
        sum += smm_align(s, "product", k, p[k], exponent - KEPT_BITS, SMM_TOWARD_ZERO);
    return aligned_sum(sum, exponent);
}

static smm_number sum_by_parity(const smm_step *s, const smm_number *p) {
    smm_number even = sum_products(s, p, 0, 2), odd = sum_products(s, p, 1, 2);
    int exponent = smm_max(even.exponent, odd.exponent), unit = exponent - KEPT_BITS;
    int64_t sum = smm_align(s, "even products", SMM_NO_K, even, unit, SMM_FLOOR);
    sum += smm_align(s, "odd products", SMM_NO_K, odd, unit, SMM_FLOOR);
    return aligned_sum(sum, exponent);
}

static smm_number add_accumulator(const smm_step *s, smm_number products) {
    smm_number c = s->c;
    int exponent = smm_max(products.exponent, c.exponent);
    if (s->arithmetic->model->eight_bit && exponent - c.exponent > EIGHT_BIT_C_REACH &&
        !smm_is_zero(c))
        c = smm_replace(s, "c", "is too small and dropped", SMM_NO_K, c, smm_zero(false));

    int64_t c_units = smm_align(s, "c", SMM_NO_K, c, exponent - KEPT_BITS, SMM_FLOOR);
    int64_t total = smm_align(s, "products", SMM_NO_K, products, exponent - SUM_BITS, SMM_FLOOR);
    return smm_from_units(total + c_units * (1 << (SUM_BITS - KEPT_BITS)), exponent - SUM_BITS);
}

static smm_number normalise(const smm_step *s, smm_number total) {
    int unit = smm_max(total.exponent, LEAST_EXPONENT) - (SUM_BITS - 1);
    return smm_from_units(smm_align(s, "sum", SMM_NO_K, total, unit, SMM_FLOOR), unit);
}

static void overflow_products(const smm_step *s, smm_number *p) {
    for (int k = 0; k < s->count; k++)
        if (smm_is_finite(p[k]) && smm_leading_bit(p[k]) >= 128)
            p[k] = smm_replace(s, "product", "overflows", k, p[k], smm_infinity(p[k].negative));
}

static uint64_t step(const smm_step *s) {
    smm_number p[SMM_MAX_GROUP];
    smm_products(s, p);
    if (!s->arithmetic->saturate) overflow_products(s, p);
    smm_number special = smm_step_specials(s, p);
    if (!smm_is_finite(special)) return smm_settle(s, special, 0xffc00000);

    bool eight_bit = s->arithmetic->model->eight_bit;
    smm_number products = eight_bit ? sum_by_parity(s, p) : sum_products(s, p, 0, 1);
    smm_number sum = normalise(s, add_accumulator(s, products));
    return smm_round(s, "sum", sum, SOFTMMA_F32, SMM_NEAREST_EVEN);
}

const smm_model smm_cdna3 = {"cdna3", SMM_RULE_CDNA3, step, .group = 8, .nan_bits_known = true};
const smm_model smm_cdna3_xf32 = {"cdna3-xf32", SMM_RULE_CDNA3, step, .group = 4,
                                  .nan_bits_known = true};
const smm_model smm_cdna3_fp8 = {"cdna3-fp8", SMM_RULE_CDNA3,         step,
                                 .group = 16, .nan_bits_known = true, .eight_bit = true};
