/* The target's dense matrix instructions, by shape and types. */
#ifndef SOFTMMA_ROCWMMA_INSTRUCTIONS_HPP
#define SOFTMMA_ROCWMMA_INSTRUCTIONS_HPP

#include <rocwmma/internal/types.hpp>

namespace rocwmma::detail {

/* One of M x M x K. Its `execute` takes a lane's registers of A, B and C, and returns D's. */
template <uint32_t M, uint32_t K, class A, class B, class D> struct Instruction {
    static constexpr bool exists = false;
};

#define SOFTMMA_INSTRUCTION(M, K, A, B, D, call)                                                   \
    template <> struct Instruction<M, K, A, B, D> {                                                \
        static constexpr bool exists = true;                                                       \
        template <class In, class Sum> SOFTMMA_DEVICE static Sum execute(In a, In b, Sum c) {      \
            return __builtin_bit_cast(Sum, call);                                                  \
        }                                                                                          \
    }
#define SOFTMMA_MFMA_MIXED(M, K, A, B, D, name)                                                    \
    SOFTMMA_INSTRUCTION(M, K, A, B, D, __builtin_amdgcn_mfma_##name(a, b, c, 0, 0, 0))
#define SOFTMMA_MFMA(M, K, A, D, name) SOFTMMA_MFMA_MIXED(M, K, A, A, D, name)
#define SOFTMMA_MFMA_FP8(M, K, Fp8, Bf8)                                                           \
    SOFTMMA_MFMA_MIXED(M, K, Fp8, Fp8, float, f32_##M##x##M##x##K##_fp8_fp8);                      \
    SOFTMMA_MFMA_MIXED(M, K, Fp8, Bf8, float, f32_##M##x##M##x##K##_fp8_bf8);                      \
    SOFTMMA_MFMA_MIXED(M, K, Bf8, Fp8, float, f32_##M##x##M##x##K##_bf8_fp8);                      \
    SOFTMMA_MFMA_MIXED(M, K, Bf8, Bf8, float, f32_##M##x##M##x##K##_bf8_bf8)
#define SOFTMMA_WMMA(A, B, D, call)                                                                \
    SOFTMMA_INSTRUCTION(16, 16, A, B, D, __builtin_amdgcn_wmma_##call)

#if ROCWMMA_ARCH_GFX9
SOFTMMA_MFMA(16, 4, float, float, f32_16x16x4f32);
SOFTMMA_MFMA(32, 2, float, float, f32_32x32x2f32);
SOFTMMA_MFMA(16, 16, float16_t, float, f32_16x16x16f16);
SOFTMMA_MFMA(32, 8, float16_t, float, f32_32x32x8f16);
#endif

#if ROCWMMA_ARCH_GFX9 && !ROCWMMA_ARCH_GFX908
SOFTMMA_MFMA(16, 4, double, double, f64_16x16x4f64);
SOFTMMA_MFMA(16, 16, bfloat16_t, float, f32_16x16x16bf16_1k);
SOFTMMA_MFMA(32, 8, bfloat16_t, float, f32_32x32x8bf16_1k);
#endif

#if ROCWMMA_ARCH_GFX908 || ROCWMMA_ARCH_GFX90A
SOFTMMA_MFMA(16, 8, bfloat16_t, float, f32_16x16x8bf16);
SOFTMMA_MFMA(32, 4, bfloat16_t, float, f32_32x32x4bf16);
SOFTMMA_MFMA(16, 16, int8_t, int32_t, i32_16x16x16i8);
SOFTMMA_MFMA(32, 8, int8_t, int32_t, i32_32x32x8i8);
#elif ROCWMMA_ARCH_GFX9
SOFTMMA_MFMA(16, 32, int8_t, int32_t, i32_16x16x32_i8);
SOFTMMA_MFMA(32, 16, int8_t, int32_t, i32_32x32x16_i8);
#endif

#if ROCWMMA_ARCH_GFX942
SOFTMMA_MFMA(16, 8, xfloat32_t, float, f32_16x16x8_xf32);
SOFTMMA_MFMA(32, 4, xfloat32_t, float, f32_32x32x4_xf32);
SOFTMMA_MFMA_FP8(16, 32, float8_fnuz_t, bfloat8_fnuz_t);
SOFTMMA_MFMA_FP8(32, 16, float8_fnuz_t, bfloat8_fnuz_t);
#endif

#if ROCWMMA_ARCH_GFX950
SOFTMMA_MFMA(16, 32, float16_t, float, f32_16x16x32_f16);
SOFTMMA_MFMA(32, 16, float16_t, float, f32_32x32x16_f16);
SOFTMMA_MFMA(16, 32, bfloat16_t, float, f32_16x16x32_bf16);
SOFTMMA_MFMA(32, 16, bfloat16_t, float, f32_32x32x16_bf16);
SOFTMMA_MFMA(16, 64, int8_t, int32_t, i32_16x16x64_i8);
SOFTMMA_MFMA(32, 32, int8_t, int32_t, i32_32x32x32_i8);
SOFTMMA_MFMA_FP8(16, 32, float8_t, bfloat8_t);
SOFTMMA_MFMA_FP8(32, 16, float8_t, bfloat8_t);
#endif

/* On RDNA, integers are made signed by a flag before each input, and the last flag saturates. */
#if ROCWMMA_ARCH_GFX11
SOFTMMA_WMMA(float16_t, float16_t, float, f32_16x16x16_f16_w32(a, b, c));
SOFTMMA_WMMA(float16_t, float16_t, float16_t, f16_16x16x16_f16_w32(a, b, c, false));
SOFTMMA_WMMA(bfloat16_t, bfloat16_t, float, f32_16x16x16_bf16_w32(a, b, c));
SOFTMMA_WMMA(bfloat16_t, bfloat16_t, bfloat16_t, bf16_16x16x16_bf16_w32(a, b, c, false));
SOFTMMA_WMMA(int8_t, int8_t, int32_t, i32_16x16x16_iu8_w32(true, a, true, b, c, true));
#endif

#if ROCWMMA_ARCH_GFX12
SOFTMMA_WMMA(float16_t, float16_t, float, f32_16x16x16_f16_w32_gfx12(a, b, c));
SOFTMMA_WMMA(float16_t, float16_t, float16_t, f16_16x16x16_f16_w32_gfx12(a, b, c));
SOFTMMA_WMMA(bfloat16_t, bfloat16_t, float, f32_16x16x16_bf16_w32_gfx12(a, b, c));
SOFTMMA_WMMA(bfloat16_t, bfloat16_t, bfloat16_t, bf16_16x16x16_bf16_w32_gfx12(a, b, c));
SOFTMMA_WMMA(int8_t, int8_t, int32_t, i32_16x16x16_iu8_w32_gfx12(true, a, true, b, c, true));
SOFTMMA_WMMA(float8_t, float8_t, float, f32_16x16x16_fp8_fp8_w32_gfx12(a, b, c));
SOFTMMA_WMMA(float8_t, bfloat8_t, float, f32_16x16x16_fp8_bf8_w32_gfx12(a, b, c));
SOFTMMA_WMMA(bfloat8_t, float8_t, float, f32_16x16x16_bf8_fp8_w32_gfx12(a, b, c));
SOFTMMA_WMMA(bfloat8_t, bfloat8_t, float, f32_16x16x16_bf8_bf8_w32_gfx12(a, b, c));
#endif

#undef SOFTMMA_WMMA
#undef SOFTMMA_MFMA_FP8
#undef SOFTMMA_MFMA
#undef SOFTMMA_MFMA_MIXED
#undef SOFTMMA_INSTRUCTION

} // namespace rocwmma::detail

#endif
