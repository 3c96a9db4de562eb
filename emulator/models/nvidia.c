/* NVIDIA's mma.sync and mma.sp, for types narrower than f64.
 *
 * A step cuts its products and c toward zero, a fixed number of bits below their largest
 * exponent, and adds them exactly. An f32 result is rounded toward zero and an f16 result to
 * nearest even. Subnormals are kept, a zero result is +0, and a NaN has every bit but its sign.
 *
 * sm_90 has no fp8 mma.sync in silicon. Its compiler (CUDA 13.0) widens the operands to f16,
 * takes two steps from +0, and adds c with an ordinary f32 addition.
 *
 * Evidence: measured on sm_90 for all classes of input, and on sm_80, sm_89 and sm_100 for
 * ordinary magnitudes; their least grids come from a published model. */
#include "../step.h"

static uint64_t nan_of(softmma_format format) {
    return smm_sign_bit(format) - 1;
}

/* The adder's finest unit, whatever the terms' exponents. */
static int least_unit(const smm_step *s) {
    const smm_model *model = s->arithmetic->model;
    int floor = s->arithmetic->d == SOFTMMA_F16 ? model->floor_f16 : model->floor_f32;
    return floor - model->kept_bits;
}

static uint64_t round_f32(const smm_step *s, smm_number sum) {
    if (sum.exponent >= 128) return smm_settle(s, smm_infinity(sum.negative), 0);
    int result_bits = s->arithmetic->model->result_bits;
    if (result_bits < 23) {
        int unit = sum.exponent - result_bits;
        sum = smm_from_units(smm_align(s, "sum", SMM_NO_K, sum, unit, SMM_TOWARD_ZERO), unit);
    }
    return smm_round_unsigned_zero(s, sum, SMM_TOWARD_ZERO);
}

/* Adds `products` to the step's c. */
static uint64_t fuse(const smm_step *s, const smm_number *products, const int *positions) {
    softmma_format format = s->arithmetic->d;
    smm_number special = smm_step_specials(s, products);
    if (!smm_is_finite(special)) return smm_settle(s, special, nan_of(format));

    int exponent =
        smm_max(smm_largest_exponent(products, s->count, 1), smm_largest_exponent(&s->c, 1, 1));
    int unit = smm_max(exponent - s->arithmetic->model->kept_bits, least_unit(s));
    int64_t total = smm_align(s, "c", SMM_NO_K, s->c, unit, SMM_TOWARD_ZERO);
    for (int k = 0; k < s->count; k++)
        total += smm_align(s, "product", positions ? positions[k] : k, products[k], unit,
                           SMM_TOWARD_ZERO);

    smm_number sum = smm_from_units(total, unit);
    if (format == SOFTMMA_F16) return smm_round_unsigned_zero(s, sum, SMM_NEAREST_EVEN);
    return round_f32(s, sum);
}

static uint64_t step(const smm_step *s) {
    smm_number products[SMM_MAX_GROUP];
    smm_products(s, products);
    return fuse(s, products, NULL);
}

static smm_number widen(smm_number x) {
    return smm_decode(SOFTMMA_F16, smm_encode(SOFTMMA_F16, x, 0));
}

static uint64_t widened_step(const smm_step *s) {
    smm_step half = *s;
    half.count = s->count / 2;
    half.c = smm_decode(SOFTMMA_F32, 0);
    for (int h = 0; h < 2; h++) {
        smm_number products[SMM_MAX_GROUP / 2];
        int positions[SMM_MAX_GROUP / 2];
        for (int i = 0; i < half.count; i++) {
            int k = positions[i] = i / 2 * 4 + 2 * h + i % 2;
            products[i] = smm_product_of(s, k, widen(s->a[k]), widen(s->b[k]));
        }
        half.c = smm_decode(SOFTMMA_F32, fuse(&half, products, positions));
    }
    smm_number sum = smm_add(half.c, s->c);
    if (!smm_is_finite(sum)) return smm_settle(s, sum, nan_of(SOFTMMA_F32));
    return smm_round(s, "sum with c", sum, SOFTMMA_F32, SMM_NEAREST_EVEN);
}

#define AMPERE .kept_bits = 24, .result_bits = 23, .floor_f32 = -132, .floor_f16 = -20
#define ADA_FP8 .kept_bits = 13, .result_bits = 13, .floor_f32 = -132
#define HOPPER                                                                                     \
    .kept_bits = 25, .result_bits = 23, .floor_f32 = -133, .floor_f16 = -21, .nan_bits_known = true

const smm_model smm_ampere = {"ampere", SMM_RULE_NVIDIA, step, .group = 8, AMPERE};
const smm_model smm_ampere_tf32 = {"ampere-tf32", SMM_RULE_NVIDIA, step, .group = 4, AMPERE};
const smm_model smm_ada_fp8 = {"ada-fp8", SMM_RULE_NVIDIA, step, .group = 16, ADA_FP8};
const smm_model smm_hopper = {"hopper", SMM_RULE_NVIDIA, step, .group = 16, HOPPER};
const smm_model smm_hopper_tf32 = {"hopper-tf32", SMM_RULE_NVIDIA, step, .group = 8, HOPPER};
const smm_model smm_hopper_fp8 = {"hopper-fp8", SMM_RULE_NVIDIA_WIDENED, widened_step, .group = 32,
                                  HOPPER};
