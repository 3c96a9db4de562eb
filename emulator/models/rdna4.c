/* RDNA4 (gfx12): f16 and bf16 in steps of 4 products, fp8 and bf8 in steps of 8.
 *
 * Each half of a step floors its products 24 bits below their largest exponent and sums them.
 * The two sums and c are floored onto the coarsest grid and added. A c that lies wholly below
 * that grid counts as zero, unless the grid is as fine as c's least normal value. Nothing is
 * flushed, and the signs of zeros play no part. DOT2 is a step with one half.
 *
 * Evidence: measured on gfx1201. */
#include "rdna.h"

static smm_number sum_half(const smm_step *s, const smm_number *p, int first, int count) {
    int grid = smm_largest_exponent(p + first, count, 1) - SMM_RDNA_PRODUCT_BITS;
    int64_t sum = 0;
    for (int k = first; k < first + count; k++)
        sum += smm_align(s, "product", k, p[k], grid, SMM_FLOOR);
    return smm_from_units(sum, grid);
}

static int64_t align_accumulator(const smm_step *s, int grid) {
    int least_exponent = s->arithmetic->d == SOFTMMA_F16 ? -14 : -126;
    bool below_grid = smm_leading_bit(s->c) < grid && grid > least_exponent;
    return smm_align(s, "c", SMM_NO_K, s->c, grid, below_grid ? SMM_TOWARD_ZERO : SMM_FLOOR);
}

static uint64_t step(const smm_step *s) {
    smm_number p[SMM_MAX_GROUP];
    smm_products(s, p);
    uint64_t special;
    if (smm_rdna_settle(s, p, &special)) return special;

    int half = s->arithmetic->model->group / 2, halves = s->count / half;
    int grid = s->c.exponent - SMM_RDNA_C_BITS;
    smm_number sums[2];
    for (int h = 0; h < halves; h++) {
        sums[h] = sum_half(s, p, h * half, half);
        grid = smm_max(grid, sums[h].unit);
    }

    int64_t total = align_accumulator(s, grid);
    for (int h = 0; h < halves; h++)
        total += smm_align(s, h ? "second half" : "first half", SMM_NO_K, sums[h], grid, SMM_FLOOR);
    return smm_rdna_round(s, smm_from_units(total, grid));
}

const smm_model smm_rdna4 = {"rdna4", SMM_RULE_RDNA4, step, .group = 4, .nan_bits_known = true};
const smm_model smm_rdna4_fp8 = {"rdna4-fp8", SMM_RULE_RDNA4,         step,
                                 .group = 8,  .nan_bits_known = true, .eight_bit = true};
