/* HIP's host API: the device, its properties and its contexts. */
#ifndef SOFTMMA_HIP_API_DEVICE_H
#define SOFTMMA_HIP_API_DEVICE_H

#include <hip/softmma/api_types.h>

#define hipDeviceScheduleAuto 0
#define hipDeviceScheduleSpin 1
#define hipDeviceScheduleYield 2
#define hipDeviceScheduleBlockingSync 4
#define hipDeviceScheduleMask 7
#define hipDeviceMapHost 8
#define hipDeviceLmemResizeToMax 16

enum hipComputeMode {
    hipComputeModeDefault = 0,
    hipComputeModeExclusive = 1,
    hipComputeModeProhibited = 2,
    hipComputeModeExclusiveProcess = 3
};

enum hipLimit_t { hipLimitStackSize = 0, hipLimitPrintfFifoSize = 1, hipLimitMallocHeapSize = 2 };

/* X(name, number, member of hipDeviceProp_t) */
#define SOFTMMA_HIP_ATTRIBUTES(X)                                                                  \
    X(hipDeviceAttributeEccEnabled, 0, ECCEnabled)                                                 \
    X(hipDeviceAttributeAccessPolicyMaxWindowSize, 1, accessPolicyMaxWindowSize)                   \
    X(hipDeviceAttributeAsyncEngineCount, 2, asyncEngineCount)                                     \
    X(hipDeviceAttributeCanMapHostMemory, 3, canMapHostMemory)                                     \
    X(hipDeviceAttributeCanUseHostPointerForRegisteredMem, 4, canUseHostPointerForRegisteredMem)   \
    X(hipDeviceAttributeClockRate, 5, clockRate)                                                   \
    X(hipDeviceAttributeComputeMode, 6, computeMode)                                               \
    X(hipDeviceAttributeComputePreemptionSupported, 7, computePreemptionSupported)                 \
    X(hipDeviceAttributeConcurrentKernels, 8, concurrentKernels)                                   \
    X(hipDeviceAttributeConcurrentManagedAccess, 9, concurrentManagedAccess)                       \
    X(hipDeviceAttributeCooperativeLaunch, 10, cooperativeLaunch)                                  \
    X(hipDeviceAttributeCooperativeMultiDeviceLaunch, 11, cooperativeMultiDeviceLaunch)            \
    X(hipDeviceAttributeDeviceOverlap, 12, deviceOverlap)                                          \
    X(hipDeviceAttributeDirectManagedMemAccessFromHost, 13, directManagedMemAccessFromHost)        \
    X(hipDeviceAttributeGlobalL1CacheSupported, 14, globalL1CacheSupported)                        \
    X(hipDeviceAttributeHostNativeAtomicSupported, 15, hostNativeAtomicSupported)                  \
    X(hipDeviceAttributeIntegrated, 16, integrated)                                                \
    X(hipDeviceAttributeIsMultiGpuBoard, 17, isMultiGpuBoard)                                      \
    X(hipDeviceAttributeKernelExecTimeout, 18, kernelExecTimeoutEnabled)                           \
    X(hipDeviceAttributeL2CacheSize, 19, l2CacheSize)                                              \
    X(hipDeviceAttributeLocalL1CacheSupported, 20, localL1CacheSupported)                          \
    X(hipDeviceAttributeLuid, 21, luid[0])                                                         \
    X(hipDeviceAttributeLuidDeviceNodeMask, 22, luidDeviceNodeMask)                                \
    X(hipDeviceAttributeComputeCapabilityMajor, 23, major)                                         \
    X(hipDeviceAttributeManagedMemory, 24, managedMemory)                                          \
    X(hipDeviceAttributeMaxBlocksPerMultiProcessor, 25, maxBlocksPerMultiProcessor)                \
    X(hipDeviceAttributeMaxBlockDimX, 26, maxThreadsDim[0])                                        \
    X(hipDeviceAttributeMaxBlockDimY, 27, maxThreadsDim[1])                                        \
    X(hipDeviceAttributeMaxBlockDimZ, 28, maxThreadsDim[2])                                        \
    X(hipDeviceAttributeMaxGridDimX, 29, maxGridSize[0])                                           \
    X(hipDeviceAttributeMaxGridDimY, 30, maxGridSize[1])                                           \
    X(hipDeviceAttributeMaxGridDimZ, 31, maxGridSize[2])                                           \
    X(hipDeviceAttributeMaxThreadsDim, 55, maxThreadsDim[0])                                       \
    X(hipDeviceAttributeMaxThreadsPerBlock, 56, maxThreadsPerBlock)                                \
    X(hipDeviceAttributeMaxThreadsPerMultiProcessor, 57, maxThreadsPerMultiProcessor)              \
    X(hipDeviceAttributeMaxPitch, 58, memPitch)                                                    \
    X(hipDeviceAttributeMemoryBusWidth, 59, memoryBusWidth)                                        \
    X(hipDeviceAttributeMemoryClockRate, 60, memoryClockRate)                                      \
    X(hipDeviceAttributeComputeCapabilityMinor, 61, minor)                                         \
    X(hipDeviceAttributeMultiGpuBoardGroupID, 62, multiGpuBoardGroupID)                            \
    X(hipDeviceAttributeMultiprocessorCount, 63, multiProcessorCount)                              \
    X(hipDeviceAttributePageableMemoryAccess, 65, pageableMemoryAccess)                            \
    X(hipDeviceAttributePageableMemoryAccessUsesHostPageTables, 66,                                \
      pageableMemoryAccessUsesHostPageTables)                                                      \
    X(hipDeviceAttributePciBusId, 67, pciBusID)                                                    \
    X(hipDeviceAttributePciDeviceId, 68, pciDeviceID)                                              \
    X(hipDeviceAttributePciDomainID, 69, pciDomainID)                                              \
    X(hipDeviceAttributePersistingL2CacheMaxSize, 70, persistingL2CacheMaxSize)                    \
    X(hipDeviceAttributeMaxRegistersPerBlock, 71, regsPerBlock)                                    \
    X(hipDeviceAttributeMaxRegistersPerMultiprocessor, 72, regsPerMultiprocessor)                  \
    X(hipDeviceAttributeReservedSharedMemPerBlock, 73, reservedSharedMemPerBlock)                  \
    X(hipDeviceAttributeMaxSharedMemoryPerBlock, 74, sharedMemPerBlock)                            \
    X(hipDeviceAttributeSharedMemPerBlockOptin, 75, sharedMemPerBlockOptin)                        \
    X(hipDeviceAttributeSharedMemPerMultiprocessor, 76, sharedMemPerMultiprocessor)                \
    X(hipDeviceAttributeSingleToDoublePrecisionPerfRatio, 77, singleToDoublePrecisionPerfRatio)    \
    X(hipDeviceAttributeStreamPrioritiesSupported, 78, streamPrioritiesSupported)                  \
    X(hipDeviceAttributeSurfaceAlignment, 79, surfaceAlignment)                                    \
    X(hipDeviceAttributeTccDriver, 80, tccDriver)                                                  \
    X(hipDeviceAttributeTextureAlignment, 81, textureAlignment)                                    \
    X(hipDeviceAttributeTexturePitchAlignment, 82, texturePitchAlignment)                          \
    X(hipDeviceAttributeTotalConstantMemory, 83, totalConstMem)                                    \
    X(hipDeviceAttributeTotalGlobalMem, 84, totalGlobalMem)                                        \
    X(hipDeviceAttributeUnifiedAddressing, 85, unifiedAddressing)                                  \
    X(hipDeviceAttributeWarpSize, 87, warpSize)                                                    \
    X(hipDeviceAttributeMemoryPoolsSupported, 88, memoryPoolsSupported)                            \
    X(hipDeviceAttributeHostRegisterSupported, 90, hostRegisterSupported)                          \
    X(hipDeviceAttributeMemoryPoolSupportedHandleTypes, 91, memoryPoolSupportedHandleTypes)        \
    X(hipDeviceAttributeClockInstructionRate, 10000, clockInstructionRate)                         \
    X(hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 10002, maxSharedMemoryPerMultiProcessor) \
    X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc, 10007,                                \
      cooperativeMultiDeviceUnmatchedFunc)                                                         \
    X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim, 10008,                             \
      cooperativeMultiDeviceUnmatchedGridDim)                                                      \
    X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim, 10009,                            \
      cooperativeMultiDeviceUnmatchedBlockDim)                                                     \
    X(hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem, 10010,                           \
      cooperativeMultiDeviceUnmatchedSharedMem)                                                    \
    X(hipDeviceAttributeIsLargeBar, 10011, isLargeBar)                                             \
    X(hipDeviceAttributeAsicRevision, 10012, asicRevision)                                         \
    X(hipDeviceAttributePhysicalMultiProcessorCount, 10015, multiProcessorCount)

