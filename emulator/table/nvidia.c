/* NVIDIA's instructions, named as in PTX but without the words that every form has. Where one row
 * stands for all the input types of a kind, the kind takes their place. */
#include "columns.h"

enum {
    SM70 = SMM_SM70,
    SM75 = SMM_SM75,
    SM89 = SMM_SM89,
    SM90 = SMM_SM90,
    SM100 = SMM_SM100,
    SM120 = SMM_SM120,
    SM8X = SMM_SM80 | SMM_SM86 | SM89,
    FROM_SM90 = SM90 | SM100 | SM120,
    FROM_SM80 = SM8X | FROM_SM90,
    FROM_SM75 = SM75 | FROM_SM80
};

// clang-format off
/* name, targets, m, n, k, blocks, a, b, d, layout, arithmetic, modifiers, measured on, published for, builtin */
const smm_row smm_nvidia_rows[] = {
    /* sm_70 */
    {"mma.m8n8k4.f32.f16.f16.f32", SM70, 8, 8, 4, 1, F16, F16, F32, SMM_OPAQUE, &smm_volta,        NONE, ALL, NONE},
    {"mma.m8n8k4.f16.f16.f16.f16", SM70, 8, 8, 4, 1, F16, F16, F16, SMM_OPAQUE, &smm_volta_to_f16, NONE, ALL, NONE},

    /* sm_75 to sm_89 */
    {"mma.m16n8k8.f32.f16.f16.f32",    SM75|SM8X, 16, 8,  8, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_ampere,        NONE, SM8X, ALL},
    {"mma.m16n8k16.f32.f16.f16.f32",   SM8X,      16, 8, 16, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_ampere,        NONE, SM8X, ALL},
    {"mma.m16n8k8.f32.bf16.bf16.f32",  SM8X,      16, 8,  8, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_ampere,        NONE, SM8X, ALL},
    {"mma.m16n8k16.f32.bf16.bf16.f32", SM8X,      16, 8, 16, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_ampere,        NONE, SM8X, ALL},
    {"mma.m16n8k8.f16.f16.f16.f16",    SM75|SM8X, 16, 8,  8, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_ampere_to_f16, NONE, SM8X, ALL},
    {"mma.m16n8k16.f16.f16.f16.f16",   SM8X,      16, 8, 16, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_ampere_to_f16, NONE, SM8X, ALL},
    {"mma.m16n8k4.f32.tf32.tf32.f32",  SM8X,      16, 8,  4, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_ampere_tf32,   NONE, SM8X, ALL},
    {"mma.m16n8k8.f32.tf32.tf32.f32",  SM8X,      16, 8,  8, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_ampere_tf32,   NONE, SM8X, ALL},

    /* From sm_90 */
    {"mma.m16n8k8.f32.f16.f16.f32",    FROM_SM90, 16, 8,  8, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,        NONE, SM90|SM100, ALL},
    {"mma.m16n8k16.f32.f16.f16.f32",   FROM_SM90, 16, 8, 16, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,        NONE, SM90|SM100, ALL},
    {"mma.m16n8k8.f32.bf16.bf16.f32",  FROM_SM90, 16, 8,  8, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,        NONE, SM90|SM100, ALL},
    {"mma.m16n8k16.f32.bf16.bf16.f32", FROM_SM90, 16, 8, 16, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,        NONE, SM90|SM100, ALL},
    {"mma.m16n8k8.f16.f16.f16.f16",    FROM_SM90, 16, 8,  8, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper_to_f16, NONE, SM90|SM100, ALL},
    {"mma.m16n8k16.f16.f16.f16.f16",   FROM_SM90, 16, 8, 16, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper_to_f16, NONE, SM90|SM100, ALL},
    {"mma.m16n8k4.f32.tf32.tf32.f32",  FROM_SM90, 16, 8,  4, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_hopper_tf32,   NONE, SM90|SM100, ALL},
    {"mma.m16n8k8.f32.tf32.tf32.f32",  FROM_SM90, 16, 8,  8, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_hopper_tf32,   NONE, SM90|SM100, ALL},

    /* fp8 */
    {"mma.m16n8k32.f32.e4m3.e4m3.f32", SM89,       16, 8, 32, 1, FP8, FP8, F32, SMM_MMA_SYNC, &smm_ada_fp8,              NONE,    ALL,  ALL},
    {"mma.m16n8k32.f32.e4m3.e5m2.f32", SM89,       16, 8, 32, 1, FP8, BF8, F32, SMM_MMA_SYNC, &smm_ada_fp8,              NONE,    NONE, ALL},
    {"mma.m16n8k32.f32.e5m2.e4m3.f32", SM89,       16, 8, 32, 1, BF8, FP8, F32, SMM_MMA_SYNC, &smm_ada_fp8,              NONE,    NONE, ALL},
    {"mma.m16n8k32.f32.e5m2.e5m2.f32", SM89,       16, 8, 32, 1, BF8, BF8, F32, SMM_MMA_SYNC, &smm_ada_fp8,              NONE,    ALL,  ALL},
    {"mma.m16n8k32.f16.e4m3.e4m3.f16", SM89,       16, 8, 32, 1, FP8, FP8, F16, SMM_MMA_SYNC, &smm_ada_fp8_to_f16,       NONE,    ALL,  ALL},
    {"mma.m16n8k32.f16.e4m3.e5m2.f16", SM89,       16, 8, 32, 1, FP8, BF8, F16, SMM_MMA_SYNC, &smm_ada_fp8_to_f16,       NONE,    NONE, ALL},
    {"mma.m16n8k32.f16.e5m2.e4m3.f16", SM89,       16, 8, 32, 1, BF8, FP8, F16, SMM_MMA_SYNC, &smm_ada_fp8_to_f16,       NONE,    NONE, ALL},
    {"mma.m16n8k32.f16.e5m2.e5m2.f16", SM89,       16, 8, 32, 1, BF8, BF8, F16, SMM_MMA_SYNC, &smm_ada_fp8_to_f16,       NONE,    ALL,  ALL},
    {"mma.m16n8k32.f32.e4m3.e4m3.f32", SM90|SM100, 16, 8, 32, 1, FP8, FP8, F32, SMM_MMA_SYNC, &smm_hopper_fp8,           UNUSUAL, ALL,  ALL},
    {"mma.m16n8k32.f32.e4m3.e5m2.f32", SM90|SM100, 16, 8, 32, 1, FP8, BF8, F32, SMM_MMA_SYNC, &smm_hopper_fp8,           UNUSUAL, SM90, ALL},
    {"mma.m16n8k32.f32.e5m2.e4m3.f32", SM90|SM100, 16, 8, 32, 1, BF8, FP8, F32, SMM_MMA_SYNC, &smm_hopper_fp8,           UNUSUAL, SM90, ALL},
    {"mma.m16n8k32.f32.e5m2.e5m2.f32", SM90|SM100, 16, 8, 32, 1, BF8, BF8, F32, SMM_MMA_SYNC, &smm_hopper_fp8,           UNUSUAL, ALL,  ALL},
    {"mma.m16n8k32.f16.e4m3.e4m3.f16", SM90|SM100, 16, 8, 32, 1, FP8, FP8, F16, SMM_MMA_SYNC, &smm_hopper_fp8_to_f16,    UNUSUAL, ALL,  ALL},
    {"mma.m16n8k32.f16.e4m3.e5m2.f16", SM90|SM100, 16, 8, 32, 1, FP8, BF8, F16, SMM_MMA_SYNC, &smm_hopper_fp8_to_f16,    UNUSUAL, SM90, ALL},
    {"mma.m16n8k32.f16.e5m2.e4m3.f16", SM90|SM100, 16, 8, 32, 1, BF8, FP8, F16, SMM_MMA_SYNC, &smm_hopper_fp8_to_f16,    UNUSUAL, SM90, ALL},
    {"mma.m16n8k32.f16.e5m2.e5m2.f16", SM90|SM100, 16, 8, 32, 1, BF8, BF8, F16, SMM_MMA_SYNC, &smm_hopper_fp8_to_f16,    UNUSUAL, ALL,  ALL},
    {"mma.m16n8k32.f32.e4m3.e4m3.f32", SM120,      16, 8, 32, 1, FP8, FP8, F32, SMM_MMA_SYNC, &smm_blackwell_fp8,        NONE,    NONE, ALL},
    {"mma.m16n8k32.f32.e4m3.e5m2.f32", SM120,      16, 8, 32, 1, FP8, BF8, F32, SMM_MMA_SYNC, &smm_blackwell_fp8,        NONE,    NONE, ALL},
    {"mma.m16n8k32.f32.e5m2.e4m3.f32", SM120,      16, 8, 32, 1, BF8, FP8, F32, SMM_MMA_SYNC, &smm_blackwell_fp8,        NONE,    NONE, ALL},
    {"mma.m16n8k32.f32.e5m2.e5m2.f32", SM120,      16, 8, 32, 1, BF8, BF8, F32, SMM_MMA_SYNC, &smm_blackwell_fp8,        NONE,    NONE, ALL},
    {"mma.m16n8k32.f16.e4m3.e4m3.f16", SM120,      16, 8, 32, 1, FP8, FP8, F16, SMM_MMA_SYNC, &smm_blackwell_fp8_to_f16, NONE,    NONE, ALL},
    {"mma.m16n8k32.f16.e4m3.e5m2.f16", SM120,      16, 8, 32, 1, FP8, BF8, F16, SMM_MMA_SYNC, &smm_blackwell_fp8_to_f16, NONE,    NONE, ALL},
    {"mma.m16n8k32.f16.e5m2.e4m3.f16", SM120,      16, 8, 32, 1, BF8, FP8, F16, SMM_MMA_SYNC, &smm_blackwell_fp8_to_f16, NONE,    NONE, ALL},
    {"mma.m16n8k32.f16.e5m2.e5m2.f16", SM120,      16, 8, 32, 1, BF8, BF8, F16, SMM_MMA_SYNC, &smm_blackwell_fp8_to_f16, NONE,    NONE, ALL},

    /* f64 */
    {"mma.m8n8k4.f64.f64.f64.f64",   FROM_SM80,   8, 8,  4, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},
    {"mma.m16n8k4.f64.f64.f64.f64",  SM90|SM100, 16, 8,  4, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},
    {"mma.m16n8k8.f64.f64.f64.f64",  SM90|SM100, 16, 8,  8, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},
    {"mma.m16n8k16.f64.f64.f64.f64", SM90|SM100, 16, 8, 16, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},

    /* Integers */
    {"mma.m8n8k16.s32.s8.s8.s32",  FROM_SM75,  8, 8, 16, 1, I8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m8n8k16.s32.s8.u8.s32",  FROM_SM75,  8, 8, 16, 1, I8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m8n8k16.s32.u8.s8.s32",  FROM_SM75,  8, 8, 16, 1, U8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m8n8k16.s32.u8.u8.s32",  FROM_SM75,  8, 8, 16, 1, U8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.s8.s8.s32", FROM_SM80, 16, 8, 16, 1, I8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.s8.u8.s32", FROM_SM80, 16, 8, 16, 1, I8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.u8.s8.s32", FROM_SM80, 16, 8, 16, 1, U8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.u8.u8.s32", FROM_SM80, 16, 8, 16, 1, U8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.s8.s8.s32", FROM_SM80, 16, 8, 32, 1, I8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.s8.u8.s32", FROM_SM80, 16, 8, 32, 1, I8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.u8.s8.s32", FROM_SM80, 16, 8, 32, 1, U8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.u8.u8.s32", FROM_SM80, 16, 8, 32, 1, U8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},

    /* Sparse, with ordered metadata */
    {"mma.sp.m16n8k16.f32.f16.f16.f32",   SM90, 16, 8, 16, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,        SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.f32.f16.f16.f32",   SM90, 16, 8, 32, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,        SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k16.f32.bf16.bf16.f32", SM90, 16, 8, 16, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,        SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.f32.bf16.bf16.f32", SM90, 16, 8, 32, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,        SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k16.f16.f16.f16.f16",   SM90, 16, 8, 16, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper_to_f16, SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.f16.f16.f16.f16",   SM90, 16, 8, 32, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper_to_f16, SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e4m3.e4m3.f32", SM90, 16, 8, 64, 1, FP8,  FP8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8,    SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e4m3.e5m2.f32", SM90, 16, 8, 64, 1, FP8,  BF8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8,    SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e5m2.e4m3.f32", SM90, 16, 8, 64, 1, BF8,  FP8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8,    SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e5m2.e5m2.f32", SM90, 16, 8, 64, 1, BF8,  BF8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8,    SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.s32.s8.s8.s32",     SM90, 16, 8, 32, 1, I8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k32.s32.s8.u8.s32",     SM90, 16, 8, 32, 1, I8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k32.s32.u8.s8.s32",     SM90, 16, 8, 32, 1, U8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k32.s32.u8.u8.s32",     SM90, 16, 8, 32, 1, U8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.s8.s8.s32",     SM90, 16, 8, 64, 1, I8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.s8.u8.s32",     SM90, 16, 8, 64, 1, I8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.u8.s8.s32",     SM90, 16, 8, 64, 1, U8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.u8.u8.s32",     SM90, 16, 8, 64, 1, U8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64,    SPARSE|CLAMP, ALL, NONE},

    /* wgmma, in its narrowest shape */
    {"wgmma.m64n8k16.f32.f16.f16",   SM90, 64, 8, 16, 1, F16,  F16,  F32, SMM_OPAQUE, &smm_hopper,           NONE, ALL, NONE},
    {"wgmma.m64n8k16.f32.bf16.bf16", SM90, 64, 8, 16, 1, BF16, BF16, F32, SMM_OPAQUE, &smm_hopper,           NONE, ALL, NONE},
    {"wgmma.m64n8k16.f16.f16.f16",   SM90, 64, 8, 16, 1, F16,  F16,  F16, SMM_OPAQUE, &smm_hopper_to_f16,    NONE, ALL, NONE},
    {"wgmma.m64n8k8.f32.tf32.tf32",  SM90, 64, 8,  8, 1, XF32, XF32, F32, SMM_OPAQUE, &smm_hopper_tf32,      NONE, ALL, NONE},
    {"wgmma.m64n8k32.f32.e4m3.e4m3", SM90, 64, 8, 32, 1, FP8,  FP8,  F32, SMM_OPAQUE, &smm_wgmma_fp8,        NONE, ALL, NONE},
    {"wgmma.m64n8k32.f32.e4m3.e5m2", SM90, 64, 8, 32, 1, FP8,  BF8,  F32, SMM_OPAQUE, &smm_wgmma_fp8,        NONE, ALL, NONE},
    {"wgmma.m64n8k32.f32.e5m2.e4m3", SM90, 64, 8, 32, 1, BF8,  FP8,  F32, SMM_OPAQUE, &smm_wgmma_fp8,        NONE, ALL, NONE},
    {"wgmma.m64n8k32.f32.e5m2.e5m2", SM90, 64, 8, 32, 1, BF8,  BF8,  F32, SMM_OPAQUE, &smm_wgmma_fp8,        NONE, ALL, NONE},
    {"wgmma.m64n8k32.f16.e4m3.e4m3", SM90, 64, 8, 32, 1, FP8,  FP8,  F16, SMM_OPAQUE, &smm_wgmma_fp8_to_f16, NONE, ALL, NONE},
    {"wgmma.m64n8k32.f16.e4m3.e5m2", SM90, 64, 8, 32, 1, FP8,  BF8,  F16, SMM_OPAQUE, &smm_wgmma_fp8_to_f16, NONE, ALL, NONE},
    {"wgmma.m64n8k32.f16.e5m2.e4m3", SM90, 64, 8, 32, 1, BF8,  FP8,  F16, SMM_OPAQUE, &smm_wgmma_fp8_to_f16, NONE, ALL, NONE},
    {"wgmma.m64n8k32.f16.e5m2.e5m2", SM90, 64, 8, 32, 1, BF8,  BF8,  F16, SMM_OPAQUE, &smm_wgmma_fp8_to_f16, NONE, ALL, NONE},

    /* tcgen05.mma, whose shape is no part of its name: a 16 x 8 corner stands for any */
    {"tcgen05.k16.f32.f16.f16",   SM100, 16, 8, 16, 1, F16,  F16,  F32, SMM_OPAQUE, &smm_hopper,               NONE,           NONE, ALL},
    {"tcgen05.k16.f32.bf16.bf16", SM100, 16, 8, 16, 1, BF16, BF16, F32, SMM_OPAQUE, &smm_hopper,               NONE,           NONE, ALL},
    {"tcgen05.k16.f16.f16.f16",   SM100, 16, 8, 16, 1, F16,  F16,  F16, SMM_OPAQUE, &smm_hopper_to_f16,        NONE,           NONE, ALL},
    {"tcgen05.k8.f32.tf32.tf32",  SM100, 16, 8,  8, 1, XF32, XF32, F32, SMM_OPAQUE, &smm_hopper_tf32,          NONE,           NONE, ALL},
    {"tcgen05.k32.f32.f8f6f4",    SM100, 16, 8, 32, 1, FP8,  FP8,  F32, SMM_OPAQUE, &smm_blackwell_fp8,        FORMATS,        NONE, ALL},
    {"tcgen05.k32.f16.f8f6f4",    SM100, 16, 8, 32, 1, FP8,  FP8,  F16, SMM_OPAQUE, &smm_blackwell_fp8_to_f16, FORMATS,        NONE, ALL},
    {"tcgen05.k32.f32.mxf8f6f4",  SM100, 16, 8, 32, 1, FP8,  FP8,  F32, SMM_OPAQUE, &smm_blackwell_fp8,        FORMATS|SCALES, NONE, ALL},
    {"tcgen05.k64.f32.mxf4",      SM100, 16, 8, 64, 1, FP4,  FP4,  F32, SMM_OPAQUE, &smm_blackwell_mxfp4,      SCALES,         NONE, ALL},
    {"tcgen05.k64.f32.nvf4",      SM100, 16, 8, 64, 1, FP4,  FP4,  F32, SMM_OPAQUE, &smm_blackwell_nvfp4,      SCALES,         NONE, ALL},

    /* sm_120's kinds for 8 bits and fewer */
    {"mma.m16n8k32.f32.f8f6f4",   SM120, 16, 8, 32, 1, FP8, FP8, F32, SMM_OPAQUE, &smm_blackwell_fp8,        FORMATS,        NONE, ALL},
    {"mma.m16n8k32.f16.f8f6f4",   SM120, 16, 8, 32, 1, FP8, FP8, F16, SMM_OPAQUE, &smm_blackwell_fp8_to_f16, FORMATS,        NONE, ALL},
    {"mma.m16n8k32.f32.mxf8f6f4", SM120, 16, 8, 32, 1, FP8, FP8, F32, SMM_OPAQUE, &smm_blackwell_fp8,        FORMATS|SCALES, NONE, ALL},
    {"mma.m16n8k64.f32.mxf4",     SM120, 16, 8, 64, 1, FP4, FP4, F32, SMM_OPAQUE, &smm_blackwell_mxfp4,      SCALES,         NONE, ALL},
    {"mma.m16n8k64.f32.nvf4",     SM120, 16, 8, 64, 1, FP4, FP4, F32, SMM_OPAQUE, &smm_blackwell_nvfp4,      SCALES,         NONE, ALL},

    {0},
};
// clang-format on
