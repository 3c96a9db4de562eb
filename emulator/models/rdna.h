/* What RDNA3 and RDNA4 share: the grids, the NaN rules and the rounding of a step. */
#ifndef SMM_RDNA_H
#define SMM_RDNA_H

#include "../step.h"

/* Bits kept below the exponent of a product and of c. */
enum { SMM_RDNA_PRODUCT_BITS = 24, SMM_RDNA_C_BITS = 26 };

typedef struct smm_rdna_nans {
    uint32_t factor;  /* an a or a b is NaN */
    uint32_t invalid; /* zero times infinity, or opposite infinities */
} smm_rdna_nans;

smm_rdna_nans smm_rdna_nans_of(const smm_arithmetic *arithmetic);

/* Whether a NaN or an infinity settles the step, and if so its result. */
bool smm_rdna_settle(const smm_step *step, const smm_number *products, uint64_t *result);

/* To nearest even, with zero always +0. bf16 is the upper half of the f32 result. */
uint64_t smm_rdna_round(const smm_step *step, smm_number sum);

#endif
