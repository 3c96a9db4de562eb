/* AMD's launches that are timed, and whose grid counts threads. */
#ifndef SOFTMMA_HIP_EXT_H
#define SOFTMMA_HIP_EXT_H

#include <hip/hip_runtime.h>

#define hipExtAnyOrderLaunch 1

SOFTMMA_HIP_API hipError_t hipExtModuleLaunchKernel(
    hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes, hipStream_t stream,
    void **arguments, void **extra, hipEvent_t start, hipEvent_t stop, uint32_t flags);
SOFTMMA_HIP_API hipError_t hipHccModuleLaunchKernel(
    hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes, hipStream_t stream,
    void **arguments, void **extra, hipEvent_t start, hipEvent_t stop);

#endif
