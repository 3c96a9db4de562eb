/* HIP's host API: allocations, what is known of them, and pools. */
#ifndef SOFTMMA_HIP_API_MEMORY_H
#define SOFTMMA_HIP_API_MEMORY_H

#include <hip/softmma/api_types.h>

#define hipHostMallocDefault 0
#define hipHostMallocPortable 1
#define hipHostMallocMapped 2
#define hipHostMallocWriteCombined 4
#define hipHostMallocNumaUser 0x20000000
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipHostRegisterDefault 0
#define hipHostRegisterPortable 1
#define hipHostRegisterMapped 2
#define hipHostRegisterIoMemory 4
#define hipHostRegisterReadOnly 8
#define hipExtHostRegisterUncached 0x80000000
#define hipDeviceMallocDefault 0
#define hipDeviceMallocFinegrained 1
#define hipDeviceMallocUncached 3
#define hipDeviceMallocContiguous 4
#define hipMemAttachGlobal 1
#define hipMemAttachHost 2
#define hipMemAttachSingle 4
#define hipCpuDeviceId (-1)
#define hipInvalidDeviceId (-2)

typedef enum hipMemoryType {
    hipMemoryTypeUnregistered = 0,
    hipMemoryTypeHost = 1,
    hipMemoryTypeDevice = 2,
    hipMemoryTypeManaged = 3,
    hipMemoryTypeArray = 10,
    hipMemoryTypeUnified = 11
} hipMemoryType;

typedef struct hipPointerAttribute_t {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hipPointerAttribute_t;

typedef enum hipPointer_attribute {
    HIP_POINTER_ATTRIBUTE_CONTEXT = 1,
    HIP_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    HIP_POINTER_ATTRIBUTE_DEVICE_POINTER = 3,
    HIP_POINTER_ATTRIBUTE_HOST_POINTER = 4,
    HIP_POINTER_ATTRIBUTE_P2P_TOKENS = 5,
    HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6,
    HIP_POINTER_ATTRIBUTE_BUFFER_ID = 7,
    HIP_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
    HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE = 10,
    HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
    HIP_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
    HIP_POINTER_ATTRIBUTE_MAPPED = 13,
    HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES = 14,
    HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE = 15,
    HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16,
    HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17
} hipPointer_attribute;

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

typedef enum hipMemRangeAttribute {
    hipMemRangeAttributeReadMostly = 1,
    hipMemRangeAttributePreferredLocation = 2,
    hipMemRangeAttributeAccessedBy = 3,
    hipMemRangeAttributeLastPrefetchLocation = 4,
    hipMemRangeAttributeCoherencyMode = 100
} hipMemRangeAttribute;

typedef enum hipMemLocationType {
    hipMemLocationTypeInvalid = 0,
    hipMemLocationTypeDevice = 1,
    hipMemLocationTypeHost = 2
} hipMemLocationType;

typedef struct hipMemLocation {
    hipMemLocationType type;
    int id;
} hipMemLocation;

typedef struct hipExtent {
    size_t width, height, depth;
} hipExtent;

typedef struct hipPitchedPtr {
    void *ptr;
    size_t pitch, xsize, ysize;
} hipPitchedPtr;

SOFTMMA_HIP_API hipError_t hipMalloc(void **pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t hipExtMallocWithFlags(void **pointer, size_t bytes, unsigned flags);
SOFTMMA_HIP_API hipError_t hipMallocManaged(void **pointer, size_t bytes,
                                            unsigned flags SOFTMMA_HIP_DEFAULT(hipMemAttachGlobal));
SOFTMMA_HIP_API hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width,
                                          size_t height);
SOFTMMA_HIP_API hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width,
                                            size_t height, unsigned element_bytes);
SOFTMMA_HIP_API hipError_t hipMalloc3D(hipPitchedPtr *made, hipExtent extent);
SOFTMMA_HIP_API hipError_t hipHostMalloc(void **pointer, size_t bytes,
                                         unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipHostAlloc(void **pointer, size_t bytes,
                                        unsigned flags SOFTMMA_HIP_DEFAULT(0));
SOFTMMA_HIP_API hipError_t hipMallocHost(void **pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemAllocHost(void **pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t hipFree(void *pointer);
SOFTMMA_HIP_API hipError_t hipHostFree(void *pointer);
SOFTMMA_HIP_API hipError_t hipFreeHost(void *pointer);
SOFTMMA_HIP_API hipError_t hipHostRegister(void *pointer, size_t bytes, unsigned flags);
SOFTMMA_HIP_API hipError_t hipHostUnregister(void *pointer);

SOFTMMA_HIP_API hipError_t hipHostGetDevicePointer(void **device, void *host, unsigned flags);
SOFTMMA_HIP_API hipError_t hipHostGetFlags(unsigned *flags, void *host);
SOFTMMA_HIP_API hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *bytes,
                                                 hipDeviceptr_t pointer);
SOFTMMA_HIP_API hipError_t hipMemPtrGetInfo(void *pointer, size_t *bytes);
SOFTMMA_HIP_API hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes,
                                                   const void *pointer);
SOFTMMA_HIP_API hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute,
                                                  hipDeviceptr_t pointer);
