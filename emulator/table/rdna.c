/* AMD's WMMA and SWMMAC instructions, and the DOT2s whose steps they share. */
#include "columns.h"

enum {
    GFX1100 = SMM_GFX1100,
    GFX1151 = SMM_GFX1151,
    GFX1201 = SMM_GFX1201,
    RDNA3 = SMM_GFX1100 | SMM_GFX1151 | SMM_GFX11_OTHERS,
    RDNA4 = SMM_GFX1200 | SMM_GFX1201
};

// clang-format off
/* name, targets, m, n, k, blocks, a, b, d, layout, arithmetic, modifiers, measured on, published for, builtin */
const smm_row smm_rdna_rows[] = {
    /* gfx11 */
    {"v_wmma_f32_16x16x16_f16",   RDNA3, 16, 16, 16, 1, F16,  F16,  F32,  SMM_WMMA11, &smm_rdna3,         NEG,           GFX1100|GFX1151, NONE},
    {"v_wmma_f32_16x16x16_bf16",  RDNA3, 16, 16, 16, 1, BF16, BF16, F32,  SMM_WMMA11, &smm_rdna3_bf16,    NEG,           GFX1100|GFX1151, NONE},
    {"v_wmma_f16_16x16x16_f16",   RDNA3, 16, 16, 16, 1, F16,  F16,  F16,  SMM_WMMA11, &smm_rdna3_to_f16,  NEG|HALF|OVFL, GFX1100,         NONE},
    {"v_wmma_bf16_16x16x16_bf16", RDNA3, 16, 16, 16, 1, BF16, BF16, BF16, SMM_WMMA11, &smm_rdna3_to_bf16, NEG|HALF,      GFX1100,         NONE},
    {"v_wmma_i32_16x16x16_iu8",   RDNA3, 16, 16, 16, 1, U8,   U8,   I32,  SMM_WMMA11, &smm_integer_2,     SIGNS|CLAMP,   GFX1100,         NONE},
    {"v_wmma_i32_16x16x16_iu4",   RDNA3, 16, 16, 16, 1, U4,   U4,   I32,  SMM_WMMA11, &smm_integer_4,     SIGNS|CLAMP,   GFX1100,         NONE},

    /* gfx12 */
    {"v_wmma_f32_16x16x16_f16",     RDNA4, 16, 16, 16, 1, F16,  F16,  F32,  SMM_WMMA12, &smm_rdna4,         NEG,         GFX1201, NONE},
    {"v_wmma_f32_16x16x16_bf16",    RDNA4, 16, 16, 16, 1, BF16, BF16, F32,  SMM_WMMA12, &smm_rdna4,         NEG,         GFX1201, NONE},
    {"v_wmma_f16_16x16x16_f16",     RDNA4, 16, 16, 16, 1, F16,  F16,  F16,  SMM_WMMA12, &smm_rdna4_to_f16,  NEG|OVFL,    GFX1201, NONE},
    {"v_wmma_bf16_16x16x16_bf16",   RDNA4, 16, 16, 16, 1, BF16, BF16, BF16, SMM_WMMA12, &smm_rdna4_to_bf16, NEG,         GFX1201, NONE},
    {"v_wmma_i32_16x16x16_iu8",     RDNA4, 16, 16, 16, 1, U8,   U8,   I32,  SMM_WMMA12, &smm_integer_8,     SIGNS|CLAMP, GFX1201, NONE},
    {"v_wmma_i32_16x16x16_iu4",     RDNA4, 16, 16, 16, 1, U4,   U4,   I32,  SMM_WMMA12, &smm_integer_8,     SIGNS|CLAMP, GFX1201, NONE},
    {"v_wmma_i32_16x16x32_iu4",     RDNA4, 16, 16, 32, 1, U4,   U4,   I32,  SMM_WMMA12, &smm_integer_16,    SIGNS|CLAMP, GFX1201, NONE},
    {"v_wmma_f32_16x16x16_fp8_fp8", RDNA4, 16, 16, 16, 1, FP8,  FP8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     NONE,        GFX1201, NONE},
    {"v_wmma_f32_16x16x16_fp8_bf8", RDNA4, 16, 16, 16, 1, FP8,  BF8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     NONE,        GFX1201, NONE},
    {"v_wmma_f32_16x16x16_bf8_fp8", RDNA4, 16, 16, 16, 1, BF8,  FP8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     NONE,        GFX1201, NONE},
    {"v_wmma_f32_16x16x16_bf8_bf8", RDNA4, 16, 16, 16, 1, BF8,  BF8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     NONE,        GFX1201, NONE},

    /* Its sparse forms */
    {"v_swmmac_f32_16x16x32_f16",     RDNA4, 16, 16, 32, 1, F16,  F16,  F32,  SMM_WMMA12, &smm_rdna4,         SPARSE|NEG_AB,      GFX1201, NONE},
    {"v_swmmac_f32_16x16x32_bf16",    RDNA4, 16, 16, 32, 1, BF16, BF16, F32,  SMM_WMMA12, &smm_rdna4,         SPARSE|NEG_AB,      NONE,    GFX1201},
    {"v_swmmac_f16_16x16x32_f16",     RDNA4, 16, 16, 32, 1, F16,  F16,  F16,  SMM_WMMA12, &smm_rdna4_to_f16,  SPARSE|NEG_AB|OVFL, NONE,    GFX1201},
    {"v_swmmac_bf16_16x16x32_bf16",   RDNA4, 16, 16, 32, 1, BF16, BF16, BF16, SMM_WMMA12, &smm_rdna4_to_bf16, SPARSE|NEG_AB,      NONE,    GFX1201},
    {"v_swmmac_i32_16x16x32_iu8",     RDNA4, 16, 16, 32, 1, U8,   U8,   I32,  SMM_WMMA12, &smm_integer_8,     SPARSE|SIGNS|CLAMP, GFX1201, NONE},
    {"v_swmmac_i32_16x16x32_iu4",     RDNA4, 16, 16, 32, 1, U4,   U4,   I32,  SMM_WMMA12, &smm_integer_8,     SPARSE|SIGNS|CLAMP, GFX1201, NONE},
    {"v_swmmac_i32_16x16x64_iu4",     RDNA4, 16, 16, 64, 1, U4,   U4,   I32,  SMM_WMMA12, &smm_integer_16,    SPARSE|SIGNS|CLAMP, GFX1201, NONE},
    {"v_swmmac_f32_16x16x32_fp8_fp8", RDNA4, 16, 16, 32, 1, FP8,  FP8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     SPARSE,             NONE,    GFX1201},
    {"v_swmmac_f32_16x16x32_fp8_bf8", RDNA4, 16, 16, 32, 1, FP8,  BF8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     SPARSE,             NONE,    GFX1201},
    {"v_swmmac_f32_16x16x32_bf8_fp8", RDNA4, 16, 16, 32, 1, BF8,  FP8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     SPARSE,             GFX1201, NONE},
    {"v_swmmac_f32_16x16x32_bf8_bf8", RDNA4, 16, 16, 32, 1, BF8,  BF8,  F32,  SMM_WMMA12, &smm_rdna4_fp8,     SPARSE,             NONE,    GFX1201},

    /* Each lane of a wave32 is a block */
    {"v_dot2_f32_f16",  RDNA3, 1, 1, 2, 32, F16,  F16,  F32, SMM_DOT2, &smm_rdna3,        NONE, GFX1100, NONE, "fdot2"},
    {"v_dot2_f32_bf16", RDNA3, 1, 1, 2, 32, BF16, BF16, F32, SMM_DOT2, &smm_rdna3_bf16,   NONE, GFX1100, NONE, "fdot2_f32_bf16"},
    {"v_dot2_f16_f16",  RDNA3, 1, 1, 2, 32, F16,  F16,  F16, SMM_DOT2, &smm_rdna3_to_f16, OVFL, GFX1100, NONE, "fdot2_f16_f16"},
    {"v_dot2_f32_f16",  RDNA4, 1, 1, 2, 32, F16,  F16,  F32, SMM_DOT2, &smm_rdna4,        NONE, GFX1201, NONE, "fdot2"},
    {"v_dot2_f32_bf16", RDNA4, 1, 1, 2, 32, BF16, BF16, F32, SMM_DOT2, &smm_rdna4,        NONE, GFX1201, NONE, "fdot2_f32_bf16"},
    {"v_dot2_f16_f16",  RDNA4, 1, 1, 2, 32, F16,  F16,  F16, SMM_DOT2, &smm_rdna4_to_f16, OVFL, GFX1201, NONE, "fdot2_f16_f16"},

    {0},
};
// clang-format on
