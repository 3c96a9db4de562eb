/* The __builtin_amdgcn_ functions that compute within a lane. */
#ifndef SOFTMMA_HIP_AMDGCN_ARITHMETIC_HPP
#define SOFTMMA_HIP_AMDGCN_ARITHMETIC_HPP

#include <algorithm>
#include <hip/softmma/device_math.hpp>
#include <hip/softmma/matrix.hpp>
#include <hip/softmma/narrow_float.hpp>
#include <math.h>

/* The hardware's approximations differ from these in the last place. */
inline float __builtin_amdgcn_rcpf(float x) {
    return 1 / x;
}
inline float __builtin_amdgcn_sqrtf(float x) {
    return sqrtf(x);
}
inline float __builtin_amdgcn_rsqf(float x) {
    return 1 / sqrtf(x);
}
inline float __builtin_amdgcn_exp2f(float x) {
    return exp2f(x);
}
inline float __builtin_amdgcn_logf(float x) {
    return log2f(x);
}

inline float __builtin_amdgcn_fmed3f(float x, float y, float z) {
    return fmaxf(fminf(x, y), fminf(fmaxf(x, y), z));
}

/* ---- Bit fields ---- */

/* Offsets, widths and shifts count modulo 32. */
inline unsigned __builtin_amdgcn_ubfe(unsigned from, unsigned at, unsigned width) {
    return __bitextract_u32(from, at, width);
}

inline unsigned __builtin_amdgcn_sbfe(unsigned from, unsigned at, unsigned width) {
    unsigned sign = 1U << width % 32 >> 1;
    return (__bitextract_u32(unsigned(int(from) >> at % 32), 0, width) ^ sign) - sign;
}

inline unsigned __builtin_amdgcn_alignbit(unsigned high, unsigned low, unsigned shift) {
    return __funnelshift_r(low, high, shift);
}

/* ---- Dot products of four bytes ---- */

namespace softmma::hip {

inline int dot4(bool signed_a, int a, bool signed_b, int b, int c, bool clamp) {
    int64_t sum = c;
    for (int shift = 0; shift < 32; shift += 8)
        sum += int64_t{signed_a ? int8_t(a >> shift) : a >> shift & 0xff} *
               (signed_b ? int8_t(b >> shift) : b >> shift & 0xff);
    return int(clamp ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum);
}

} // namespace softmma::hip

#ifdef __GFX9__
#define __builtin_amdgcn_sdot4(a, b, c, clamp) softmma::hip::dot4(true, a, true, b, c, clamp)
#else
#define __builtin_amdgcn_sudot4 softmma::hip::dot4
#endif

/* ---- Conversions ---- */

inline auto __builtin_amdgcn_cvt_pkrtz(float low, float high) {
    uint32_t bits = uint32_t(softmma_encode(SOFTMMA_F16, low, SOFTMMA_TOWARD_ZERO) |
                             softmma_encode(SOFTMMA_F16, high, SOFTMMA_TOWARD_ZERO) << 16);
#ifdef __clang__
    typedef __fp16 Halves __attribute__((ext_vector_type(2)));
#else
    using Halves = softmma::hip::Vector<_Float16, 2>;
#endif
    return __builtin_bit_cast(Halves, bits);
}

/* `upper` picks a half of the packed word. A value that is too large does not saturate. */
#define SOFTMMA_HIP_BYTE_CONVERSIONS(name, format)                                                 \
    inline float __builtin_amdgcn_cvt_f32_##name(int packed, int byte) {                           \
        return float(softmma_decode(format, packed >> 8 * byte & 0xff));                           \
    }                                                                                              \
    inline auto __builtin_amdgcn_cvt_pk_f32_##name(int packed, bool upper) {                       \
        return softmma::hip::Vector<float, 2>{                                                     \
            __builtin_amdgcn_cvt_f32_##name(packed, 2 * upper),                                    \
            __builtin_amdgcn_cvt_f32_##name(packed, 2 * upper + 1)};                               \
    }                                                                                              \
    inline int __builtin_amdgcn_cvt_pk_##name##_f32(float low, float high, int packed,             \
                                                    bool upper) {                                  \
        uint64_t pair = softmma_encode(format, low, 0) | softmma_encode(format, high, 0) << 8;     \
        return int(upper ? pair << 16 | (packed & 0xffff) : pair | (packed & ~0xffff));            \
    }
#if defined(__gfx942__)
SOFTMMA_HIP_BYTE_CONVERSIONS(fp8, SOFTMMA_E4M3_FNUZ)
SOFTMMA_HIP_BYTE_CONVERSIONS(bf8, SOFTMMA_E5M2_FNUZ)
#elif defined(__gfx950__) || defined(__GFX12__)
SOFTMMA_HIP_BYTE_CONVERSIONS(fp8, SOFTMMA_E4M3)
SOFTMMA_HIP_BYTE_CONVERSIONS(bf8, SOFTMMA_E5M2)
#endif
#undef SOFTMMA_HIP_BYTE_CONVERSIONS

/* clang calls these to round to __bf16, and a system's libgcc has them only from GCC 13 on. */
#if __clang_major__ >= 17
extern "C" {
[[gnu::used]] inline __bf16 __truncsfbf2(float value) {
    return __builtin_bit_cast(__bf16, softmma::hip::to_bfloat16(value));
}

/* An inexact float is made odd, so that rounding it again is rounding once. */
[[gnu::used]] inline __bf16 __truncdfbf2(double value) {
    float nearest = float(value);
    uint32_t cut = __builtin_bit_cast(uint32_t, nearest) - (fabsf(nearest) > fabs(value));
    return __truncsfbf2(__builtin_bit_cast(float, cut | (nearest != value)));
}
}
#endif

#endif
