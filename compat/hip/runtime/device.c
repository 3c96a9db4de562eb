#include "device.h"

#include "allocations.h"
#include "capture.h"
#include "embedder.h"
#include "fat_binaries.h"
#include "pending.h"
#include "services.h"
#include "strays.h"

#include <stdlib.h>
#include <strings.h>

/* The releases whose exports these are: 6.4.3 and 7.2.4. */
enum { VERSION_6 = 60443484, VERSION_7 = 70253211 };

/* AMD's runtime allows a thread a little under 128 KiB. */
enum { MOST_STACK = 128 * 1024 - 16 };

static const softmma_arch *preferred, *settled;

static unsigned device_flags;
static hipFuncCache_t cache_preference;
static size_t limits[] = {[hipLimitStackSize] = 1024,
                          [hipLimitPrintfFifoSize] = 16 << 20,
                          [hipLimitMallocHeapSize] = 8 << 20};

int softmma_hip_is_simulated(void) {
    return 1;
}

void softmma_hip_set_default_arch(const char *name) {
    SMM_HIP_LOCK();
    const softmma_arch *arch;
    if (softmma_arch_find(name, &arch) == SOFTMMA_OK) preferred = arch;
}

const char *softmma_hip_default_arch(void) {
    SMM_HIP_LOCK();
    const softmma_arch *arch = settled ? settled : smm_fat_binaries_arch(preferred);
    return arch ? arch->name : "gfx942";
}

void smm_hip_settle_device(const softmma_arch *arch) {
    settled = arch;
}

hipError_t smm_hip_device(const softmma_arch **arch) {
    const char *name = smm_hip_embedder ? smm_hip_embedder->arch->name : getenv("SOFTMMA_ARCH");
    if (!name || !*name || strcasecmp(name, "native") == 0) name = softmma_hip_default_arch();
    if (softmma_arch_find(name, arch) == SOFTMMA_OK) return hipSuccess;
    return smm_hip_complain(hipErrorNoDevice, "SOFTMMA_ARCH: %s", softmma_last_error());
}

hipError_t smm_hip_check_ordinal(int device) {
    SMM_HIP_REQUIRE_OR(device == 0, hipErrorInvalidDevice);
    const softmma_arch *arch;
    return smm_hip_device(&arch);
}

/* A name's last character is a stepping. */
smm_generation smm_generation_of(const softmma_arch *arch) {
    smm_generation generation = {0};
    if (strncmp(arch->name, "gfx", 3) != 0) return generation;
    const char *minor = arch->name + strlen(arch->name) - 2;
    for (const char *digit = arch->name + 3; digit < minor; digit++)
        generation.major = 10 * generation.major + (*digit - '0');
    generation.minor = *minor - '0';
    return generation;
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

/* ---- Finding it ---- */

hipError_t hipInit(unsigned flags) {
    SMM_HIP_REQUIRE(!flags);
    return hipSetDevice(0);
}

hipError_t hipRuntimeGetVersion(int *version) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(version);
    *version = smm_hip_is_release_6() ? VERSION_6 : VERSION_7;
    return hipSuccess;
}

hipError_t hipDriverGetVersion(int *version) {
    return hipRuntimeGetVersion(version);
}

hipError_t hipSetDevice(int device) {
    SMM_HIP_CALL();
    return smm_hip_check_ordinal(device);
}

hipError_t hipGetDeviceCount(int *count) {
    SMM_HIP_REQUIRE(count);
    hipError_t error = hipSetDevice(0);
    *count = error != hipErrorNoDevice;
    return error;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    SMM_HIP_REQUIRE(device);
    *device = 0;
    return hipSetDevice(ordinal);
}

hipError_t hipGetDevice(int *device) {
    return hipDeviceGet(device, 0);
}

hipError_t hipSetValidDevices(int *devices, int count) {
    SMM_HIP_REQUIRE(count == 0 || (count == 1 && devices));
    return hipSetDevice(count ? devices[0] : 0);
}

/* ---- Peers: a device is not its own, and there is no other ---- */

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
    SMM_HIP_REQUIRE(can);
    *can = 0;
    return hipSetDevice(device | peer);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
    (void)peer;
    SMM_HIP_REQUIRE(!flags);
    return smm_hip_fail(hipErrorInvalidDevice);
}

hipError_t hipDeviceDisablePeerAccess(int peer) {
    return hipDeviceEnablePeerAccess(peer, 0);
}

/* ---- Settings ---- */

hipError_t hipSetDeviceFlags(unsigned flags) {
    SMM_HIP_CALL();
    unsigned schedule = flags & hipDeviceScheduleMask;
    SMM_HIP_REQUIRE(flags < 2 * hipDeviceLmemResizeToMax && !(schedule & (schedule - 1)));
    device_flags = schedule;
    return hipSuccess;
}

hipError_t hipGetDeviceFlags(unsigned *flags) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(flags);
    *flags = device_flags;
    return hipSuccess;
}

hipError_t hipDeviceSetCacheConfig(hipFuncCache_t preference) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE((unsigned)preference <= hipFuncCachePreferEqual);
    SMM_HIP_TRY(smm_capture_check_unsafe());
    cache_preference = preference;
    return hipSuccess;
}

hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *preference) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(preference);
    *preference = cache_preference;
    return hipSuccess;
}

/* LDS has banks of four bytes, whatever is asked for. */
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig banks) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE((unsigned)banks <= hipSharedMemBankSizeEightByte);
    return smm_capture_check_unsafe();
}

hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *banks) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(banks);
    *banks = hipSharedMemBankSizeFourByte;
    return hipSuccess;
}

size_t smm_hip_limit(enum hipLimit_t limit) {
    return limits[limit];
}

hipError_t hipDeviceGetLimit(size_t *value, enum hipLimit_t limit) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(value);
    SMM_HIP_REQUIRE_OR((unsigned)limit <= hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
    *value = limits[limit];
    return hipSuccess;
}

hipError_t hipDeviceSetLimit(enum hipLimit_t limit, size_t value) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE_OR((unsigned)limit <= hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
    SMM_HIP_REQUIRE(limit != hipLimitStackSize || value <= MOST_STACK);
    SMM_HIP_REQUIRE(limit != hipLimitPrintfFifoSize || value <= INT32_MAX);
    limits[limit] = value;
    return hipSuccess;
}

/* ---- Its work ---- */

hipError_t hipDeviceSynchronize(void) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_capture_check_none(hipErrorStreamCaptureUnsupported));
    smm_host_waits_for_device();
    return hipSuccess;
}

/* The one call that goes ahead after a fault. */
hipError_t hipDeviceReset(void) {
    SMM_HIP_LOCK();
    smm_hip_set_fault(hipSuccess);
    (void)hipGetLastError();
    smm_captures_abandon();
    smm_pending_reset();
    smm_strays_forget();
    smm_services_reset();
    smm_allocations_reset();
    device_flags = 0;
    cache_preference = hipFuncCachePreferNone;
    return hipSuccess;
}
