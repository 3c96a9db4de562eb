/* HIP's many ways to ask for a copy. */
#include "device.h"
#include "transfers.h"
#include "work.h"

static hipError_t copy_now(hipMemcpy3DParms copy) {
    return smm_work_submit_and_wait(&(smm_work){hipGraphNodeTypeMemcpy, .copy = copy});
}

static hipError_t copy_on(hipMemcpy3DParms copy, hipStream_t stream) {
    return smm_work_submit(&(smm_work){hipGraphNodeTypeMemcpy, .copy = copy}, stream);
}

/* ---- Bytes ---- */

hipError_t hipMemcpy(void *to, const void *from, size_t bytes, hipMemcpyKind kind) {
    SMM_HIP_SITE();
    return copy_now(smm_copy_of_bytes(to, from, bytes, kind));
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    SMM_HIP_SITE();
    return copy_on(smm_copy_of_bytes(to, from, bytes, kind), stream);
}

hipError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(hipMemcpyAsync(to, from, bytes, kind, stream));
    return hipStreamSynchronize(stream);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void *from, size_t bytes) {
    SMM_HIP_SITE();
    return hipMemcpy(to, from, bytes, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t bytes) {
    SMM_HIP_SITE();
    return hipMemcpy(to, from, bytes, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes) {
    SMM_HIP_SITE();
    return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t to, const void *from, size_t bytes,
                              hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpyAsync(to, from, bytes, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void *to, hipDeviceptr_t from, size_t bytes, hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
    SMM_HIP_SITE();
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

hipError_t hipMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t bytes) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE_OR(!to_device && !from_device, hipErrorInvalidDevice);
    return hipMemcpy(to, from, bytes, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                              size_t bytes, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE_OR(!to_device && !from_device, hipErrorInvalidDevice);
    return hipMemcpyAsync(to, from, bytes, hipMemcpyDeviceToDevice, stream);
}

/* The attributes are hints of where the memory is, and of when it may be read. */
hipError_t hipMemcpyBatchAsync(void **to, void **from, size_t *bytes, size_t count,
                               hipMemcpyAttributes *attributes, size_t *firsts,
                               size_t attribute_count, size_t *failed, hipStream_t stream) {
    SMM_HIP_SITE();
    (void)attributes, (void)firsts, (void)attribute_count;
    SMM_HIP_REQUIRE(to && from && bytes && count);
    for (size_t i = 0; i < count; i++) {
        if (failed) *failed = i;
        SMM_HIP_TRY(hipMemcpyAsync(to[i], from[i], bytes[i], hipMemcpyDefault, stream));
    }
    if (failed) *failed = SIZE_MAX;
    return hipSuccess;
}

/* ---- Variables ---- */

hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset,
                             hipMemcpyKind kind) {
    SMM_HIP_SITE();
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_to_symbol(&copy, symbol, from, bytes, offset, kind));
    return copy_now(copy);
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                  hipMemcpyKind kind, hipStream_t stream) {
    SMM_HIP_SITE();
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_to_symbol(&copy, symbol, from, bytes, offset, kind));
    return copy_on(copy, stream);
}

hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset,
                               hipMemcpyKind kind) {
    SMM_HIP_SITE();
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_from_symbol(&copy, to, symbol, bytes, offset, kind));
    return copy_now(copy);
}

hipError_t hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset,
                                    hipMemcpyKind kind, hipStream_t stream) {
    SMM_HIP_SITE();
    hipMemcpy3DParms copy;
    SMM_HIP_TRY(smm_copy_from_symbol(&copy, to, symbol, bytes, offset, kind));
    return copy_on(copy, stream);
}

/* ---- Rows ---- */

hipError_t hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
    SMM_HIP_SITE();
    return copy_now(smm_copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind));
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
    SMM_HIP_SITE();
    return copy_on(smm_copy_of_rows(to, to_pitch, from, from_pitch, width, height, kind), stream);
}

static hipMemcpy3DParms copy_of_plane(const hip_Memcpy2D *plane) {
#define SAME(member) .member = plane->member
    return smm_copy_of_driver(&(HIP_MEMCPY3D){
        SAME(srcXInBytes), SAME(srcY), SAME(srcMemoryType), SAME(srcHost), SAME(srcDevice),
        SAME(srcArray), SAME(srcPitch), SAME(dstXInBytes), SAME(dstY), SAME(dstMemoryType),
        SAME(dstHost), SAME(dstDevice), SAME(dstArray), SAME(dstPitch), SAME(WidthInBytes),
        SAME(Height), .Depth = 1});
#undef SAME
}

hipError_t hipMemcpyParam2D(const hip_Memcpy2D *plane) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(plane);
    return copy_now(copy_of_plane(plane));
}

hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D *plane, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(plane);
    return copy_on(copy_of_plane(plane), stream);
}

hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D *plane) {
    SMM_HIP_SITE();
    return hipMemcpyParam2D(plane);
}

/* ---- Boxes ---- */

hipError_t hipMemcpy3D(const hipMemcpy3DParms *copy) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(copy);
    return copy_now(*copy);
}

hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms *copy, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(copy);
    return copy_on(*copy, stream);
}

hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D *copy) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(copy);
    return copy_now(smm_copy_of_driver(copy));
}

hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D *copy, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(copy);
    return copy_on(smm_copy_of_driver(copy), stream);
}

hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms *copy, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_REQUIRE(copy);
    SMM_HIP_REQUIRE_OR(!copy->srcDevice && !copy->dstDevice, hipErrorInvalidDevice);
    return copy_on((hipMemcpy3DParms){copy->srcArray, copy->srcPos, copy->srcPtr, copy->dstArray,
                                      copy->dstPos, copy->dstPtr, copy->extent, hipMemcpyDefault},
                   stream);
}

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms *copy) {
    SMM_HIP_SITE();
    SMM_HIP_TRY(hipMemcpy3DPeerAsync(copy, NULL));
    return hipStreamSynchronize(NULL);
}
