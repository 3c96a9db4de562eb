/* HIP's host API: copies and fills. One that runs past the end of an allocation is
 * hipErrorInvalidValue. */
#ifndef SOFTMMA_HIP_API_TRANSFERS_H
#define SOFTMMA_HIP_API_TRANSFERS_H

#include <hip/softmma/api_memory.h>

typedef struct hipArray *hipArray_t; /* none can be made */
typedef struct hipMemcpyAttributes hipMemcpyAttributes;

typedef enum hipMemcpyKind {
    hipMemcpyHostToHost = 0,
    hipMemcpyHostToDevice = 1,
    hipMemcpyDeviceToHost = 2,
    hipMemcpyDeviceToDevice = 3,
    hipMemcpyDefault = 4,
    hipMemcpyDeviceToDeviceNoCU = 1024
} hipMemcpyKind;

typedef struct hipPos {
    size_t x, y, z;
} hipPos;

typedef struct hipMemcpy3DParms {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    hipExtent extent;
    hipMemcpyKind kind;
} hipMemcpy3DParms;

typedef struct hipMemcpy3DPeerParms {
    hipArray_t srcArray;
    hipPos srcPos;
    hipPitchedPtr srcPtr;
    int srcDevice;
    hipArray_t dstArray;
    hipPos dstPos;
    hipPitchedPtr dstPtr;
    int dstDevice;
    hipExtent extent;
} hipMemcpy3DPeerParms;

typedef struct hip_Memcpy2D {
    size_t srcXInBytes, srcY;
    hipMemoryType srcMemoryType;
    const void *srcHost;
    hipDeviceptr_t srcDevice;
    hipArray_t srcArray;
    size_t srcPitch;
    size_t dstXInBytes, dstY;
    hipMemoryType dstMemoryType;
    void *dstHost;
    hipDeviceptr_t dstDevice;
    hipArray_t dstArray;
    size_t dstPitch;
    size_t WidthInBytes, Height;
} hip_Memcpy2D;

typedef struct HIP_MEMCPY3D {
    size_t srcXInBytes, srcY, srcZ, srcLOD;
    hipMemoryType srcMemoryType;
    const void *srcHost;
    hipDeviceptr_t srcDevice;
    hipArray_t srcArray;
    size_t srcPitch, srcHeight;
    size_t dstXInBytes, dstY, dstZ, dstLOD;
    hipMemoryType dstMemoryType;
    void *dstHost;
    hipDeviceptr_t dstDevice;
    hipArray_t dstArray;
    size_t dstPitch, dstHeight;
    size_t WidthInBytes, Height, Depth;
} HIP_MEMCPY3D;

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
                                              hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes,
                                              hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                                              hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                                         size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from,
                                              int from_device, size_t bytes,
                                              hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyBatchAsync(void **to, void **from, size_t *bytes, size_t count,
                                               hipMemcpyAttributes *attributes, size_t *firsts,
                                               size_t attribute_count, size_t *failed,
                                               hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyToSymbol(
    const void *symbol, const void *from, size_t bytes, size_t offset SOFTMMA_HIP_DEFAULT(0),
    hipMemcpyKind kind SOFTMMA_HIP_DEFAULT(hipMemcpyHostToDevice));
SOFTMMA_HIP_API hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from,
                                                  size_t bytes, size_t offset, hipMemcpyKind kind,
                                                  hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyFromSymbol(
    void *to, const void *symbol, size_t bytes, size_t offset SOFTMMA_HIP_DEFAULT(0),
    hipMemcpyKind kind SOFTMMA_HIP_DEFAULT(hipMemcpyDeviceToHost));
SOFTMMA_HIP_API hipError_t
hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                         hipMemcpyKind kind, hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from,
                                       size_t from_pitch, size_t width, size_t height,
                                       hipMemcpyKind kind);
SOFTMMA_HIP_API hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from,
                                            size_t from_pitch, size_t width, size_t height,
                                            hipMemcpyKind kind,
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpyParam2D(const hip_Memcpy2D *plane);
SOFTMMA_HIP_API hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *plane,
                                                 hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *plane);
SOFTMMA_HIP_API hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy);
SOFTMMA_HIP_API hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy,
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy);
SOFTMMA_HIP_API hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream);
SOFTMMA_HIP_API hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy,
                                                hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy);

SOFTMMA_HIP_API hipError_t hipMemset(void *to, int value, size_t bytes);
SOFTMMA_HIP_API hipError_t hipMemsetAsync(void *to, int value, size_t bytes,
                                          hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count);
SOFTMMA_HIP_API hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
SOFTMMA_HIP_API hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                                             hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
SOFTMMA_HIP_API hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count,
                                             hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width,
                                       size_t height);
SOFTMMA_HIP_API hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width,
                                            size_t height,
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemsetD2D8(hipDeviceptr_t to, size_t pitch, unsigned char value,
                                         size_t width, size_t height);
SOFTMMA_HIP_API hipError_t hipMemsetD2D8Async(hipDeviceptr_t to, size_t pitch, unsigned char value,
                                              size_t width, size_t height,
                                              hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemsetD2D16(hipDeviceptr_t to, size_t pitch, unsigned short value,
                                          size_t width, size_t height);
SOFTMMA_HIP_API hipError_t hipMemsetD2D16Async(hipDeviceptr_t to, size_t pitch,
                                               unsigned short value, size_t width, size_t height,
                                               hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemsetD2D32(hipDeviceptr_t to, size_t pitch, unsigned value,
                                          size_t width, size_t height);
SOFTMMA_HIP_API hipError_t hipMemsetD2D32Async(hipDeviceptr_t to, size_t pitch, unsigned value,
                                               size_t width, size_t height,
                                               hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent,
                                            hipStream_t stream SOFTMMA_HIP_DEFAULT(nullptr));
SOFTMMA_HIP_API hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent);

#endif
