#include "device.h"

#include "errors.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

_Static_assert(sizeof(hipDeviceProp_t) == 1472 && offsetof(hipDeviceProp_t, gcnArchName) == 1160,
               "programs compiled against AMD's headers expect this layout");

static const char *default_arch = "gfx942";

int softmma_hip_is_simulated(void) {
    return 1;
}

void softmma_hip_set_default_arch(const char *name) {
    const softmma_arch *arch;
    if (softmma_arch_find(name, &arch) == SOFTMMA_OK) default_arch = arch->name;
}

hipError_t smm_hip_device(const softmma_arch **arch) {
    const char *name = getenv("SOFTMMA_ARCH");
    if (!name || !*name || strcasecmp(name, "native") == 0) name = default_arch;
    if (softmma_arch_find(name, arch) == SOFTMMA_OK) return hipSuccess;
    return smm_hip_complain(hipErrorNoDevice, "SOFTMMA_ARCH: %s", softmma_last_error());
}

size_t smm_hip_shared_limit(const softmma_arch *arch) {
    return strcmp(arch->family, "CDNA4") == 0 ? SMM_HIP_MAX_SHARED : 64 * 1024;
}

/* Any text is a seed, so it is hashed, with FNV-1a. */
uint64_t smm_hip_seed(void) {
    const char *text = getenv("SOFTMMA_HIP_SEED");
    if (!text || !*text) return 0;
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash | 1;
}

static hipError_t check_device(int device) {
    const softmma_arch *arch;
    return device ? smm_hip_fail(hipErrorInvalidDevice) : smm_hip_device(&arch);
}

hipError_t hipInit(unsigned flags) {
    SMM_HIP_REQUIRE(!flags);
    return check_device(0);
}

hipError_t hipRuntimeGetVersion(int *version) {
    SMM_HIP_REQUIRE(version);
    *version = HIP_VERSION;
    return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version) {
    return hipRuntimeGetVersion(version);
}

hipError_t hipGetDeviceCount(int *count) {
    SMM_HIP_REQUIRE(count);
    hipError_t error = check_device(0);
    *count = error == hipSuccess;
    return error;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    SMM_HIP_REQUIRE(device);
    *device = 0;
    return check_device(ordinal);
}

hipError_t hipGetDevice(int *device) {
    return hipDeviceGet(device, 0);
}

hipError_t hipSetDevice(int device) {
    return check_device(device);
}

hipError_t hipSetDeviceFlags(unsigned flags) {
    (void)flags;
    return hipSuccess;
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference) {
    SMM_HIP_REQUIRE((unsigned)preference <= hipFuncCachePreferEqual);
    return hipSuccess;
}

/* A device is not its own peer, and there is no other. */
hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
    SMM_HIP_REQUIRE(can);
    *can = 0;
    return check_device(device | peer);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    (void)peer, (void)flags;
    return smm_hip_fail(hipErrorInvalidDevice);
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
    return hipDeviceEnablePeerAccess(peer, 0);
}

hipError_t hipDeviceSynchronize(void) {
    return hipSuccess;
}

hipError_t hipMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    size_t page = sysconf(_SC_PAGESIZE);
    if (free_bytes) *free_bytes = page * sysconf(_SC_AVPHYS_PAGES);
    if (total_bytes) *total_bytes = page * sysconf(_SC_PHYS_PAGES);
    return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    SMM_HIP_REQUIRE(bytes);
    SMM_HIP_TRY(check_device(device));
    return hipMemGetInfo(NULL, bytes);
}

/* gfx90a is 9.0 and gfx1151 is 11.5: the last character is a stepping. */
static void set_version(hipDeviceProp_t *properties, const char *name) {
    if (strncmp(name, "gfx", 3) != 0) return;
    const char *minor = name + strlen(name) - 2;
    for (const char *digit = name + 3; digit < minor; digit++)
        properties->major = 10 * properties->major + (*digit - '0');
    properties->minor = *minor - '0';
}

/* Limits are the GPU's. Amounts of memory and of processors are the host's, and the clocks and
 * the bus are nominal, there only because programs divide by them. */
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
    SMM_HIP_REQUIRE(properties);
    if (device) return smm_hip_fail(hipErrorInvalidDevice);
    const softmma_arch *arch;
    SMM_HIP_TRY(smm_hip_device(&arch));
    size_t shared = smm_hip_shared_limit(arch);
    *properties = (hipDeviceProp_t){
        .warpSize = arch->wave,
        .maxThreadsPerBlock = SMM_HIP_MAX_THREADS,
        .maxThreadsDim = {SMM_HIP_MAX_THREADS, SMM_HIP_MAX_THREADS, SMM_HIP_MAX_THREADS},
        .maxGridSize = {INT_MAX, 65536, 65536},
        .maxThreadsPerMultiProcessor = 2 * SMM_HIP_MAX_THREADS,
        .maxBlocksPerMultiProcessor = 1,
        .sharedMemPerBlock = shared,
        .sharedMemPerBlockOptin = shared,
        .sharedMemPerMultiprocessor = shared,
        .maxSharedMemoryPerMultiProcessor = shared,
        .regsPerBlock = 65536,
        .regsPerMultiprocessor = 65536,
        .memPitch = INT_MAX,
        .totalConstMem = INT_MAX,
        .multiProcessorCount = (int)sysconf(_SC_NPROCESSORS_ONLN),
        .clockRate = 1000000,
        .clockInstructionRate = 1000000,
        .memoryClockRate = 1000000,
        .memoryBusWidth = 64,
        .cooperativeLaunch = 1,
        .canMapHostMemory = 1,
        .unifiedAddressing = 1,
        .managedMemory = 1,
        .concurrentManagedAccess = 1,
        .pageableMemoryAccess = 1,
        .hostRegisterSupported = 1,
        .arch = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, .has3dGrid = 1},
    };
    snprintf(properties->name, sizeof properties->name, "softmma %s (simulated)", arch->name);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s", arch->name);
    set_version(properties, arch->name);
    return hipMemGetInfo(NULL, &properties->totalGlobalMem);
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) {
    SMM_HIP_REQUIRE(name && size > 0);
    hipDeviceProp_t properties;
    SMM_HIP_TRY(hipGetDeviceProperties(&properties, device));
    snprintf(name, size, "%s", properties.name);
    return hipSuccess;
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device) {
    SMM_HIP_TRY(hipDeviceGetAttribute(major, hipDeviceAttributeComputeCapabilityMajor, device));
    return hipDeviceGetAttribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

#define ATTRIBUTE_CASE(name, number, member)                                                       \
    case name: return (int)properties->member;

/* -1 if there is no such attribute. */
static int attribute_of(const hipDeviceProp_t *properties, hipDeviceAttribute_t attribute) {
    switch (attribute) { SOFTMMA_HIP_ATTRIBUTES(ATTRIBUTE_CASE) } // NOLINT(bugprone-branch-clone)
    return -1;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
    hipDeviceProp_t properties;
    SMM_HIP_TRY(hipGetDeviceProperties(&properties, device));
    int found = attribute_of(&properties, attribute);
    SMM_HIP_REQUIRE(value && found >= 0);
    *value = found;
    return hipSuccess;
}
