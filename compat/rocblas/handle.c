/* Handles and their modes, and what the library says of itself. */
#include "handle.h"

#include "../arch.h"

#include <rocblas/rocblas.h>
#include <softmma/gemm.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(x) #x
#define VERSION(major, minor, patch, tweak)                                                        \
    TEXT(major) "." TEXT(minor) "." TEXT(patch) "." TEXT(tweak)

static const char version[] = VERSION(ROCBLAS_VERSION_MAJOR, ROCBLAS_VERSION_MINOR,
                                      ROCBLAS_VERSION_PATCH, ROCBLAS_VERSION_TWEAK);

void rocblas_initialize(void) {}

void rocblas_abort(void) {
    abort();
}

const char *rocblas_status_to_string(rocblas_status status) {
#define NAMED(status) [status] = #status
    static const char *const names[] = {
        NAMED(rocblas_status_success),
        NAMED(rocblas_status_invalid_handle),
        NAMED(rocblas_status_not_implemented),
        NAMED(rocblas_status_invalid_pointer),
        NAMED(rocblas_status_invalid_size),
        NAMED(rocblas_status_memory_error),
        NAMED(rocblas_status_internal_error),
        NAMED(rocblas_status_perf_degraded),
        NAMED(rocblas_status_size_query_mismatch),
        NAMED(rocblas_status_size_increased),
        NAMED(rocblas_status_size_unchanged),
        NAMED(rocblas_status_invalid_value),
        NAMED(rocblas_status_continue),
        NAMED(rocblas_status_check_numerics_fail),
        NAMED(rocblas_status_excluded_from_build),
        NAMED(rocblas_status_arch_mismatch),
    };
    return (size_t)status < sizeof names / sizeof *names ? names[status]
                                                         : "<undefined rocblas_status value>";
}

rocblas_status rocblas_get_version_string(char *buffer, size_t size) {
    if (!buffer) return rocblas_status_invalid_pointer;
    if (size < sizeof version) return rocblas_status_invalid_size;
    memcpy(buffer, version, sizeof version);
    return rocblas_status_success;
}

rocblas_status rocblas_get_version_string_size(size_t *size) {
    if (!size) return rocblas_status_invalid_pointer;
    *size = sizeof version;
    return rocblas_status_success;
}

rocblas_status rocblas_create_handle(rocblas_handle *handle) {
    if (!handle) return rocblas_status_invalid_handle;
    *handle = NULL;
    const char *arch = smm_compat_arch(SMM_ROCBLAS);
    if (!arch) return rocblas_status_invalid_value;
    *handle = calloc(1, sizeof **handle);
    if (!*handle) return rocblas_status_memory_error;
    (*handle)->arch = arch;
    (*handle)->atomics_mode = rocblas_atomics_allowed;
    return rocblas_status_success;
}

rocblas_status rocblas_destroy_handle(rocblas_handle handle) {
    if (!handle) return rocblas_status_invalid_handle;
    free(handle);
    return rocblas_status_success;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` cannot have them */
#define GETTER(name, type, field)                                                                  \
    rocblas_status name(rocblas_handle handle, type *value) {                                      \
        if (!handle) return rocblas_status_invalid_handle;                                         \
        if (!value) return rocblas_status_invalid_pointer;                                         \
        *value = handle->field;                                                                    \
        return rocblas_status_success;                                                             \
    }

#define SETTER(name, type, field)                                                                  \
    rocblas_status name(rocblas_handle handle, type value) {                                       \
        if (!handle) return rocblas_status_invalid_handle;                                         \
        handle->field = value;                                                                     \
        return rocblas_status_success;                                                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

GETTER(rocblas_get_stream, hipStream_t, stream)
SETTER(rocblas_set_stream, hipStream_t, stream)
GETTER(rocblas_get_pointer_mode, rocblas_pointer_mode, pointer_mode)
SETTER(rocblas_set_pointer_mode, rocblas_pointer_mode, pointer_mode)
GETTER(rocblas_get_atomics_mode, rocblas_atomics_mode, atomics_mode)
SETTER(rocblas_set_atomics_mode, rocblas_atomics_mode, atomics_mode)
GETTER(rocblas_get_performance_metric, rocblas_performance_metric, performance_metric)
SETTER(rocblas_set_performance_metric, rocblas_performance_metric, performance_metric)
GETTER(rocblas_get_math_mode, rocblas_math_mode, math_mode)
GETTER(rocblas_get_device_memory_size, size_t, workspace_size)

static bool has_xf32(const char *arch) {
    softmma_gemm_desc desc = SOFTMMA_GEMM_DESC_INIT;
    desc.arch = arch;
    desc.a.format = desc.b.format = SOFTMMA_XF32;
    const softmma_instruction *instruction;
    return softmma_gemm_instruction(&desc, &instruction) == SOFTMMA_OK && instruction;
}

rocblas_status rocblas_set_math_mode(rocblas_handle handle, rocblas_math_mode mode) {
    if (!handle) return rocblas_status_invalid_handle;
    if (mode == rocblas_default_math ||
        (mode == rocblas_xf32_xdl_math_op && has_xf32(handle->arch)))
        handle->math_mode = mode;
    return rocblas_status_success;
}

rocblas_status rocblas_set_start_stop_events(rocblas_handle handle, hipEvent_t start,
                                             hipEvent_t stop) {
    if (!handle) return rocblas_status_invalid_handle;
    handle->start = start;
    handle->stop = stop;
    return rocblas_status_success;
}

rocblas_status rocblas_start_device_memory_size_query(rocblas_handle handle) {
    if (!handle) return rocblas_status_invalid_handle;
    if (handle->in_size_query) return rocblas_status_size_query_mismatch;
    handle->in_size_query = true;
    return rocblas_status_success;
}

rocblas_status rocblas_stop_device_memory_size_query(rocblas_handle handle, size_t *size) {
    if (!handle) return rocblas_status_invalid_handle;
    if (!handle->in_size_query) return rocblas_status_size_query_mismatch;
    if (!size) return rocblas_status_invalid_pointer;
    handle->in_size_query = false;
    *size = 0;
    return rocblas_status_success;
}

bool rocblas_is_device_memory_size_query(rocblas_handle handle) {
    return handle && handle->in_size_query;
}

static rocblas_status set_workspace(rocblas_handle handle, size_t size, smm_workspace_owner owner) {
    if (!handle) return rocblas_status_invalid_handle;
    handle->workspace_size = size;
    handle->workspace_owner = size ? owner : SMM_LIBRARY_MANAGED;
    return rocblas_status_success;
}

rocblas_status rocblas_set_device_memory_size(rocblas_handle handle, size_t size) {
    return set_workspace(handle, size, SMM_USER_SIZED);
}

rocblas_status rocblas_set_workspace(rocblas_handle handle, void *address, size_t size) {
    return set_workspace(handle, address ? size : 0, SMM_USER_OWNED);
}

bool rocblas_is_managing_device_memory(rocblas_handle handle) {
    return handle && handle->workspace_owner == SMM_LIBRARY_MANAGED;
}

bool rocblas_is_user_managing_device_memory(rocblas_handle handle) {
    return handle && handle->workspace_owner == SMM_USER_SIZED;
}
