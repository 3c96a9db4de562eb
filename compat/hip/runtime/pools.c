#include "pools.h"

#include "capture.h"
#include "device.h"
#include "handles.h"
#include "streams.h"

static struct ihipMemPoolHandle_t default_pool = {.reuse = {1, 1, 1}}, graph_pool;
static hipMemPool_t current_pool = &default_pool;

static bool is_pool(hipMemPool_t pool) {
    return pool == &default_pool || smm_handle_is(SMM_POOL, pool);
}

hipError_t smm_work_of_allocation(smm_work *work, size_t bytes, hipMemPool_t pool) {
    if (!pool) pool = &graph_pool;
    SMM_HIP_REQUIRE(bytes);
    SMM_HIP_REQUIRE_MEMORY(!pool->most || bytes <= pool->most - pool->used);
    smm_allocation *made = smm_allocation_create(
        (smm_allocation){.bytes = bytes, .type = hipMemoryTypeDevice, .pool = pool, .holders = 1},
        SMM_HIP_ALIGNMENT);
    SMM_HIP_REQUIRE_MEMORY(made);
    *work = (smm_work){hipGraphNodeTypeMemAlloc, .allocation = made};
    return hipSuccess;
}

hipError_t smm_work_of_free(smm_work *work, void *pointer) {
    smm_allocation *found = smm_allocation_within(pointer, 1);
    SMM_HIP_REQUIRE(found && found->start == pointer && found->owner == SMM_ALLOCATED);
    *work = (smm_work){hipGraphNodeTypeMemFree, .allocation = found};
    return hipSuccess;
}

hipError_t hipMallocFromPoolAsync(void **pointer, size_t bytes, hipMemPool_t pool,
                                  hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(pointer && is_pool(pool));
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    *pointer = NULL;
    if (!bytes) return hipSuccess;
    smm_work work;
    SMM_HIP_TRY(smm_work_of_allocation(&work, bytes, smm_is_captured(stream) ? NULL : pool));
    hipError_t error = smm_work_submit(&work, stream);
    if (!error) *pointer = work.allocation->start;
    smm_allocation_let_go(work.allocation);
    return error;
}

hipError_t hipMallocAsync(void **pointer, size_t bytes, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_CALL();
    return hipMallocFromPoolAsync(pointer, bytes, current_pool, stream);
}

hipError_t hipFreeAsync(void *pointer, hipStream_t stream) {
    SMM_HIP_SITE();
    SMM_HIP_CALL();
    if (!pointer) return hipSuccess;
    smm_work work;
    SMM_HIP_TRY(smm_work_of_free(&work, pointer));
    return smm_work_submit(&work, stream);
}

/* ---- Pools ---- */

static hipError_t check_location(const hipMemLocation *location) {
    SMM_HIP_REQUIRE(location && location->type == hipMemLocationTypeDevice && location->id == 0);
    return hipSuccess;
}

hipError_t smm_pool_check_properties(const hipMemPoolProps *properties) {
    SMM_HIP_REQUIRE(properties && properties->allocType == hipMemAllocationTypePinned);
    return check_location(&properties->location);
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *properties) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(pool);
    SMM_HIP_TRY(smm_pool_check_properties(properties));
    SMM_HIP_TRY(smm_capture_check_unsafe());
    SMM_HIP_REQUIRE_MEMORY(*pool = smm_handle_create(SMM_POOL, sizeof **pool));
    **pool = (struct ihipMemPoolHandle_t){.most = properties->maxSize, .reuse = {1, 1, 1}};
    return hipSuccess;
}

