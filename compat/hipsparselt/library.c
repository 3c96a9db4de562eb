/* Handles, versions, and the handling that all objects share. */
#include "../arch.h"
#include "objects.h"

#include <stdlib.h>

_Static_assert(sizeof(lt_plan) <= sizeof(hipsparseLtMatmulPlan_t), "the largest object fits");

bool lt_load(void *object, size_t size, const void *opaque, lt_tag tag) {
    if (!opaque) return false;
    memcpy(object, opaque, size);
    return *(lt_tag *)object == tag;
}

bool lt_is_handle(const hipsparseLtHandle_t *handle) {
    lt_handle loaded;
    return LT_LOAD(loaded, handle, LT_HANDLE);
}

void lt_erase(const void *opaque) {
    memset((void *)opaque, 0, sizeof(lt_tag));
}

hipsparseStatus_t lt_refuse(const char *rule) {
    smm_compat_complain(SMM_HIPSPARSELT, "%s", rule);
    return HIPSPARSE_STATUS_NOT_SUPPORTED;
}

hipsparseStatus_t lt_translate(softmma_status status) {
    if (status == SOFTMMA_OK) return HIPSPARSE_STATUS_SUCCESS;
    if (status == SOFTMMA_NO_MEMORY) return HIPSPARSE_STATUS_ALLOC_FAILED;
    smm_compat_complain(SMM_HIPSPARSELT, "%s", softmma_last_error());
    return status == SOFTMMA_UNSUPPORTED ? HIPSPARSE_STATUS_NOT_SUPPORTED
                                         : HIPSPARSE_STATUS_INVALID_VALUE;
}

hipsparseStatus_t lt_set(void *attribute, size_t bytes, const void *data, size_t size) {
    LT_REQUIRE(size == bytes);
    memcpy(attribute, data, bytes);
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t lt_get(const void *attribute, size_t bytes, void *data, size_t size) {
    LT_REQUIRE(size >= bytes);
    memcpy(data, attribute, bytes);
    return HIPSPARSE_STATUS_SUCCESS;
}

void hipsparseLtInitialize(void) {}

hipsparseStatus_t hipsparseLtInit(hipsparseLtHandle_t *handle) {
    LT_REQUIRE(handle);
    lt_erase(handle);
    lt_handle made = {LT_HANDLE, smm_compat_arch(SMM_HIPSPARSELT)};
    LT_REQUIRE(made.arch);
    LT_STORE(handle, made);
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseLtDestroy(const hipsparseLtHandle_t *handle) {
    if (!handle) return HIPSPARSE_STATUS_SUCCESS;
    LT_REQUIRE(lt_is_handle(handle));
    lt_erase(handle);
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseLtGetVersion(const hipsparseLtHandle_t *handle, int *version) {
    (void)handle;
    LT_REQUIRE(version);
    *version =
        hipsparseltVersionMajor * 100000 + hipsparseltVersionMinor * 100 + hipsparseltVersionPatch;
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseLtGetProperty(hipLibraryPropertyType property, int *value) {
    static const int values[] = {[HIP_LIBRARY_MAJOR_VERSION] = hipsparseltVersionMajor,
                                 [HIP_LIBRARY_MINOR_VERSION] = hipsparseltVersionMinor,
                                 [HIP_LIBRARY_PATCH_LEVEL] = hipsparseltVersionPatch};
    LT_REQUIRE(value && (size_t)property < sizeof values / sizeof *values);
    *value = values[property];
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseLtGetGitRevision(hipsparseLtHandle_t handle, char *revision) {
    (void)handle;
    LT_REQUIRE(revision);
    memcpy(revision, "softmma", sizeof "softmma");
    return HIPSPARSE_STATUS_SUCCESS;
}

hipsparseStatus_t hipsparseLtGetArchName(char **name) {
    LT_REQUIRE(name);
    *name = NULL;
    const char *arch = smm_compat_arch(SMM_HIPSPARSELT);
    LT_REQUIRE(arch);
    *name = strdup(arch);
    return *name ? HIPSPARSE_STATUS_SUCCESS : HIPSPARSE_STATUS_ALLOC_FAILED;
}
