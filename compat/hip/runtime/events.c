#include "capture.h"
#include "handles.h"
#include "streams.h"

static hipError_t check_event(hipEvent_t event) {
    SMM_HIP_REQUIRE_OR(smm_handle_is(SMM_EVENT, event), hipErrorInvalidHandle);
    return hipSuccess;
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    SMM_HIP_CALL();
    const unsigned scopes =
        hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
    unsigned scope = flags & scopes;
    SMM_HIP_REQUIRE(event && flags - scope < 2 * hipEventInterprocess && !(scope & (scope - 1)));
    SMM_HIP_REQUIRE(!(flags & hipEventInterprocess) || flags & hipEventDisableTiming);
    SMM_HIP_REQUIRE_MEMORY(*event = smm_handle_create(SMM_EVENT, sizeof **event));
    (*event)->flags = flags;
    return hipSuccess;
}

hipError_t hipEventCreate(hipEvent_t *event) {
    return hipEventCreateWithFlags(event, hipEventDefault);
}

hipError_t hipEventDestroy(hipEvent_t event) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_event(event));
    smm_list_clear(&event->nodes);
    smm_handle_destroy(SMM_EVENT, event);
    return hipSuccess;
}

hipError_t smm_event_stamp(hipEvent_t event, const smm_turn *turn) {
    SMM_HIP_TRY(check_event(event)); /* a graph may have outlived it */
    clock_gettime(CLOCK_MONOTONIC, &event->time);
    event->recorded = true;
    event->capture = 0;
    event->clock = turn->clock;
    return hipSuccess;
}

void smm_event_await(hipEvent_t event, smm_turn *turn) {
    if (smm_handle_is(SMM_EVENT, event)) smm_clock_join(&turn->clock, &event->clock);
}

/* In a capture, a record and a wait become edges of the graph; or nodes, if they are external. */
hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_event(event));
    SMM_HIP_REQUIRE(flags <= hipEventRecordExternal);
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    if (smm_is_captured(stream) && !flags) return smm_capture_record(stream, event);
    return smm_work_submit(&(smm_work){hipGraphNodeTypeEventRecord, .event = event}, stream);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    return hipEventRecordWithFlags(event, stream, hipEventRecordDefault);
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_event(event));
    SMM_HIP_REQUIRE(flags <= hipEventWaitExternal);
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    if (!flags && smm_event_is_captured(event)) return smm_capture_wait(stream, event);
    if (!flags && smm_is_captured(stream)) { /* the stream waits, and not the graph */
        smm_clock_join(&stream->clock, &event->clock);
        return hipSuccess;
    }
    return smm_work_submit(&(smm_work){hipGraphNodeTypeWaitEvent, .event = event}, stream);
}

hipError_t hipEventSynchronize(hipEvent_t event) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(check_event(event));
    SMM_HIP_TRY(smm_capture_check_event(event));
    smm_host_waits_for(&event->clock);
    return hipSuccess;
}

hipError_t hipEventQuery(hipEvent_t event) {
    return hipEventSynchronize(event);
}

static bool has_time(hipEvent_t event) {
    return event->recorded && !event->capture && !(event->flags & hipEventDisableTiming);
}

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t stop) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(milliseconds);
    SMM_HIP_TRY(check_event(start));
    SMM_HIP_TRY(check_event(stop));
    SMM_HIP_REQUIRE_OR(has_time(start) && has_time(stop), hipErrorInvalidHandle);
    /* A card would answer only if both were complete. */
    smm_host_waits_for(&start->clock);
    smm_host_waits_for(&stop->clock);
    *milliseconds = (float)((double)(stop->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(stop->time.tv_nsec - start->time.tv_nsec) / 1e6);
    return hipSuccess;
}
