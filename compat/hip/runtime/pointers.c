/* What a pointer points to, and advice about it. Memory never moves, so advice is only kept. */
#include "allocations.h"
#include "device.h"
#include "streams.h"

hipError_t hipHostGetDevicePointer(void **device, void *host, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(device && !flags && smm_allocation_at(host));
    *device = host;
    return hipSuccess;
}

hipError_t hipHostGetFlags(unsigned *flags, void *host) {
    SMM_HIP_CALL();
    const smm_allocation *found = smm_allocation_at(host);
    SMM_HIP_REQUIRE(flags && found && found->type == hipMemoryTypeHost);
    *flags = found->flags;
    return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *bytes, hipDeviceptr_t pointer) {
    SMM_HIP_CALL();
    const smm_allocation *found = smm_allocation_at(pointer);
    SMM_HIP_REQUIRE_OR(found, hipErrorNotFound);
    if (start) *start = found->start;
    if (bytes) *bytes = found->bytes;
    return hipSuccess;
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *bytes) {
    SMM_HIP_CALL();
    const smm_allocation *found = smm_allocation_at(pointer);
    SMM_HIP_REQUIRE(bytes && (found || !pointer));
    *bytes = found ? found->bytes : 0;
    return hipSuccess;
}

/* ---- Attributes ---- */

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(attributes && (pointer || !smm_hip_is_release_6()));
    const smm_allocation *found = smm_allocation_at(pointer);
    *attributes = (hipPointerAttribute_t){hipMemoryTypeUnregistered, hipInvalidDeviceId};
    if (!found) return hipSuccess;
    *attributes = (hipPointerAttribute_t){
        .type = found->type,
        .devicePointer = (void *)pointer,
        .hostPointer = found->type == hipMemoryTypeDevice ? NULL : (void *)pointer,
        .isManaged = found->type == hipMemoryTypeManaged,
        .allocationFlags = found->flags,
    };
    return hipSuccess;
}

#define ANSWER(type, value)                                                                        \
    do {                                                                                           \
        type answer = (value);                                                                     \
        memcpy(data, (void *)&answer, sizeof(type));                                               \
        return hipSuccess;                                                                         \
    } while (0)

/* Memory that is not HIP's has every attribute zero. */
static hipError_t answer(void *data, hipPointer_attribute attribute, void *pointer) {
    SMM_HIP_REQUIRE(data);
    const smm_allocation *found = smm_allocation_at(pointer), none = {0};
    if (!found) found = &none, pointer = NULL;
    switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_CONTEXT: return hipCtxGetCurrent(data);
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE: ANSWER(unsigned, found->type);
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER: ANSWER(void *, pointer);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
        ANSWER(void *, found->type == hipMemoryTypeDevice ? NULL : pointer);
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case HIP_POINTER_ATTRIBUTE_MAPPED: ANSWER(bool, found->live);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID: ANSWER(uint32_t, found->id);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED: ANSWER(bool, found->type == hipMemoryTypeManaged);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL: ANSWER(int, found->live ? 0 : hipInvalidDeviceId);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR: ANSWER(void *, found->start);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE: ANSWER(size_t, found->bytes);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS: ANSWER(uint32_t, found->flags);
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: ANSWER(void *, found->pool);
    default: break;
    }
    SMM_HIP_REQUIRE(attribute > 0 && attribute < HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE);
    return smm_hip_complain(hipErrorNotSupported, "memory cannot be shared with another process");
}

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer) {
    SMM_HIP_CALL();
    const smm_allocation *found = smm_allocation_at(pointer);
    SMM_HIP_TRY(answer(data, attribute, pointer));
    SMM_HIP_REQUIRE(found && (attribute != HIP_POINTER_ATTRIBUTE_HOST_POINTER ||
                              found->type != hipMemoryTypeDevice));
    return hipSuccess;
}

hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes, void **data,
                                      hipDeviceptr_t pointer) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(count && attributes && data && pointer);
    for (unsigned i = 0; i < count; i++)
        SMM_HIP_TRY(answer(data[i], attributes[i], pointer));
    return hipSuccess;
}

/* Every copy is synchronous already. */
hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(value && pointer && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
    SMM_HIP_REQUIRE_OR(smm_allocation_at(pointer), hipErrorInvalidDevicePointer);
    return hipSuccess;
}

/* ---- Advice ---- */

/* Advice about the program's own memory is allowed, and forgotten. */
static hipError_t find_range(smm_allocation **found, const void *pointer, size_t bytes) {
    static smm_allocation forgotten;
    SMM_HIP_REQUIRE(pointer && bytes);
    *found = smm_allocation_at(pointer);
    if (*found)
        SMM_HIP_REQUIRE(bytes <= (*found)->bytes - ((const char *)pointer - (*found)->start));
    else
        *found = &forgotten;
    return hipSuccess;
}

