/* The types of HIP's host API. Numbers and layouts are those of HIP 6. */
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
    X(hipErrorInvalidConfiguration, 9, "invalid configuration argument")                           \
    X(hipErrorInvalidPitchValue, 12, "invalid pitch argument")                                     \
    X(hipErrorInvalidSymbol, 13, "invalid device symbol")                                          \
    X(hipErrorInvalidDevicePointer, 17, "invalid device pointer")                                  \
    X(hipErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy")                     \
    X(hipErrorInsufficientDriver, 35, "the driver is too old")                                     \
    X(hipErrorInvalidDeviceFunction, 98, "invalid device function")                                \
    X(hipErrorNoDevice, 100, "no device is detected")                                              \
    X(hipErrorInvalidDevice, 101, "invalid device ordinal")                                        \
    X(hipErrorInvalidImage, 200, "device kernel image is invalid")                                 \
    X(hipErrorInvalidContext, 201, "invalid device context")                                       \
    X(hipErrorNoBinaryForGpu, 209, "no kernel image is available for the device")                  \
    X(hipErrorUnsupportedLimit, 215, "limit is not supported")                                     \
    X(hipErrorFileNotFound, 301, "file not found")                                                 \
    X(hipErrorInvalidHandle, 400, "invalid resource handle")                                       \
    X(hipErrorNotFound, 500, "named symbol not found")                                             \
    X(hipErrorNotReady, 600, "device not ready")                                                   \
    X(hipErrorIllegalAddress, 700, "illegal memory access")                                        \
    X(hipErrorLaunchOutOfResources, 701, "too many resources requested for launch")                \
    X(hipErrorLaunchTimeOut, 702, "the launch timed out")                                          \
    X(hipErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled")                     \
    X(hipErrorPeerAccessNotEnabled, 705, "peer access has not been enabled")                       \
    X(hipErrorAssert, 710, "device-side assert triggered")                                         \
    X(hipErrorHostMemoryAlreadyRegistered, 712, "the memory is already registered")                \
    X(hipErrorHostMemoryNotRegistered, 713, "the memory is not registered")                        \
    X(hipErrorLaunchFailure, 719, "unspecified launch failure")                                    \
    X(hipErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch")             \
    X(hipErrorNotSupported, 801, "operation not supported")                                        \
    X(hipErrorUnknown, 999, "unknown error")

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
typedef void (*hipHostFn_t)(void *user);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *user);

#define hipStreamPerThread ((hipStream_t)2)
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamDefault 0
#define hipStreamNonBlocking 1
#define hipEventDefault 0
#define hipEventBlockingSync 1
#define hipEventDisableTiming 2
#define hipHostMallocDefault 0
#define hipHostMallocPortable 1
#define hipHostMallocMapped 2
#define hipHostMallocWriteCombined 4
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipHostRegisterDefault 0
#define hipHostRegisterPortable 1
#define hipHostRegisterMapped 2
#define hipDeviceMallocDefault 0
#define hipDeviceMallocFinegrained 1
#define hipDeviceMallocUncached 3
#define hipMemAttachGlobal 1
#define hipMemAttachHost 2
#define hipDeviceScheduleAuto 0
#define hipDeviceScheduleSpin 1
#define hipDeviceScheduleYield 2
#define hipDeviceScheduleBlockingSync 4
#define hipDeviceMapHost 8
#define hipCpuDeviceId (-1)
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

typedef enum hipMemcpyKind {
    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemcpyDefault = 4
} hipMemcpyKind;

typedef enum hipMemoryType {
    hipMemoryTypeUnregistered = 0,
    hipMemoryTypeHost = 1,
    hipMemoryTypeDevice = 2,
    hipMemoryTypeManaged = 3
} hipMemoryType;

typedef struct hipPointerAttribute_t {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hipPointerAttribute_t;

typedef enum hipStreamCaptureStatus {
    hipStreamCaptureStatusNone = 0,
    hipStreamCaptureStatusActive = 1,
    hipStreamCaptureStatusInvalidated = 2
} hipStreamCaptureStatus;

typedef enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize = 8,
    hipFuncAttributePreferredSharedMemoryCarveout = 9
} hipFuncAttribute;

