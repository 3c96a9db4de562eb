/* RDNA3 (gfx11): f16 and bf16 in steps of 2 products, each step a DOT2.
 *
 * All terms are cut toward zero on one grid. A product whose sign differs from c's is negated
 * by one's complement and never corrected, so it loses one more unit, even if it is exact or
 * zero. Subnormals of f32 and bf16 are flushed, as inputs and as results; f16's are kept.
 *
 * Evidence: measured on gfx1100, and for f32 results on gfx1151. That an all-zero step gives +0
 * and that a zero f16 c limits the grid follow one published model. */
#include "rdna.h"

static smm_number flush(const smm_step *s, const char *subject, int k, softmma_format format,
                        smm_number x) {
    if (format == SOFTMMA_F16 || !smm_is_subnormal(x)) return x;
    return smm_replace(s, subject, "is subnormal and flushed", k, x, smm_zero(x.negative));
}

/* A term in units of 2^grid, counted positive in the direction of c. */
static int64_t along_c(const smm_step *s, const char *subject, int k, smm_number x, int grid) {
    int64_t units = smm_align(s, subject, k, x, grid, SMM_TOWARD_ZERO);
    int64_t sign_of_c = s->c.negative ? -1 : 1;
    if (x.negative == s->c.negative) return units * sign_of_c;
    smm_replace(s, subject, "opposes c and loses a unit", k, smm_from_units(units, grid),
                smm_from_units(units - sign_of_c, grid));
    return units * sign_of_c - 1;
}

/* f32 results round to 24 bits before they are tested for underflow. */
static smm_number flush_result(const smm_step *s, smm_number sum) {
    if (s->arithmetic->d == SOFTMMA_F16 || smm_is_zero(sum) || sum.exponent >= -126) return sum;
    int unit = sum.exponent - 23;
    sum = smm_from_units(smm_align(s, "sum", SMM_NO_K, sum, unit, SMM_NEAREST_EVEN), unit);
    if (sum.exponent >= -126) return sum;
    return smm_replace(s, "sum", "is subnormal and flushed", SMM_NO_K, sum, smm_zero(false));
}

static uint64_t step(const smm_step *s) {
    const smm_arithmetic *formats = s->arithmetic;
    smm_number c = flush(s, "c", SMM_NO_K, formats->d, s->c), p[2];
    for (int k = 0; k < 2; k++) {
        smm_number a = flush(s, "a", k, formats->a, s->a[k]);
        p[k] = smm_product_of(s, k, a, flush(s, "b", k, formats->b, s->b[k]));
    }
    uint64_t special;
    if (smm_rdna_settle(s, p, &special)) return special;
    if (smm_is_zero(c) && smm_is_zero(p[0]) && smm_is_zero(p[1]))
        return smm_rdna_round(s, smm_zero(false));

    int grid = smm_max(smm_largest_exponent(p, 2, 1) - SMM_RDNA_PRODUCT_BITS,
                       c.exponent - SMM_RDNA_C_BITS);
    int64_t total = along_c(s, "c", SMM_NO_K, c, grid);
    for (int k = 0; k < 2; k++)
        total += along_c(s, "product", k, p[k], grid);
    return smm_rdna_round(s, flush_result(s, smm_from_units(c.negative ? -total : total, grid)));
}

const smm_model smm_rdna3 = {"rdna3", SMM_RULE_RDNA3, step, .group = 2, .nan_bits_known = true};
