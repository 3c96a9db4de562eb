/* Stream capture: a stream's work becomes the nodes of a graph, and its events the edges. Streams
 * here are resolved ones. A check that fails also invalidates the captures that it failed for. */
#ifndef SMM_HIP_CAPTURE_H
#define SMM_HIP_CAPTURE_H

#include "work.h"

bool smm_is_captured(hipStream_t stream);
bool smm_event_is_captured(hipEvent_t event);

/* For a captured stream. */
hipError_t smm_capture_add(hipStream_t stream, const smm_work *work);
hipError_t smm_capture_record(hipStream_t stream, hipEvent_t event);

/* For a captured event, whose capture the stream then joins. */
hipError_t smm_capture_wait(hipStream_t stream, hipEvent_t event);

/* For a call that needs the whole device, and so fails with `error` during any capture. */
hipError_t smm_capture_check_none(hipError_t error);

/* For a call, such as hipMalloc, that a replay would not repeat. The capture modes decide. */
hipError_t smm_capture_check_unsafe(void);

/* For a call that waits for the stream or the event. */
hipError_t smm_capture_check_waitable(hipStream_t stream);
hipError_t smm_capture_check_event(hipEvent_t event);

void smm_capture_abandon_if_begun_by(hipStream_t stream);
void smm_captures_abandon(void);

#endif
