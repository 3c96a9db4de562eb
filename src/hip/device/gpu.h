/* Everything that the kernels need of a GPU, but for its matrix instructions. */
#ifndef SMM_GPU_H
#define SMM_GPU_H

#include <gpuintrin.h>
#include <stdint.h>

#define GPU_INLINE static inline __attribute__((always_inline))
#define GPU_UNROLL _Pragma("GCC unroll 32")

#ifdef __NVPTX__
#define GPU_KERNEL __gpu_kernel
#else
#define GPU_KERNEL __gpu_kernel __attribute__((amdgpu_flat_work_group_size(1, 256)))
#endif
#define GPU_THREAD __gpu_thread_id_x()
#define GPU_BLOCK __gpu_block_id_x()
#define GPU_ASSEMBLY(...) __asm__ volatile(__VA_ARGS__)

/* Sets MODE.FP16_OVFL, which is one bit at offset 23 of AMD's hardware register 1. */
#define GPU_SET_FP16_OVFL(value) __builtin_amdgcn_s_setreg(1 | 23 << 6, value)

/* A lane's registers. With lax vector conversions, a builtin takes any vector of its size. */
typedef int32_t words1 __attribute__((vector_size(4)));
typedef int32_t words2 __attribute__((vector_size(8)));
typedef int32_t words4 __attribute__((vector_size(16)));
typedef int32_t words8 __attribute__((vector_size(32)));
typedef int32_t words16 __attribute__((vector_size(64)));
typedef int32_t words32 __attribute__((vector_size(128)));

#endif