typedef enum hipDeviceAttribute_t {
    SOFTMMA_HIP_ATTRIBUTES(SOFTMMA_HIP_ENUMERATOR)

        hipDeviceAttributeVirtualMemoryManagementSupported = 89,
    hipDeviceAttributeHostNumaId = 92,
    hipDeviceAttributeHdpMemFlushCntl = 10005,
    hipDeviceAttributeHdpRegFlushCntl = 10006,
    hipDeviceAttributeCanUseStreamWaitValue = 10013,
    hipDeviceAttributeImageSupport = 10014,
    hipDeviceAttributeFineGrainSupport = 10016,
    hipDeviceAttributeWallClockRate = 10017,
    hipDeviceAttributeNumberOfXccs = 10018,
    hipDeviceAttributeMaxAvailableVgprsPerThread = 10019,
    hipDeviceAttributePciChipId = 10020
} hipDeviceAttribute_t;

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
    int maxTexture3D[3], maxTexture3DAlt[3], maxTextureCubemap, maxTexture1DLayered[2];
    int maxTexture2DLayered[3], maxTextureCubemapLayered[2], maxSurface1D, maxSurface2D[2];
    int maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3], maxSurfaceCubemap;
    int maxSurfaceCubemapLayered[2];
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
    int gpuDirectRDMASupported;
    unsigned gpuDirectRDMAFlushWritesOptions;
    int gpuDirectRDMAWritesOrdering;
    unsigned memoryPoolSupportedHandleTypes;
    int deferredMappingHipArraySupported, ipcEventSupported, clusterLaunch, unifiedFunctionPointers;
    int reserved[63], hipReserved[32];
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate;
    hipDeviceArch_t arch;
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    int cooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedGridDim;
    int cooperativeMultiDeviceUnmatchedBlockDim, cooperativeMultiDeviceUnmatchedSharedMem;
    int isLargeBar, asicRevision;
} hipDeviceProp_t;

