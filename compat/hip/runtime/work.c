#include "work.h"

#include "capture.h"
#include "graph.h"
#include "handles.h"
#include "kernel.h"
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

static hipError_t begin_allocation(smm_allocation *allocation) {
    if (allocation->live)
        return smm_hip_complain(hipErrorInvalidValue,
                                "a graph's allocation of %zu bytes was not freed since its last "
                                "launch",
                                allocation->bytes);
    smm_allocation_begin(allocation);
    return hipSuccess;
}

static hipError_t end_allocation(smm_allocation *allocation) {
    if (!allocation->live)
        return smm_hip_complain(hipErrorInvalidValue,
                                "an allocation of %zu bytes is freed while it is not allocated",
                                allocation->bytes);
    smm_allocation_end(allocation);
    return hipSuccess;
}

hipError_t smm_work_run(const smm_work *work, hipStream_t stream) {
    switch (work->type) {
    case hipGraphNodeTypeKernel: return smm_kernel_run(&work->kernel);
    case hipGraphNodeTypeMemcpy: return smm_copy_run(&work->copy);
    case hipGraphNodeTypeMemset: return smm_fill_run(&work->fill);
    case hipGraphNodeTypeGraph: return smm_graph_run(work->graph, stream);
    case hipGraphNodeTypeEventRecord: return smm_event_stamp(work->event);
    case hipGraphNodeTypeMemAlloc: return begin_allocation(work->allocation);
    case hipGraphNodeTypeMemFree: return end_allocation(work->allocation);
    case hipGraphNodeTypeHost: smm_hip_call_out(work->host.fn, work->host.userData); break;
    default: break; /* whatever an event stands for has already run */
    }
    return hipSuccess;
}

hipError_t smm_work_submit(const smm_work *work, hipStream_t stream) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_stream_resolve(&stream));
    SMM_HIP_TRY(smm_work_check(work));
    return smm_is_captured(stream) ? smm_capture_add(stream, work) : smm_work_run(work, stream);
}

hipError_t smm_work_submit_and_wait(const smm_work *work) {
    SMM_HIP_CALL();
    SMM_HIP_TRY(smm_capture_check_none(hipErrorStreamCaptureImplicit));
    return smm_work_submit(work, hipStreamLegacy);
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
