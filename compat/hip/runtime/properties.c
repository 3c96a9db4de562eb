/* What the device says of itself. It differs from the card in its name, and in denying what this
 * library lacks: textures, virtual memory, sharing between processes and pageable access. */
#include "allocations.h"
#include "device.h"
#include "executor/load/target.h"

#include <hip/hip_deprecated.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>

static const char bus_id[] = "0000:00:00.0";

/* The rate of the counter behind wall_clock64(). */
enum { WALL_CLOCK_KHZ = 100000 };

static size_t total_memory(const smm_card *card) {
    return card->memory_gib ? (size_t)card->memory_gib << 30 : smm_host_memory();
}

static hipDeviceProp_t properties_of(const softmma_arch *arch) {
    const smm_card *card = smm_card_of(arch);
    size_t lds = (size_t)card->lds_kib << 10;
    int registers = 4 * card->vgprs * arch->wave;
    hipDeviceProp_t properties = {
        .totalGlobalMem = total_memory(card),
        .major = smm_generation_of(arch).major,
        .minor = smm_generation_of(arch).minor,
        .warpSize = arch->wave,
        .maxThreadsPerBlock = SMM_HIP_MAX_THREADS,
        .maxThreadsDim = {SMM_HIP_MAX_THREADS, SMM_HIP_MAX_THREADS, SMM_HIP_MAX_THREADS},
        .maxGridSize = {INT_MAX, SMM_HIP_MAX_GRID_YZ, SMM_HIP_MAX_GRID_YZ},
        .maxThreadsPerMultiProcessor = 2 * SMM_HIP_MAX_THREADS,
        .maxBlocksPerMultiProcessor = 2,
        .sharedMemPerBlock = lds,
        .sharedMemPerBlockOptin = lds,
        .sharedMemPerMultiprocessor = lds,
        .maxSharedMemoryPerMultiProcessor = lds,
        .regsPerBlock = registers,
        .regsPerMultiprocessor = registers,
        .memPitch = INT_MAX,
        .totalConstMem = INT_MAX,
        .textureAlignment = SMM_HIP_ALIGNMENT,
        .texturePitchAlignment = SMM_HIP_ALIGNMENT,
        .surfaceAlignment = SMM_HIP_ALIGNMENT,
        .multiProcessorCount = card->processors,
        .l2CacheSize = card->l2_mib << 20,
        .persistingL2CacheMaxSize = card->l2_mib << 20,
        .clockRate = 1000 * card->clock_mhz,
        .clockInstructionRate = 1000000,
        .memoryClockRate = 1000 * card->memory_mhz,
        .memoryBusWidth = card->bus_bits,
        .integrated = !card->memory_gib,
        .isLargeBar = 1,
        .concurrentKernels = 1,
        .deviceOverlap = 1,
        .asyncEngineCount = 8,
        .streamPrioritiesSupported = 1,
        .globalL1CacheSupported = 1,
        .localL1CacheSupported = 1,
        .cooperativeLaunch = 1,
        .canMapHostMemory = 1,
        .canUseHostPointerForRegisteredMem = 1,
        .hostNativeAtomicSupported = 1,
        .hostRegisterSupported = 1,
        .unifiedAddressing = 1,
        .managedMemory = 1,
        .concurrentManagedAccess = 1,
        .memoryPoolsSupported = 1,
        .arch = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, .hasThreadFenceSystem = 1, .has3dGrid = 1},
    };
    snprintf(properties.name, sizeof properties.name, "softmma %s (simulated)", arch->name);
    snprintf(properties.uuid.bytes, sizeof properties.uuid.bytes, "softmma-%s", arch->name);
    /* With its features, by which rocBLAS chooses among its code objects. */
    smx_target target;
    smx_error error;
    snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s",
             smx_target_of(arch, &target, &error) ? smx_card_id(&target).text : arch->name);
    return properties;
}

static hipError_t find_arch(const softmma_arch **arch, int device) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR(device == 0, hipErrorInvalidDevice);
    return smm_hip_device(arch);
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int device) {
    SMM_HIP_REQUIRE(properties);
    const softmma_arch *arch;
    SMM_HIP_TRY(find_arch(&arch, device));
    *properties = properties_of(arch);
    return hipSuccess;
}

// clang-format off
#define OLDER_MEMBERS(X)                                                                           \
    X(name) X(totalGlobalMem) X(sharedMemPerBlock) X(regsPerBlock) X(warpSize)                     \
    X(maxThreadsPerBlock) X(maxThreadsDim) X(maxGridSize) X(clockRate) X(memoryClockRate)          \
    X(memoryBusWidth) X(totalConstMem) X(major) X(minor) X(multiProcessorCount) X(l2CacheSize)     \
    X(maxThreadsPerMultiProcessor) X(clockInstructionRate) X(arch) X(concurrentKernels)            \
    X(maxSharedMemoryPerMultiProcessor) X(canMapHostMemory) X(gcnArchName) X(integrated)           \
    X(cooperativeLaunch) X(memPitch) X(textureAlignment) X(texturePitchAlignment) X(isLargeBar)    \
    X(managedMemory) X(concurrentManagedAccess)
// clang-format on
#define COPY_MEMBER(member) memcpy(&older->member, &newer.member, sizeof older->member);

hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *older, int device) {
    SMM_HIP_REQUIRE(older);
    hipDeviceProp_t newer;
    SMM_HIP_TRY(hipGetDevicePropertiesR0600(&newer, device));
    *older = (hipDeviceProp_tR0000){.gcnArch = 100 * newer.major + 10 * newer.minor};
    OLDER_MEMBERS(COPY_MEMBER)
    return hipSuccess;
}

hipError_t hipChooseDeviceR0600(int *device, const hipDeviceProp_t *wanted) {
    SMM_HIP_REQUIRE(wanted);
    return hipGetDevice(device);
}

hipError_t hipChooseDeviceR0000(int *device, const hipDeviceProp_tR0000 *wanted) {
    SMM_HIP_REQUIRE(wanted);
    return hipGetDevice(device);
}

/* Programs from before HIP 6 know these two by their plain names. */
#undef hipGetDeviceProperties
#undef hipChooseDevice

hipError_t hipGetDeviceProperties(hipDeviceProp_tR0000 *older, int device) {
    return hipGetDevicePropertiesR0000(older, device);
}

hipError_t hipChooseDevice(int *device, const hipDeviceProp_tR0000 *wanted) {
    return hipChooseDeviceR0000(device, wanted);
}

static int saturated(size_t value) {
    return value < INT_MAX ? (int)value : INT_MAX;
}

#define ATTRIBUTE_CASE(name, number, member)                                                       \
    case name: return saturated(properties.member);

/* -1 if there is no such attribute. */
static int attribute_of(const softmma_arch *arch, hipDeviceAttribute_t attribute) {
    hipDeviceProp_t properties = properties_of(arch);
    const smm_card *card = smm_card_of(arch);
    switch (attribute) { // NOLINTBEGIN(bugprone-branch-clone)
        SOFTMMA_HIP_ATTRIBUTES(ATTRIBUTE_CASE)
    case hipDeviceAttributeWallClockRate: return WALL_CLOCK_KHZ;
    case hipDeviceAttributeNumberOfXccs: return card->dies;
    case hipDeviceAttributeMaxAvailableVgprsPerThread: return card->vgprs == 512 ? 512 : 256;
    case hipDeviceAttributeFineGrainSupport: return 1;
    case hipDeviceAttributeVirtualMemoryManagementSupported:
    case hipDeviceAttributeCanUseStreamWaitValue:
    case hipDeviceAttributeImageSupport:
    case hipDeviceAttributeHdpMemFlushCntl:
    case hipDeviceAttributeHdpRegFlushCntl:
    case hipDeviceAttributeHostNumaId:
    case hipDeviceAttributePciChipId: return 0;
    } // NOLINTEND(bugprone-branch-clone)

    /* The limits of surfaces and textures lie between these two. */
    bool is_of_images =
        attribute > hipDeviceAttributeMaxGridDimZ && attribute < hipDeviceAttributeMaxThreadsDim;
    return is_of_images ? 0 : -1;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    SMM_HIP_REQUIRE(value);
    const softmma_arch *arch;
    SMM_HIP_TRY(find_arch(&arch, device));
    int found = attribute_of(arch, attribute);
    SMM_HIP_REQUIRE(found >= 0);
    *value = found;

    /* These two are addresses of registers, which the device does not have. */
    if (attribute == hipDeviceAttributeHdpMemFlushCntl ||
        attribute == hipDeviceAttributeHdpRegFlushCntl)
        memset(value, 0, sizeof(void *));
    return hipSuccess;
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
    SMM_HIP_TRY(hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device));
    return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) {
    SMM_HIP_REQUIRE(name && size > 0);
    hipDeviceProp_t properties;
    SMM_HIP_TRY(hipGetDevicePropertiesR0600(&properties, device));
    snprintf(name, size, "%s", properties.name);
    return hipSuccess;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device) {
    SMM_HIP_REQUIRE(uuid);
    const softmma_arch *arch;
    SMM_HIP_TRY(find_arch(&arch, device));
    *uuid = properties_of(arch).uuid;
    return hipSuccess;
}

hipError_t hipDeviceGetPCIBusId(char *text, int size, int device) {
    SMM_HIP_TRY(hipSetDevice(device));
    SMM_HIP_REQUIRE(text && size > 0);
    int length = snprintf(text, size, "%s", bus_id);
    SMM_HIP_REQUIRE(length < size);
    return hipSuccess;
}

hipError_t hipDeviceGetByPCIBusId(int *device, const char *text) {
    SMM_HIP_REQUIRE(text && strcasecmp(text, bus_id) == 0);
    return hipGetDevice(device);
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    SMM_HIP_REQUIRE(bytes);
    const softmma_arch *arch;
    SMM_HIP_TRY(find_arch(&arch, device));
    *bytes = total_memory(smm_card_of(arch));
    return hipSuccess;
}

/* Programs size their work by what is free, so that is no more than the host has. */
hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    SMM_HIP_CALL();
    size_t total, used = smm_device_memory_used();
    SMM_HIP_TRY(hipDeviceTotalMem(&total, 0));
    size_t usable = total < smm_host_memory() ? total : smm_host_memory();
    if (free_bytes) *free_bytes = used < usable ? usable - used : 0;
    if (total_bytes) *total_bytes = total;
    return hipSuccess;
}