typedef enum hipFuncCache_t {
    hipFuncCachePreferNone = 0,
    hipFuncCachePreferShared = 1,
    hipFuncCachePreferL1 = 2,
    hipFuncCachePreferEqual = 3
} hipFuncCache_t;

typedef enum hipMemoryAdvise {
    hipMemAdviseSetReadMostly = 1,
    hipMemAdviseUnsetReadMostly = 2,
    hipMemAdviseSetPreferredLocation = 3,
    hipMemAdviseUnsetPreferredLocation = 4,
    hipMemAdviseSetAccessedBy = 5,
    hipMemAdviseUnsetAccessedBy = 6,
    hipMemAdviseSetCoarseGrain = 100,
    hipMemAdviseUnsetCoarseGrain = 101
} hipMemoryAdvise;

enum hipComputeMode {
    hipComputeModeDefault = 0,
    hipComputeModeExclusive = 1,
    hipComputeModeProhibited = 2,
    hipComputeModeExclusiveProcess = 3
};

/* X(name, number, member of hipDeviceProp_t) */
#define SOFTMMA_HIP_ATTRIBUTES(X)                                                                  \
    X(hipDeviceAttributeEccEnabled, 0, ECCEnabled)                                                 \
    X(hipDeviceAttributeAsyncEngineCount, 2, asyncEngineCount)                                     \
    X(hipDeviceAttributeCanMapHostMemory, 3, canMapHostMemory)                                     \
    X(hipDeviceAttributeClockRate, 5, clockRate)                                                   \
    X(hipDeviceAttributeComputeMode, 6, computeMode)                                               \
    X(hipDeviceAttributeConcurrentKernels, 8, concurrentKernels)                                   \
    X(hipDeviceAttributeConcurrentManagedAccess, 9, concurrentManagedAccess)                       \
    X(hipDeviceAttributeCooperativeLaunch, 10, cooperativeLaunch)                                  \
    X(hipDeviceAttributeCooperativeMultiDeviceLaunch, 11, cooperativeMultiDeviceLaunch)            \
    X(hipDeviceAttributeIntegrated, 16, integrated)                                                \
    X(hipDeviceAttributeIsMultiGpuBoard, 17, isMultiGpuBoard)                                      \
    X(hipDeviceAttributeL2CacheSize, 19, l2CacheSize)                                              \
    X(hipDeviceAttributeComputeCapabilityMajor, 23, major)                                         \
    X(hipDeviceAttributeManagedMemory, 24, managedMemory)                                          \
    X(hipDeviceAttributeMaxBlocksPerMultiProcessor, 25, maxBlocksPerMultiProcessor)                \
    X(hipDeviceAttributeMaxBlockDimX, 26, maxThreadsDim[0])                                        \
    X(hipDeviceAttributeMaxBlockDimY, 27, maxThreadsDim[1])                                        \
    X(hipDeviceAttributeMaxBlockDimZ, 28, maxThreadsDim[2])                                        \
    X(hipDeviceAttributeMaxGridDimX, 29, maxGridSize[0])                                           \
    X(hipDeviceAttributeMaxGridDimY, 30, maxGridSize[1])                                           \
    X(hipDeviceAttributeMaxGridDimZ, 31, maxGridSize[2])                                           \
    X(hipDeviceAttributeMaxThreadsPerBlock, 56, maxThreadsPerBlock)                                \
    X(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57, maxThreadsPerMultiProcessor)              \
    X(hipDeviceAttributeMaxPitch, 58, memPitch)                                                    \
    X(hipDeviceAttributeMemoryBusWidth, 59, memoryBusWidth)                                        \
    X(hipDeviceAttributeMemoryClockRate, 60, memoryClockRate)                                      \
    X(hipDeviceAttributeComputeCapabilityMinor, 61, minor)                                         \
    X(hipDeviceAttributeMultiprocessorCount, 63, multiProcessorCount)                              \
    X(hipDeviceAttributePageableMemoryAccess, 65, pageableMemoryAccess)                            \
    X(hipDeviceAttributePciBusId, 67, pciBusID)                                                    \
    X(hipDeviceAttributePciDeviceId, 68, pciDeviceID)                                              \
    X(hipDeviceAttributePciDomainID, 69, pciDomainID)                                              \
    X(hipDeviceAttributeMaxRegistersPerBlock, 71, regsPerBlock)                                    \
    X(hipDeviceAttributeMaxRegistersPerMultiprocessor, 72, regsPerMultiprocessor)                  \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74, sharedMemPerBlock)                            \
    X(hipDeviceAttributeSharedMemPerBlockOptin, 75, sharedMemPerBlockOptin)                        \
    X(hipDeviceAttributeSharedMemPerMultiprocessor, 76, sharedMemPerMultiprocessor)                \
    X(hipDeviceAttributeTotalConstantMemory, 83, totalConstMem)                                    \
    X(hipDeviceAttributeUnifiedAddressing, 85, unifiedAddressing)                                  \
    X(hipDeviceAttributeWarpSize, 87, warpSize)                                                    \
    X(hipDeviceAttributeMemoryPoolsSupported, 88, memoryPoolsSupported)                            \
    X(hipDeviceAttributeHostRegisterSupported, 90, hostRegisterSupported)                          \
    X(hipDeviceAttributeClockInstructionRate, 10000, clockInstructionRate)                         \
    X(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 10002, maxSharedMemoryPerMultiProcessor) \
    X(hipDeviceAttributeIsLargeBar, 10011, isLargeBar)                                             \
    X(hipDeviceAttributeAsicRevision, 10012, asicRevision)                                         \
    X(hipDeviceAttributeImageSupport, 10014, maxTexture1D)                                         \
    X(hipDeviceAttributePhysicalMultiProcessorCount, 10015, multiProcessorCount)                   \
    X(hipDeviceAttributeWallClockRate, 10017, clockInstructionRate)

