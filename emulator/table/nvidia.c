/* NVIDIA's mma.sync and mma.sp, named as in PTX but without .sync.aligned and .row.col. */
#include "columns.h"

enum {
    SM80 = SMM_SM80,
    SM89 = SMM_SM89,
    SM90 = SMM_SM90,
    SM100 = SMM_SM100,
    EVERY = SM80 | SM89 | SM90 | SM100
};

// clang-format off
/* name, targets, m, n, k, blocks, a, b, d, layout, model, modifiers, measured on, published for, builtin */
const smm_row smm_nvidia_rows[] = {
    /* sm_80 and sm_89 */
    {"mma.m16n8k8.f32.f16.f16.f32",    SM80|SM89, 16, 8,  8, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_ampere,      NONE, ALL, NONE},
    {"mma.m16n8k16.f32.f16.f16.f32",   SM80|SM89, 16, 8, 16, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_ampere,      NONE, ALL, NONE},
    {"mma.m16n8k8.f32.bf16.bf16.f32",  SM80|SM89, 16, 8,  8, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_ampere,      NONE, ALL, NONE},
    {"mma.m16n8k16.f32.bf16.bf16.f32", SM80|SM89, 16, 8, 16, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_ampere,      NONE, ALL, NONE},
    {"mma.m16n8k8.f16.f16.f16.f16",    SM80|SM89, 16, 8,  8, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_ampere,      NONE, ALL, NONE},
    {"mma.m16n8k16.f16.f16.f16.f16",   SM80|SM89, 16, 8, 16, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_ampere,      NONE, ALL, NONE},
    {"mma.m16n8k4.f32.tf32.tf32.f32",  SM80|SM89, 16, 8,  4, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_ampere_tf32, NONE, ALL, NONE},
    {"mma.m16n8k8.f32.tf32.tf32.f32",  SM80|SM89, 16, 8,  8, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_ampere_tf32, NONE, ALL, NONE},

    /* sm_90 and sm_100 */
    {"mma.m16n8k8.f32.f16.f16.f32",    SM90|SM100, 16, 8,  8, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,      NONE, ALL, NONE},
    {"mma.m16n8k16.f32.f16.f16.f32",   SM90|SM100, 16, 8, 16, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,      NONE, ALL, NONE},
    {"mma.m16n8k8.f32.bf16.bf16.f32",  SM90|SM100, 16, 8,  8, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,      NONE, ALL, NONE},
    {"mma.m16n8k16.f32.bf16.bf16.f32", SM90|SM100, 16, 8, 16, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,      NONE, ALL, NONE},
    {"mma.m16n8k8.f16.f16.f16.f16",    SM90|SM100, 16, 8,  8, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper,      NONE, ALL, NONE},
    {"mma.m16n8k16.f16.f16.f16.f16",   SM90|SM100, 16, 8, 16, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper,      NONE, ALL, NONE},
    {"mma.m16n8k4.f32.tf32.tf32.f32",  SM90|SM100, 16, 8,  4, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_hopper_tf32, NONE, ALL, NONE},
    {"mma.m16n8k8.f32.tf32.tf32.f32",  SM90|SM100, 16, 8,  8, 1, XF32, XF32, F32, SMM_MMA_SYNC, &smm_hopper_tf32, NONE, ALL, NONE},

    /* fp8 */
    {"mma.m16n8k32.f32.e4m3.e4m3.f32", SM89, 16, 8, 32, 1, FP8, FP8, F32, SMM_MMA_SYNC, &smm_ada_fp8,    NONE, ALL,  NONE},
    {"mma.m16n8k32.f32.e4m3.e5m2.f32", SM89, 16, 8, 32, 1, FP8, BF8, F32, SMM_MMA_SYNC, &smm_ada_fp8,    NONE, NONE, ALL},
    {"mma.m16n8k32.f32.e5m2.e4m3.f32", SM89, 16, 8, 32, 1, BF8, FP8, F32, SMM_MMA_SYNC, &smm_ada_fp8,    NONE, NONE, ALL},
    {"mma.m16n8k32.f32.e5m2.e5m2.f32", SM89, 16, 8, 32, 1, BF8, BF8, F32, SMM_MMA_SYNC, &smm_ada_fp8,    NONE, ALL,  NONE},
    {"mma.m16n8k32.f32.e4m3.e4m3.f32", SM90, 16, 8, 32, 1, FP8, FP8, F32, SMM_MMA_SYNC, &smm_hopper_fp8, NONE, ALL,  NONE},
    {"mma.m16n8k32.f32.e4m3.e5m2.f32", SM90, 16, 8, 32, 1, FP8, BF8, F32, SMM_MMA_SYNC, &smm_hopper_fp8, NONE, ALL,  NONE},
    {"mma.m16n8k32.f32.e5m2.e4m3.f32", SM90, 16, 8, 32, 1, BF8, FP8, F32, SMM_MMA_SYNC, &smm_hopper_fp8, NONE, ALL,  NONE},
    {"mma.m16n8k32.f32.e5m2.e5m2.f32", SM90, 16, 8, 32, 1, BF8, BF8, F32, SMM_MMA_SYNC, &smm_hopper_fp8, NONE, ALL,  NONE},

    /* f64 */
    {"mma.m8n8k4.f64.f64.f64.f64",   EVERY,       8, 8,  4, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},
    {"mma.m16n8k4.f64.f64.f64.f64",  SM90|SM100, 16, 8,  4, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},
    {"mma.m16n8k8.f64.f64.f64.f64",  SM90|SM100, 16, 8,  8, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},
    {"mma.m16n8k16.f64.f64.f64.f64", SM90|SM100, 16, 8, 16, 1, F64, F64, F64, SMM_MMA_SYNC, &smm_fma_nvidia, NONE, SM90, ALL},

    /* Integers */
    {"mma.m8n8k16.s32.s8.s8.s32",  EVERY,  8, 8, 16, 1, I8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m8n8k16.s32.s8.u8.s32",  EVERY,  8, 8, 16, 1, I8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m8n8k16.s32.u8.s8.s32",  EVERY,  8, 8, 16, 1, U8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m8n8k16.s32.u8.u8.s32",  EVERY,  8, 8, 16, 1, U8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.s8.s8.s32", EVERY, 16, 8, 16, 1, I8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.s8.u8.s32", EVERY, 16, 8, 16, 1, I8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.u8.s8.s32", EVERY, 16, 8, 16, 1, U8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k16.s32.u8.u8.s32", EVERY, 16, 8, 16, 1, U8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.s8.s8.s32", EVERY, 16, 8, 32, 1, I8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.s8.u8.s32", EVERY, 16, 8, 32, 1, I8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.u8.s8.s32", EVERY, 16, 8, 32, 1, U8, I8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},
    {"mma.m16n8k32.s32.u8.u8.s32", EVERY, 16, 8, 32, 1, U8, U8, I32, SMM_MMA_SYNC, &smm_integer_64, CLAMP, SM90, ALL},

    /* Sparse, with ordered metadata */
    {"mma.sp.m16n8k16.f32.f16.f16.f32",   SM90, 16, 8, 16, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,     SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.f32.f16.f16.f32",   SM90, 16, 8, 32, 1, F16,  F16,  F32, SMM_MMA_SYNC, &smm_hopper,     SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k16.f32.bf16.bf16.f32", SM90, 16, 8, 16, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,     SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.f32.bf16.bf16.f32", SM90, 16, 8, 32, 1, BF16, BF16, F32, SMM_MMA_SYNC, &smm_hopper,     SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k16.f16.f16.f16.f16",   SM90, 16, 8, 16, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper,     SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.f16.f16.f16.f16",   SM90, 16, 8, 32, 1, F16,  F16,  F16, SMM_MMA_SYNC, &smm_hopper,     SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e4m3.e4m3.f32", SM90, 16, 8, 64, 1, FP8,  FP8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8, SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e4m3.e5m2.f32", SM90, 16, 8, 64, 1, FP8,  BF8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8, SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e5m2.e4m3.f32", SM90, 16, 8, 64, 1, BF8,  FP8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8, SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k64.f32.e5m2.e5m2.f32", SM90, 16, 8, 64, 1, BF8,  BF8,  F32, SMM_MMA_SYNC, &smm_hopper_fp8, SPARSE,       ALL, NONE},
    {"mma.sp.m16n8k32.s32.s8.s8.s32",     SM90, 16, 8, 32, 1, I8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k32.s32.s8.u8.s32",     SM90, 16, 8, 32, 1, I8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k32.s32.u8.s8.s32",     SM90, 16, 8, 32, 1, U8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k32.s32.u8.u8.s32",     SM90, 16, 8, 32, 1, U8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.s8.s8.s32",     SM90, 16, 8, 64, 1, I8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.s8.u8.s32",     SM90, 16, 8, 64, 1, I8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.u8.s8.s32",     SM90, 16, 8, 64, 1, U8,   I8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},
    {"mma.sp.m16n8k64.s32.u8.u8.s32",     SM90, 16, 8, 64, 1, U8,   U8,   I32, SMM_MMA_SYNC, &smm_integer_64, SPARSE|CLAMP, ALL, NONE},

    {0},
};
// clang-format on
