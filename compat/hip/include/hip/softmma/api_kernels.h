/* HIP's host API: modules, their kernels and variables, and launches. */
#ifndef SOFTMMA_HIP_API_KERNELS_H
#define SOFTMMA_HIP_API_KERNELS_H

#include <hip/softmma/api_types.h>

/* ---- Modules ---- */

typedef struct ihipLibrary_t *hipLibrary_t;
typedef struct ihipKernel_t *hipKernel_t;

typedef enum hipJitOption {
    hipJitOptionMaxRegisters = 0,
    hipJitOptionThreadsPerBlock = 1,
    hipJitOptionWallTime = 2,
    hipJitOptionInfoLogBuffer = 3,
    hipJitOptionInfoLogBufferSizeBytes = 4,
    hipJitOptionErrorLogBuffer = 5,
    hipJitOptionErrorLogBufferSizeBytes = 6,
    hipJitOptionOptimizationLevel = 7
} hipJitOption;

typedef enum hipLibraryOption {
    hipLibraryHostUniversalFunctionAndDataTable = 0,
    hipLibraryBinaryIsPreserved = 1
} hipLibraryOption;

SOFTMMA_HIP_API hipError_t hipModuleLoadData(hipModule_t *module, const void *image);
SOFTMMA_HIP_API hipError_t hipModuleLoadDataEx(hipModule_t *module, const void *image,
                                               unsigned count, hipJitOption *options,
                                               void **values);
SOFTMMA_HIP_API hipError_t hipModuleLoadFatBinary(hipModule_t *module, const void *image);
SOFTMMA_HIP_API hipError_t hipModuleLoad(hipModule_t *module, const char *path);
SOFTMMA_HIP_API hipError_t hipModuleUnload(hipModule_t module);
SOFTMMA_HIP_API hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module,
                                                const char *name);
SOFTMMA_HIP_API hipError_t hipModuleGetFunctionCount(unsigned *count, hipModule_t module);
SOFTMMA_HIP_API hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *bytes,
                                              hipModule_t module, const char *name);
SOFTMMA_HIP_API hipError_t hipLibraryLoadData(hipLibrary_t *library, const void *image,
                                              hipJitOption *options, void **values, unsigned count,
                                              hipLibraryOption *hints, void **hint_values,
                                              unsigned hint_count);
SOFTMMA_HIP_API hipError_t hipLibraryLoadFromFile(hipLibrary_t *library, const char *path,
                                                  hipJitOption *options, void **values,
                                                  unsigned count, hipLibraryOption *hints,
                                                  void **hint_values, unsigned hint_count);
SOFTMMA_HIP_API hipError_t hipLibraryUnload(hipLibrary_t library);
SOFTMMA_HIP_API hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t library,
                                               const char *name);
SOFTMMA_HIP_API hipError_t hipLibraryGetKernelCount(unsigned *count, hipLibrary_t library);
SOFTMMA_HIP_API hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned room,
                                                      hipLibrary_t library);
SOFTMMA_HIP_API hipError_t hipKernelGetLibrary(hipLibrary_t *library, hipKernel_t kernel);
SOFTMMA_HIP_API hipError_t hipKernelGetName(const char **name, hipKernel_t kernel);

/* How host code names a __device__ variable. */
#define HIP_SYMBOL(variable) (&(variable))

SOFTMMA_HIP_API hipError_t hipGetSymbolAddress(void **address, const void *host);
SOFTMMA_HIP_API hipError_t hipGetSymbolSize(size_t *bytes, const void *host);
SOFTMMA_HIP_API hipError_t hipGetFuncBySymbol(hipFunction_t *function, const void *stub);
SOFTMMA_HIP_API const char *hipKernelNameRefByPtr(const void *stub, hipStream_t stream);

/* ---- What a kernel needs ---- */

#define hipOccupancyDefault 0
#define hipOccupancyDisableCachingOverride 1

typedef enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize = 8,
    hipFuncAttributePreferredSharedMemoryCarveout = 9
} hipFuncAttribute;

typedef enum hipFunction_attribute {
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0,
    HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1,
    HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES = 2,
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3,
    HIP_FUNC_ATTRIBUTE_NUM_REGS = 4,
    HIP_FUNC_ATTRIBUTE_PTX_VERSION = 5,
    HIP_FUNC_ATTRIBUTE_BINARY_VERSION = 6,
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA = 7,
    HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    HIP_FUNC_ATTRIBUTE_MAX = 10
} hipFunction_attribute;

typedef struct hipFuncAttributes {
    int binaryVersion, cacheModeCA;
    size_t constSizeBytes, localSizeBytes;
    int maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs, preferredShmemCarveout, ptxVersion;
    size_t sharedSizeBytes;
} hipFuncAttributes;

SOFTMMA_HIP_API hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
                                                                        const void *kernel,
                                                                        int threads,
                                                                        size_t shared_bytes);
SOFTMMA_HIP_API hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, const void *kernel, int threads, size_t shared_bytes, unsigned flags);
SOFTMMA_HIP_API hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
    int *blocks, hipFunction_t function, int threads, size_t shared_bytes);
SOFTMMA_HIP_API hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *blocks, hipFunction_t function, int threads, size_t shared_bytes, unsigned flags);
SOFTMMA_HIP_API hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads,
                                                             const void *kernel,
                                                             size_t shared_bytes, int most_threads);
