/* HIP's host API, for C and C++. There is one device, and its memory is the host's. Every call
 * finishes its work before it returns, so streams and events are always complete. */
#ifndef SOFTMMA_HIP_RUNTIME_API_H
#define SOFTMMA_HIP_RUNTIME_API_H

#include <hip/softmma/api_device.h>
#include <hip/softmma/api_graphs.h>
#include <hip/softmma/api_kernels.h>
#include <hip/softmma/api_memory.h>
#include <hip/softmma/api_streams.h>
#include <hip/softmma/api_transfers.h>
#include <string.h> /* programs count on getting it from here */

/* ---- Not in HIP ---- */

/* Returns 1. By this symbol a program can tell that it has no GPU under it. */
SOFTMMA_HIP_API int softmma_hip_is_simulated(void);

/* The device's architecture unless SOFTMMA_ARCH names one, in static storage. */
SOFTMMA_HIP_API const char *softmma_hip_default_arch(void);

/* Makes it this one, if the program's device code allows. softmma-hipcc has this called at start.
 */
SOFTMMA_HIP_API void softmma_hip_set_default_arch(const char *name);

/* ---- Errors ---- */

SOFTMMA_HIP_API hipError_t hipPeekAtLastError(void);
SOFTMMA_HIP_API hipError_t hipGetLastError(void);
SOFTMMA_HIP_API hipError_t hipExtGetLastError(void);
SOFTMMA_HIP_API const char *hipGetErrorName(hipError_t error);
SOFTMMA_HIP_API const char *hipGetErrorString(hipError_t error);
SOFTMMA_HIP_API hipError_t hipDrvGetErrorName(hipError_t error, const char **name);
SOFTMMA_HIP_API hipError_t hipDrvGetErrorString(hipError_t error, const char **text);

/* ---- Finding functions by name ---- */

#define hipEnableDefault 0
#define hipEnableLegacyStream 1
#define hipEnablePerThreadDefaultStream 2

typedef enum hipDriverProcAddressQueryResult {
    HIP_GET_PROC_ADDRESS_SUCCESS = 0,
    HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND = 1,
    HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT = 2
} hipDriverProcAddressQueryResult;

typedef enum hipDriverEntryPointQueryResult {
    hipDriverEntryPointSuccess = 0,
    hipDriverEntryPointSymbolNotFound = 1,
    hipDriverEntryPointVersionNotSufficent = 2
} hipDriverEntryPointQueryResult;

SOFTMMA_HIP_API hipError_t hipGetProcAddress(const char *name, void **function, int version,
                                             uint64_t flags,
                                             hipDriverProcAddressQueryResult *result);
SOFTMMA_HIP_API hipError_t hipGetDriverEntryPoint(const char *name, void **function,
                                                  unsigned long long flags,
                                                  hipDriverEntryPointQueryResult *result);

/* ---- Textures, of which there is only this ---- */

typedef enum hipChannelFormatKind {
    hipChannelFormatKindSigned = 0,
    hipChannelFormatKindUnsigned = 1,
    hipChannelFormatKindFloat = 2,
    hipChannelFormatKindNone = 3
} hipChannelFormatKind;

typedef struct hipChannelFormatDesc {
    int x, y, z, w;
    hipChannelFormatKind f;
} hipChannelFormatDesc;

SOFTMMA_HIP_API hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w,
                                                          hipChannelFormatKind kind);

#ifdef __cplusplus
extern "C++" {

template <class T> hipError_t hipMalloc(T **pointer, size_t bytes) {
    return hipMalloc((void **)pointer, bytes);
}
template <class T> hipError_t hipMallocAsync(T **pointer, size_t bytes, hipStream_t stream) {
    return hipMallocAsync((void **)pointer, bytes, stream);
}
template <class T>
hipError_t hipMallocManaged(T **pointer, size_t bytes, unsigned flags = hipMemAttachGlobal) {
    return hipMallocManaged((void **)pointer, bytes, flags);
}
template <class T>
hipError_t hipMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    return hipMallocPitch((void **)pointer, pitch, width, height);
}
template <class T> hipError_t hipHostMalloc(T **pointer, size_t bytes, unsigned flags = 0) {
    return hipHostMalloc((void **)pointer, bytes, flags);
}
template <class T> hipError_t hipHostAlloc(T **pointer, size_t bytes, unsigned flags = 0) {
    return hipHostAlloc((void **)pointer, bytes, flags);
}
}
#endif

#endif
