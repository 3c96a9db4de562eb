/* Streams and events. Work is done when it is submitted, which is one of the orders that HIP
 * allows, so a stream holds only its flags and an event only a time. */
#include "errors.h"

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

struct ihipStream_t {
    unsigned flags;
};

struct ihipEvent_t {
    unsigned flags;
    bool recorded;
    struct timespec time;
};

static bool is_built_in(hipStream_t stream) {
    return (uintptr_t)stream <= 2;
}

static hipError_t check_event(hipEvent_t event) {
    return event ? hipSuccess : smm_hip_fail(hipErrorInvalidHandle);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    SMM_HIP_REQUIRE(stream && flags <= hipStreamNonBlocking);
    *stream = malloc(sizeof **stream);
    if (!*stream) return smm_hip_fail(hipErrorOutOfMemory);
    (*stream)->flags = flags;
    return hipSuccess;
}

hipError_t hipStreamCreate(hipStream_t *stream) {
    return hipStreamCreateWithFlags(stream, hipStreamDefault);
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned flags, int priority) {
    (void)priority;
    return hipStreamCreateWithFlags(stream, flags);
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return hipSuccess;
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    if (is_built_in(stream)) return smm_hip_fail(hipErrorInvalidHandle);
    free(stream);
    return hipSuccess;
}

hipError_t hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
    SMM_HIP_REQUIRE(flags);
    *flags = is_built_in(stream) ? hipStreamDefault : stream->flags;
    return hipSuccess;
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    (void)stream;
    return hipSuccess;
}

hipError_t hipStreamQuery(hipStream_t stream) {
    return hipStreamSynchronize(stream);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
    (void)stream;
    SMM_HIP_REQUIRE(status);
    *status = hipStreamCaptureStatusNone;
    return hipSuccess;
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    (void)stream, (void)flags;
    return check_event(event);
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *user,
                                unsigned flags) {
    SMM_HIP_REQUIRE(callback && !flags);
    callback(stream, hipSuccess, user);
    return hipSuccess;
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *user) {
    (void)stream;
    SMM_HIP_REQUIRE(function);
    function(user);
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    SMM_HIP_REQUIRE(event);
    *event = malloc(sizeof **event);
    if (!*event) return smm_hip_fail(hipErrorOutOfMemory);
    **event = (struct ihipEvent_t){flags};
    return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t *event) {
    return hipEventCreateWithFlags(event, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t event) {
    SMM_HIP_TRY(check_event(event));
    free(event);
    return hipSuccess;
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    (void)stream;
    SMM_HIP_TRY(check_event(event));
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->recorded = true;
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event) {
    return check_event(event);
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    return check_event(event);
}

static bool has_time(hipEvent_t event) {
    return event && event->recorded && !(event->flags & hipEventDisableTiming);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
    SMM_HIP_REQUIRE(milliseconds);
    if (!has_time(start) || !has_time(stop)) return smm_hip_fail(hipErrorInvalidHandle);
    *milliseconds = (float)((double)(stop->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(stop->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return hipSuccess;
}