SOFTMMA_HIP_API hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads,
                                                                   hipFunction_t function,
                                                                   size_t shared_bytes,
                                                                   int most_threads);
SOFTMMA_HIP_API hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
    int *blocks, int *threads, hipFunction_t function, size_t shared_bytes, int most_threads,
    unsigned flags);
SOFTMMA_HIP_API hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes,
                                                                    const void *kernel, int blocks,
                                                                    int threads);
SOFTMMA_HIP_API hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *kernel);
SOFTMMA_HIP_API hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
                                               hipFunction_t function);
SOFTMMA_HIP_API hipError_t hipFuncSetAttribute(const void *kernel, hipFuncAttribute attribute,
                                               int value);
SOFTMMA_HIP_API hipError_t hipFuncSetCacheConfig(const void *kernel, hipFuncCache_t preference);
SOFTMMA_HIP_API hipError_t hipFuncSetSharedMemConfig(const void *kernel, hipSharedMemConfig banks);
SOFTMMA_HIP_API const char *hipKernelNameRef(hipFunction_t function);

/* ---- Launches ---- */

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)
#define hipCooperativeLaunchMultiDeviceNoPreSync 1
#define hipCooperativeLaunchMultiDeviceNoPostSync 2

typedef enum hipAccessProperty {
    hipAccessPropertyNormal = 0,
    hipAccessPropertyStreaming = 1,
    hipAccessPropertyPersisting = 2
} hipAccessProperty;

typedef struct hipAccessPolicyWindow {
    void *base_ptr;
    hipAccessProperty hitProp;
    float hitRatio;
    hipAccessProperty missProp;
    size_t num_bytes;
} hipAccessPolicyWindow;

typedef enum hipLaunchAttributeID {
    hipLaunchAttributeAccessPolicyWindow = 1,
    hipLaunchAttributeCooperative = 2,
    hipLaunchAttributeSynchronizationPolicy = 3,
    hipLaunchAttributePriority = 8,
    hipLaunchAttributeMemSyncDomainMap = 9,
    hipLaunchAttributeMemSyncDomain = 10
} hipLaunchAttributeID;

/* HIP 6 has no padding here, so only the member that is asked for may be touched. */
typedef union hipLaunchAttributeValue {
    char pad[64];
    hipAccessPolicyWindow accessPolicyWindow;
    int cooperative, priority;
} hipLaunchAttributeValue;

typedef struct hipLaunchAttribute {
    hipLaunchAttributeID id;
    hipLaunchAttributeValue val;
} hipLaunchAttribute;

typedef struct hipLaunchConfig_t {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    hipStream_t stream;
    hipLaunchAttribute *attrs;
    unsigned numAttrs;
} hipLaunchConfig_t;

typedef struct HIP_LAUNCH_CONFIG {
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    hipStream_t hStream;
    hipLaunchAttribute *attrs;
    unsigned numAttrs;
} HIP_LAUNCH_CONFIG;

typedef struct hipLaunchParams {
    void *func;
    dim3 gridDim, blockDim;
    void **args;
    size_t sharedMem;
    hipStream_t stream;
} hipLaunchParams;

typedef struct hipFunctionLaunchParams {
    hipFunction_t function;
    unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    hipStream_t hStream;
    void **kernelParams;
} hipFunctionLaunchParams;

SOFTMMA_HIP_API hipError_t hipLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                                           void **arguments,
                                           size_t shared_bytes SOFTMMA_HIP_DEFAULT(0),
                                           hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block,
                                                      void **arguments, unsigned shared_bytes,
                                                      hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipExtLaunchKernel(const void *kernel, dim3 grid, dim3 block,
                                              void **arguments, size_t shared_bytes,
                                              hipStream_t stream, hipEvent_t start, hipEvent_t stop,
                                              int flags);
SOFTMMA_HIP_API hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *kernel,
                                              void **arguments);
SOFTMMA_HIP_API hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x,
                                                 unsigned grid_y, unsigned grid_z, unsigned block_x,
                                                 unsigned block_y, unsigned block_z,
                                                 unsigned shared_bytes, hipStream_t stream,
                                                 void **arguments, void **extra);
SOFTMMA_HIP_API hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                                            unsigned grid_y, unsigned grid_z,
                                                            unsigned block_x, unsigned block_y,
                                                            unsigned block_z, unsigned shared_bytes,
                                                            hipStream_t stream, void **arguments);
SOFTMMA_HIP_API hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config,
                                                hipFunction_t function, void **arguments,
                                                void **extra);
SOFTMMA_HIP_API hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *list, int count,
                                                              unsigned flags);
SOFTMMA_HIP_API hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *list, int count,
                                                                 unsigned flags);
SOFTMMA_HIP_API hipError_t hipModuleLaunchCooperativeKernelMultiDevice(
    hipFunctionLaunchParams *list, unsigned count, unsigned flags);
SOFTMMA_HIP_API hipError_t hipConfigureCall(dim3 grid, dim3 block,
                                            size_t shared_bytes SOFTMMA_HIP_DEFAULT(0),
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipSetupArgument(const void *argument, size_t bytes, size_t offset);
SOFTMMA_HIP_API hipError_t hipLaunchByPtr(const void *kernel);

#endif
