/* The last error of a thread, and the fault of the device. */
#include "call.h"
#include "embedder.h"

#include <stdarg.h>
#include <stdio.h>

/* HIP 6 reports the result of the last call; HIP 7, the last failure that was not yet read. */
static _Thread_local hipError_t last_result, last_failure;

static _Atomic hipError_t fault;

hipError_t smm_hip_begin(void) {
    return last_result = fault;
}

hipError_t smm_hip_fail(hipError_t error) {
    return last_result = last_failure = error;
}

hipError_t smm_hip_complain(hipError_t error, const char *format, ...) {
    char cause[sizeof(smx_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (smm_hip_embedder)
        smm_hip_embedder->complain(cause);
    else
        fprintf(stderr, "softmma-hip: %s (%s)\n", cause, hipGetErrorName(error));
    return smm_hip_fail(error);
}

static hipError_t code_of(smx_status status) {
    switch (status) {
    case SMX_MALFORMED: return hipErrorInvalidImage;
    case SMX_WRONG_TARGET: return hipErrorNoBinaryForGpu;
    case SMX_UNSUPPORTED: return hipErrorNotSupported;
    case SMX_NO_MEMORY: return hipErrorOutOfMemory;
    case SMX_BAD_LAUNCH: return hipErrorInvalidValue;
    case SMX_BAD_ACCESS: return hipErrorIllegalAddress;
    default: return hipErrorLaunchFailure;
    }
}

hipError_t smm_hip_relay(const smx_error *error) {
    return smm_hip_complain(code_of(error->status), "%s", error->message);
}

void smm_hip_set_fault(hipError_t error) {
    fault = error;
}

bool smm_hip_has_fault(void) {
    return fault;
}

hipError_t hipPeekAtLastError(void) {
    if (fault) return fault;
    return smm_hip_is_release_6() ? last_result : last_failure;
}

hipError_t hipGetLastError(void) {
    hipError_t error = hipPeekAtLastError();
    last_result = last_failure = hipSuccess;
    return error;
}

hipError_t hipExtGetLastError(void) {
    hipError_t error = fault ? fault : last_result;
    last_result = hipSuccess;
    return error;
}

#define NAME_CASE(name, number, text)                                                              \
    case name: return #name;
#define TEXT_CASE(name, number, text)                                                              \
    case name: return text;

static const char *name_of(hipError_t error) {
    switch (error) { SOFTMMA_HIP_ERRORS(NAME_CASE) }
    return NULL;
}

const char *hipGetErrorName(hipError_t error) {
    return name_of(error) ? name_of(error) : "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t error) {
    switch (error) { SOFTMMA_HIP_ERRORS(TEXT_CASE) }
    return "unknown error";
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name) {
    if (!name) return hipErrorInvalidValue;
    *name = hipGetErrorName(error);
    return name_of(error) ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text) {
    if (!text) return hipErrorInvalidValue;
    *text = hipGetErrorString(error);
    return name_of(error) ? hipSuccess : hipErrorInvalidValue;
}
