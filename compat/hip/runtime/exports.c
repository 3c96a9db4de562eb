/* Finding an export by its name, and the few that belong nowhere else. exports.txt lists them all.
 */
#include "exports.h"

#include <dlfcn.h>
#include <softmma/format.h>
#include <stdio.h>

hipError_t smm_hip_refuse(const char *name, atomic_flag *is_known) {
    if (atomic_flag_test_and_set(is_known)) return smm_hip_fail(hipErrorNotSupported);
    return smm_hip_complain(hipErrorNotSupported, "%s is not implemented", name);
}

/* Without the lock, which a library's constructor may be waiting for while it holds the loader's.
 */
static void *find_export(const char *name, const char *suffix) {
    char whole[128];
    if (snprintf(whole, sizeof whole, "%s%s", name, suffix) >= (int)sizeof whole) return NULL;
    if (strncmp(name + strspn(name, "_"), "hip", 3) != 0) return NULL;
    void *self = dlopen(smm_hip_own_path(), RTLD_LAZY | RTLD_NOLOAD);
    if (!self) return NULL;
    void *found = dlsym(self, whole);
    dlclose(self);
    return found;
}

/* `version` is 100 times the major one and the minor one, or anything larger. */
hipError_t hipGetProcAddress(const char *name, void **function, int version, uint64_t flags,
                             hipDriverProcAddressQueryResult *result) {
    SMM_HIP_REQUIRE(name && *name && function);
    (void)smm_hip_begin();
    *function = flags == hipEnablePerThreadDefaultStream ? find_export(name, "_spt") : NULL;
    if (!*function && version >= 600) *function = find_export(name, "R0600");
    if (!*function) *function = find_export(name, "");
    if (result)
        *result = *function ? HIP_GET_PROC_ADDRESS_SUCCESS : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    SMM_HIP_REQUIRE(*function);
    return hipSuccess;
}

hipError_t hipGetDriverEntryPoint(const char *name, void **function, unsigned long long flags,
                                  hipDriverEntryPointQueryResult *result) {
    SMM_HIP_REQUIRE(name && *name && function && flags <= hipEnablePerThreadDefaultStream);
    hipError_t error = hipGetProcAddress(name, function, 700, flags, NULL);
    if (result) *result = error ? hipDriverEntryPointSymbolNotFound : hipDriverEntryPointSuccess;
    return error;
}

hipError_t hipGetDriverEntryPoint_spt(const char *name, void **function, unsigned long long flags,
                                      hipDriverEntryPointQueryResult *result) {
    return hipGetDriverEntryPoint(name, function, flags ? flags : hipEnablePerThreadDefaultStream,
                                  result);
}

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
    return (hipChannelFormatDesc){x, y, z, w, kind};
}

/* Older compilers call these to convert a half on the host. */
// NOLINTBEGIN(bugprone-reserved-identifier)

float __gnu_h2f_ieee(uint16_t half) {
    return (float)softmma_decode(SOFTMMA_F16, half);
}

uint16_t __gnu_f2h_ieee(float value) {
    return softmma_encode(SOFTMMA_F16, value, 0);
}

// NOLINTEND(bugprone-reserved-identifier)
