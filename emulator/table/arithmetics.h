/* The arithmetics that the table's rows name. A row supplies the formats, the number of products
 * and E8M0 scales, and its modifiers `saturate`. Those of one name differ in their formats. */
#ifndef SMM_TABLE_ARITHMETICS_H
#define SMM_TABLE_ARITHMETICS_H

#include "../arithmetic.h"

typedef struct smm_named {
    softmma_arithmetic constants;
    bool nan_bits_known; /* where the arithmetic is measured */
} smm_named;

extern const smm_named smm_integer_2, smm_integer_4, smm_integer_8, smm_integer_16, smm_integer_64;
extern const smm_named smm_fma_amd, smm_fma_amd_f64, smm_fma_nvidia;

extern const smm_named smm_cdna1_2, smm_cdna1_4;
extern const smm_named smm_cdna2_2, smm_cdna2_4;
extern const smm_named smm_cdna3, smm_cdna3_xf32, smm_cdna3_fp8;
extern const smm_named smm_cdna4_f8f6f4;

extern const smm_named smm_rdna3, smm_rdna3_bf16, smm_rdna3_to_f16, smm_rdna3_to_bf16;
extern const smm_named smm_rdna4, smm_rdna4_to_f16, smm_rdna4_to_bf16, smm_rdna4_fp8;

extern const smm_named smm_volta, smm_volta_to_f16;
extern const smm_named smm_ampere, smm_ampere_to_f16, smm_ampere_tf32;
extern const smm_named smm_ada_fp8, smm_ada_fp8_to_f16;
extern const smm_named smm_hopper, smm_hopper_to_f16, smm_hopper_tf32;
extern const smm_named smm_hopper_fp8, smm_hopper_fp8_to_f16, smm_wgmma_fp8, smm_wgmma_fp8_to_f16;
extern const smm_named smm_blackwell_fp8, smm_blackwell_fp8_to_f16;
extern const smm_named smm_blackwell_mxfp4, smm_blackwell_nvfp4;

#endif
