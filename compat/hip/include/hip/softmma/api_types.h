/* The types that all of HIP's host API uses. Numbers and layouts are those of HIP 6.4, with what
 * HIP 7 has added. */
#ifndef SOFTMMA_HIP_API_TYPES_H
#define SOFTMMA_HIP_API_TYPES_H

#include <hip/hip_common.h>
#include <stddef.h>
#include <stdint.h>

/* X(name, number, text) */
#define SOFTMMA_HIP_ERRORS(X)                                                                      \
    X(hipSuccess, 0, "no error")                                                                   \
    X(hipErrorInvalidValue, 1, "invalid argument")                                                 \
    X(hipErrorOutOfMemory, 2, "out of memory")                                                     \
    X(hipErrorNotInitialized, 3, "initialization error")                                           \
    X(hipErrorDeinitialized, 4, "driver shutting down")                                            \
    X(hipErrorProfilerDisabled, 5, "the profiler is disabled")                                     \
    X(hipErrorProfilerNotInitialized, 6, "the profiler is not initialized")                        \
    X(hipErrorProfilerAlreadyStarted, 7, "the profiler is already started")                        \
    X(hipErrorProfilerAlreadyStopped, 8, "the profiler is already stopped")                        \
    X(hipErrorInvalidConfiguration, 9, "invalid configuration argument")                           \
    X(hipErrorInvalidPitchValue, 12, "invalid pitch argument")                                     \
    X(hipErrorInvalidSymbol, 13, "invalid device symbol")                                          \
    X(hipErrorInvalidDevicePointer, 17, "invalid device pointer")                                  \
    X(hipErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                     \
    X(hipErrorInsufficientDriver, 35, "the driver is too old")                                     \
    X(hipErrorMissingConfiguration, 52, "the launch has no configuration")                         \
    X(hipErrorPriorLaunchFailure, 53, "an earlier launch failed")                                  \
    X(hipErrorInvalidDeviceFunction, 98, "invalid device function")                                \
    X(hipErrorNoDevice, 100, "no device is detected")                                              \
    X(hipErrorInvalidDevice, 101, "invalid device ordinal")                                        \
    X(hipErrorInvalidImage, 200, "device kernel image is invalid")                                 \
    X(hipErrorInvalidContext, 201, "invalid device context")                                       \
    X(hipErrorContextAlreadyCurrent, 202, "the context is already current")                        \
    X(hipErrorMapFailed, 205, "mapping failed")                                                    \
    X(hipErrorUnmapFailed, 206, "unmapping failed")                                                \
    X(hipErrorArrayIsMapped, 207, "the array is mapped")                                           \
    X(hipErrorAlreadyMapped, 208, "the resource is already mapped")                                \
    X(hipErrorNoBinaryForGpu, 209, "no kernel image is available for the device")                  \
    X(hipErrorAlreadyAcquired, 210, "the resource is already acquired")                            \
    X(hipErrorNotMapped, 211, "the resource is not mapped")                                        \
    X(hipErrorNotMappedAsArray, 212, "the resource is not mapped as an array")                     \
    X(hipErrorNotMappedAsPointer, 213, "the resource is not mapped as a pointer")                  \
    X(hipErrorECCNotCorrectable, 214, "uncorrectable ECC error")                                   \
    X(hipErrorUnsupportedLimit, 215, "limit is not supported")                                     \
    X(hipErrorContextAlreadyInUse, 216, "the context is already in use")                           \
    X(hipErrorPeerAccessUnsupported, 217, "peer access is not supported")                          \
    X(hipErrorInvalidKernelFile, 218, "invalid kernel file")                                       \
    X(hipErrorInvalidGraphicsContext, 219, "invalid graphics context")                             \
    X(hipErrorInvalidSource, 300, "invalid kernel source")                                         \
    X(hipErrorFileNotFound, 301, "file not found")                                                 \
    X(hipErrorSharedObjectSymbolNotFound, 302, "shared object symbol not found")                   \
    X(hipErrorSharedObjectInitFailed, 303, "shared object initialization failed")                  \
    X(hipErrorOperatingSystem, 304, "a system call failed")                                        \
    X(hipErrorInvalidHandle, 400, "invalid resource handle")                                       \
    X(hipErrorIllegalState, 401, "the operation is not possible in this state")                    \
    X(hipErrorNotFound, 500, "named symbol not found")                                             \
    X(hipErrorNotReady, 600, "device not ready")                                                   \
    X(hipErrorIllegalAddress, 700, "illegal memory access")                                        \
    X(hipErrorLaunchOutOfResources, 701, "too many resources requested for launch")                \
    X(hipErrorLaunchTimeOut, 702, "the launch timed out")                                          \
    X(hipErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                     \
    X(hipErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")                       \
    X(hipErrorSetOnActiveProcess, 708, "cannot be set while the device is active")                 \
    X(hipErrorContextIsDestroyed, 709, "context is destroyed")                                     \
    X(hipErrorAssert, 710, "device-side assert triggered")                                         \
    X(hipErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered")                \
    X(hipErrorHostMemoryNotRegistered, 713, "the memory is not registered")                        \
    X(hipErrorLaunchFailure, 719, "unspecified launch failure")                                    \
    X(hipErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")             \
    X(hipErrorNotSupported, 801, "operation not supported")                                        \
    X(hipErrorStreamCaptureUnsupported, 900, "operation not permitted during a stream capture")    \
    X(hipErrorStreamCaptureInvalidated, 901, "an earlier error invalidated the capture")           \
    X(hipErrorStreamCaptureMerge, 902, "the operation would merge two captures")                   \
    X(hipErrorStreamCaptureUnmatched, 903, "the capture did not begin on this stream")             \
    X(hipErrorStreamCaptureUnjoined, 904, "the capture has work that was not joined")              \
    X(hipErrorStreamCaptureIsolation, 905, "the capture would depend on uncaptured work")          \
    X(hipErrorStreamCaptureImplicit, 906, "the legacy stream would depend on a capture")           \
    X(hipErrorCapturedEvent, 907, "the event was last recorded in a capture")                      \
    X(hipErrorStreamCaptureWrongThread, 908, "the capture began on another thread")                \
    X(hipErrorGraphExecUpdateFailure, 910, "the executable graph cannot be updated so")            \
    X(hipErrorInvalidChannelDescriptor, 911, "invalid channel descriptor")                         \
    X(hipErrorInvalidTexture, 912, "invalid texture")                                              \
    X(hipErrorUnknown, 999, "unknown error")                                                       \
    X(hipErrorRuntimeMemory, 1052, "a memory call of the runtime failed")                          \
    X(hipErrorRuntimeOther, 1053, "another call of the runtime failed")

#define SOFTMMA_HIP_ENUMERATOR(name, number, text) name = (number),
typedef enum hipError_t {
    SOFTMMA_HIP_ERRORS(SOFTMMA_HIP_ENUMERATOR)

        hipErrorMemoryAllocation = hipErrorOutOfMemory,
    hipErrorInitializationError = hipErrorNotInitialized,
    hipErrorInvalidResourceHandle = hipErrorInvalidHandle
} hipError_t;

enum { HIP_SUCCESS = 0 };

typedef struct dim3 {
    uint32_t x, y, z;
#ifdef __cplusplus
    constexpr dim3(uint32_t across = 1, uint32_t down = 1, uint32_t deep = 1)
        : x(across), y(down), z(deep) {}
#endif
} dim3;

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;
typedef struct ihipCtx_t *hipCtx_t;
typedef void (*hipHostFn_t)(void *user);

typedef enum hipFuncCache_t {
    hipFuncCachePreferNone = 0,
    hipFuncCachePreferShared = 1,
    hipFuncCachePreferL1 = 2,
    hipFuncCachePreferEqual = 3
} hipFuncCache_t;

typedef enum hipSharedMemConfig {
    hipSharedMemBankSizeDefault = 0,
    hipSharedMemBankSizeFourByte = 1,
    hipSharedMemBankSizeEightByte = 2
} hipSharedMemConfig;

#endif
