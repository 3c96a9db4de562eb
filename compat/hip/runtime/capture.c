#include "capture.h"

#include "graph.h"
#include "handles.h"
#include "streams.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct capture {
    uint64_t id;
    hipGraph_t graph;
    bool owns_graph;
    hipStreamCaptureMode mode;
    pthread_t thread;
    bool invalidated;
    smm_list branches; /* the first is that of the stream that began it */
    smm_list joined;   /* nodes that it had waited for when the program replaced its tips */
} capture;

/* One stream's part in a capture. It knows the stream by id, and so may outlive it. */
typedef struct branch {
    capture *capture;
    uint64_t stream;
    bool blocks;   /* the legacy stream */
    smm_list tips; /* the nodes that its next one depends on */
} branch;

static smm_list captures;
static _Thread_local hipStreamCaptureMode thread_mode;

static branch *branch_of(hipStream_t stream) {
    for (size_t i = 0; i < captures.count; i++) {
        const capture *c = captures.items[i];
        for (size_t j = 0; j < c->branches.count; j++) {
            branch *b = c->branches.items[j];
            if (b->stream == stream->id) return b;
        }
    }
    return NULL;
}

static capture *capture_of(hipEvent_t event) {
    for (size_t i = 0; i < captures.count; i++) {
        capture *c = captures.items[i];
        if (c->id == event->capture) return c;
    }
    return NULL;
}

bool smm_is_captured(hipStream_t stream) {
    return branch_of(stream);
}

bool smm_event_is_captured(hipEvent_t event) {
    return capture_of(event);
}

static branch *join(capture *c, hipStream_t stream) {
    branch *made = malloc(sizeof *made);
    if (!made || !smm_list_add(&c->branches, made)) {
        free(made);
        return NULL;
    }
    *made = (branch){c, stream->id, !(stream->flags & hipStreamNonBlocking)};
    return made;
}

static void destroy(capture *c) {
    smm_list_remove(&captures, c);
    for (size_t i = 0; i < c->branches.count; i++) {
        branch *b = c->branches.items[i];
        smm_list_clear(&b->tips);
        free(b);
    }
    smm_list_clear(&c->branches);
    smm_list_clear(&c->joined);
    c->graph->is_being_captured = false;
    if (c->owns_graph) smm_graph_destroy(c->graph);
    free(c);
}

void smm_capture_abandon_if_begun_by(hipStream_t stream) {
    branch *b = branch_of(stream);
    if (b && b == b->capture->branches.items[0]) destroy(b->capture);
}

void smm_captures_abandon(void) {
    while (captures.count)
        destroy(captures.items[0]);
}

/* ---- What a capture forbids ---- */

static hipError_t invalidate(capture *c, hipError_t error) {
    c->invalidated = true;
    return smm_hip_fail(error);
}

static hipError_t invalidate_where(bool (*forbids)(const capture *), hipError_t error) {
    hipError_t result = hipSuccess;
    for (size_t i = 0; i < captures.count; i++)
        if (!forbids || forbids(captures.items[i])) result = invalidate(captures.items[i], error);
    return result;
}

hipError_t smm_capture_check_none(hipError_t error) {
    return invalidate_where(NULL, error);
}

static bool forbids_unsafe_calls(const capture *c) {
    if (thread_mode == hipStreamCaptureModeRelaxed || c->mode == hipStreamCaptureModeRelaxed)
        return false;
    return pthread_equal(c->thread, pthread_self()) ||
           (thread_mode == hipStreamCaptureModeGlobal && c->mode == hipStreamCaptureModeGlobal);
}

hipError_t smm_capture_check_unsafe(void) {
    return invalidate_where(forbids_unsafe_calls, hipErrorStreamCaptureUnsupported);
}

static bool blocks_legacy_stream(const capture *c) {
    for (size_t i = 0; i < c->branches.count; i++)
        if (((const branch *)c->branches.items[i])->blocks) return true;
    return false;
}

