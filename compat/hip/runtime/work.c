#include "work.h"

#include "capture.h"
#include "graph.h"
#include "handles.h"
#include "kernel.h"
#include "pending.h"
#include "streams.h"
#include "transfers.h"

hipError_t smm_work_check(const smm_work *work) {
    switch (work->type) {
    case hipGraphNodeTypeKernel: return smm_kernel_check(&work->kernel);
    case hipGraphNodeTypeMemcpy: return smm_copy_check(&work->copy);
    case hipGraphNodeTypeMemset: return smm_fill_check(&work->fill);
    case hipGraphNodeTypeHost: SMM_HIP_REQUIRE(work->host.fn); break;
    case hipGraphNodeTypeGraph: SMM_HIP_REQUIRE(smm_handle_is(SMM_GRAPH, work->graph)); break;
    case hipGraphNodeTypeEventRecord:
    case hipGraphNodeTypeWaitEvent: SMM_HIP_REQUIRE(smm_handle_is(SMM_EVENT, work->event)); break;
    default: break;
    }
    return hipSuccess;
}

/* To other streams, an allocation's beginning and its end are each a write of all of it. */
static void note_change(const smm_work *work, const char *verb, smm_turn *turn) {
    smm_deed deed = smm_deed_of_call(work->site, "a memory node");
    deed.verb = verb;
    smm_spans_add_box(&deed.uses[SMX_WRITE],
                      smm_box_of_bytes(work->allocation->start, work->allocation->bytes));
    smm_pending_add(&deed, NULL, turn);
}

static hipError_t begin_allocation(const smm_work *work, smm_turn *turn) {
    smm_allocation *allocation = work->allocation;
    if (allocation->live)
        return smm_hip_complain(hipErrorInvalidValue,
                                "a graph's allocation of %zu bytes was not freed since its last "
                                "launch",
                                allocation->bytes);
    smm_allocation_begin(allocation);
    note_change(work, "allocates", turn);
    return hipSuccess;
}

static hipError_t end_allocation(const smm_work *work, smm_turn *turn) {
    smm_allocation *allocation = work->allocation;
    if (!allocation->live)
        return smm_hip_complain(hipErrorInvalidValue,
                                "an allocation of %zu bytes is freed while it is not allocated",
                                allocation->bytes);
    if (allocation->pool)
        note_change(work, "frees", turn);
    else
        smm_host_waits_for_device(); /* AMD's runtime falls back on hipFree */
    smm_allocation_end(allocation);
    return hipSuccess;
}

/* The function may tell the program's threads that the stream has got this far. */
static void call_host(const hipHostNodeParams *host, const smm_turn *turn) {
    smm_host_waits_for(&turn->clock);
    smm_hip_call_out(host->fn, host->userData);
}

hipError_t smm_work_run(const smm_work *work, smm_turn *turn) {
    switch (work->type) {
    case hipGraphNodeTypeKernel: return smm_kernel_run(&work->kernel, turn);
    case hipGraphNodeTypeMemcpy: return smm_copy_run(&work->copy, work->site, turn);
    case hipGraphNodeTypeMemset: return smm_fill_run(&work->fill, work->site, turn);
    case hipGraphNodeTypeGraph: return smm_graph_run(work->graph, turn);
    case hipGraphNodeTypeEventRecord: return smm_event_stamp(work->event, turn);
    case hipGraphNodeTypeWaitEvent: smm_event_await(work->event, turn); break;
    case hipGraphNodeTypeMemAlloc: return begin_allocation(work, turn);
    case hipGraphNodeTypeMemFree: return end_allocation(work, turn);
    case hipGraphNodeTypeHost: call_host(&work->host, turn); break;
    default: break;
    }
    return hipSuccess;
}

/* Whether AMD's runtime would return only once the work had finished. */
static bool holds_host(const smm_work *work, bool is_async) {
    if (work->type == hipGraphNodeTypeMemcpy) return smm_copy_holds_host(&work->copy, is_async);
    return work->type == hipGraphNodeTypeMemset && !is_async && smm_fill_holds_host(work->fill.dst);
}

static hipError_t submit(smm_work work, hipStream_t stream, bool is_async) {
    work.site = smm_hip_site();
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    SMM_HIP_TRY(smm_work_check(&work));
    if (smm_is_captured(stream)) return smm_capture_add(stream, &work);

    smm_turn turn = smm_turn_begin(stream);
    hipError_t error = smm_work_run(&work, &turn);
    smm_turn_end(&turn, stream);
    if (holds_host(&work, is_async)) smm_host_waits_for(&turn.clock);
    return error;
}

hipError_t smm_work_submit(const smm_work *work, hipStream_t stream) {
    SMM_HIP_CALL();
    return submit(*work, stream, true);
}

hipError_t smm_work_submit_and_wait(const smm_work *work) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_capture_check_none(hipErrorStreamCaptureImplicit));
    return submit(*work, hipStreamLegacy, false);
}

static bool has_allocation(const smm_work *work) {
    return work->type == hipGraphNodeTypeMemAlloc || work->type == hipGraphNodeTypeMemFree;
}

hipError_t smm_work_keep(smm_work *kept, const smm_work *work) {
    *kept = *work;
    if (work->type == hipGraphNodeTypeKernel) return smm_kernel_keep(&kept->kernel);
    if (work->type == hipGraphNodeTypeGraph)
        return smm_graph_clone(&kept->graph, work->graph, true);
    if (has_allocation(work)) kept->allocation->holders++;
    return hipSuccess;
}

void smm_work_discard(smm_work *kept) {
    if (kept->type == hipGraphNodeTypeKernel) smm_kernel_discard(&kept->kernel);
    if (kept->type == hipGraphNodeTypeGraph) smm_graph_destroy(kept->graph);
    if (has_allocation(kept)) smm_allocation_let_go(kept->allocation);
}