hipError_t hipMemPoolDestroy(hipMemPool_t pool) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(smm_handle_is(SMM_POOL, pool));
    SMM_HIP_TRY(smm_capture_check_unsafe());
    if (current_pool == pool) current_pool = &default_pool;
    smm_allocations_leave_pool(pool);
    smm_handle_destroy(SMM_POOL, pool);
    return hipSuccess;
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) {
    SMM_HIP_REQUIRE(pool);
    *pool = &default_pool;
    return hipSetDevice(device);
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(pool && device == 0);
    *pool = current_pool;
    return hipSuccess;
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_pool(pool) && device == 0);
    SMM_HIP_TRY(smm_capture_check_unsafe());
    current_pool = pool;
    return hipSuccess;
}

hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t bytes) {
    (void)bytes;
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_pool(pool));
    return hipSuccess;
}

hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *access, size_t count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_pool(pool) && (access || !count));
    for (size_t i = 0; i < count; i++) {
        SMM_HIP_TRY(check_location(&access[i].location));
        SMM_HIP_REQUIRE_OR(access[i].flags == hipMemAccessFlagsProtReadWrite,
                           hipErrorInvalidDevice);
    }
    return hipSuccess;
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool,
                               hipMemLocation *location) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(flags && is_pool(pool));
    *flags = hipMemAccessFlagsProtReadWrite;
    return check_location(location);
}

/* ---- Their accounts ---- */

static smx_range member_of(hipMemPool_t pool, hipMemPoolAttr attribute) {
#define MEMBER(name) ((smx_range){(char *)&pool->name, sizeof pool->name})
    switch (attribute) {
    case hipMemPoolReuseFollowEventDependencies:
    case hipMemPoolReuseAllowOpportunistic:
    case hipMemPoolReuseAllowInternalDependencies: return MEMBER(reuse[attribute - 1]);
    case hipMemPoolAttrReleaseThreshold: return MEMBER(release_threshold);
    case hipMemPoolAttrReservedMemCurrent:
    case hipMemPoolAttrUsedMemCurrent: return MEMBER(used);
    case hipMemPoolAttrReservedMemHigh: return MEMBER(reserved_peak);
    case hipMemPoolAttrUsedMemHigh: return MEMBER(used_peak);
    }
    return (smx_range){0};
#undef MEMBER
}

static hipError_t get_attribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
    smx_range member = member_of(pool, attribute);
    SMM_HIP_REQUIRE(value && member.start);
    memcpy(value, member.start, member.size);
    return hipSuccess;
}

/* Of the counts, only the peaks can be set, and only to 0. */
static hipError_t set_attribute(hipMemPool_t pool, hipMemPoolAttr attribute, const void *value) {
    smx_range member = member_of(pool, attribute);
    SMM_HIP_REQUIRE(value && member.start && member.start != (char *)&pool->used);
    SMM_HIP_REQUIRE(attribute <= hipMemPoolAttrReleaseThreshold || !*(const uint64_t *)value);
    memcpy(member.start, value, member.size);
    return hipSuccess;
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_pool(pool));
    return get_attribute(pool, attribute, value);
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(is_pool(pool));
    return set_attribute(pool, attribute, value);
}

static const hipMemPoolAttr graph_attributes[] = {
    [hipGraphMemAttrUsedMemCurrent] = hipMemPoolAttrUsedMemCurrent,
    [hipGraphMemAttrUsedMemHigh] = hipMemPoolAttrUsedMemHigh,
    [hipGraphMemAttrReservedMemCurrent] = hipMemPoolAttrReservedMemCurrent,
    [hipGraphMemAttrReservedMemHigh] = hipMemPoolAttrReservedMemHigh,
};

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void *value) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_hip_check_ordinal(device));
    SMM_HIP_REQUIRE((unsigned)attribute <= hipGraphMemAttrReservedMemHigh);
    return get_attribute(&graph_pool, graph_attributes[attribute], value);
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
                                         void *value) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_hip_check_ordinal(device));
    SMM_HIP_REQUIRE((unsigned)attribute <= hipGraphMemAttrReservedMemHigh);
    return set_attribute(&graph_pool, graph_attributes[attribute], value);
}

hipError_t hipDeviceGraphMemTrim(int device) {
    return hipSetDevice(device);
}
