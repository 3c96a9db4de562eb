/* HIP 6's header of this name opens by refusing waves of 64 on RDNA, which the hardware and HIP 7
 * allow. So its parts are read first, with the true size, and then it is shown none. */
#pragma once
#include <hip/hip_version.h>

#if HIP_VERSION_MAJOR == 6 && defined(__HIP__) && __SOFTMMA_RDNA_WAVE == 64
#include <assert.h>
#include <hip/hip_common.h>
#include <stdio.h>
#include <thread>

#include <hip/amd_detail/amd_hip_runtime.h>
#pragma push_macro("__AMDGCN_WAVEFRONT_SIZE")
#undef __AMDGCN_WAVEFRONT_SIZE
#include_next <hip/hip_runtime.h>
#pragma pop_macro("__AMDGCN_WAVEFRONT_SIZE")
#else
#include_next <hip/hip_runtime.h>
#endif

/* HIP 7's, which orders a wave's accesses to memory. As a template it yields to a program's own. */
#if HIP_VERSION_MAJOR == 6 && defined(__HIP__)
template <int = 0> __device__ void __syncwarp(unsigned long long = ~0ull) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif
