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