hipError_t smm_capture_check_waitable(hipStream_t stream) {
    if (smm_stream_is_legacy(stream))
        return invalidate_where(blocks_legacy_stream, hipErrorStreamCaptureImplicit);
    const branch *b = branch_of(stream);
    return b ? invalidate(b->capture, hipErrorStreamCaptureUnsupported) : hipSuccess;
}

hipError_t smm_capture_check_event(hipEvent_t event) {
    capture *c = capture_of(event);
    return c ? invalidate(c, hipErrorCapturedEvent) : hipSuccess;
}

/* ---- Growing the graph ---- */

hipError_t smm_capture_add(hipStream_t stream, const smm_work *work) {
    branch *b = branch_of(stream);
    SMM_HIP_REQUIRE_OR(!b->capture->invalidated, hipErrorStreamCaptureInvalidated);
    hipGraphNode_t node;
    hipError_t error = smm_graph_add(&node, b->capture->graph, &b->tips, work);
    if (error) return invalidate(b->capture, error);
    b->tips.count = 0;
    return smm_list_add(&b->tips, node) ? hipSuccess : invalidate(b->capture, hipErrorOutOfMemory);
}

hipError_t smm_capture_record(hipStream_t stream, hipEvent_t event) {
    const branch *b = branch_of(stream);
    SMM_HIP_REQUIRE_OR(!b->capture->invalidated, hipErrorStreamCaptureInvalidated);
    event->capture = b->capture->id;
    event->nodes.count = 0;
    if (smm_list_merge(&event->nodes, &b->tips)) return hipSuccess;
    return invalidate(b->capture, hipErrorOutOfMemory);
}

hipError_t smm_capture_wait(hipStream_t stream, hipEvent_t event) {
    capture *c = capture_of(event);
    SMM_HIP_REQUIRE_OR(!c->invalidated, hipErrorStreamCaptureInvalidated);
    if (smm_stream_is_legacy(stream)) return invalidate(c, hipErrorStreamCaptureImplicit);
    branch *b = branch_of(stream);
    if (b && b->capture != c) {
        b->capture->invalidated = true;
        return invalidate(c, hipErrorStreamCaptureMerge);
    }
    if (!b) b = join(c, stream);
    if (b && smm_list_merge(&b->tips, &event->nodes)) return hipSuccess;
    return invalidate(c, hipErrorOutOfMemory);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *nodes,
                                              size_t count, unsigned flags) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    branch *b = branch_of(stream);
    SMM_HIP_REQUIRE_OR(b, hipErrorIllegalState);
    smm_list given = {(void **)nodes, count};
    SMM_HIP_REQUIRE(flags <= hipStreamSetCaptureDependencies);
    SMM_HIP_TRY(smm_graph_check_nodes(b->capture->graph, &given));

    if (b == b->capture->branches.items[0])
        SMM_HIP_REQUIRE_MEMORY(smm_list_merge(&b->capture->joined, &b->tips));

    /* The nodes may be the tips themselves, from hipStreamGetCaptureInfo_v2. */
    smm_list tips = {0};
    bool made = (flags == hipStreamSetCaptureDependencies || smm_list_merge(&tips, &b->tips)) &&
                smm_list_merge(&tips, &given);
    smm_list_clear(made ? &b->tips : &tips);
    SMM_HIP_REQUIRE_MEMORY(made);
    b->tips = tips;
    return hipSuccess;
}

/* ---- Beginning and ending ---- */

