/* HIP's host API, for C and C++. There is one device, and its memory is the host's. Every call
 * finishes its work before it returns, so streams and events are always complete. */
#ifndef SOFTMMA_HIP_RUNTIME_API_H
#define SOFTMMA_HIP_RUNTIME_API_H

#include <hip/softmma/api_types.h>
#include <string.h> /* programs count on getting it from here */

/* ---- Not in HIP ---- */

/* Returns 1. By this symbol a program can tell that it has no GPU under it. */
SOFTMMA_HIP_API int softmma_hip_is_simulated(void);

/* The device to report unless SOFTMMA_ARCH names one. softmma-hipcc has this called at start. */
SOFTMMA_HIP_API void softmma_hip_set_default_arch(const char *name);

/* ---- Errors ---- */

SOFTMMA_HIP_API hipError_t hipGetLastError(void);
SOFTMMA_HIP_API hipError_t hipPeekAtLastError(void);
SOFTMMA_HIP_API const char *hipGetErrorName(hipError_t error);
SOFTMMA_HIP_API const char *hipGetErrorString(hipError_t error);

/* ---- The device ---- */

#define hipGetDeviceProperties hipGetDevicePropertiesR0600

SOFTMMA_HIP_API hipError_t hipInit(unsigned flags);
SOFTMMA_HIP_API hipError_t hipDriverGetVersion(int *version);
SOFTMMA_HIP_API hipError_t hipRuntimeGetVersion(int *version);
SOFTMMA_HIP_API hipError_t hipGetDeviceCount(int *count);
SOFTMMA_HIP_API hipError_t hipGetDevice(int *device);
SOFTMMA_HIP_API hipError_t hipSetDevice(int device);
SOFTMMA_HIP_API hipError_t hipSetDeviceFlags(unsigned flags);
SOFTMMA_HIP_API hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);
SOFTMMA_HIP_API hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device);
SOFTMMA_HIP_API hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
                                                 int device);
SOFTMMA_HIP_API hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes);
SOFTMMA_HIP_API hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference);
SOFTMMA_HIP_API hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer);
SOFTMMA_HIP_API hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
SOFTMMA_HIP_API hipError_t hipDeviceDisablePeerAccess(int peer);
SOFTMMA_HIP_API hipError_t hipDeviceSynchronize(void);
SOFTMMA_HIP_API hipError_t hipDeviceReset(void);

/* ---- Memory ---- */

SOFTMMA_HIP_API hipError_t hipMalloc(void **pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t hipExtMallocWithFlags(void **pointer, size_t bytes, unsigned flags);
SOFTMMA_HIP_API hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMallocManaged(void **pointer, size_t bytes,
                                            unsigned flags SOFTMMA_HIP_DEFAULT(hipMemAttachGlobal));
SOFTMMA_HIP_API hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width,
                                          size_t height);
SOFTMMA_HIP_API hipError_t hipHostMalloc(void **pointer, size_t bytes,
                                         unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipHostAlloc(void **pointer, size_t bytes,
                                        unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipMallocHost(void **pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t hipFree(void *pointer);
SOFTMMA_HIP_API hipError_t hipFreeAsync(void *pointer, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipHostFree(void *pointer);
SOFTMMA_HIP_API hipError_t hipFreeHost(void *pointer);
SOFTMMA_HIP_API hipError_t hipHostRegister(void *pointer, size_t bytes, unsigned flags);
SOFTMMA_HIP_API hipError_t hipHostUnregister(void *pointer);
SOFTMMA_HIP_API hipError_t hipHostGetDevicePointer(void **device, void *host, unsigned flags);
SOFTMMA_HIP_API hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes,
                                                   const void *pointer);
SOFTMMA_HIP_API hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice,
                                        int device);
SOFTMMA_HIP_API hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                               hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));

