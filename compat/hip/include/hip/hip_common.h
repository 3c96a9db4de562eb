/* HIP's qualifiers. Host and device are one processor here, so most of them say nothing. */
#ifndef SOFTMMA_HIP_COMMON_H
#define SOFTMMA_HIP_COMMON_H

#include <hip/hip_version.h>

// NOLINTBEGIN(bugprone-reserved-identifier): HIP chose these names.
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#define __host__
#define __constant__
#define __managed__
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))

/* softmma-hipcc reads these after preprocessing. Another compiler gets no kernels. */
#ifndef __SOFTMMA_HIPCC__
#define __global__
#define __device__
#define __shared__
#define __launch_bounds__(...)
#endif
// NOLINTEND(bugprone-reserved-identifier)

/* Attributes that tune a GPU's registers, and that clang refuses on the host's functions. */
#if defined(__SOFTMMA_HIPCC__) && defined(__clang__)
#define amdgpu_flat_work_group_size(...) annotate("for a GPU")
#define amdgpu_waves_per_eu(...) annotate("for a GPU")
#define amdgpu_num_sgpr(...) annotate("for a GPU")
#define amdgpu_num_vgpr(...) annotate("for a GPU")
#endif

#ifdef __cplusplus
#define SOFTMMA_HIP_API extern "C" __attribute__((visibility("default")))
#define SOFTMMA_HIP_DEFAULT(value) = value
#else
#define SOFTMMA_HIP_API extern __attribute__((visibility("default")))
#define SOFTMMA_HIP_DEFAULT(value)
#endif

#endif