static hipError_t begin(hipStream_t stream, hipGraph_t graph, bool owns_graph, const smm_list *tips,
                        hipStreamCaptureMode mode) {
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    SMM_HIP_REQUIRE_OR(!smm_stream_is_legacy(stream), hipErrorStreamCaptureUnsupported);
    SMM_HIP_REQUIRE((unsigned)mode <= hipStreamCaptureModeRelaxed);
    SMM_HIP_REQUIRE_OR(!branch_of(stream) && !graph->is_being_captured, hipErrorIllegalState);
    capture *c = malloc(sizeof *c);
    SMM_HIP_REQUIRE_MEMORY(c);
    *c = (capture){smm_fresh_id(), graph, .mode = mode, .thread = pthread_self()};
    branch *first = join(c, stream);
    if (!first || !smm_list_merge(&first->tips, tips) || !smm_list_add(&captures, c)) {
        destroy(c);
        return smm_hip_fail(hipErrorOutOfMemory);
    }
    c->owns_graph = owns_graph;
    graph->is_being_captured = true;
    return hipSuccess;
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    SMM_HIP_CALL();
    hipGraph_t graph;
    SMM_HIP_TRY(hipGraphCreate(&graph, 0));
    hipError_t error = begin(stream, graph, true, &(smm_list){0}, mode);
    if (error) smm_graph_destroy(graph);
    return error;
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                        const hipGraphNode_t *dependencies,
                                        const hipGraphEdgeData *edges, size_t count,
                                        hipStreamCaptureMode mode) {
    SMM_HIP_CALL();
    if (edges) return smm_hip_complain(hipErrorNotSupported, "a graph's edges have no data");
    smm_list tips = {(void **)dependencies, count};
    SMM_HIP_TRY(smm_graph_check_nodes(graph, &tips));
    return begin(stream, graph, false, &tips, mode);
}

/* The stream that began the capture must have waited for the last work of each that joined it. */
static hipError_t check_joined(capture *c) {
    if (c->branches.count == 1) return hipSuccess;
    const branch *first = c->branches.items[0];
    SMM_HIP_REQUIRE_MEMORY(smm_list_merge(&c->joined, &first->tips));
    SMM_HIP_TRY(smm_graph_check_nodes(c->graph, &c->joined));
    smm_graph_mark_ancestors(c->graph, &c->joined);
    for (size_t i = 1; i < c->branches.count; i++) {
        const branch *b = c->branches.items[i];
        SMM_HIP_TRY(smm_graph_check_nodes(c->graph, &b->tips));
        for (size_t j = 0; j < b->tips.count; j++)
            SMM_HIP_REQUIRE_OR(((hipGraphNode_t)b->tips.items[j])->visit.mark,
                               hipErrorStreamCaptureUnjoined);
    }
    return hipSuccess;
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    const branch *b = branch_of(stream);
    SMM_HIP_REQUIRE_OR(b, hipErrorIllegalState);
    capture *c = b->capture;
    SMM_HIP_REQUIRE(graph || !c->owns_graph);
    if (b != c->branches.items[0]) return invalidate(c, hipErrorStreamCaptureUnmatched);
    SMM_HIP_REQUIRE_OR(c->mode == hipStreamCaptureModeRelaxed ||
                           pthread_equal(c->thread, pthread_self()),
                       hipErrorStreamCaptureWrongThread);

    hipError_t error =
        c->invalidated ? smm_hip_fail(hipErrorStreamCaptureInvalidated) : check_joined(c);
    if (graph) *graph = error ? NULL : c->graph;
    if (!error) c->owns_graph = false;
    destroy(c);
    return error;
}

/* ---- Asking ---- */

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
                                      unsigned long long *id, hipGraph_t *graph,
                                      const hipGraphNode_t **dependencies, size_t *count) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(status);
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    *status = hipStreamCaptureStatusNone;
    if (smm_stream_is_legacy(stream))
        for (size_t i = 0; i < captures.count; i++)
            SMM_HIP_REQUIRE_OR(!blocks_legacy_stream(captures.items[i]),
                               hipErrorStreamCaptureImplicit);
    const branch *b = branch_of(stream);
    if (!b) return hipSuccess;

    *status =
        b->capture->invalidated ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusActive;
    if (id) *id = b->capture->id;
    if (graph) *graph = b->capture->graph;
    if (dependencies) *dependencies = (const hipGraphNode_t *)b->tips.items;
    if (count) *count = b->tips.count;
    return hipSuccess;
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
                                   unsigned long long *id) {
    return hipStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL, NULL);
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
    return hipStreamGetCaptureInfo(stream, status, NULL);
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
    SMM_HIP_CALL();
    SMM_HIP_REQUIRE(mode && (unsigned)*mode <= hipStreamCaptureModeRelaxed);
    hipStreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return hipSuccess;
}