static hipError_t check_location(int device) {
    return device == hipCpuDeviceId ? hipSuccess : smm_hip_check_ordinal(device);
}

static int device_at(hipMemLocation location) {
    if (location.type == hipMemLocationTypeInvalid) return hipInvalidDeviceId;
    return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

hipError_t hipMemPrefetchAsync(const void *pointer, size_t bytes, int device, hipStream_t stream) {
    SMM_HIP_CALL();
    smm_allocation *found;
    SMM_HIP_TRY(find_range(&found, pointer, bytes));
    SMM_HIP_TRY(check_location(device));
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    found->prefetch_location = device;
    smm_turn turn = smm_turn_begin(stream); /* it moves nothing here, but waits as work does */
    smm_turn_end(&turn, stream);
    return hipSuccess;
}

hipError_t hipMemPrefetchAsync_v2(const void *pointer, size_t bytes, hipMemLocation location,
                                  unsigned flags, hipStream_t stream) {
    SMM_HIP_REQUIRE(!flags);
    return hipMemPrefetchAsync(pointer, bytes, device_at(location), stream);
}

hipError_t hipMemAdvise(const void *pointer, size_t bytes, hipMemoryAdvise advice, int device) {
    SMM_HIP_CALL();
    smm_allocation *found;
    SMM_HIP_TRY(find_range(&found, pointer, bytes));
    if (advice > hipMemAdviseUnsetReadMostly) SMM_HIP_TRY(check_location(device));
    switch (advice) {
    case hipMemAdviseSetReadMostly: found->read_mostly = true; break;
    case hipMemAdviseUnsetReadMostly: found->read_mostly = false; break;
    case hipMemAdviseSetPreferredLocation: found->preferred_location = device; break;
    case hipMemAdviseUnsetPreferredLocation: found->preferred_location = hipInvalidDeviceId; break;
    case hipMemAdviseSetAccessedBy: found->accessed_by_device |= device == 0; break;
    case hipMemAdviseUnsetAccessedBy: found->accessed_by_device &= device != 0; break;
    case hipMemAdviseSetCoarseGrain: found->coarse = true; break;
    case hipMemAdviseUnsetCoarseGrain: found->coarse = false; break;
    default: return smm_hip_fail(hipErrorInvalidValue);
    }
    return hipSuccess;
}

hipError_t hipMemAdvise_v2(const void *pointer, size_t bytes, hipMemoryAdvise advice,
                           hipMemLocation location) {
    return hipMemAdvise(pointer, bytes, advice, device_at(location));
}

hipError_t hipMemRangeGetAttribute(void *data, size_t data_bytes, hipMemRangeAttribute attribute,
                                   const void *pointer, size_t bytes) {
    SMM_HIP_CALL();
    smm_allocation *found;
    SMM_HIP_TRY(find_range(&found, pointer, bytes));
    SMM_HIP_REQUIRE(found->live && data && data_bytes && data_bytes % sizeof(int) == 0);
    SMM_HIP_REQUIRE(data_bytes == sizeof(int) || attribute == hipMemRangeAttributeAccessedBy);
    switch (attribute) {
    case hipMemRangeAttributeReadMostly: ANSWER(int, found->read_mostly);
    case hipMemRangeAttributePreferredLocation: ANSWER(int, found->preferred_location);
    case hipMemRangeAttributeLastPrefetchLocation: ANSWER(int, found->prefetch_location);
    case hipMemRangeAttributeCoherencyMode:
        ANSWER(int, found->coarse || (found->type == hipMemoryTypeDevice && !found->flags));
    case hipMemRangeAttributeAccessedBy:
        for (size_t i = 0; i < data_bytes / sizeof(int); i++)
            ((int *)data)[i] = i == 0 && found->accessed_by_device ? 0 : hipInvalidDeviceId;
        return hipSuccess;
    }
    return smm_hip_fail(hipErrorInvalidValue);
}

hipError_t hipMemRangeGetAttributes(void **data, size_t *data_bytes,
                                    hipMemRangeAttribute *attributes, size_t count,
                                    const void *pointer, size_t bytes) {
    SMM_HIP_REQUIRE(data && data_bytes && attributes && count);
    for (size_t i = 0; i < count; i++)
        SMM_HIP_TRY(hipMemRangeGetAttribute(data[i], data_bytes[i], attributes[i], pointer, bytes));
    return hipSuccess;
}

hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *pointer, size_t bytes,
                                   unsigned flags) {
    SMM_HIP_CALL();
    const smm_allocation *found = smm_allocation_at(pointer);
    SMM_HIP_REQUIRE(found && found->type == hipMemoryTypeManaged);
    SMM_HIP_REQUIRE((!bytes || bytes == found->bytes) && (stream || flags != hipMemAttachSingle));
    return smm_stream_resolve(&stream);
}