SOFTMMA_HIP_API hipError_t hipDrvPointerGetAttributes(unsigned count,
                                                      hipPointer_attribute *attributes, void **data,
                                                      hipDeviceptr_t pointer);
SOFTMMA_HIP_API hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
                                                  hipDeviceptr_t pointer);
SOFTMMA_HIP_API hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                               hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemPrefetchAsync_v2(const void *pointer, size_t bytes,
                                                  hipMemLocation location, unsigned flags,
                                                  hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice,
                                        int device);
SOFTMMA_HIP_API hipError_t hipMemAdvise_v2(const void *pointer, size_t bytes,
                                           hipMemoryAdvise advice, hipMemLocation location);
SOFTMMA_HIP_API hipError_t hipMemRangeGetAttribute(void *data, size_t data_bytes,
                                                   hipMemRangeAttribute attribute,
                                                   const void *pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemRangeGetAttributes(void **data, size_t *data_bytes,
                                                    hipMemRangeAttribute *attributes, size_t count,
                                                    const void *pointer, size_t bytes);
SOFTMMA_HIP_API hipError_t
hipStreamAttachMemAsync(hipStream_t stream, void *pointer, size_t bytes SOFTMMA_HIP_DEFAULT(0),
                        unsigned flags SOFTMMA_HIP_DEFAULT(hipMemAttachSingle));

/* ---- In the order of a stream ---- */

typedef enum hipMemPoolAttr {
    hipMemPoolReuseFollowEventDependencies = 1,
    hipMemPoolReuseAllowOpportunistic = 2,
    hipMemPoolReuseAllowInternalDependencies = 3,
    hipMemPoolAttrReleaseThreshold = 4,
    hipMemPoolAttrReservedMemCurrent = 5,
    hipMemPoolAttrReservedMemHigh = 6,
    hipMemPoolAttrUsedMemCurrent = 7,
    hipMemPoolAttrUsedMemHigh = 8
} hipMemPoolAttr;

typedef enum hipGraphMemAttributeType {
    hipGraphMemAttrUsedMemCurrent = 0,
    hipGraphMemAttrUsedMemHigh = 1,
    hipGraphMemAttrReservedMemCurrent = 2,
    hipGraphMemAttrReservedMemHigh = 3
} hipGraphMemAttributeType;

typedef enum hipMemAccessFlags {
    hipMemAccessFlagsProtNone = 0,
    hipMemAccessFlagsProtRead = 1,
    hipMemAccessFlagsProtReadWrite = 3
} hipMemAccessFlags;

typedef struct hipMemAccessDesc {
    hipMemLocation location;
    hipMemAccessFlags flags;
} hipMemAccessDesc;

typedef enum hipMemAllocationType {
    hipMemAllocationTypeInvalid = 0,
    hipMemAllocationTypePinned = 1
} hipMemAllocationType;

typedef enum hipMemAllocationHandleType {
    hipMemHandleTypeNone = 0,
    hipMemHandleTypePosixFileDescriptor = 1
} hipMemAllocationHandleType;

typedef struct hipMemPoolProps {
    hipMemAllocationType allocType;
    hipMemAllocationHandleType handleTypes;
    hipMemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned char reserved[56];
} hipMemPoolProps;

SOFTMMA_HIP_API hipError_t hipMallocFromPoolAsync(void **pointer, size_t bytes, hipMemPool_t pool,
                                                  hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipFreeAsync(void *pointer, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties);
SOFTMMA_HIP_API hipError_t hipMemPoolDestroy(hipMemPool_t pool);
SOFTMMA_HIP_API hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device);
SOFTMMA_HIP_API hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device);
SOFTMMA_HIP_API hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool);
SOFTMMA_HIP_API hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *access,
                                               size_t count);
SOFTMMA_HIP_API hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool,
                                               hipMemLocation *location);
SOFTMMA_HIP_API hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute,
                                                  void *value);
SOFTMMA_HIP_API hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute,
                                                  void *value);
SOFTMMA_HIP_API hipError_t hipDeviceGetGraphMemAttribute(int device,
                                                         hipGraphMemAttributeType attribute,
                                                         void *value);
SOFTMMA_HIP_API hipError_t hipDeviceSetGraphMemAttribute(int device,
                                                         hipGraphMemAttributeType attribute,
                                                         void *value);
SOFTMMA_HIP_API hipError_t hipDeviceGraphMemTrim(int device);

#endif
