/* HIP's many ways to ask for a fill. */
#include "capture.h"
#include "transfers.h"
#include "work.h"

/* `width` counts elements of `size` bytes. */
static smm_work fill(void *to, size_t pitch, unsigned value, unsigned size, size_t width,
                     size_t height) {
    return (smm_work){hipGraphNodeTypeMemset, .fill = {.dst = to,
                                                       .elementSize = size,
                                                       .height = height,
                                                       .pitch = pitch,
                                                       .value = value,
                                                       .width = width}};
}

static hipError_t fill_now(smm_work work) {
    return smm_work_submit_and_wait(&work);
}

static hipError_t fill_on(smm_work work, hipStream_t stream) {
    return smm_work_submit(&work, stream);
}

/* ---- Elements in a row ---- */

hipError_t hipMemset(void *to, int value, size_t bytes) {
    SMM_HIP_SITE();
    return fill_now(fill(to, 0, value, 1, bytes, 1));
}

hipError_t hipMemsetAsync(void *to, int value, size_t bytes, hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, 0, value, 1, bytes, 1), stream);
}

hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
    SMM_HIP_SITE();
    return fill_now(fill(to, 0, value, 1, count, 1));
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                            hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, 0, value, 1, count, 1), stream);
}

hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
    SMM_HIP_SITE();
    return fill_now(fill(to, 0, value, 2, count, 1));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                             hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, 0, value, 2, count, 1), stream);
}

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
    SMM_HIP_SITE();
    return fill_now(fill(to, 0, value, 4, count, 1));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, 0, value, 4, count, 1), stream);
}

/* ---- Rows ---- */

hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
    SMM_HIP_SITE();
    return fill_now(fill(to, pitch, value, 1, width, height));
}

hipError_t hipMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, pitch, value, 1, width, height), stream);
}

hipError_t hipMemsetD2D8(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width,
                         size_t height) {
    SMM_HIP_SITE();
    return fill_now(fill(to, pitch, value, 1, width, height));
}

hipError_t hipMemsetD2D8Async(hipDeviceptr_t to, size_t pitch, unsigned char value, size_t width,
                              size_t height, hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, pitch, value, 1, width, height), stream);
}

hipError_t hipMemsetD2D16(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width,
                          size_t height) {
    SMM_HIP_SITE();
    return fill_now(fill(to, pitch, value, 2, width, height));
}

hipError_t hipMemsetD2D16Async(hipDeviceptr_t to, size_t pitch, unsigned short value, size_t width,
                               size_t height, hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, pitch, value, 2, width, height), stream);
}

hipError_t hipMemsetD2D32(hipDeviceptr_t to, size_t pitch, unsigned value, size_t width,
                          size_t height) {
    SMM_HIP_SITE();
    return fill_now(fill(to, pitch, value, 4, width, height));
}

hipError_t hipMemsetD2D32Async(hipDeviceptr_t to, size_t pitch, unsigned value, size_t width,
                               size_t height, hipStream_t stream) {
    SMM_HIP_SITE();
    return fill_on(fill(to, pitch, value, 4, width, height), stream);
}

/* ---- Boxes ---- */

/* One piece of work for each plane, once all the rows from the first to the last are checked. */
hipError_t hipMemset3DAsync(hipPitchedPtr to, int value, hipExtent extent, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_CALL();
    if (!extent.width || !extent.height || !extent.depth) return hipSuccess;
    size_t rows;
    SMM_HIP_REQUIRE(extent.depth == 1 || extent.height <= to.ysize);
    SMM_HIP_REQUIRE(!__builtin_mul_overflow(extent.depth - 1, to.ysize, &rows) &&
                    !__builtin_add_overflow(rows, extent.height, &rows));
    smm_work whole = fill(to.ptr, to.pitch, value, 1, extent.width, rows);
    if (extent.height == to.ysize) return fill_on(whole, stream);

    SMM_HIP_TRY(smm_work_check(&whole));
    for (size_t z = 0; z < extent.depth; z++)
        SMM_HIP_TRY(hipMemset2DAsync((char *)to.ptr + z * to.ysize * to.pitch, to.pitch, value,
                                     extent.width, extent.height, stream));
    return hipSuccess;
}

hipError_t hipMemset3D(hipPitchedPtr to, int value, hipExtent extent) {
    SMM_HIP_SITE();
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_capture_check_none(hipErrorStreamCaptureImplicit));
    SMM_HIP_TRY(hipMemset3DAsync(to, value, extent, NULL));
    return smm_fill_holds_host(to.ptr) ? hipStreamSynchronize(NULL) : hipSuccess;
}