/* A copy or a fill that runs past the end of an allocation is hipErrorInvalidValue. */
SOFTMMA_HIP_API hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes,
                                          hipMemcpyKind kind,
                                          hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes,
                                               hipMemcpyKind kind, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void *from, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void *from, size_t bytes,
                                              hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                                              hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                                         size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from,
                                       size_t from_pitch, size_t width, size_t height,
                                       hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from,
                                            size_t from_pitch, size_t width, size_t height,
                                            hipMemcpyKind kind,
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemset(void *to, int value, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemsetAsync(void *to, int value, size_t bytes,
                                          hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width,
                                       size_t height);
SOFTMMA_HIP_API hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count);
SOFTMMA_HIP_API hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
SOFTMMA_HIP_API hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count);

/* ---- Streams and events ---- */

SOFTMMA_HIP_API hipError_t hipStreamCreate(hipStream_t *stream);
SOFTMMA_HIP_API hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags);
SOFTMMA_HIP_API hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags,
                                                       int priority);
SOFTMMA_HIP_API hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest);
SOFTMMA_HIP_API hipError_t hipStreamDestroy(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags);
SOFTMMA_HIP_API hipError_t hipStreamQuery(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipStreamSynchronize(hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status);
SOFTMMA_HIP_API hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
                                              unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback,
                                                void *user, unsigned flags);
SOFTMMA_HIP_API hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *user);

SOFTMMA_HIP_API hipError_t hipEventCreate(hipEvent_t *event);
SOFTMMA_HIP_API hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags);
SOFTMMA_HIP_API hipError_t hipEventDestroy(hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipEventRecord(hipEvent_t event,
                                          hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipEventQuery(hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipEventSynchronize(hipEvent_t event);
SOFTMMA_HIP_API hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start,
                                               hipEvent_t stop);

/* ---- Modules, which here are the shared objects that softmma-hipcc --genco writes ---- */

SOFTMMA_HIP_API hipError_t hipModuleLoad(hipModule_t *module, const char *path);
SOFTMMA_HIP_API hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
SOFTMMA_HIP_API hipError_t hipModuleUnload(hipModule_t module);
SOFTMMA_HIP_API hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                                const char *name);
SOFTMMA_HIP_API hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x,
                                                 unsigned grid_y, unsigned grid_z, unsigned block_x,
                                                 unsigned block_y, unsigned block_z,
                                                 unsigned shared_bytes, hipStream_t stream,
                                                 void **arguments, void **extra);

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

/* A __device__ or __constant__ variable is an ordinary one. */
#define HIP_SYMBOL(variable) variable

template <class T> hipError_t hipGetSymbolAddress(void **address, const T &symbol) {
    *address = (void *)&symbol;
    return hipSuccess;
}
template <class T> hipError_t hipGetSymbolSize(size_t *bytes, const T &symbol) {
    *bytes = sizeof symbol;
    return hipSuccess;
}
template <class T>
hipError_t hipMemcpyToSymbol(T &symbol, const void *from, size_t bytes, size_t offset = 0,
                             hipMemcpyKind kind = hipMemcpyHostToDevice) {
    bool fits = offset <= sizeof symbol && bytes <= sizeof symbol - offset;
    return hipMemcpy(fits ? (char *)&symbol + offset : nullptr, from, bytes, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                               hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    bool fits = offset <= sizeof symbol && bytes <= sizeof symbol - offset;
    return hipMemcpy(to, fits ? (const char *)&symbol + offset : nullptr, bytes, kind);
}
template <class T>
hipError_t hipMemcpyToSymbolAsync(T &symbol, const void *from, size_t bytes, size_t offset,
                                  hipMemcpyKind kind, hipStream_t = nullptr) {
    return hipMemcpyToSymbol(symbol, from, bytes, offset, kind);
}
template <class T>
hipError_t hipMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset,
                                    hipMemcpyKind kind, hipStream_t = nullptr) {
    return hipMemcpyFromSymbol(to, symbol, bytes, offset, kind);
}
}
#endif

#endif
