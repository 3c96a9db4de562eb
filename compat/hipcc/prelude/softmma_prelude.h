/* softmma-hipcc includes this ahead of every source. */
#pragma once
#pragma clang system_header

#ifdef __HIP__
#define __SOFTMMA_HIPCC__ 1

/* HIP 6's headers, and many kernels, rely on two macros that clang has since dropped. */
#ifndef __AMDGCN_WAVEFRONT_SIZE
#ifndef __HIP_DEVICE_COMPILE__
#define __AMDGCN_WAVEFRONT_SIZE __SOFTMMA_HOST_WAVE
#elif defined(__GFX9__)
#define __AMDGCN_WAVEFRONT_SIZE 64
#else
#define __AMDGCN_WAVEFRONT_SIZE __SOFTMMA_RDNA_WAVE
#endif
#endif
#ifndef __AMDGCN_WAVEFRONT_SIZE__
#define __AMDGCN_WAVEFRONT_SIZE__ __AMDGCN_WAVEFRONT_SIZE
#endif

/* A fat binary keeps its targets in no order, and a program without kernels has none, so the
 * runtime is told which was named first. The symbol is weak since AMD's runtime lacks it. */
#ifndef __HIP_DEVICE_COMPILE__
extern "C" __attribute__((weak, visibility("default"))) void
softmma_hip_set_default_arch(const char *name);

__attribute__((constructor(101))) static void softmma_name_first_target() {
    if (softmma_hip_set_default_arch) softmma_hip_set_default_arch(__SOFTMMA_FIRST_TARGET);
}
#endif
#endif