#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#define hipChooseDevice hipChooseDeviceR0600

SOFTMMA_HIP_API hipError_t hipInit(unsigned flags);
SOFTMMA_HIP_API hipError_t hipRuntimeGetVersion(int *version);
SOFTMMA_HIP_API hipError_t hipDriverGetVersion(int *version);
SOFTMMA_HIP_API hipError_t hipSetDevice(int device);
SOFTMMA_HIP_API hipError_t hipGetDeviceCount(int *count);
SOFTMMA_HIP_API hipError_t hipDeviceGet(hipDevice_t *device, int ordinal);
SOFTMMA_HIP_API hipError_t hipGetDevice(int *device);
SOFTMMA_HIP_API hipError_t hipSetValidDevices(int *devices, int count);
SOFTMMA_HIP_API hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer);
SOFTMMA_HIP_API hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
SOFTMMA_HIP_API hipError_t hipDeviceDisablePeerAccess(int peer);
SOFTMMA_HIP_API hipError_t hipSetDeviceFlags(unsigned flags);
SOFTMMA_HIP_API hipError_t hipGetDeviceFlags(unsigned *flags);
SOFTMMA_HIP_API hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference);
SOFTMMA_HIP_API hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *preference);
SOFTMMA_HIP_API hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig banks);
SOFTMMA_HIP_API hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *banks);
SOFTMMA_HIP_API hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit);
SOFTMMA_HIP_API hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value);
SOFTMMA_HIP_API hipError_t hipDeviceSynchronize(void);
SOFTMMA_HIP_API hipError_t hipDeviceReset(void);

SOFTMMA_HIP_API hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int device);
SOFTMMA_HIP_API hipError_t hipChooseDeviceR0600(int *device, const hipDeviceProp_t *wanted);
SOFTMMA_HIP_API hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
                                                 int device);
SOFTMMA_HIP_API hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDeviceGetPCIBusId(char *text, int size, int device);
SOFTMMA_HIP_API hipError_t hipDeviceGetByPCIBusId(int *device, const char *text);
SOFTMMA_HIP_API hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes);

SOFTMMA_HIP_API hipError_t hipCtxPushCurrent(hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipCtxPopCurrent(hipCtx_t *context);
SOFTMMA_HIP_API hipError_t hipCtxSetCurrent(hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipCtxGetCurrent(hipCtx_t *context);
SOFTMMA_HIP_API hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipCtxDestroy(hipCtx_t context);
SOFTMMA_HIP_API hipError_t hipCtxGetFlags(unsigned *flags);
SOFTMMA_HIP_API hipError_t hipCtxGetDevice(hipDevice_t *device);
SOFTMMA_HIP_API hipError_t hipCtxSynchronize(void);
SOFTMMA_HIP_API hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device);
SOFTMMA_HIP_API hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned *flags,
                                                       int *active);
SOFTMMA_HIP_API hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags);
SOFTMMA_HIP_API hipError_t hipDevicePrimaryCtxReset(hipDevice_t device);

#endif