typedef enum hipDeviceAttribute_t {
    SOFTMMA_HIP_ATTRIBUTES(SOFTMMA_HIP_ENUMERATOR)
} hipDeviceAttribute_t;
#undef SOFTMMA_HIP_ENUMERATOR

typedef struct hipUUID_t {
    char bytes[16];
} hipUUID;

typedef struct hipDeviceArch_t {
    unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1,
        hasSharedFloatAtomicExch : 1, hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1,
        hasSharedInt64Atomics : 1, hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1,
        hasWarpShuffle : 1, hasFunnelShift : 1, hasThreadFenceSystem : 1, hasSyncThreadsExt : 1,
        hasSurfaceFuncs : 1, has3dGrid : 1, hasDynamicParallelism : 1;
} hipDeviceArch_t;

typedef struct hipDeviceProp_t {
    char name[256];
    hipUUID uuid;
    char luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated;
    int canMapHostMemory, computeMode;
    int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear; /* all zero: there are no textures */
    int maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
    int maxTexture3D[3], otherTextureAndSurfaceLimits[25];
    size_t surfaceAlignment;
    int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver;
    int asyncEngineCount, unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize;
    int persistingL2CacheMaxSize, maxThreadsPerMultiProcessor, streamPrioritiesSupported;
    int globalL1CacheSupported, localL1CacheSupported;
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID;
    int hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess;
    int concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem;
    int cooperativeLaunch, cooperativeMultiDeviceLaunch;
    size_t sharedMemPerBlockOptin;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost;
    int maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported, sparseHipArraySupported, hostRegisterReadOnlySupported;
    int timelineSemaphoreInteropSupported, memoryPoolsSupported;
    int reserved[103];
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate;
    hipDeviceArch_t arch;
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    int cooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedGridDim;
    int cooperativeMultiDeviceUnmatchedBlockDim, cooperativeMultiDeviceUnmatchedSharedMem;
    int isLargeBar, asicRevision;
} hipDeviceProp_t;

#endif
