/* softmma-hipcc includes this ahead of every source. */
#pragma once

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
#endif
