/* HIP's qualifiers. To a host compiler most of them say nothing. */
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
#define __global__
#define __device__
#define __shared__
#define __launch_bounds__(...)
// NOLINTEND(bugprone-reserved-identifier)

#ifdef __cplusplus
#define SOFTMMA_HIP_API extern "C" __attribute__((visibility("default")))
#define SOFTMMA_HIP_DEFAULT(value) = value
#else
#define SOFTMMA_HIP_API extern __attribute__((visibility("default")))
#define SOFTMMA_HIP_DEFAULT(value)
#endif

#endif
