#include "errors.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local hipError_t last_error;

hipError_t smm_hip_fail(hipError_t error) {
    return last_error = error;
}

hipError_t smm_hip_complain(hipError_t error, const char *format, ...) {
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fprintf(stderr, "softmma-hip: %s (%s)\n", cause, hipGetErrorName(error));
    return smm_hip_fail(error);
}

hipError_t hipPeekAtLastError(void) {
    return last_error;
}

hipError_t hipGetLastError(void) {
    hipError_t error = last_error;
    last_error = hipSuccess;
    return error;
}

#define NAME_CASE(name, number, text)                                                              \
    case name: return #name;
#define TEXT_CASE(name, number, text)                                                              \
    case name: return text;

const char *hipGetErrorName(hipError_t error) {
    switch (error) { SOFTMMA_HIP_ERRORS(NAME_CASE) }
    return "hipErrorUnknown";
}

const char *hipGetErrorString(hipError_t error) {
    switch (error) { SOFTMMA_HIP_ERRORS(TEXT_CASE) }
    return "unknown error";
}
