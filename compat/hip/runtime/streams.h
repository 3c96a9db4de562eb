/* Streams and events. Work is done when it is submitted, which is one of the orders that HIP
 * allows, so a stream holds no work and an event is always complete. Their clocks say what a card
 * would have finished. */
#ifndef SMM_HIP_STREAMS_H
#define SMM_HIP_STREAMS_H

#include "call.h"
#include "list.h"
#include "order.h"

#include <time.h>

struct ihipStream_t {
    uint64_t id;
    unsigned flags;
    int priority;
    int number; /* as in smm_queue */
    smm_clock clock;
};

/* Replaces a built-in name, such as NULL or hipStreamPerThread, by the stream that it means. */
hipError_t smm_stream_resolve(hipStream_t *stream);

bool smm_stream_exists(hipStream_t resolved);
bool smm_stream_is_legacy(hipStream_t resolved);

struct ihipEvent_t {
    unsigned flags;
    bool recorded;
    struct timespec time;
    smm_clock clock;

    /* If it was last recorded in a capture: that one's id, and the nodes that it stands for. */
    uint64_t capture;
    smm_list nodes;
};

/* Run a record, and a wait. */
hipError_t smm_event_stamp(hipEvent_t event, const smm_turn *turn);
void smm_event_await(hipEvent_t event, smm_turn *turn);

#endif
