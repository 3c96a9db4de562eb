/* Allocating, registering and freeing, outside any stream. */
#include "allocations.h"
#include "capture.h"
#include "device.h"
#include "order.h"
#include "strays.h"

/* Pinned and managed memory come in whole pages on a card, and programs count on that. */
enum { PAGE = 4096 };

static hipError_t allocate(void **pointer, size_t bytes, hipMemoryType type, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(pointer);
    SMM_HIP_TRY(smm_capture_check_unsafe());
    *pointer = NULL;
    if (!bytes) return hipSuccess;
    smm_allocation *made =
        smm_allocation_create((smm_allocation){.bytes = bytes, .type = type, .flags = flags},
                              type == hipMemoryTypeDevice ? SMM_HIP_ALIGNMENT : PAGE);
    SMM_HIP_REQUIRE_MEMORY(made);
    smm_allocation_begin(made);
    *pointer = made->start;
    return hipSuccess;
}

hipError_t hipMalloc(void **pointer, size_t bytes) {
    return allocate(pointer, bytes, hipMemoryTypeDevice, 0);
}

hipError_t hipExtMallocWithFlags(void **pointer, size_t bytes, unsigned flags) {
    SMM_HIP_REQUIRE(flags <= hipDeviceMallocContiguous);
    return allocate(pointer, bytes, hipMemoryTypeDevice, flags);
}

hipError_t hipMallocManaged(void **pointer, size_t bytes, unsigned flags) {
    SMM_HIP_REQUIRE(flags == hipMemAttachGlobal || flags == hipMemAttachHost);
    return allocate(pointer, bytes, hipMemoryTypeManaged, flags);
}

hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
    SMM_HIP_REQUIRE(pitch);
    size_t bytes;
    *pitch = width + -width % SMM_HIP_ALIGNMENT;
    SMM_HIP_REQUIRE_MEMORY(*pitch >= width && !__builtin_mul_overflow(*pitch, height, &bytes));
    return hipMalloc(pointer, bytes);
}

hipError_t hipMemAllocPitch(hipDeviceptr_t *pointer, size_t *pitch, size_t width, size_t height,
                            unsigned element_bytes) {
    SMM_HIP_REQUIRE(element_bytes == 4 || element_bytes == 8 || element_bytes == 16);
    return hipMallocPitch(pointer, pitch, width, height);
}

hipError_t hipMalloc3D(hipPitchedPtr *made, hipExtent extent) {
    SMM_HIP_REQUIRE(made);
    size_t rows;
    SMM_HIP_REQUIRE_MEMORY(!__builtin_mul_overflow(extent.height, extent.depth, &rows));
    *made = (hipPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return hipMallocPitch(&made->ptr, &made->pitch, extent.width, rows);
}

hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags) {
    SMM_HIP_REQUIRE(!(flags & hipHostMallocCoherent && flags & hipHostMallocNonCoherent));
    return allocate(pointer, bytes, hipMemoryTypeHost, flags);
}

hipError_t hipHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    return hipHostMalloc(pointer, bytes, flags);
}

hipError_t hipMallocHost(void **pointer, size_t bytes) {
    return hipHostMalloc(pointer, bytes, 0);
}

hipError_t hipMemAllocHost(void **pointer, size_t bytes) {
    return hipHostMalloc(pointer, bytes, 0);
}

static hipError_t release(void *pointer, smm_owner owner, hipError_t otherwise) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_capture_check_unsafe());
    if (!pointer) return hipSuccess;
    smm_allocation *found = smm_allocation_at(pointer);
    SMM_HIP_REQUIRE_OR(found && found->start == pointer && found->owner == owner, otherwise);
    smm_host_waits_for_device();
    smm_allocation_end(found);
    return hipSuccess;
}

hipError_t hipFree(void *pointer) {
    return release(pointer, SMM_ALLOCATED, hipErrorInvalidValue);
}

hipError_t hipHostFree(void *pointer) {
    return hipFree(pointer);
}

hipError_t hipFreeHost(void *pointer) {
    return hipFree(pointer);
}

hipError_t hipHostRegister(void *pointer, size_t bytes, unsigned flags) {
    SMM_HIP_CALL();
    /* A kernel would otherwise crash the process by staying within what was registered. */
    SMM_HIP_REQUIRE(pointer && bytes && smm_is_mapped(pointer, bytes));
    SMM_HIP_REQUIRE((flags & ~hipExtHostRegisterUncached) < 2 * hipHostRegisterReadOnly);
    SMM_HIP_TRY(smm_capture_check_unsafe());
    SMM_HIP_REQUIRE_OR(!smm_allocation_within(pointer, bytes), hipErrorHostMemoryAlreadyRegistered);
    smm_allocation *made = smm_allocation_create(
        (smm_allocation){pointer, bytes, hipMemoryTypeHost, SMM_REGISTERED, flags}, 0);
    SMM_HIP_REQUIRE_MEMORY(made);
    smm_allocation_begin(made);
    return hipSuccess;
}

hipError_t hipHostUnregister(void *pointer) {
    SMM_HIP_REQUIRE(pointer);
    return release(pointer, SMM_REGISTERED, hipErrorHostMemoryNotRegistered);
}
