/* What the compiler makes of division, square roots and the conversions' builtins. It chooses
 * op_sel and SDWA here, so that our reading of those is held against LLVM's. Compiled for the GPU.
 */
#include "gpu.h"

#define OWN(data, count) ((data) + (GPU_BLOCK * 64 + GPU_THREAD) * (count))
#define BITS(x) __builtin_bit_cast(uint32_t, x)
#define EACH_BYTE(DO) DO(0), DO(1), DO(2), DO(3)

typedef float f32x2 __attribute__((ext_vector_type(2)));
typedef _Float16 f16x2 __attribute__((ext_vector_type(2)));
typedef short i16x2 __attribute__((ext_vector_type(2)));

GPU_KERNEL void divide_f32(float *data) {
    float *x = OWN(data, 2), a = x[0];
    x[0] = a / x[1];
    x[1] = __builtin_sqrtf(a);
}

GPU_KERNEL void divide_f64(double *data) {
    double *x = OWN(data, 2), a = x[0];
    x[0] = a / x[1];
    x[1] = __builtin_sqrt(a);
}

GPU_KERNEL void divide_f16(_Float16 *data) {
    _Float16 *x = OWN(data, 2);
    x[0] = x[0] / x[1];
}

GPU_KERNEL void divide_integers(uint32_t *data) {
    uint32_t *x = OWN(data, 2), a = x[0];
    x[0] = a / x[1];
    x[1] = a % x[1];
}

/* Of one value for the whole wave, which gfx12 computes in scalar registers. */
GPU_KERNEL void uniform(float *data) {
    float *x = OWN(data, 8),
          a = __builtin_bit_cast(float, __builtin_amdgcn_readfirstlane(BITS(x[0])));
    x[0] = __builtin_amdgcn_exp2f(a);
    x[1] = __builtin_amdgcn_logf(a);
    x[2] = __builtin_amdgcn_rcpf(a);
    x[3] = __builtin_amdgcn_rsqf(a);
    x[4] = __builtin_amdgcn_sqrtf(a);
    x[5] = __builtin_amdgcn_rcph((_Float16)a);
}

#if defined __gfx942__ || defined __gfx950__ || defined __GFX12__
/* x[0] holds four codes, x[1] and x[2] are floats, and x[3] is the destination's old value. */
GPU_KERNEL void plain_parts(uint32_t *data) {
    uint32_t *x = OWN(data, 32), codes = x[0], old = x[3], *out = x + 4;
    float a = __builtin_bit_cast(float, x[1]), b = __builtin_bit_cast(float, x[2]);
#define WIDEN(i) *out++ = BITS(__builtin_amdgcn_cvt_f32_fp8(codes, i))
#define NARROW(i) *out++ = __builtin_amdgcn_cvt_sr_fp8_f32(a, 0, old, i)
    EACH_BYTE(WIDEN), EACH_BYTE(NARROW);
    *(f32x2 *)out = __builtin_amdgcn_cvt_pk_f32_fp8(codes, 0);
    *(f32x2 *)(out + 2) = __builtin_amdgcn_cvt_pk_f32_fp8(codes, 1);
    out[4] = __builtin_amdgcn_cvt_pk_fp8_f32(a, b, old, 0);
    out[5] = __builtin_amdgcn_cvt_pk_fp8_f32(a, b, old, 1);
}
#endif

#ifdef __gfx950__
GPU_KERNEL void scaled_parts(uint32_t *data) {
    uint32_t *x = OWN(data, 32), codes = x[0], old = x[3], *out = x + 4;
    float a = __builtin_bit_cast(float, x[1]), b = __builtin_bit_cast(float, x[2]);
    f16x2 halves = __builtin_bit_cast(f16x2, old);
#define WIDEN_8(i) *out++ = BITS(__builtin_amdgcn_cvt_scalef32_f32_fp8(codes, 2, i))
#define NARROW_8(i) *out++ = __builtin_amdgcn_cvt_scalef32_sr_fp8_f32(old, a, 0, 2, i)
#define WIDEN_4(i) *out++ = BITS(__builtin_amdgcn_cvt_scalef32_pk_f16_fp4(codes, 2, i))
#define NARROW_4(i) *out++ = __builtin_amdgcn_cvt_scalef32_pk_fp4_f32(old, a, b, 2, i)
    EACH_BYTE(WIDEN_8), EACH_BYTE(NARROW_8), EACH_BYTE(WIDEN_4), EACH_BYTE(NARROW_4);
    out[0] = BITS(__builtin_amdgcn_cvt_scalef32_pk_f16_fp8(codes, 2, 1));
    out[1] =
        BITS(__builtin_amdgcn_cvt_scalef32_pk_fp8_f32(__builtin_bit_cast(i16x2, old), a, b, 2, 1));
    out[2] = BITS(__builtin_amdgcn_cvt_scalef32_f16_fp8(halves, codes, 2, 2, 0));
    out[3] = BITS(__builtin_amdgcn_cvt_scalef32_f16_fp8(halves, codes, 2, 1, 1));
    out[4] = BITS(__builtin_amdgcn_cvt_sr_f16_f32(halves, a, 0, 1));
    out[5] = __builtin_amdgcn_prng_b32(old);
}
#endif

/* x[0] and x[1] are pairs of f16, and x[2] an f32. */
GPU_KERNEL void dot_forms(uint32_t *data) {
    uint32_t *x = OWN(data, 8);
    f16x2 a = __builtin_bit_cast(f16x2, x[0]), b = __builtin_bit_cast(f16x2, x[1]);
    float c = __builtin_bit_cast(float, x[2]), d[5];
    d[0] = __builtin_amdgcn_fdot2(a, b, c, 0);
    d[1] = __builtin_amdgcn_fdot2(a, b, c, 1);
    __asm__("v_dot2_f32_f16 %0, %1, %2, %3 neg_lo:[1,0,1]" : "=v"(d[2]) : "v"(a), "v"(b), "v"(c));
    __asm__("v_dot2_f32_f16 %0, %1, %2, %3 neg_hi:[0,1,1]" : "=v"(d[3]) : "v"(a), "v"(b), "v"(c));
    __asm__("v_dot2_f32_f16 %0, %1, 2.0, %2" : "=v"(d[4]) : "v"(a), "v"(c));
    __builtin_memcpy(x + 3, d, sizeof d);
}
