/* The macros and constants by which a program tells its target. */
#ifndef SOFTMMA_ROCWMMA_CONFIG_HPP
#define SOFTMMA_ROCWMMA_CONFIG_HPP

#ifndef __SOFTMMA_HIPCC__
#error "softmma's rocWMMA headers need softmma-hipcc"
#endif

#include <hip/hip_runtime.h>
#include <rocwmma/rocwmma-version.hpp>

/* 1 if the macro is defined as 1, and otherwise 0, in #if and in code alike. A 1 pastes into a
 * name that expands to a comma, and that moves the 1 below into second place. */
#define SOFTMMA_IS_SET(macro) SOFTMMA_IS_ONE(macro)
#define SOFTMMA_IS_ONE(value) SOFTMMA_SECOND_OF(SOFTMMA_COMMA_IF_##value 1, 0, 0)
#define SOFTMMA_COMMA_IF_1 0,
#define SOFTMMA_SECOND_OF(...) SOFTMMA_SECOND(__VA_ARGS__)
#define SOFTMMA_SECOND(first, second, ...) second

#define ROCWMMA_ARCH_GFX908 SOFTMMA_IS_SET(__gfx908__)
#define ROCWMMA_ARCH_GFX90A SOFTMMA_IS_SET(__gfx90a__)
#define ROCWMMA_ARCH_GFX942 SOFTMMA_IS_SET(__gfx942__)
#define ROCWMMA_ARCH_GFX950 SOFTMMA_IS_SET(__gfx950__)
#define ROCWMMA_ARCH_GFX1100 SOFTMMA_IS_SET(__gfx1100__)
#define ROCWMMA_ARCH_GFX1101 SOFTMMA_IS_SET(__gfx1101__)
#define ROCWMMA_ARCH_GFX1102 SOFTMMA_IS_SET(__gfx1102__)
#define ROCWMMA_ARCH_GFX1103 SOFTMMA_IS_SET(__gfx1103__)
#define ROCWMMA_ARCH_GFX1150 SOFTMMA_IS_SET(__gfx1150__)
#define ROCWMMA_ARCH_GFX1151 SOFTMMA_IS_SET(__gfx1151__)
#define ROCWMMA_ARCH_GFX1152 SOFTMMA_IS_SET(__gfx1152__)
#define ROCWMMA_ARCH_GFX1153 SOFTMMA_IS_SET(__gfx1153__)
#define ROCWMMA_ARCH_GFX1200 SOFTMMA_IS_SET(__gfx1200__)
#define ROCWMMA_ARCH_GFX1201 SOFTMMA_IS_SET(__gfx1201__)
#define ROCWMMA_ARCH_GFX9 SOFTMMA_IS_SET(__GFX9__)
#define ROCWMMA_ARCH_GFX11 SOFTMMA_IS_SET(__GFX11__)
#define ROCWMMA_ARCH_GFX12 SOFTMMA_IS_SET(__GFX12__)
#define ROCWMMA_ARCH_GFX94X ROCWMMA_ARCH_GFX942
#define ROCWMMA_ARCH_HOST (!SOFTMMA_IS_SET(__HIP_DEVICE_COMPILE__))
#define ROCWMMA_WAVE64_MODE ROCWMMA_ARCH_GFX9
#define ROCWMMA_WAVE32_MODE (ROCWMMA_ARCH_GFX11 || ROCWMMA_ARCH_GFX12)
#define ROCWMMA_BLOCK_DIM_16_SUPPORTED (!ROCWMMA_ARCH_HOST)
#define ROCWMMA_BLOCK_DIM_32_SUPPORTED ROCWMMA_ARCH_GFX9
#define ROCWMMA_FP8 (ROCWMMA_ARCH_HOST || ROCWMMA_ARCH_GFX950 || ROCWMMA_ARCH_GFX12)
#define ROCWMMA_FP8_FNUZ (ROCWMMA_ARCH_HOST || ROCWMMA_ARCH_GFX942)

#define ROCWMMA_HOST __host__
#define ROCWMMA_DEVICE __device__
#define ROCWMMA_HOST_DEVICE __host__ __device__
#define ROCWMMA_KERNEL __global__
#define ROCWMMA_INLINE __forceinline__

/* Such a function has no lines of its own, so a fault in it is laid at its caller's. */
#define SOFTMMA_DEVICE __device__ inline __attribute__((always_inline, nodebug))

namespace rocwmma {
namespace detail {

/* From HIP 7, warpSize is not a constant. */
constexpr uint32_t wave_size = __AMDGCN_WAVEFRONT_SIZE;
static_assert(!ROCWMMA_WAVE32_MODE || wave_size == 32, "on RDNA, rocWMMA needs waves of 32 lanes");

} // namespace detail

struct Constants {
    static constexpr uint32_t AMDGCN_WAVE_SIZE = detail::wave_size;
    static constexpr uint32_t AMDGCN_WAVE_SIZE_32 = 32;
    static constexpr uint32_t AMDGCN_WAVE_SIZE_64 = 64;
    static constexpr uint32_t AMDGCN_DWORD_SIZE_BYTES = 4;
    static constexpr uint32_t AMDGCN_REGISTER_ELEMENT_SIZE_BYTES = 4;
    static constexpr uint32_t AMDGCN_REGISTER_SIZE_BYTES = 4 * detail::wave_size;
    static constexpr uint32_t AMDGCN_LDS_MAX_SIZE_BYTES = 65536;
    static constexpr uint32_t AMDGCN_CACHE_LINE_SIZE_BYTES = 64;
};

} // namespace rocwmma

#endif
